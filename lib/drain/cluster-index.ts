/** Joins a cluster's objects once, in time that grows with their number. */
import { groupBy } from '../model/collections';
import type {
  Autoscaler,
  Budget,
  Claim,
  KubeCluster,
  Controller,
  Job,
  Lifetime,
  KubeObject,
  Namespace,
  Node,
  NodePool,
  Pod,
  Selector,
  Service,
  Volume,
  Webhook,
} from './kube/objects';
import { indexLabels, matches, type LabelIndex } from './selectors';

/** What a person would name as the owner of some pods: a Deployment rather than its ReplicaSets. */
export interface Workload extends KubeObject {
  readonly kind: string;
  /** Absent for a kind that is not read. */
  readonly controller?: Controller;
  readonly autoscaler?: Autoscaler;
  /** The budget controller can ask it how many pods it wants. */
  readonly scalable: boolean;
  readonly pods: LinkedPod[];
}

export interface LinkedPod extends Pod {
  readonly workload: Workload;
  readonly budgets: LinkedBudget[];
}

export interface LinkedBudget extends Budget {
  readonly pods: readonly LinkedPod[];
}

export interface ClusterIndex {
  readonly cluster: KubeCluster;
  readonly nodes: ReadonlyMap<string, Node>;
  readonly namespaces: ReadonlyMap<string, Namespace>;
  readonly volumes: ReadonlyMap<string, Volume>;
  readonly nodePools: ReadonlyMap<string, NodePool>;
  /** These four are by `keyOf`. */
  readonly jobs: ReadonlyMap<string, Job>;
  readonly services: ReadonlyMap<string, Service>;
  readonly claims: ReadonlyMap<string, Claim>;
  readonly daemonSets: ReadonlyMap<string, KubeObject>;
  readonly pods: readonly LinkedPod[];
  readonly podsOn: ReadonlyMap<string | undefined, readonly LinkedPod[]>;
  readonly webhooks: readonly Webhook[];
  readonly nodeCandidates: LabelIndex<Node>;
  readonly podCandidates: (namespace: string, selector: Selector) => readonly LinkedPod[];
  /** From the node's NodeClaim, or else what its NodePool or Auto Mode would have put there. */
  readonly lifetimeOf: (node: string) => Lifetime | undefined;
}

export const NODE_POOL = 'karpenter.sh/nodepool';

const SCALABLE = new Set(['ReplicaSet', 'StatefulSet', 'ReplicationController']);

export function keyOf(namespace: string, name: string): string {
  return `${namespace}/${name}`;
}

export function isFinished({ phase }: Pod): boolean {
  return phase === 'Succeeded' || phase === 'Failed';
}

export function isActive(pod: Pod): boolean {
  return !isFinished(pod) && pod.deleted === undefined;
}

export function isAutoMode({ labels }: Node): boolean {
  return labels['eks.amazonaws.com/compute-type'] === 'auto';
}

function byName<T extends KubeObject>(objects: readonly T[]): Map<string, T> {
  return new Map(
    objects.map((object) => [object.namespace ? keyOf(object.namespace, object.name) : object.name, object]),
  );
}

function linkPods(cluster: KubeCluster): LinkedPod[] {
  const replicaSets = byName(cluster.replicasets);
  const controllers = new Map([
    ['Deployment', byName(cluster.deployments)],
    ['StatefulSet', byName(cluster.statefulsets)],
    ['ReplicaSet', replicaSets],
  ]);
  const autoscalers = new Map(
    cluster.horizontalpodautoscalers.map((hpa) => [`${hpa.target.kind}/${keyOf(hpa.namespace, hpa.target.name)}`, hpa]),
  );
  const topOwner = ({ namespace, name, owner, labels, mirror }: Pod): { kind: string; name: string } => {
    if (!owner || mirror) return { kind: 'Pod', name };
    if (owner.kind !== 'ReplicaSet') return owner;
    const replicaSet = replicaSets.get(keyOf(namespace, owner.name));
    if (replicaSet) return replicaSet.owner ?? owner;
    const suffix = `-${labels['pod-template-hash'] ?? ''}`;
    return owner.name.endsWith(suffix) ? { kind: 'Deployment', name: owner.name.slice(0, -suffix.length) } : owner;
  };
  const workloads = new Map<string, Workload>();
  return cluster.pods.map((pod) => {
    const { namespace } = pod;
    const { kind, name } = topOwner(pod);
    const key = `${kind}/${keyOf(namespace, name)}`;
    let workload = workloads.get(key);
    if (!workload) {
      const controller = controllers.get(kind)?.get(keyOf(namespace, name));
      const scalable = SCALABLE.has(pod.owner?.kind ?? '');
      workload = { namespace, kind, name, controller, autoscaler: autoscalers.get(key), scalable, pods: [] };
      workloads.set(key, workload);
    }
    const linked: LinkedPod = { workload, budgets: [], ...pod };
    workload.pods.push(linked);
    return linked;
  });
}

export function indexCluster(cluster: KubeCluster): ClusterIndex {
  const pods = linkPods(cluster);
  const byNamespace = new Map(
    [...groupBy(pods, (pod) => pod.namespace)].map(([name, own]) => [name, indexLabels(own)]),
  );
  const podCandidates: ClusterIndex['podCandidates'] = (namespace, selector) =>
    byNamespace.get(namespace)?.(selector) ?? [];
  for (const budget of cluster.poddisruptionbudgets) {
    const { namespace, selector } = budget;
    const selected = selector ? podCandidates(namespace, selector).filter((pod) => matches(selector, pod.labels)) : [];
    const linked = { pods: selected, ...budget };
    for (const pod of selected) pod.budgets.push(linked);
  }
  const nodes = byName(cluster.nodes);
  const nodeClaims = new Map(cluster.nodeclaims.map((claim) => [claim.node, claim]));
  const nodePools = byName(cluster.nodepools);
  return {
    cluster,
    nodes,
    namespaces: byName(cluster.namespaces),
    volumes: byName(cluster.persistentvolumes),
    nodePools,
    jobs: byName(cluster.jobs),
    services: byName(cluster.services),
    claims: byName(cluster.persistentvolumeclaims),
    daemonSets: byName(cluster.daemonsets),
    pods,
    podsOn: groupBy(pods, (pod) => pod.node),
    webhooks: [...cluster.mutatingwebhookconfigurations, ...cluster.validatingwebhookconfigurations].flatMap(
      ({ webhooks }) => webhooks,
    ),
    nodeCandidates: indexLabels(cluster.nodes),
    podCandidates,
    lifetimeOf: (name) => {
      const node = nodes.get(name);
      const pool = nodePools.get(node?.labels[NODE_POOL] ?? '');
      const terminationGracePeriod = pool?.terminationGracePeriod ?? (node && isAutoMode(node) ? '24h' : undefined);
      return nodeClaims.get(name) ?? (node && { ...node, expireAfter: pool?.expireAfter, terminationGracePeriod });
    },
  };
}
