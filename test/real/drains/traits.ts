/** What a generated workload can ask of the scheduler. Each trait edits a draft, and tags it with what it chose. */
import type { V1NodeSelectorRequirement, V1PodAffinityTerm, V1PodSpec } from '@kubernetes/client-node';
import type { Dice } from './dice';

/** Keeps apart the clusters that share a control plane. Nodes, namespaces and pods' selectors all have it. */
export const SCENARIO = 'example.com/scenario';
export const GROUP = 'eks.amazonaws.com/nodegroup';
export const KEYS = { host: 'kubernetes.io/hostname', zone: 'topology.kubernetes.io/zone' };
export const ARCH = 'kubernetes.io/arch';
export const GENERATION = 'example.com/generation';
export const HAND_SET = 'example.com/tier';
export const GPU = 'nvidia.com/gpu';
/** A topology key of one cluster's own, for a constraint that would otherwise count every cluster's nodes. */
export const rackKey = (scenario: string) => `example.com/rack-${scenario}`;

export interface Machine {
  name: string;
  labels: Record<string, string>;
  /** In thousandths of a core. */
  cpu: number;
  /** In MiB. */
  memory: number;
  pods: number;
  gpus: number;
  taints: { key: string; value: string; effect: string }[];
  cordoned?: boolean;
}

export interface App {
  name: string;
  namespace: string;
  kind: 'Deployment' | 'StatefulSet';
  replicas: number;
  labels: Record<string, string>;
  spec: V1PodSpec;
  parallel?: boolean;
  /** For each replica, where its volume is. */
  volumes?: { zone: string; byLabel: boolean }[];
  budget?: object;
}

interface Draft {
  dice: Dice;
  scenario: string;
  machines: Machine[];
  app: App;
  /** The workloads that are placed before this one. */
  earlier: App[];
  tag: (...features: string[]) => void;
}

type Trait = (draft: Draft) => void;

const requests = ({ app }: Draft) => app.spec.containers[0].resources!.requests!;
const valuesOf = ({ machines }: Draft, key: string) => [
  ...new Set(machines.flatMap(({ labels }) => labels[key] ?? [])),
];
const selecting = ({ name }: App) => ({ matchLabels: { app: name } });
const aboutOneEach = (draft: Draft, key: string) => {
  const domains = valuesOf(draft, key).length;
  draft.app.replicas = Math.max(1, domains - draft.dice.pick([0, 0, 1, 2]));
};

/** A large part of a node, for about as many replicas as the nodes can hold. */
function large({ dice, machines, app }: Draft, resource: 'cpu' | 'memory', parts = 1) {
  const share = dice.pick([0.3, 0.35, 0.4, 0.48, 0.55, 0.6, 0.7, 0.9]);
  app.replicas = Math.min(10, Math.max(1, machines.length * Math.floor(1 / share) - dice.between(0, 4)));
  return {
    [resource]: Math.round((machines[0][resource] * share) / parts / 10) * 10 + (resource === 'cpu' ? 'm' : 'Mi'),
  };
}

function nodeLabel(draft: Draft) {
  const [word, key] = draft.dice.pick(Object.entries({ ...KEYS, arch: ARCH, group: GROUP }));
  return { word, key, values: draft.dice.some(valuesOf(draft, key), word === 'zone' ? draft.dice.between(1, 2) : 1) };
}

function requireNodes({ app }: Draft, ...nodeSelectorTerms: Record<string, V1NodeSelectorRequirement[]>[]) {
  app.spec.affinity!.nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
}

function addTerm({ app }: Draft, kind: 'podAffinity' | 'podAntiAffinity', term: V1PodAffinityTerm, soft = false) {
  const rules = (app.spec.affinity![kind] ??= {});
  if (soft) (rules.preferredDuringSchedulingIgnoredDuringExecution ??= []).push({ weight: 100, podAffinityTerm: term });
  else (rules.requiredDuringSchedulingIgnoredDuringExecution ??= []).push(term);
}

/** A term about an earlier workload, wherever that lives, or else about this one. */
function termAboutOther(draft: Draft, topologyKey: string) {
  const { dice, app, earlier, scenario, tag } = draft;
  const other = dice.pick(earlier) ?? app;
  const term = { labelSelector: selecting(other), topologyKey };
  if (other.namespace === app.namespace) return { whom: other === app ? 'self' : 'other', term };
  const [word, scope] = dice.pick(
    Object.entries({
      namespaces: { namespaces: [other.namespace] },
      'namespace-selector': { namespaceSelector: { matchLabels: { [SCENARIO]: scenario } } },
      'own-namespace-only': {},
    }),
  );
  tag(word);
  return { whom: 'other', term: { ...term, ...scope } };
}

function spread(draft: Draft, word: string, topologyKey: string, fields: object = {}) {
  const { dice, app, machines, tag } = draft;
  const constraints = (app.spec.topologySpreadConstraints ??= []);
  if (constraints.some((constraint) => constraint.topologyKey === topologyKey)) return;
  const soft = dice.chance(0.06);
  const maxSkew = dice.pick([1, 1, 1, 2]);
  const nodeTaintsPolicy = dice.pick([undefined, undefined, 'Ignore', 'Honor']);
  const minDomains = !soft && dice.chance(0.18) ? valuesOf(draft, topologyKey).length + dice.between(0, 1) : undefined;
  const whenUnsatisfiable = soft ? 'ScheduleAnyway' : 'DoNotSchedule';
  const labelSelector = selecting(app);
  constraints.push({ maxSkew, topologyKey, whenUnsatisfiable, labelSelector, nodeTaintsPolicy, minDomains, ...fields });
  app.replicas = dice.between(2, word === 'host' ? Math.min(12, machines.length * 2) : 8);
  tag(...[`spread-${word}`, `max-skew-${maxSkew}`].map((feature) => (soft ? `soft-${feature}` : feature)));
  if (minDomains) tag('min-domains');
  if (nodeTaintsPolicy === 'Honor') tag('taints-honor');
}

const topology = ({ dice }: Draft) => dice.pick(Object.entries(KEYS));

function antiAffinity(draft: Draft, word: keyof typeof KEYS) {
  const soft = draft.dice.chance(0.2);
  addTerm(draft, 'podAntiAffinity', { labelSelector: selecting(draft.app), topologyKey: KEYS[word] }, soft);
  aboutOneEach(draft, KEYS[word]);
  draft.tag(`${soft ? 'soft-' : ''}anti-affinity-${word}`);
}

/** A trait that needs no tag but its name. */
const named =
  (feature: string, trait: Trait): Trait =>
  (draft) => {
    trait(draft);
    draft.tag(feature);
  };

/** Each with its weight. */
export const COMMON: [number, Trait][] = [
  [2, named('plain', () => {})],
  [2, named('large-cpu', (draft) => Object.assign(requests(draft), large(draft, 'cpu')))],
  [2, named('large-memory', (draft) => Object.assign(requests(draft), large(draft, 'memory')))],
  [
    2,
    named('large-init', (draft) => {
      const resources = { requests: large(draft, draft.dice.pick(['cpu', 'memory'] as const)) };
      draft.app.spec.initContainers = [{ name: 'init', image: 'example', resources }];
    }),
  ],
  [
    2,
    named('host-port', (draft) => {
      draft.app.spec.containers[0].ports = [{ containerPort: 8080, hostPort: draft.dice.pick([80, 443]) }];
      aboutOneEach(draft, KEYS.host);
    }),
  ],
  [
    4,
    (draft) => {
      const { word, key, values } = nodeLabel(draft);
      draft.app.spec.nodeSelector![key] = values[0];
      draft.tag(`node-selector-${word}`);
    },
  ],
  [
    7,
    (draft) => {
      const { word, key, values } = nodeLabel(draft);
      const term = { matchExpressions: [{ key, operator: draft.dice.pick(['In', 'In', 'NotIn']), values }] };
      const soft = draft.dice.chance(0.2);
      const preferredDuringSchedulingIgnoredDuringExecution = [{ weight: 100, preference: term }];
      if (soft) draft.app.spec.affinity!.nodeAffinity = { preferredDuringSchedulingIgnoredDuringExecution };
      else requireNodes(draft, term);
      draft.tag(`${soft ? 'soft-' : ''}node-affinity-${word}`);
    },
  ],
  [4, (draft) => antiAffinity(draft, 'host')],
  [2, (draft) => antiAffinity(draft, 'zone')],
  [9, (draft) => spread(draft, ...topology(draft))],
  [
    4,
    (draft) => {
      const [word, key] = topology(draft);
      const { whom, term } = termAboutOther(draft, key);
      const soft = draft.dice.chance(0.4);
      addTerm(draft, 'podAffinity', term, soft);
      draft.tag(`${soft ? 'soft-' : ''}pod-affinity-${whom}-${word}`);
    },
  ],
];

export const RARER: [number, Trait][] = [
  [
    6,
    named('sidecar', (draft) => {
      const resources = { requests: large(draft, 'cpu', 2) };
      const sidecar = { name: 'proxy', image: 'example', restartPolicy: 'Always', resources };
      draft.app.spec.initContainers = draft.dice.some([sidecar, { name: 'init', image: 'example', resources }], 2);
    }),
  ],
  [
    4,
    named('overhead', (draft) => {
      draft.app.spec.runtimeClassName = 'sandboxed';
      Object.assign(requests(draft), large(draft, 'cpu', 1.5));
    }),
  ],
  [
    4,
    named('pod-level-requests', (draft) => {
      // No container may ask for more than its pod.
      requests(draft).memory = '128Mi';
      draft.app.spec.initContainers = undefined;
      draft.app.spec.resources = { requests: large(draft, 'memory') };
    }),
  ],
  [
    2,
    named('ephemeral-storage', (draft) => {
      requests(draft)['ephemeral-storage'] = draft.dice.pick(['10G', '9.5Gi', '11e9']);
      aboutOneEach(draft, KEYS.host);
    }),
  ],
  [
    8,
    named('volume-zone', (draft) => {
      const { app, dice } = draft;
      const byLabel = dice.chance(0.3);
      app.kind = 'StatefulSet';
      app.volumes = Array.from({ length: 12 }, () => ({ zone: dice.pick(valuesOf(draft, KEYS.zone)), byLabel }));
    }),
  ],
  [
    10,
    (draft) => {
      const priorityClassName = draft.dice.pick(['high', 'high', 'patient', 'low']);
      draft.app.spec.priorityClassName = priorityClassName;
      Object.assign(requests(draft), large(draft, 'cpu'));
      draft.app.replicas = Math.ceil(draft.app.replicas / 2);
      draft.tag('priority', `priority-${priorityClassName}`);
    },
  ],
  [
    4,
    named('match-label-keys', (draft) => {
      const labelSelector = { matchLabels: { team: 'shop' } };
      spread(draft, ...topology(draft), { labelSelector, matchLabelKeys: ['app'] });
    }),
  ],
  [
    4,
    named('spread-shared', (draft) =>
      spread(draft, ...topology(draft), {
        labelSelector: { matchExpressions: [{ key: 'app', operator: 'In', values: ['web', 'api'] }] },
      }),
    ),
  ],
  [
    4,
    named('affinity-ignored', (draft) => {
      spread(draft, 'rack', rackKey(draft.scenario), { nodeAffinityPolicy: 'Ignore' });
      draft.app.spec.nodeSelector![GROUP] = 'main';
    }),
  ],
  [
    8,
    (draft) => {
      const [word, key] = topology(draft);
      const { whom, term } = termAboutOther(draft, key);
      addTerm(draft, 'podAntiAffinity', term);
      draft.tag(`anti-affinity-${whom}-${word}`);
    },
  ],
  [
    4,
    named('anti-affinity-label-keys', (draft) => {
      const keys = { [draft.dice.pick(['matchLabelKeys', 'mismatchLabelKeys'])]: ['app'] };
      const labelSelector = { matchLabels: { team: 'shop' } };
      addTerm(draft, 'podAntiAffinity', { labelSelector, topologyKey: KEYS.host, ...keys });
    }),
  ],
  [
    6,
    named('host-port-kinds', (draft) => {
      const { dice, app } = draft;
      app.spec.hostNetwork = dice.chance(0.4);
      const port = app.spec.hostNetwork
        ? {}
        : { hostPort: 80, hostIP: dice.pick([undefined, '127.0.0.1', '127.0.0.2']) };
      app.spec.containers[0].ports = [{ containerPort: 80, protocol: dice.pick(['TCP', 'TCP', 'UDP']), ...port }];
      aboutOneEach(draft, KEYS.host);
    }),
  ],
  [
    6,
    named('node-affinity-terms', (draft) => {
      const { dice, machines } = draft;
      const terms: Record<string, V1NodeSelectorRequirement[]>[] = [
        {
          matchExpressions: [{ key: GENERATION, operator: dice.pick(['Gt', 'Lt']), values: [dice.pick(['5', '10'])] }],
        },
        { matchExpressions: [{ key: HAND_SET, operator: dice.pick(['Exists', 'DoesNotExist']) }] },
        { matchFields: [{ key: 'metadata.name', operator: 'In', values: [dice.pick(machines).name] }] },
      ];
      requireNodes(draft, ...dice.some(terms, dice.between(1, 2)));
    }),
  ],
];

/** Only for a cluster that has the devices. */
export const wantGpu = named('gpu-request', ({ app, dice, machines }) => {
  app.spec.containers[0].resources!.limits = { [GPU]: '1' };
  app.replicas = Math.max(1, machines.reduce((sum, { gpus }) => sum + gpus, 0) - dice.between(0, 2));
});
