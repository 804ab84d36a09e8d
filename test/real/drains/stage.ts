/** A real kube-scheduler and an imitated kubelet, on which many small clusters run side by side. */
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { object } from '../../sandbox/kube-objects';
import type { ControlPlane } from '../control-plane';
import { hashOf } from './dice';
import { CLASSES, nodeOf } from './manifests';

/** The scheduler's own weights. */
const WEIGHTS = {
  TaintToleration: 3,
  NodeAffinity: 2,
  PodTopologySpread: 2,
  InterPodAffinity: 2,
  NodeResourcesFit: 1,
  NodeResourcesBalancedAllocation: 1,
  ImageLocality: 1,
};

const PROBE = 'example.com/probe';

export const pathOf = ({ metadata }: V1Pod) => `/api/v1/namespaces/${metadata!.namespace}/pods/${metadata!.name}`;
const scenarioOf = (namespace: string) => namespace.replace(/-b$/, '');

/**
 * The scheduler picks at random among its best nodes. This extender makes that pick from a seed instead, so that a run
 * can be repeated. The scheduler's weights are multiplied until its smallest step outweighs anything said here.
 */
async function startTieBreaker(seedOf: (scenario: string) => string) {
  const server = createServer(async (request, response) => {
    const { Pod, NodeNames } = (await json(request)) as { Pod: V1Pod; NodeNames: string[] };
    const scenario = scenarioOf(Pod.metadata!.namespace!);
    const seed = `${seedOf(scenario)} ${Pod.metadata!.labels?.app}`;
    const scores = NodeNames.map((Host) => ({ Host, Score: Math.floor(hashOf(Host.replace(scenario, seed)) * 1e5) }));
    response.end(JSON.stringify(scores));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const urlPrefix = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const enabled = Object.entries(WEIGHTS).map(([name, weight]) => ({ name, weight: weight * 1e6 }));
  return {
    server,
    settings: {
      profiles: [{ plugins: { score: { enabled } } }],
      extenders: [{ urlPrefix, prioritizeVerb: 'prioritize', weight: 1, nodeCacheCapable: true }],
    },
  };
}

interface View {
  /** By uid. */
  pods: Map<string, V1Pod>;
  budgets: Map<string, V1PodDisruptionBudget>;
  /** Decides the scheduler's ties. */
  seed: string;
}

export async function startStage(plane: ControlPlane) {
  const views = new Map<string, View>();
  const changes = new EventEmitter().setMaxListeners(0);
  const view = (scenario: string) =>
    views.get(scenario) ?? views.set(scenario, { pods: new Map(), budgets: new Map(), seed: '' }).get(scenario)!;

  /** Resolves as soon as this holds of what the watches have seen. */
  async function when(scenario: string, what: string, holds: () => boolean) {
    const signal = AbortSignal.timeout(120_000);
    while (!holds()) {
      await once(changes, scenario, { signal }).catch(() => {
        throw new Error(`Gave up waiting until ${what} in ${scenario}.`);
      });
    }
  }

  /** A pod may be gone before the kubelet gets to it, so no answer is an error. */
  function kubelet(pod: V1Pod) {
    if (pod.metadata!.deletionTimestamp) {
      const options = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata!.uid } };
      return pod.metadata!.deletionGracePeriodSeconds && plane.call('DELETE', pathOf(pod), options);
    }
    if (!pod.spec!.nodeName || pod.status!.phase !== 'Pending' || pod.spec!.nodeSelector?.[PROBE]) return;
    const conditions = ['Initialized', 'ContainersReady', 'Ready', 'PodScheduled'].map((type) => ({
      type,
      status: 'True',
    }));
    const status = { phase: 'Running', conditions, startTime: new Date() };
    return plane.call('PATCH', `${pathOf(pod)}/status`, { metadata: { uid: pod.metadata!.uid }, status });
  }

  const follow = <T extends V1Pod | V1PodDisruptionBudget>(
    path: string,
    store: (view: View) => Map<string, T>,
    react?: (one: T) => unknown,
  ) =>
    plane.watch<T>(path, (type, one) => {
      const scenario = scenarioOf(one.metadata!.namespace!);
      if (type === 'DELETED') store(view(scenario)).delete(one.metadata!.uid!);
      else {
        store(view(scenario)).set(one.metadata!.uid!, one);
        react?.(one);
      }
      changes.emit(scenario);
    });

  const { server, settings } = await startTieBreaker((scenario) => view(scenario).seed);
  const stops = [
    plane.startScheduler(settings),
    follow('/api/v1/pods', ({ pods }) => pods, kubelet),
    follow('/apis/policy/v1/poddisruptionbudgets', ({ budgets }) => budgets),
    () => server.close().closeAllConnections(),
  ];
  await Promise.all(CLASSES.map(plane.create));
  let probes = 0;

  return {
    plane,
    view,
    when,
    /** The scheduler learns of nodes in order. So once it places a pod on a further node, it knows every earlier change. */
    async schedulerKnowsNodes(scenario: string) {
      const name = `probe-${probes++}`;
      const labels = { [PROBE]: name };
      await plane.create(nodeOf({ name, labels, cpu: 1000, memory: 1000, pods: 1, gpus: 0, taints: [] }));
      const spec = { nodeSelector: labels, containers: [{ name: 'main', image: 'example' }] };
      const probe: V1Pod = await plane.create(object('v1', 'Pod', name, { namespace: scenario, spec }));
      const seen = () => view(scenario).pods.get(probe.metadata!.uid!);
      await when(scenario, 'the scheduler sees the nodes', () => Boolean(seen()?.spec!.nodeName));
      await plane.send('DELETE', `${pathOf(probe)}?gracePeriodSeconds=0`);
      await plane.send('DELETE', `/api/v1/nodes/${name}`);
      await when(scenario, 'the probe is gone', () => !seen());
    },
    close: () => Promise.all(stops.map((stop) => stop())),
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
