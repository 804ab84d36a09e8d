import { evidenceOf, silenceOn, tallyOf } from '../../../cve/report/phrases';
import { groupBy, unique } from '../../../model/collections';
import type { Unchecked } from '../../../model/finding';
import { clusterId } from '../../../model/scan';
import { plural, sentenceOf } from '../../../text/prose';
import { unreadAccounts } from '../../report/accounts';
import { isIncomplete, type ExposureReport, type FlawExposure, type PoolAnswer } from '../result';

export type Pools = readonly [PoolAnswer, ...PoolAnswer[]];

export function summaryOf(flaw: FlawExposure, report: ExposureReport): string {
  const { pools } = flaw;
  const exposed = pools.filter(({ status }) => status === 'exposed');
  const clusters = unique(exposed.map(clusterId));
  const accounts = unique(exposed.map(({ account }) => account));
  const waiting = exposed.filter(({ fix }) => fix === undefined).length;
  return [
    pools.length === 0
      ? 'No node pool was seen. Check the account and the regions.'
      : `${plural(pools.length, 'node pool')}: ${tallyOf(pools)}.`,
    clusters.length > 1 &&
      `The exposed ones are in ${plural(clusters.length, 'cluster')}${accounts.length > 1 ? ` of ${plural(accounts.length, 'account')}` : ''}.`,
    waiting > 0 && `${plural(waiting, 'exposed pool has', 'exposed pools have')} no known fixed image to move to.`,
    silenceOn(flaw, report.feeds),
    isIncomplete(report) && 'The answer is incomplete.',
    unreadAccounts(report),
  ]
    .filter(Boolean)
    .join(' ');
}

/** What a pool's status rests on. */
export function groundsOf(pool: PoolAnswer): string[] {
  return [pool.reason && sentenceOf(pool.reason), evidenceOf(pool)].filter((text) => text !== undefined);
}

/** Pools with the same answer, whichever version of the package each has. Those that can be updated come first. */
export function foldPools(pools: readonly PoolAnswer[]): Pools[] {
  const canMove = ({ fix }: PoolAnswer): number => Number(fix !== undefined);
  const sorted = pools.toSorted((a, b) => canMove(b) - canMove(a));
  return [
    ...groupBy(sorted, (pool) =>
      JSON.stringify([pool.status, pool.fixedIn, groundsOf({ ...pool, version: undefined })]),
    ).values(),
  ];
}

export function nodesOf({ nodes, totalNodes = nodes }: PoolAnswer): string {
  if (nodes === undefined || totalNodes === undefined) return '';
  return `${nodes === totalNodes ? '' : `${nodes} of `}${plural(totalNodes, 'node')}`;
}

/** A group that could not be described is among the pools, with the same reason. */
export function gapsOf({ unchecked }: ExposureReport): Unchecked[] {
  return unchecked.filter(({ resource }) => resource?.startsWith('nodegroup/') !== true);
}
