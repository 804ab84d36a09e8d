/** One scenario's cluster on the stage: how it is built, changed, read and removed. */
import type { V1Pod } from '@kubernetes/client-node';
import { object, type KubeObject } from '../../sandbox/kube-objects';
import type { Scenario } from './generate';
import { agentOf, CORDON, nodeOf, workloadOf } from './manifests';
import { pathOf, type Stage } from './stage';
import { GROUP, SCENARIO, type App, type Machine } from './traits';

const runs = (pod: V1Pod) => pod.status!.phase === 'Running' && !pod.metadata!.deletionTimestamp;

/** The scheduler's reason, if it found the pod no node and is freeing none for it. */
export function refusalOf({ spec, status }: V1Pod) {
  if (spec!.nodeName || status!.nominatedNodeName) return undefined;
  return status!.conditions?.find(({ reason }) => reason === 'Unschedulable')?.message;
}

const NAMESPACED = [
  ['apps/v1', 'Deployment'],
  ['apps/v1', 'StatefulSet'],
  ['apps/v1', 'DaemonSet'],
  ['apps/v1', 'ReplicaSet'],
  ['policy/v1', 'PodDisruptionBudget'],
  ['v1', 'PersistentVolumeClaim'],
  ['v1', 'Pod'],
];

export function clusterOf({ plane, view, when, schedulerKnowsNodes }: Stage, scenario: Scenario) {
  const { name, agent } = scenario;
  const seen = view(name);
  const namespaces = [...new Set([name, ...scenario.apps.map(({ namespace }) => namespace)])];
  const machines = new Map<string, Machine>();
  const apps: App[] = [];
  const label = (pod: V1Pod) => pod.metadata!.labels?.app;
  const pods = () => [...seen.pods.values()];
  const podsOf = (app: string) => pods().filter((pod) => label(pod) === app);

  function hasAllPods({ name, kind, replicas, parallel }: App) {
    const own = podsOf(name);
    if (kind === 'Deployment' || parallel) return own.length === replicas;
    // A StatefulSet makes no pod while one before it waits.
    const inOrder = Array.from({ length: replicas }, (_, i) =>
      own.find((pod) => pod.metadata!.name === `${name}-${i}`),
    );
    return (
      own.length <= replicas && inOrder.every((pod, i) => pod ?? inOrder.slice(0, i).some((one) => one && !runs(one)))
    );
  }

  const budgetOf = (app: string) => [...seen.budgets.values()].find(({ metadata }) => metadata!.name === app)?.status;
  const wasEvicted = (pod: V1Pod) => budgetOf(label(pod)!)?.disruptedPods?.[pod.metadata!.name!];

  function budgetIsCurrent({ name, budget }: App) {
    const healthy = podsOf(name).filter((pod) => runs(pod) && !wasEvicted(pod));
    return !budget || (budgetOf(name)?.conditions && budgetOf(name)!.currentHealthy === healthy.length);
  }

  /** Whether a budget that refused has a pod to spare after all. If so, this waits for its controller to say so. */
  async function budgetRecovers(pod: V1Pod) {
    const app = label(pod)!;
    if (podsOf(app).filter(runs).length <= budgetOf(app)!.desiredHealthy!) return false;
    const mistaken = () => podsOf(app).some(wasEvicted);
    await when(name, 'the budget recovers', () => budgetOf(app)!.disruptionsAllowed! > 0 || mistaken());
    // A StatefulSet can reuse a name so soon that the budget takes the new pod for the evicted one, for two minutes.
    if (mistaken()) {
      const path = `${plane.pathTo('policy/v1', 'PodDisruptionBudget', pod.metadata!.namespace)}/${app}/status`;
      await plane.send('PATCH', path, { status: { disruptedPods: null } });
    }
    return true;
  }

  const hasAgent = ({ name, labels }: Machine) =>
    !agent ||
    (agent.group && agent.group !== labels[GROUP]) ||
    podsOf('agent').some((pod) => pod.spec!.nodeName === name);

  /** Waits until these pods have gone, and neither a controller nor the scheduler has anything left to do. */
  const settle = (...leaving: V1Pod[]) =>
    when(
      name,
      'the cluster settles',
      () =>
        !leaving.some(({ metadata }) => seen.pods.has(metadata!.uid!)) &&
        pods().every((pod) => runs(pod) || refusalOf(pod)) &&
        [...machines.values()].every(hasAgent) &&
        apps.every((app) => hasAllPods(app) && budgetIsCurrent(app)),
    );

  async function add(added: Machine[]) {
    for (const machine of added) machines.set(machine.name, machine);
    await Promise.all(added.map((machine) => plane.create(nodeOf(machine))));
  }

  async function cordon(names: string[]) {
    for (const node of names) {
      const taints = [...machines.get(node)!.taints, CORDON];
      await plane.send('PATCH', `/api/v1/nodes/${node}`, { spec: { unschedulable: true, taints } });
    }
  }

  /** A workload is cut down to the replicas that find a node. */
  async function deploy(wanted: App) {
    const app = { ...wanted, budget: undefined };
    apps.push(app);
    const objects = workloadOf(wanted, name);
    const budget = wanted.budget && objects.pop();
    for (const one of objects) await plane.create(one);
    await settle();
    while (pods().some(refusalOf)) {
      app.replicas = podsOf(app.name).filter(runs).length;
      const path = `/apis/apps/v1/namespaces/${app.namespace}/${app.kind.toLowerCase()}s/${app.name}`;
      await plane.send('PATCH', path, { spec: { replicas: app.replicas } });
      await settle();
    }
    if (budget) await plane.create(budget);
    Object.assign(app, { budget: wanted.budget });
  }

  const collections = [
    ...['Node', 'Namespace', 'PersistentVolume'].map((kind) => ({
      apiVersion: 'v1',
      kind,
      path: `/api/v1/${kind.toLowerCase()}s?labelSelector=${SCENARIO}=${name}`,
    })),
    ...namespaces.flatMap((namespace) =>
      NAMESPACED.map(([apiVersion, kind]) => ({ apiVersion, kind, path: plane.pathTo(apiVersion, kind, namespace) })),
    ),
  ];

  return {
    pods,
    settle,
    budgetRecovers,
    add,
    cordon,
    /** The pods that a drain of this node must move, in an order that does not depend on generated names. */
    movable: (node: string) =>
      apps.flatMap((app) =>
        podsOf(app.name)
          .filter((pod) => pod.spec!.nodeName === node)
          .sort((a, b) => a.metadata!.name!.localeCompare(b.metadata!.name!)),
      ),
    /** Waits for the scheduler and the DaemonSet to catch up with changes to nodes. */
    async catchUp() {
      await schedulerKnowsNodes(name);
      await settle();
    },
    /** False if a workload found no node at all. */
    async build() {
      seen.seed = scenario.seed;
      const labels = { [SCENARIO]: name };
      await Promise.all(namespaces.map((one) => plane.create(object('v1', 'Namespace', one, { labels }))));
      await add(scenario.machines);
      if (agent) await plane.create(agentOf(scenario, agent));
      await this.catchUp();
      // The most important first, so that building preempts nothing.
      const rank = ({ spec }: App) => ({ high: 0, patient: 0, low: 2 })[spec.priorityClassName as string] ?? 1;
      for (const app of scenario.apps.toSorted((a, b) => rank(a) - rank(b))) {
        await deploy(app);
        if (apps.at(-1)!.replicas === 0) return false;
      }
      await cordon(scenario.machines.filter(({ cordoned }) => cordoned).map((machine) => machine.name));
      await settle();
      return true;
    },
    async remove(node: string) {
      machines.delete(node);
      await plane.send('DELETE', `/api/v1/nodes/${node}`);
      const left = pods().filter((pod) => pod.spec!.nodeName === node);
      await Promise.all(left.map((pod) => plane.call('DELETE', `${pathOf(pod)}?gracePeriodSeconds=0`)));
    },
    /** Every object of these kinds, or of all kinds. */
    async read(...kinds: string[]): Promise<KubeObject[]> {
      const wanted = collections.filter(({ kind }) => kinds.length === 0 || kinds.includes(kind));
      const lists = wanted.map(async ({ apiVersion, kind, path }) =>
        (await plane.send('GET', path)).items.map(({ metadata, ...rest }: KubeObject) => ({
          ...{ apiVersion, kind, metadata: { ...metadata, managedFields: undefined } },
          ...rest,
        })),
      );
      return (await Promise.all(lists)).flat();
    },
    /** Every node slows the scheduler, and every DaemonSet its controller. The rest costs nothing to leave. */
    async clear() {
      await plane.send('DELETE', plane.pathTo('apps/v1', 'DaemonSet', name));
      await plane.send('DELETE', `/api/v1/nodes?labelSelector=${SCENARIO}=${name}`);
    },
  };
}

export type Cluster = ReturnType<typeof clusterOf>;
