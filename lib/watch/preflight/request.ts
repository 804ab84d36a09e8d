import type { PoolToDrain } from '../../drain/report/outlook';
import type { DrainOutlook } from '../../model/alert';

/** What the comparator asks of the drain-preflight function: some pools of one cluster. */
export interface PreflightRequest {
  readonly region: string;
  readonly cluster: string;
  readonly pools: readonly PoolToDrain[];
  /** Epoch milliseconds. */
  readonly deadline: number;
}

/** By `resource`. */
export type PreflightAnswer = Readonly<Record<string, DrainOutlook>>;

/** The same answer for every pool, when the cluster could not be read. */
export function notChecked({ pools }: PreflightRequest, reason: string): PreflightAnswer {
  const outlook: DrainOutlook = { verdict: 'unknown', summary: `The drain was not checked: ${reason}` };
  return Object.fromEntries(pools.map(({ resource }) => [resource, outlook]));
}
