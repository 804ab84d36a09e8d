/** What no single scan can tell about a resource: when it came, and for how long EKS has been changing it. */
import { unique } from '../../model/collections';
import { EVERY, type Tags } from '../../model/finding';
import type { InventoryItem } from '../../model/scan';
import { DAY, elapsed, HOUR, isoDay, MINUTE } from '../../model/time';
import { plural } from '../../text/prose';
import { comesAndGoes, IDLE_FOR, isWatched, placeKey, presenceOf, type Place, type Sight } from './sight';

const IN_FLUX = new Set(['CREATING', 'UPDATING']);
/** A little under a day, so that a schedule's jitter does not cost a further scan. */
const STUCK_AFTER = DAY - 5 * MINUTE;

export interface KnownResource extends Required<Place> {
  /** When a scan first saw it. For what the first scan of its account saw, it is the day of its creation, if EKS gives that. */
  readonly since?: string;
  /** The first scan, of an unbroken run, that saw it being created or updated. */
  readonly busySince?: string;
  readonly absentSince?: string;
  /** Those that differ from its cluster's, as they were last read. */
  readonly ownTags?: Tags;
}

/** By `placeKey`. */
export type KnownResources = ReadonlyMap<string, KnownResource>;

export function byPlace(resources: readonly KnownResource[]): KnownResources {
  return new Map(resources.map((resource) => [placeKey(resource), resource]));
}

function ownTagsOf({ account, region, cluster, tags }: InventoryItem, { inventory }: Sight): Tags | undefined {
  const shared = inventory.get(placeKey({ account, region, cluster }))?.tags ?? {};
  const own = Object.entries({ ...tags }).filter(([name, value]) => shared[name] !== value);
  return own.length > 0 ? Object.fromEntries(own) : undefined;
}

/** The accounts that are still watched, and that some scan has read. */
export function trackAccounts(before: Iterable<string>, sight: Sight): string[] {
  const kept = [...before].filter((account) => isWatched({ account, region: EVERY }, sight));
  return unique([...kept, ...[...sight.accounts].flatMap(([id, { regions }]) => (regions ? id : []))]);
}

/** Moves what is known on by one scan. `familiar` are the accounts that an earlier one read. */
export function trackResources(
  before: KnownResources | undefined,
  familiar: ReadonlySet<string>,
  sight: Sight,
  now: Date,
): KnownResources {
  const at = now.toISOString();
  const seen = [...sight.inventory].map(([key, item]): KnownResource => {
    const { account, region, cluster, resource, status, createdAt } = item;
    const last = before?.get(key);
    const known = last?.absentSince && !comesAndGoes(item) ? undefined : last;
    // Only the day, so that groups which were made with their cluster count as equally old.
    const arrival = familiar.has(account) ? at : createdAt && isoDay(createdAt);
    const place = { account, region, cluster, resource, since: known ? known.since : arrival };
    if (status === undefined) return { ...place, busySince: known?.busySince, ownTags: known?.ownTags };
    const busySince = IN_FLUX.has(status) ? (known?.busySince ?? at) : undefined;
    return { ...place, busySince, ownTags: ownTagsOf(item, sight) };
  });
  const unseen = [...(before?.values() ?? [])].flatMap((known) => {
    const presence = presenceOf(known, sight);
    if (presence === 'there' || !isWatched(known, sight)) return [];
    if (presence === 'unknown') return known;
    const absentSince = known.absentSince ?? at;
    return elapsed(absentSince, now) < IDLE_FOR ? { ...known, absentSince } : [];
  });
  return byPlace([...seen, ...unseen]);
}

/** Whether EKS is changing it, and not yet for so long that we stop waiting for the outcome. */
export function isSettling(known: KnownResource | undefined, now: Date): boolean {
  return known?.busySince !== undefined && elapsed(known.busySince, now) < STUCK_AFTER;
}

/** Says for how long a resource has been stuck, if it has. */
export function stuckNote(place: Place, resources: KnownResources, sight: Sight, now: Date): string | undefined {
  const known = resources.get(placeKey(place));
  const status = sight.inventory.get(placeKey(place))?.status;
  if (!known?.busySince || !status || isSettling(known, now)) return undefined;
  const hours = Math.round(elapsed(known.busySince, now) / HOUR);
  return `It has been ${status} for at least ${hours < 48 ? plural(hours, 'hour') : plural(Math.floor(hours / 24), 'day')}.`;
}
