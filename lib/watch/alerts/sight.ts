/** What one scan proves about a place: that it is there, that it is gone, or nothing. */
import { splitResource, type ResourceKind, type Unchecked } from '../../model/finding';
import { listingId, type InventoryItem, type ScanEvidence, type ScanReport } from '../../model/scan';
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
}

export function placeKey({ account, region, cluster = '', resource = 'cluster' }: Place): string {
  return `${account}/${region}/${cluster}/${resource}`;
}

export function comesAndGoes({ resource = 'cluster' }: Place): boolean {
  return SEEN_BY_NODES.includes(splitResource(resource).kind);
}

export function sightOf({ report, judged, listed }: ScanEvidence): Sight {
  // EKS names an Auto Mode pool whether or not it has nodes.
  const there = report.inventory.filter((item) => item.kind !== 'auto-mode' || item.nodes);
  return {
    report,
    judged: new Set(judged),
    listed: new Set(listed),
    inventory: new Map(there.map((item) => [placeKey(item), item])),
  };
}

/** `idle`: a pool with no nodes, in a cluster that is there. `unknown`: the list that would hold it was not read. */
export function presenceOf(place: Place, { inventory, listed }: Sight): 'there' | 'idle' | 'gone' | 'unknown' {
  const { account, region, cluster = '', resource = 'cluster' } = place;
  if (inventory.has(placeKey(place))) return 'there';
  if (!inventory.has(placeKey({ account, region, cluster }))) return listed.has(listingId(place)) ? 'gone' : 'unknown';
  if (!listed.has(listingId(place, { cluster, kind: splitResource(resource).kind }))) return 'unknown';
  return comesAndGoes(place) ? 'idle' : 'gone';
}
