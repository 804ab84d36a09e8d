/** The dumps that the drain benchmark reads. */
import { diceFor } from '../test/real/drains/dice';
import { dumpOf, hpa, mounting, node, pdb, pdbStatus, volume, workload } from '../test/sandbox/kube-objects';

export const REPLICAS = 10;
const ZONE = 'topology.kubernetes.io/zone';
const at = '2026-07-01T00:00:00Z';

/** What the API server adds to every pod. A real one also has probes, mounts and managed fields, and parses more slowly. */
const served = {
  metadata: { creationTimestamp: at, resourceVersion: '123456789' },
  spec: {
    containers: [
      {
        name: 'main',
        image: 'example/app:1.2.3',
        ports: [{ containerPort: 8080, protocol: 'TCP' }],
        resources: { limits: { memory: '256Mi' }, requests: { cpu: '100m', memory: '256Mi' } },
      },
    ],
    tolerations: ['not-ready', 'unreachable'].map((taint) => ({
      key: `node.kubernetes.io/${taint}`,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: 300,
    })),
  },
  status: {
    conditions: ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map((type) => ({
      type,
      status: 'True',
      lastTransitionTime: at,
    })),
    containerStatuses: [{ name: 'main', ready: true, restartCount: 0, state: { running: { startedAt: at } } }],
  },
};

/** Ten pods a budget and thirty a node, all in one namespace, the worst case. In every ten apps one is blocked, one overlaps, one autoscales and one has a volume. */
export function budgetCluster(pods: number) {
  const nodes = Array.from({ length: pods / 30 }, (_, i) => node(`node-${i}`));
  const apps = Array.from({ length: pods / REPLICAS }, (_, i) => {
    const name = `app-${i}`;
    const on = Array.from({ length: REPLICAS }, (_, n) => `node-${(i * REPLICAS + n) % nodes.length}`);
    const spec = { ...served.spec, ...(i % 10 === 3 && mounting(name)) };
    const keep = i % 10 === 0 ? REPLICAS : REPLICAS - 1;
    const selector = { matchLabels: { team: 'shop', app: i % 10 === 5 ? `app-${i - 1}` : name } };
    return [
      ...workload(name, { ...served, on, spec, labels: { team: 'shop' } }),
      pdb(name, { minAvailable: keep, selector }, { status: pdbStatus(REPLICAS, keep, REPLICAS) }),
      ...(i % 10 === 2 ? [hpa(name, 1)] : []),
      ...(i % 10 === 3 ? volume(name, ZONE, ['eu-west-1a']) : []),
    ];
  });
  return dumpOf([...nodes, ...apps.flat()]);
}

const HOST = 'kubernetes.io/hostname';
const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];
const GROUPS = 10;
/** An m6i.4xlarge, in thousandths of a core and in MiB. */
const ROOM = { cpu: 15_890, memory: 59_000 };
const AGENTS = ['aws-node', 'kube-proxy', 'logs'];

const asking = (cpu: number, memory: number) => ({
  ...served.spec,
  containers: [{ ...served.spec.containers[0], resources: { requests: { cpu: `${cpu}m`, memory: `${memory}Mi` } } }],
});

/** What workloads ask of the scheduler. One that is listed twice is twice as common. */
function rulesFor(app: string) {
  const labelSelector = { matchLabels: { app } };
  const term = { labelSelector, topologyKey: HOST };
  const spread = (whenUnsatisfiable: string, ...keys: string[]) => ({
    topologySpreadConstraints: keys.map((topologyKey) => ({
      labelSelector,
      topologyKey,
      maxSkew: 1,
      whenUnsatisfiable,
    })),
  });
  const apart = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  const soft = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }] };
  const inZones = { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In', values: ZONES }] }] };
  return [
    {},
    {},
    { nodeSelector: { 'kubernetes.io/arch': 'amd64' } },
    { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: inZones } } },
    { affinity: { podAntiAffinity: soft }, ...spread('ScheduleAnyway', ZONE) },
    { affinity: apart },
    { affinity: apart },
    spread('DoNotSchedule', ZONE),
    spread('DoNotSchedule', ZONE, HOST),
    { affinity: apart, ...spread('DoNotSchedule', ZONE) },
  ];
}

/**
 * 1,000 nodes in ten groups and three zones, with 30,000 pods that ask for about three quarters of the processors. Half
 * of the workloads have hard anti-affinity or spread constraints, and the largest have 600 replicas. Every pod can move,
 * but for one `pinned` pod on the last node of each group.
 */
export function busyCluster() {
  const dice = diceFor('busy');
  const machines = Array.from({ length: 1000 }, (_, i) => ({
    name: `node-${String(i).padStart(3, '0')}`,
    group: `group-${i % GROUPS}`,
    zone: ZONES[i % ZONES.length],
    // Less what the DaemonSets and a pinned pod take.
    free: { cpu: ROOM.cpu - 400, memory: ROOM.memory - 512 },
  }));
  const allocatable = { cpu: `${ROOM.cpu}m`, memory: `${ROOM.memory}Mi`, pods: '110' };
  const status = { allocatable, conditions: [{ type: 'Ready', status: 'True' }] };
  const labels = { 'kubernetes.io/arch': 'amd64', 'node.kubernetes.io/instance-type': 'm6i.4xlarge' };
  const small = asking(100, 128);
  const agent = { ...served, kind: 'DaemonSet' as const, spec: { ...small, tolerations: [{ operator: 'Exists' }] } };
  const objects = [
    machines.map(({ name, group, zone }) => node(name, { group, zone, labels, status })),
    ...AGENTS.map((name) => workload(name, { ...agent, on: machines.map((machine) => machine.name) })),
    ...machines
      .slice(-GROUPS)
      .map(({ name }) =>
        workload(`pinned-${name}`, { ...served, on: [name], spec: { ...small, nodeSelector: { [HOST]: name } } }),
      ),
  ];

  const queues = ZONES.map((zone) => machines.filter((machine) => machine.zone === zone));
  function nextWithRoom(queue: typeof machines, cpu: number, memory: number) {
    const at = queue.findIndex(({ free }) => free.cpu >= cpu && free.memory >= memory);
    const { name, free } = queue[at];
    queue.push(...queue.splice(0, at + 1));
    free.cpu -= cpu;
    free.memory -= memory;
    return name;
  }

  for (let i = 0, left = 30_000 - AGENTS.length * machines.length - GROUPS; left > 0; i++) {
    const name = `app-${i}`;
    const namespace = `team-${i % 20}`;
    const replicas = Math.min(left, i % 80 === 0 ? dice.pick([100, 300, 600]) : dice.pick([2, 3, 3, 4, 6, 10, 12, 30]));
    const cpu = dice.pick([100, 100, 250, 250, 250, 500, 500, 500, 1000, 1000]);
    const memory = cpu * dice.pick([2, 4]);
    const spec = { ...asking(cpu, memory), ...dice.pick(rulesFor(name)) };
    const stateful = i % 10 === 3;
    const on = Array.from({ length: replicas }, (_, n) => {
      const zone = (i + n) % ZONES.length;
      if (stateful) objects.push(volume(`${name}-${n}`, ZONE, [ZONES[zone]], namespace));
      return {
        node: nextWithRoom(queues[zone], cpu, memory),
        spec: { ...spec, ...(stateful && mounting(`${name}-${n}`)) },
      };
    });
    objects.push(workload(name, { ...served, namespace, on, kind: stateful ? 'StatefulSet' : 'Deployment' }));
    const budget = { namespace, status: pdbStatus(replicas, replicas - 1, replicas) };
    if (dice.chance(0.8)) objects.push([pdb(name, { maxUnavailable: 1 }, budget)]);
    left -= replicas;
  }
  return dumpOf(objects.flat());
}
