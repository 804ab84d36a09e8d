import type { DrainOutlook } from '../../model/alert';
import { splitResource } from '../../model/finding';
import { plural } from '../../text/prose';
import { analyseNodes } from '../analyse';
import type { ClusterIndex } from '../cluster-index';
import { findNodes } from '../nodes';
import type { DrainVerdict, WorkloadResult } from '../result';

export interface PoolToDrain {
  /** `nodegroup/NAME`, `karpenter/NODEPOOL` or `auto-mode/NODEPOOL`. */
  readonly resource: string;
  /** The nodes at which an update failed. What holds them is named first. */
  readonly failedNodes: readonly string[];
}

const SAYS: Record<DrainVerdict, (workload: string) => string> = {
  blocked: (workload) => `The drain will stop at ${workload}`,
  'at-risk': (workload) => `The drain puts ${workload} at risk`,
  unknown: (workload) => `The drain may stop at ${workload}`,
  slow: (workload) => `The drain will be slow at ${workload}`,
  clear: () => 'Nothing should stop the drain',
};

/** One sentence on what draining a pool would meet. */
export function outlookOf(index: ClusterIndex, pool: PoolToDrain, now: Date): DrainOutlook {
  const { kind, name } = splitResource(pool.resource);
  if (index.cluster.missing.nodes !== undefined) {
    return { verdict: 'unknown', summary: 'The drain was not checked: the nodes could not be listed' };
  }
  const nodes = findNodes(index, { nodegroups: [name] });
  if (nodes.length === 0) return { verdict: 'clear', summary: 'There is no node to drain' };

  const by = kind === 'nodegroup' ? undefined : 'karpenter';
  const { verdict, holds, workloads } = analyseNodes(index, nodes, { now, by });
  const worst = workloads.filter((workload) => workload.verdict === verdict);
  const more = (count: number, noun: string): string => (count > 0 ? ` (and ${plural(count, noun)})` : '');
  const hold = holds.find((one) => one.verdict === verdict);
  if (hold) {
    const subject = `${hold.kind === 'Node' ? 'node' : hold.kind} ${hold.name}`;
    return {
      verdict,
      summary: `${SAYS[verdict](subject)}: ${hold.causes[0]?.brief ?? ''}${more(worst.length, 'workload')}`,
    };
  }
  const onFailedNode = ({ pods }: WorkloadResult): boolean => pods.some(({ node }) => pool.failedNodes.includes(node));
  const lead = worst.find(onFailedNode) ?? worst[0];
  if (!lead) return { verdict, summary: SAYS[verdict]('some pods') };
  const others = more(worst.length - 1, 'more workload');
  return { verdict, summary: `${SAYS[verdict](`${lead.namespace}/${lead.name}`)}: ${lead.brief}${others}` };
}
