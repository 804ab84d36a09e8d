/** What one scan proves about a place: that it is there, that it is gone, or nothing. */
import { groupBy } from '../../model/collections';
import { EVERY, splitResource, type Note, type ResourceKind, type Unchecked } from '../../model/finding';
import { ACCOUNTS_LISTING, listingId, type InventoryItem, type ScanEvidence, type ScanReport } from '../../model/scan';
import { DAY } from '../../model/time';

/** How long a pool may have no nodes before we take it to be removed. */
export const IDLE_FOR = 14 * DAY;

/** Pools that are known by their instances, and so look deleted whenever they scale to zero. */
const SEEN_BY_NODES: readonly ResourceKind[] = ['karpenter', 'self-managed', 'auto-mode'];

export type Place = Pick<Unchecked, 'account' | 'region' | 'cluster' | 'resource'>;

export interface Sight {
  readonly report: ScanReport;
  readonly judged: ReadonlySet<string>;
  readonly listed: ReadonlySet<string>;
  /** By `placeKey`. */
  readonly inventory: ReadonlyMap<string, InventoryItem>;
  /** The accounts that the scan set out to read, by id. */
  readonly accounts: ReadonlyMap<string, AccountSight>;
}

/** One account's share of a scan, so that no question about it goes through all the others. */
export interface AccountSight {
  /** Absent if the whole account is unchecked. */
  readonly regions?: readonly string[];
  readonly inventory: readonly InventoryItem[];
  readonly notes: readonly Note[];
}

export function placeKey({ account, region, cluster = '', resource = 'cluster' }: Place): string {
  return `${account}/${region}/${cluster}/${resource}`;
}

export function comesAndGoes({ resource = 'cluster' }: Place): boolean {
  return SEEN_BY_NODES.includes(splitResource(resource).kind);
}

/** Whether a gap is a whole account, or the listing of accounts. */
export function isWholeAccount({ region }: Place): boolean {
  return region === EVERY;
}

export function sightOf({ report, judged, listed }: ScanEvidence): Sight {
  // EKS names an Auto Mode pool whether or not it has nodes.
  const there = report.inventory.filter((item) => item.kind !== 'auto-mode' || item.nodes);
  const byAccount = <T extends Place>(items: readonly T[]): Map<string, T[]> =>
    groupBy(items, ({ account }) => account);
  const [inventory, notes] = [byAccount(there), byAccount(report.notes ?? [])];
  const dark = byAccount(report.unchecked.filter(isWholeAccount));
  const accounts = (report.accounts ?? [{ id: report.account, regions: report.regions }]).map(
    ({ id, regions }): [string, AccountSight] => [
      id,
      { regions: dark.has(id) ? undefined : regions, inventory: inventory.get(id) ?? [], notes: notes.get(id) ?? [] },
    ],
  );
  return {
    report,
    accounts: new Map(accounts),
    judged: new Set(judged),
    listed: new Set(listed),
    inventory: new Map(there.map((item) => [placeKey(item), item])),
  };
}

/** False only when the scan proves that a place is out of its scope. A failed listing, or an unchecked account, proves nothing. */
export function isWatched({ account, region }: Place, { report, accounts, listed }: Sight): boolean {
  const own = accounts.get(account);
  if (own) return region === EVERY || (own.regions?.includes(region) ?? true);
  return report.accounts !== undefined && (account === EVERY || !listed.has(ACCOUNTS_LISTING));
}

/** `idle`: a pool with no nodes, in a cluster that is there. `unknown`: the list that would hold it was not read. */
export function presenceOf(place: Place, { inventory, listed }: Sight): 'there' | 'idle' | 'gone' | 'unknown' {
  const { account, region, cluster = '', resource = 'cluster' } = place;
  if (inventory.has(placeKey(place))) return 'there';
  if (!inventory.has(placeKey({ account, region, cluster }))) return listed.has(listingId(place)) ? 'gone' : 'unknown';
  if (!listed.has(listingId(place, { cluster, kind: splitResource(resource).kind }))) return 'unknown';
  return comesAndGoes(place) ? 'idle' : 'gone';
}
