import { unique } from '../model/collections';
import { UserError } from '../model/errors';
import { parseDuration } from '../text/durations';
import { sentenceList } from '../text/prose';
import { isAutoMode, NODE_POOL, type ClusterIndex } from './cluster-index';
import type { DrainContext } from './context';
import type { Node, Pod, Taint } from './kube/objects';
import type { Drainer } from './result';

export const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', value: '', effect: 'NoSchedule' };
export const DISRUPTED: Taint = { key: 'karpenter.sh/disrupted', value: '', effect: 'NoSchedule' };
export const DO_NOT_DISRUPT = 'karpenter.sh/do-not-disrupt';

const NODE_GROUP = 'eks.amazonaws.com/nodegroup';
const GROUP_LABELS = [NODE_GROUP, NODE_POOL, 'alpha.eksctl.io/nodegroup-name'];

/** The nodes of these groups, and these nodes. With neither, every node. */
export interface Selection {
  /** Managed node groups, eksctl's self-managed ones, or Karpenter NodePools. */
  readonly nodegroups?: readonly string[];
  readonly nodes?: readonly string[];
}

export function groupsOf({ labels }: Node): string[] {
  return GROUP_LABELS.flatMap((key) => labels[key] ?? []);
}

/** With those that only pods name, since the nodes themselves may not have been read. */
function allNodes({ nodes, podsOn }: ClusterIndex): string[] {
  return unique([...nodes.keys(), ...podsOn.keys()])
    .filter((name) => name !== undefined)
    .sort();
}

export function poolOf(node: Node | undefined): string | undefined {
  return node && groupsOf(node)[0];
}

/** Who replaces this node, by its labels. Where they do not say, it is taken to be replaced as EKS would. */
export function drainerOf(node: Node | undefined): Drainer {
  if (!node || NODE_GROUP in node.labels) return 'eks';
  if (NODE_POOL in node.labels || isAutoMode(node)) return 'karpenter';
  return Object.keys(node.labels).some((key) => key.startsWith('plan.upgrade.cattle.io/')) ? 'suc' : 'eks';
}

export function choosesAll({ nodegroups = [], nodes = [] }: Selection): boolean {
  return nodegroups.length + nodes.length === 0;
}

/** The named nodes come first and keep their order, in which kubectl drains them. */
export function findNodes(index: ClusterIndex, selection: Selection): string[] {
  const { nodegroups = [], nodes = [] } = selection;
  if (choosesAll(selection)) return allNodes(index);
  const named = nodes.filter((name) => index.nodes.has(name) || index.podsOn.has(name));
  const members = index.cluster.nodes.filter((node) => groupsOf(node).some((group) => nodegroups.includes(group)));
  return unique([...named, ...members.map(({ name }) => name).sort()]);
}

function refuseUnknown(noun: string, wanted: readonly string[], known: readonly string[]): void {
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const choice = known.length > 0 ? `Choose from ${sentenceList(known, 30)}.` : `No node belongs to a ${noun}.`;
  throw new UserError(`No node matches the ${noun} "${unknown}". ${choice}`);
}

/** As `findNodes`, but a name that matches nothing is an error, so that a typo cannot pass as clear. */
export function selectNodes(index: ClusterIndex, selection: Selection): string[] {
  const { nodegroups = [], nodes = [] } = selection;
  const { missing } = index.cluster;
  const all = allNodes(index);
  if (all.length === 0) throw new UserError('There is no node, and no pod is on one, so there is nothing to drain.');
  if (nodegroups.length > 0 && missing.nodes !== undefined) {
    throw new UserError(
      `A node group is found by its nodes' labels, and the nodes were not read (${missing.nodes.reason}). Name the nodes instead: ${sentenceList(all, 30)}.`,
    );
  }
  refuseUnknown('node group', nodegroups, unique(index.cluster.nodes.flatMap(groupsOf)).sort());
  refuseUnknown('node name', nodes, all);
  return findNodes(index, selection);
}

export function marksDrain({ key, value }: Taint): boolean {
  return (
    key === CORDON.key || key.startsWith('karpenter.sh/disrupt') || (key === NODE_GROUP && value === 'unschedulable')
  );
}

export function isCordoned(node: Node): boolean {
  return node.unschedulable || node.deleted !== undefined || node.taints.some(marksDrain);
}

/** Kubernetes does not always record it. */
export function cordonedAt(node: Node): number | undefined {
  return node.taints.find(marksDrain)?.added ?? node.deleted;
}

export interface Expiry {
  /** Both in milliseconds. */
  readonly age: number;
  readonly expireAfter: number;
}

/** Nothing, unless the node has outlived its Karpenter `expireAfter`. */
export function expiryOf(index: ClusterIndex, node: string, now: number): Expiry | undefined {
  const lifetime = index.lifetimeOf(node);
  const expireAfter = parseDuration(lifetime?.expireAfter);
  const age = now - (lifetime?.created ?? now);
  return expireAfter !== undefined && age > expireAfter ? { age, expireAfter } : undefined;
}

/** How long Karpenter waits for this pod before it deletes it, whatever protects it. In milliseconds. */
export function forcedAfter({ by, index }: DrainContext, { node = '' }: Pod): number | undefined {
  return by === 'karpenter' ? parseDuration(index.lifetimeOf(node)?.terminationGracePeriod) : undefined;
}

/** Karpenter has yet to choose this node, so its gates apply. A node that it is draining is past them. */
export function awaitsKarpenter({ by, index }: DrainContext, name = ''): boolean {
  const node = index.nodes.get(name);
  return by === 'karpenter' && !(node && isDisrupted(node));
}

export function isDisrupted({ deleted, taints }: Node): boolean {
  return deleted !== undefined || taints.some(({ key }) => key.startsWith('karpenter.sh/disrupt'));
}
