/** Seeded clusters of 3 to 8 nodes, each with a drain to play. */
import { diceFor, type Dice } from './dice';
import {
  ARCH,
  COMMON,
  GENERATION,
  GROUP,
  HAND_SET,
  KEYS,
  rackKey,
  RARER,
  SCENARIO,
  wantGpu,
  type App,
  type Machine,
} from './traits';

export interface Scenario {
  name: string;
  /** The same for every copy of a scenario. */
  seed: string;
  machines: Machine[];
  /** In the order in which they are placed. */
  apps: App[];
  /** The requests of a DaemonSet's pod, if there is one, and the only group that it runs on. */
  agent?: { requests: Record<string, string>; group?: string };
  by: 'kubectl' | 'eks';
  /** The nodes to drain, in order. */
  drained: string[];
  features: string[];
}

const TYPES = {
  'm5.large': { cpu: 1930, memory: 6900, pods: 29, gpus: 0 },
  'm6g.large': { cpu: 1930, memory: 6900, pods: 29, gpus: 0 },
  'm5.xlarge': { cpu: 3920, memory: 14600, pods: 58, gpus: 0 },
  'm6g.xlarge': { cpu: 3920, memory: 14600, pods: 58, gpus: 0 },
  'c5.xlarge': { cpu: 3920, memory: 6600, pods: 58, gpus: 0 },
  'g4dn.xlarge': { cpu: 3920, memory: 14600, pods: 29, gpus: 1 },
  'g3.8xlarge': { cpu: 31850, memory: 235000, pods: 234, gpus: 2 },
};
const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];
const OTHER_BUDGETS = [
  { maxUnavailable: 2 },
  { maxUnavailable: '25%' },
  { maxUnavailable: '50%' },
  { minAvailable: 1 },
  { minAvailable: 2 },
  { minAvailable: '50%' },
];

/** Group `main`, and often a smaller group `other`, which may be tainted or have devices. */
function machinesFor(dice: Dice, scenario: string, wide: boolean, tag: (feature: string) => void) {
  const count = dice.between(3, 8);
  const others = dice.chance(0.6) ? dice.between(1, Math.min(3, count - 2)) : 0;
  const zones = ZONES.slice(0, dice.pick([1, 2, 2, 2, 3, 3, 3]));
  const machines: Machine[] = [];
  for (const [group, size] of Object.entries({ main: count - others, other: others })) {
    if (size === 0) continue;
    const devices = group === 'other' && dice.chance(0.2);
    const [type, room] = dice.pick(Object.entries(TYPES).filter(([, { gpus }]) => gpus > 0 === devices));
    const effect = wide ? dice.pick(['NoSchedule', 'NoExecute', 'PreferNoSchedule']) : 'NoSchedule';
    const taints = group === 'other' && dice.chance(0.45) ? [{ key: 'dedicated', value: group, effect }] : [];
    const pods = wide && dice.chance(0.15) ? dice.between(3, 5) : room.pods;
    const generation = dice.pick(['4', '6', '12']);
    if (devices) tag('extended-resource');
    if (taints.length > 0) tag('taint');
    if (pods < room.pods) tag('few-pods');
    for (let i = 0; i < size; i++) {
      const name = `${scenario}-n${machines.length + 1}`;
      const labels = {
        [SCENARIO]: scenario,
        [GROUP]: group,
        [KEYS.host]: name,
        [KEYS.zone]: dice.chance(0.75) ? zones[i % zones.length] : dice.pick(group === 'main' ? zones : ZONES),
        [ARCH]: type.startsWith('m6g') ? 'arm64' : 'amd64',
        'kubernetes.io/os': 'linux',
        'node.kubernetes.io/instance-type': type,
        ...(wide && { [GENERATION]: generation, [rackKey(scenario)]: group }),
        ...(wide && dice.chance(0.4) && { [HAND_SET]: 'edge' }),
      };
      const cordoned = wide && group === 'other' && dice.chance(0.1);
      if (cordoned) tag('already-cordoned');
      machines.push({ name, labels, ...room, pods, taints, cordoned });
    }
  }
  return machines;
}

/** Two names with one seed give two copies of a cluster. Only a wide one has the rarer traits. */
export function generate(name: string, seed: string, wide: boolean): Scenario {
  const dice = diceFor(seed);
  const features = new Set<string>();
  const tag = (...tags: string[]) => tags.forEach((feature) => features.add(feature));
  const machines = machinesFor(dice, name, wide, tag);
  const traits = [...COMMON, ...(wide ? RARER : [])].flatMap(([weight, trait]) =>
    Array<typeof trait>(weight).fill(trait),
  );

  const apps: App[] = [];
  for (const appName of ['web', 'api', 'db'].slice(0, dice.between(wide ? 2 : 1, 3))) {
    const app: App = {
      name: appName,
      namespace: wide && dice.chance(0.3) ? `${name}-b` : name,
      kind: dice.chance(0.7) ? 'Deployment' : 'StatefulSet',
      replicas: dice.between(1, 4),
      labels: { app: appName, ...(wide && { team: 'shop' }) },
      spec: {
        containers: [{ name: 'main', image: 'example', resources: { requests: { cpu: '100m', memory: '128Mi' } } }],
        nodeSelector: { [SCENARIO]: name },
        affinity: {},
      },
      parallel: wide && dice.chance(0.4),
    };
    // In the order of the lists, since a rarer trait may have to undo a common one.
    const chosen = dice.some(traits, dice.pick([1, 1, 2])).sort((a, b) => traits.indexOf(a) - traits.indexOf(b));
    if (features.has('extended-resource') && dice.chance(0.3)) chosen.push(wantGpu);
    for (const trait of chosen) trait({ dice, scenario: name, machines, app, earlier: apps, tag });
    if (features.has('taint') && dice.chance(0.3)) {
      const narrow = { key: 'dedicated', value: dice.pick(['other', 'other', 'gpu']), effect: 'NoSchedule' };
      app.spec.tolerations = [wide && dice.chance(0.5) ? narrow : { key: 'dedicated', operator: 'Exists' }];
      tag('toleration');
    }
    if (dice.chance(0.78)) app.budget = { maxUnavailable: 1 };
    if (app.budget && wide && app.replicas > 2 && dice.chance(0.5)) {
      app.budget = dice.pick(OTHER_BUDGETS);
      tag('other-budget');
    }
    tag(app.kind.toLowerCase(), app.budget ? 'budget' : 'no-budget');
    apps.push(app);
  }

  const requests = { cpu: dice.pick(['100m', '250m', '500m']), memory: dice.pick(['128Mi', '512Mi', '1Gi']) };
  const agent = dice.chance(0.45) ? { requests, group: wide && dice.chance(0.3) ? 'main' : undefined } : undefined;
  if (agent) tag('daemonset');
  const by = dice.chance(0.4) ? 'eks' : 'kubectl';
  const main = machines.filter(({ labels }) => labels[GROUP] === 'main');
  const drained = by === 'eks' ? main : dice.some(machines, Math.min(machines.length - 1, dice.pick([1, 1, 2, 2, 3])));
  return {
    name,
    seed,
    machines,
    apps,
    agent,
    by,
    drained: drained.map((one) => one.name),
    features: [...features].sort(),
  };
}
