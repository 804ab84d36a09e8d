/** Where each node pool stands against its own patch policy. */
import { isFlawFinding } from '../../model/alert';
import { groupBy } from '../../model/collections';
import { locationId, type Finding, type Unchecked } from '../../model/finding';
import { clusterId, listingId, type InventoryItem, type ScanReport } from '../../model/scan';
import { plural } from '../../text/prose';
import { isAmiFinding } from '../checks';
import { amiAge } from '../checks/ami-age';
import { amiBehind } from '../checks/ami-behind';
import { amiEndOfLife } from '../checks/ami-end-of-life';
import { wantsImage } from './flaws';

/** Worst first. */
export const POOL_STATES = ['ended', 'critical', 'warning', 'unchecked', 'snoozed', 'within', 'aws'] as const;
export type PoolState = (typeof POOL_STATES)[number];

export interface PoolCompliance {
  readonly item: InventoryItem;
  readonly state: PoolState;
  /** The worst finding about its image's age. */
  readonly finding?: Finding;
  /** It has an open finding for an urgent flaw, which makes it critical however few days behind it is. */
  readonly vulnerable: boolean;
}

function aboutImages(item: Finding | Unchecked): boolean {
  return item.check === undefined || isAmiFinding(item);
}

/** Tells whether any of the gaps covers an item: its own, its listing's, its cluster's or its region's. */
export function coveredBy(gaps: readonly Unchecked[]): (item: InventoryItem) => boolean {
  const places = new Set(gaps.map((gap) => `${clusterId(gap)}/${gap.resource ?? ''}`));
  return (item) =>
    places.has(`${listingId(item)}//`) ||
    ['', `${item.kind}/*`, item.resource].some((scope) => places.has(`${clusterId(item)}/${scope}`));
}

function stateOf(item: InventoryItem, findings: readonly Finding[], judged: boolean): PoolState {
  const overdue = findings.filter(({ severity }) => severity !== 'info');
  if (item.patchedBy === 'aws' && overdue.length === 0) return 'aws';
  const open = overdue.filter(({ snoozed }) => !snoozed);
  if (open.find(aboutImages)?.check === amiEndOfLife.id) return 'ended';
  if (open.length > 0) return open.some(({ severity }) => severity === 'critical') ? 'critical' : 'warning';
  if (overdue.length > 0) return 'snoozed';
  const { daysBehind, policy } = item;
  return judged && daysBehind !== undefined && daysBehind < policy.warnAfterDays ? 'within' : 'unchecked';
}

export function complianceOf(report: ScanReport): PoolCompliance[] {
  const findingsAt = groupBy(report.findings.filter(wantsImage), locationId);
  const blind = coveredBy(report.unchecked.filter(aboutImages));
  // The last release of a version that is out of support is no days behind, and only the calendar shows that it has ended.
  const dated = new Set(report.inventory.filter((item) => item.endOfExtendedSupport).map(clusterId));
  const isAlive = (item: InventoryItem): boolean =>
    item.recommended === undefined || report.checks.includes(amiEndOfLife.id) || dated.has(clusterId(item));
  return report.inventory
    .filter(({ patchedBy }) => patchedBy)
    .map((item) => {
      const findings = findingsAt.get(locationId(item)) ?? [];
      // Only an image that is judged by its age has no recommended release, and either check judges one with a base.
      const judges = item.recommended === undefined ? [amiAge] : [amiBehind, ...(item.base ? [amiAge] : [])];
      const ran = judges.some(({ id }) => report.checks.includes(id));
      return {
        item,
        state: stateOf(item, findings, ran && isAlive(item) && !blind(item)),
        finding: findings.find(aboutImages),
        vulnerable: findings.some((finding) => isFlawFinding(finding) && !finding.snoozed),
      };
    });
}

export interface Share {
  /** Rounded down, so that 100 means all. Absent when no pool could be judged. */
  readonly percent?: number;
  /** The pools that it is a share of. */
  readonly total: number;
  readonly within: number;
  readonly sentence: string;
}

/** Of every pool that the user patches, unchecked and snoozed ones included. */
export function shareOf(pools: readonly PoolCompliance[]): Share {
  const count = (wanted: PoolState): number => pools.filter(({ state }) => state === wanted).length;
  const within = count('within');
  const total = pools.length - count('aws');
  if (total === 0) {
    const sentence = pools.length > 0 ? 'AWS patches every node pool that was seen.' : 'No node pool was seen.';
    return { total, within, sentence };
  }
  const all = plural(total, 'node pool');
  if (count('unchecked') === total) return { total, within, sentence: `${all} could not be judged against policy.` };
  return {
    total,
    within,
    percent: Math.floor((100 * within) / total),
    sentence: `${within.toLocaleString('en-US')} of ${all} ${within === 1 || total === 1 ? 'is' : 'are'} within patch policy.`,
  };
}
