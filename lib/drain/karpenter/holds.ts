/** What keeps Karpenter from starting on a node, whatever pods it has. */
import { groupBy } from '../../model/collections';
import { NODE_POOL } from '../cluster-index';
import { kubectl, missingData, once, shared, type DrainContext } from '../context';
import type { Pod } from '../kube/objects';
import { DO_NOT_DISRUPT, awaitsKarpenter } from '../nodes';
import { verdictOf, worstCauseFirst, type Cause, type Hold } from '../result';
import { nodeBudgetCauses } from './budgets';
import { launchCauses } from './limits';

const membersOf = shared(({ index }) => groupBy(index.cluster.nodes, ({ labels }) => labels[NODE_POOL]));

function hold(kind: Hold['kind'], name: string, nodes: readonly string[], found: readonly Cause[]): Hold[] {
  const causes = found.toSorted(worstCauseFirst);
  return causes[0] ? [{ kind, name, nodes, verdict: verdictOf(causes[0]), causes }] : [];
}

function annotated(context: DrainContext, node: string): Cause {
  return {
    cause: 'do-not-disrupt',
    brief: `annotated ${DO_NOT_DISRUPT}`,
    summary: `Node ${node} is annotated ${DO_NOT_DISRUPT}, so Karpenter does not replace it for drift.`,
    fixes: [
      {
        text: 'Once it is safe to interrupt, remove the annotation.',
        command: kubectl(context, '', 'annotate', 'node', node, `${DO_NOT_DISRUPT}-`),
      },
    ],
  };
}

const holds = once((context): Hold[] => {
  const { nodes, nodePools } = context.index;
  const waiting = [...context.chosen].filter((name) => awaitsKarpenter(context, name));
  const ofPools = [...groupBy(waiting, (name) => nodes.get(name)?.labels[NODE_POOL])].flatMap(([name = '', own]) => {
    const pool = nodePools.get(name);
    if (!pool) return [];
    const members = membersOf(context, undefined).get(name) ?? [];
    return hold('NodePool', name, own, [
      ...nodeBudgetCauses(context, pool, members),
      ...launchCauses(context, pool, members),
    ]);
  });
  const ofNodes = waiting
    .filter((name) => nodes.get(name)?.doNotDisrupt)
    .flatMap((name) => hold('Node', name, [name], [annotated(context, name)]));
  return [...ofPools, ...ofNodes];
});

export function holdsOf(context: DrainContext): Hold[] {
  return holds(context, undefined);
}

const causesOn = once((context, node: string) =>
  holdsOf(context).flatMap(({ nodes, causes }) => (nodes.includes(node) ? causes : [])),
);

/** The holds on a pod's node, as causes of the pod. */
export function heldCauses(context: DrainContext, { node = '' }: Pick<Pod, 'node'>): Cause[] {
  if (context.by !== 'karpenter') return [];
  return 'nodes' in context.index.cluster.missing ? [missingData(context, 'nodes')] : causesOn(context, node);
}
