/** Karpenter launches a node's replacement before it drains the node, so a pool that cannot launch keeps its nodes. */
import { plural, sentenceList } from '../../text/prose';
import { needsNode } from '../causes/pods';
import { isFinished, type LinkedPod } from '../cluster-index';
import { kubectl, patch, type DrainContext } from '../context';
import type { Node, NodePool } from '../kube/objects';
import { isCordoned } from '../nodes';
import type { Cause } from '../result';
import { selects, untolerated } from '../selectors';

function sizeOf(node: Node, resource: string): number {
  return resource === 'nodes' ? 1 : (node.capacity?.get(resource) ?? 0);
}

function show(resource: string, amount: number): string {
  if (resource === 'cpu') return String(amount / 1000);
  return amount >= 2 ** 30 ? `${Number((amount / 2 ** 30).toFixed(1))}Gi` : String(amount);
}

/** Those of these nodes that could go with no replacement, judged by free resources, node selectors and taints. */
function dispensable({ index, chosen }: DrainContext, nodes: readonly Node[]): Node[] {
  const needs = (pod: LinkedPod): [string, number][] => [...pod.placement.requests, ['pods', 1]];
  const take = (free: Map<string, number>, pod: LinkedPod): void => {
    for (const [name, amount] of needs(pod)) free.set(name, (free.get(name) ?? 0) - amount);
  };
  const podsOn = (node: Node): LinkedPod[] => (index.podsOn.get(node.name) ?? []).filter((pod) => !isFinished(pod));
  let room = new Map<Node, Map<string, number>>();
  const open = index.cluster.nodes.filter((node) => node.ready && !isCordoned(node));
  for (const node of open.sort((a, b) => Number(chosen.has(a.name)) - Number(chosen.has(b.name)))) {
    const free = new Map(node.capacity);
    for (const pod of podsOn(node)) take(free, pod);
    room.set(node, free);
  }
  const hosts = new Set<Node>();
  return nodes.filter((leaving) => {
    if (hosts.has(leaving)) return false;
    const trial = new Map(room);
    trial.delete(leaving);
    const used: Node[] = [];
    for (const pod of podsOn(leaving).filter(needsNode)) {
      const wanted = needs(pod);
      const host = open.find((node) => {
        const free = trial.get(node);
        return (
          free &&
          wanted.every(([name, amount]) => amount <= (free.get(name) ?? 0)) &&
          selects(pod, node.labels) &&
          !untolerated(pod, node.taints)
        );
      });
      if (!host) return false;
      const free = new Map(trial.get(host));
      take(free, pod);
      trial.set(host, free);
      used.push(host);
    }
    room = trial;
    for (const node of used) hosts.add(node);
    return true;
  });
}

/** The old node counts against the limit of a static pool while its replacement starts. */
function staticLimit(context: DrainContext, pool: NodePool, replicas: number): Cause[] {
  const limit = pool.limits.get('nodes') ?? Infinity;
  if (limit > replicas) return [];
  return [
    {
      cause: 'nodepool-limit',
      brief: `${plural(replicas, 'replica')}, limits.nodes ${limit}`,
      summary: `Static NodePool ${pool.name} has ${plural(replicas, 'replica')} and limits.nodes ${limit}, which leaves no room to launch a replacement.`,
      fixes: [
        {
          text: 'Raise limits.nodes above replicas.',
          command: patch(context, 'nodepool', pool, { spec: { limits: { nodes: String(replicas + 1) } } }),
        },
      ],
    },
  ];
}

/** Being exactly at a limit is no obstacle, since the old node is left out of the sum. */
function overLimit(context: DrainContext, pool: NodePool, members: readonly Node[]): Cause[] {
  const total = (nodes: readonly Node[], resource: string): number =>
    nodes.reduce((sum, node) => sum + sizeOf(node, resource), 0);
  const over = [...pool.limits]
    .map(([resource, limit]) => ({ resource, limit, used: pool.used.get(resource) ?? total(members, resource) }))
    .filter(({ used, limit }) => used > limit);
  if (over.length === 0) return [];
  const chosen = members.filter(({ name }) => context.chosen.has(name));
  const spare = dispensable(context, chosen);
  if (spare.length === chosen.length) return [];
  const shrinks = over.every(({ resource, limit, used }) => used - total(spare, resource) <= limit);
  const figures = sentenceList(
    over.map(({ resource, limit, used }) => `${resource} ${show(resource, used)} of ${show(resource, limit)}`),
  );
  const outcome = shrinks
    ? 'It must first remove nodes whose pods fit on others'
    : "It cannot replace a node whose pods do not fit on the cluster's other nodes";
  return [
    {
      cause: 'nodepool-limit',
      verdict: shrinks ? 'slow' : 'blocked',
      brief: `over its limits: ${figures}`,
      summary: `NodePool ${pool.name} is over its limits (${figures}), so Karpenter launches no node in it. ${outcome}.`,
      fixes: [
        {
          text: 'Raise spec.limits to at least what the pool uses.',
          command: kubectl(context, '', 'edit', 'nodepool', pool.name),
        },
      ],
    },
  ];
}

export function launchCauses(context: DrainContext, pool: NodePool, members: readonly Node[]): Cause[] {
  const { name, replicas, failure } = pool;
  const limits = replicas === undefined ? overLimit(context, pool, members) : staticLimit(context, pool, replicas);
  if (failure === undefined) return limits;
  return [
    ...limits,
    {
      cause: 'nodepool-not-ready',
      brief: 'it is not Ready',
      summary: `NodePool ${name} is not Ready${failure && ` (${failure})`}, so Karpenter launches no replacement in it.`,
      fixes: [
        {
          text: 'Repair the NodePool or its node class. Their conditions say what is wrong.',
          command: kubectl(context, '', 'describe', 'nodepool', name),
        },
      ],
    },
  ];
}
