/** What a new node of an existing group would be like. */
import { groupBy, memo, uniqueBy } from '../../model/collections';
import { isDaemon } from '../causes/pods';
import { isActive, type ClusterIndex, type LinkedPod } from '../cluster-index';
import type { Labels, Node, Taint } from '../kube/objects';
import { groupsOf, marksDrain } from '../nodes';
import { matches } from '../selectors';
import { HOSTNAME, ZONE } from './topology';
import { prepare } from './rules';
import type { Reason } from './rules/rule';
import type { Blueprint, Host, World } from './world';

/** A node that could be launched. Its labels hold its name, for which a real one is put. */
export interface Model extends Blueprint {
  /** Empty for nodes of no group. */
  readonly group: string;
  /** The pods that it runs from the start. */
  readonly daemons: readonly LinkedPod[];
}

/** Labels that come with the instance or its zone, and so may differ within a group. */
export const INSTANCE_LABEL =
  /^(topology\.|failure-domain\.|karpenter\.(sh|k8s\.aws)\/|eks\.amazonaws\.com\/|(beta\.|node\.)?kubernetes\.io\/(arch|os|instance-type)$)/;
/** Taints that tell of a node's state, which a new node does not keep. */
const PASSING_TAINT = /^(node\.(cloudprovider\.)?kubernetes\.io\/|aws-node-termination-handler\/)|ClusterAutoscaler$/;

export function groupOf(node: Node): string {
  return groupsOf(node)[0] ?? '';
}

export const nodesByGroup = memo(({ cluster }: ClusterIndex) => groupBy(cluster.nodes, groupOf));

/** What all these nodes have, which must then come from their group. */
export const sharedBy = memo((nodes: readonly [Node, ...Node[]]): { labels: Labels; taints: Taint[] } => ({
  labels: Object.fromEntries(
    Object.entries(nodes[0].labels).filter(([key, value]) => nodes.every(({ labels }) => labels[key] === value)),
  ),
  taints: nodes[0].taints.filter(
    (taint) =>
      !marksDrain(taint) &&
      !PASSING_TAINT.test(taint.key) &&
      nodes.every(({ taints }) => taints.some(({ key, value }) => key === taint.key && value === taint.value)),
  ),
}));

export function daemonsLike(index: ClusterIndex, node: Node | undefined, labels: Labels): LinkedPod[] {
  const daemons = ((node && index.podsOn.get(node.name)) ?? []).filter(
    (pod) => isActive(pod) && (isDaemon(pod) || pod.mirror) && matches(pod.nodeSelector, labels),
  );
  return uniqueBy(daemons, (pod) => pod.workload);
}

const modelsIn = memo((index: ClusterIndex) =>
  memo((node: Node): Model => {
    const group = groupOf(node);
    const peers = (group ? nodesByGroup(index).get(group) : undefined) ?? [node];
    const shared = sharedBy(peers);
    const own = Object.entries(node.labels).filter(
      ([key, value]) => INSTANCE_LABEL.test(key) || key === HOSTNAME || value === node.name,
    );
    const labels = { ...shared.labels, ...Object.fromEntries(own) };
    const capacity = node.capacity ?? peers.find((peer) => peer.capacity)?.capacity;
    return {
      name: node.name,
      group,
      labels,
      taints: shared.taints,
      capacity,
      daemons: daemonsLike(index, node, labels),
    };
  }),
);

/** The node that would take this one's place: its size and zone, with only the labels and taints of the whole group. */
export function modelOf(index: ClusterIndex, node: Node): Model {
  return modelsIn(index)(node);
}

/** One for each zone of each group among the nodes. */
export function modelsOf(index: ClusterIndex, nodes: readonly Node[]): Model[] {
  return uniqueBy(nodes, (node) => `${groupOf(node)} ${node.labels[ZONE] ?? ''}`).map((node) => modelOf(index, node));
}

export const groupModels = memo((index: ClusterIndex) => modelsOf(index, index.cluster.nodes));

/** The model under a name that no selector can know. */
function renamed(model: Model, name: string): Model {
  const own = ([key, value]: [string, string]): [string, string] => [
    key,
    value === model.name && value !== model.group ? name : value,
  ];
  const labels = Object.fromEntries(Object.entries(model.labels).map(own));
  return { ...model, name, labels: { ...labels, [HOSTNAME]: name, 'metadata.name': name } };
}

export function launch(world: World, model: Model): Host {
  const host = world.add(renamed(model, `new node ${world.opened.length}`), model.daemons);
  world.opened.push(host);
  return host;
}

const trialOf = memo((model: Model): Host => ({ ...renamed(model, 'new node'), pods: [], used: new Map() }));

/** Why a new node of this model would not take the pod. */
export function refusalOf(pod: LinkedPod, model: Model, world: World): Reason | undefined {
  const bare = trialOf(model);
  return (
    prepare('node', pod, world)(bare) ??
    world.trial(() => {
      const host = world.add(bare, model.daemons);
      const reason = prepare('room', pod, world)(host) ?? prepare('peers', pod, world)(host);
      world.remove(host);
      return reason;
    })
  );
}
