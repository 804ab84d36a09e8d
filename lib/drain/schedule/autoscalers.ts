/** The nodes that something in the cluster would launch for a Pending pod. */
import { memo, unique } from '../../model/collections';
import { isActive, isAutoMode, NODE_POOL, type ClusterIndex, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import type { Labels, Node, NodePool, Selector } from '../kube/objects';
import type { Capacity, NodeTemplate } from '../kube/placement';
import { holds } from '../selectors';
import { daemonsLike, groupOf, INSTANCE_LABEL, modelsOf, nodesByGroup, sharedBy, type Model } from './groups';
import { HOSTNAME, ZONE } from './topology';
import { boundVolumes, termsOf } from './rules/volumes';

export interface Offer extends Model {
  readonly autoscaler: 'Karpenter' | 'EKS Auto Mode' | 'Cluster Autoscaler';
}

interface Pool extends NodeTemplate {
  readonly name: string;
  readonly nodes: readonly Node[];
  /** Absent when it was not read. */
  readonly object?: NodePool;
}

const CLUSTER_AUTOSCALER = /(^|-)cluster-autoscaler(-chart)?$/;
/** A managed group's labels, and those that follow from the node class. */
const NOT_BY_CHOICE = /^eks\.amazonaws\.com\/(nodegroup|capacityType|compute-type)|^kubernetes\.io\/os$/;
const INSTANCE_TYPE = 'node.kubernetes.io/instance-type';
const OS = 'kubernetes.io/os';
const MEBIBYTE = 2 ** 20;
const NAME = 'launched node';

const scaledGroups = memo((index: ClusterIndex): Offer[] => {
  const running = index.pods.some(isClusterAutoscaler);
  const nodes = running ? index.cluster.nodes.filter(({ labels }) => !(NODE_POOL in labels)) : [];
  return modelsOf(index, nodes).map((model) => ({ ...model, autoscaler: 'Cluster Autoscaler' }));
});

function isClusterAutoscaler(pod: LinkedPod): boolean {
  const { labels, workload } = pod;
  const names = [workload.name, labels.app, labels['k8s-app'], labels['app.kubernetes.io/name']];
  return names.some((name = '') => CLUSTER_AUTOSCALER.test(name)) && pod.ready && isActive(pod);
}

/** A NodePool that was not read is taken to allow any instance, with the labels and taints that all its nodes have. */
function inferred(name: string, nodes: readonly [Node, ...Node[]]): Pool {
  const { labels, taints } = sharedBy(nodes);
  const own = Object.entries(labels).filter(([key, value]) => !INSTANCE_LABEL.test(key) && value !== nodes[0].name);
  return { name, nodes, labels: Object.fromEntries(own), taints, requirements: [] };
}

const poolsIn = memo((index: ClusterIndex): Pool[] => {
  const groups = nodesByGroup(index);
  const { nodepools } = index.cluster;
  if (nodepools.length === 0) {
    return [...groups].flatMap(([name, nodes]) => (NODE_POOL in nodes[0].labels ? inferred(name, nodes) : []));
  }
  return nodepools.map((object) => ({
    ...object.template,
    object,
    name: object.name,
    nodes: groups.get(object.name) ?? [],
  }));
});

/** The labels that put a node in a zone. The EBS driver has a key of its own. */
function zoneLabels(zone: string | undefined, { nodeCandidates }: ClusterIndex): Labels {
  if (zone === undefined) return {};
  const [node] = nodeCandidates([{ key: ZONE, operator: 'In', values: [zone] }]);
  const known = Object.entries(node?.labels ?? {}).filter(([key]) => /\/(zone|zone-id|region)$/.test(key));
  return { ...Object.fromEntries(known), [ZONE]: zone, 'topology.ebs.csi.aws.com/zone': zone };
}

const zonesIn = memo(({ cluster }: ClusterIndex) => unique(cluster.nodes.map(({ labels }) => labels[ZONE])));

/** Labels that meet every requirement. A pool sets those of the instance, and those that its requirements name. */
function solve(pool: Pool, fixed: Labels, wanted: Selector): Labels | undefined {
  const labels = { ...fixed };
  const all = [...pool.requirements, ...wanted];
  for (const key of unique(all.map((one) => one.key))) {
    const own = all.filter((one) => one.key === key);
    const settable = INSTANCE_LABEL.test(key) && !NOT_BY_CHOICE.test(key);
    if (!(key in labels) && (settable || pool.requirements.some((one) => one.key === key))) {
      const near = own.flatMap(({ values }) =>
        values.flatMap((one) => [one, `${Number(one) + 1}`, `${Number(one) - 1}`]),
      );
      const value = [...near, 'any'].find((one) => own.every((requirement) => holds(requirement, { [key]: one })));
      if (value !== undefined) labels[key] = value;
    }
    if (key === OS) labels[key] ??= 'linux';
    if (!own.every((requirement) => holds(requirement, labels))) return undefined;
  }
  return labels;
}

/** The pod's size, as requirements on the labels by which the pool limits its instances. */
function sizeOf({ requirements }: Pool, { placement: { requests } }: LinkedPod): Selector {
  return requirements.flatMap(({ key }) => {
    const [resource, unit] = key.endsWith('/instance-cpu') ? ['cpu', 1000] : ['memory', MEBIBYTE];
    const least = `${Math.floor((requests.get(resource) ?? 0) / unit)}`;
    return /\/instance-(cpu|memory)$/.test(key) ? { key, operator: 'Gt', values: [least] } : [];
  });
}

/** The most that any of the pool's nodes has of each resource. */
const largestOf = memo(({ nodes }: Pool): Capacity => {
  const largest = new Map<string, number>();
  for (const { capacity = [] } of nodes) {
    for (const [resource, amount] of capacity) largest.set(resource, Math.max(amount, largest.get(resource) ?? 0));
  }
  return largest;
});

/** Large enough for the pod, unless the pool allows only types that it already runs. Devices must be on show. */
function capacityFor(pool: Pool, pods: readonly LinkedPod[]): Capacity {
  const capacity = new Map(largestOf(pool));
  const types = pool.requirements.find(({ key, operator }) => key === INSTANCE_TYPE && operator === 'In')?.values;
  if (types?.every((type) => pool.nodes.some(({ labels }) => labels[INSTANCE_TYPE] === type))) return capacity;
  const dedicated = pool.nodes.length === 0 && pool.taints.length > 0;
  for (const resource of unique(pods.flatMap(({ placement }) => [...placement.requests.keys()]))) {
    if (resource.includes('/') && !capacity.get(resource) && !dedicated) continue;
    const needed = pods.reduce((sum, { placement }) => sum + (placement.requests.get(resource) ?? 0), 0);
    capacity.set(resource, Math.max(needed, capacity.get(resource) ?? 0));
  }
  return capacity;
}

function* poolOffers(index: ClusterIndex, pool: Pool, pod: LinkedPod): Generator<Offer> {
  const [sample] = pool.nodes;
  const autoscaler = sample && isAutoMode(sample) ? 'EKS Auto Mode' : 'Karpenter';
  const terms = [pod.nodeAffinity ?? [[]], ...boundVolumes(index, pod).map(termsOf)].reduce(
    (all, choices) => all.flatMap((term) => choices.map((choice) => [...term, ...choice])),
    [[...pod.nodeSelector, ...sizeOf(pool, pod)]],
  );
  const given = Object.fromEntries(Object.entries(sample?.labels ?? {}).filter(([key]) => NOT_BY_CHOICE.test(key)));
  const named = [...pool.requirements, ...terms.flat()].filter(
    ({ key, operator }) => key.endsWith('/zone') && operator === 'In',
  );
  for (const zone of unique([...zonesIn(index), ...named.flatMap(({ values }) => values)])) {
    const fixed = { ...given, ...zoneLabels(zone, index), ...pool.labels, [NODE_POOL]: pool.name, [HOSTNAME]: NAME };
    for (const term of terms) {
      const labels = solve(pool, fixed, term);
      if (!labels) continue;
      const daemons = daemonsLike(index, sample, { ...sample?.labels, ...labels });
      const capacity = capacityFor(pool, [pod, ...daemons]);
      yield { name: NAME, group: pool.name, autoscaler, labels, taints: pool.taints, capacity, daemons };
    }
  }
}

function canGrow({ failure, limits, used }: NodePool, { placement: { requests } }: LinkedPod): boolean {
  const needed = (resource: string): number => (used.get(resource) ?? 0) + (requests.get(resource) ?? 1);
  return (
    failure === undefined &&
    [...limits].every(
      ([resource, limit]) => limit >= needed(resource) || (resource.includes('/') && !requests.has(resource)),
    )
  );
}

/** Those of the pod's own group come first. */
export function* offersFor({ index, by }: DrainContext, pod: LinkedPod): Generator<Offer> {
  const node = index.nodes.get(pod.node ?? '');
  const home = node && groupOf(node);
  const pools = poolsIn(index).filter(
    // What keeps Karpenter from launching a node of the pool that it drains has a cause of its own.
    ({ name, object }) =>
      !object || (object.replicas === undefined && ((by === 'karpenter' && name === home) || canGrow(object, pod))),
  );
  for (const pool of pools.filter(({ name }) => name === home)) yield* poolOffers(index, pool, pod);
  // Karpenter was named as the drainer of a node that is in no NodePool that is known.
  if (by === 'karpenter' && node && !poolsIn(index).some(({ name }) => name === home)) {
    yield* poolOffers(index, inferred(home ?? '', [node]), pod);
  }
  yield* scaledGroups(index).filter(({ group }) => group === home);
  for (const pool of pools.filter(({ name }) => name !== home)) yield* poolOffers(index, pool, pod);
  yield* scaledGroups(index).filter(({ group }) => group !== home);
}

/** Karpenter replaces each node of such a pool with one more, whatever the pods need. */
export function isInFixedPool(index: ClusterIndex, node: Node): boolean {
  return index.nodePools.get(groupOf(node))?.replicas !== undefined;
}
