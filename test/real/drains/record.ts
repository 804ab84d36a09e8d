/** Plays a scenario's drain against the real scheduler, controllers and Eviction API, and records how it ends. */
import type { V1Pod } from '@kubernetes/client-node';
import type { KubeObject } from '../../sandbox/kube-objects';
import { clusterOf, refusalOf, type Cluster } from './cluster';
import { generate, type Scenario } from './generate';
import { pathOf, type Stage } from './stage';
import { KEYS, type Machine } from './traits';

/** Every replacement runs; or every pod left, but a replacement has no node; or a pod could not be evicted. */
export type Outcome = 'drained' | 'stranded' | 'stuck';

/** One eviction from a cluster in which no pod waited, and the scheduler's answer, which has no chance in it. */
export interface Move {
  scenario: string;
  items: KubeObject[];
  pod: V1Pod;
  /** Set if the replacement fits on no node. */
  refusal?: string;
}

export interface Recording {
  name: string;
  args: string[];
  outcome: Outcome;
  /** The scheduler's message for a pod that waits. */
  why: string;
  features: string[];
  dump: { apiVersion: 'v1'; kind: 'List'; items: KubeObject[] };
}

/** What a node group launches: it has only the labels that all the old nodes share. */
function launch(old: Machine[], name: string, zone: string): Machine {
  const shared = Object.entries(old[0].labels).filter(([key, value]) =>
    old.every(({ labels }) => labels[key] === value),
  );
  return { ...old[0], name, labels: { ...Object.fromEntries(shared), [KEYS.host]: name, [KEYS.zone]: zone } };
}

async function play({ plane, view }: Stage, scenario: Scenario, cluster: Cluster, reverse: boolean) {
  const moves: Move[] = [];
  const waiting = () => cluster.pods().filter(refusalOf);
  const running = () => cluster.pods().length - waiting().length;
  const fixed = await cluster.read(
    'Namespace',
    'PersistentVolume',
    'PersistentVolumeClaim',
    'Deployment',
    'ReplicaSet',
    'StatefulSet',
    'DaemonSet',
  );
  // Preemption moves further pods, and which ones is partly chance.
  const notesMoves = !scenario.features.includes('priority');
  let turn = 0;

  async function evict(pod: V1Pod, nodes: KubeObject[]): Promise<boolean> {
    const before = cluster.pods();
    const { name, namespace, uid } = pod.metadata!;
    view(scenario.name).seed = `${scenario.seed} ${reverse} ${turn}`;
    const { status, body } = await plane.call('POST', `${pathOf(pod)}/eviction`, {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { name, namespace },
      deleteOptions: { gracePeriodSeconds: 0, preconditions: { uid } },
    });
    if (status === 429) return (await cluster.budgetRecovers(pod)) && evict(pod, nodes);
    if (status !== 201) throw new Error(`Evicting ${namespace}/${name}: ${body}`);
    await cluster.settle(pod);
    turn++;
    if (notesMoves && !before.some(refusalOf)) {
      // The scheduler may have seen the replacement before it saw the old pod go.
      await retry();
      const items = [...fixed, ...nodes, ...(before as unknown as KubeObject[])];
      moves.push({ scenario: scenario.name, items, pod, refusal: waiting().map(refusalOf)[0] });
    }
    return true;
  }

  /** Recreates the waiting pods until a whole round places none, rather than wait for the scheduler to try again. */
  async function retry() {
    const atFirst = running();
    for (let before = -1; waiting().length > 0 && running() > before;) {
      before = running();
      for (const pod of waiting()) {
        const { uid, resourceVersion } = pod.metadata!;
        const { status } = await plane.call('DELETE', pathOf(pod), { preconditions: { uid, resourceVersion } });
        if (status === 200) await cluster.settle(pod);
        else before = -1;
      }
      await cluster.settle();
    }
    return running() > atFirst;
  }

  async function drain(node: string) {
    const nodes = await cluster.read('Node');
    while (cluster.movable(node).length > 0) {
      let moved = false;
      for (const pod of reverse ? cluster.movable(node).reverse() : cluster.movable(node)) {
        if (cluster.pods().some(({ metadata }) => metadata!.uid === pod.metadata!.uid)) {
          moved = (await evict(pod, nodes)) || moved;
        }
      }
      if (!moved && !(await retry())) return false;
    }
    return true;
  }

  async function drainAll(): Promise<Outcome> {
    const eks = scenario.by === 'eks';
    const old = scenario.drained.map((name) => scenario.machines.find((machine) => machine.name === name)!);
    let launched = 0;
    const newNode = (zone: string) => launch(old, `${scenario.name}-new${++launched}`, zone);
    const zones = [...new Set(old.map(({ labels }) => labels[KEYS.zone]))];
    if (eks) await cluster.add([...zones, ...zones].map(newNode));
    await cluster.cordon(scenario.drained);
    await cluster.catchUp();
    for (const { name, labels } of eks && reverse ? old.toReversed() : old) {
      if (!(await drain(name))) return 'stuck';
      if (!eks) continue;
      await retry();
      await cluster.remove(name);
      await cluster.add([newNode(labels[KEYS.zone])]);
      await cluster.catchUp();
      await retry();
    }
    await retry();
    return waiting().length > 0 ? 'stranded' : 'drained';
  }

  return { outcome: await drainAll(), why: waiting().map(refusalOf)[0] ?? '', moves };
}

/** Nothing, if the cluster cannot be built or its drain would move no pod. */
async function run(stage: Stage, scenario: Scenario, reverse: boolean) {
  const cluster = clusterOf(stage, scenario);
  try {
    if (!(await cluster.build()) || scenario.drained.flatMap(cluster.movable).length === 0) return undefined;
    const items = await cluster.read();
    const places = scenario.machines.map(({ name }) => cluster.movable(name).map((pod) => pod.metadata!.labels!.app));
    return { items, places: JSON.stringify(places), ...(await play(stage, scenario, cluster, reverse)) };
  } finally {
    await cluster.clear();
  }
}

/** The name is also the seed. */
export async function record(stage: Stage, name: string, wide: boolean) {
  const scenario = generate(name, name, wide);
  const first = await run(stage, scenario, false);
  if (!first) return undefined;
  const { by, drained, features } = scenario;
  const { outcome, why, items, moves, places } = first;
  const args = [...(by === 'eks' ? ['--nodegroup', 'main'] : drained.flatMap((node) => ['--node', node])), '--by', by];
  const drain: Recording = { name, args, outcome, why, features, dump: { apiVersion: 'v1', kind: 'List', items } };
  return {
    drain,
    moves,
    /** Whether a copy of the cluster, drained in reverse order and with other ties, ends the same way. Ask only once. */
    async repeats() {
      const second = await run(stage, generate(`${name}r`, name, wide), true);
      return second?.places === places && second.outcome === outcome;
    },
  };
}
