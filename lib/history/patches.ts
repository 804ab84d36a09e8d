/** Every move of a pool to a newer image, whether or not it was ever overdue. */
import { groupBy } from '../model/collections';
import { locationId, type Location } from '../model/finding';
import { clusterId, type InventoryItem } from '../model/scan';
import { DAY, elapsed } from '../model/time';
import { presenceOf, sightOf } from '../watch/alerts/sight';
import { HANDOVER } from '../watch/alerts/succession';
import type { SavedScan } from '../watch/store/record-format';

export interface Patch extends Location {
  /** The first scan that saw the new image, or that did not find the pool that was replaced. */
  readonly at: string;
  readonly from: string;
  readonly to: string;
  /** Since the first release that it missed, at the last scan before. Absent for an image that no longer got patches. */
  readonly days?: number;
  /** The pool went unseen for over a day before, and `days` counts that time too, so it may be too high. */
  readonly estimated?: boolean;
  /** Before the pool's own warning threshold. */
  readonly onTime: boolean;
  /** The `resource` of the pool that took its place. */
  readonly replacedBy?: string;
}

/** A pool as it was last seen with a known image. */
type Seen = Pick<InventoryItem, keyof Location | 'daysBehind' | 'policy' | 'kubernetesVersion'> & {
  readonly current: string;
  readonly at: string;
};

interface Pool {
  readonly first: Seen;
  last: Seen;
  /** Empty for one that was there when its cluster was first seen. */
  readonly since: string;
  goneAt?: string;
}

/** `endedBy` is the first scan that showed that the old image no longer ran. */
function patchOf(before: Seen, after: Seen, at: string, endedBy = at): Patch | undefined {
  const { account, region, cluster, resource, current: from, daysBehind, policy } = before;
  // Scans are at most a day apart, unless the record has a gap.
  const unseen = Math.max(0, Math.floor(elapsed(before.at, endedBy) / DAY) - 1);
  const days = daysBehind === undefined ? undefined : daysBehind + unseen;
  const isNewer = after.daysBehind !== undefined && (days === undefined || after.daysBehind <= days);
  // A current pool that moves to the next minor has missed nothing.
  const isUpgrade = daysBehind === 0 && before.kubernetesVersion !== after.kubernetesVersion;
  if (after.current === from || !isNewer || isUpgrade) return undefined;
  return {
    account,
    region,
    cluster,
    resource,
    at,
    from,
    to: after.current,
    days,
    estimated: (days !== undefined && unseen > 0) || undefined,
    onTime: days !== undefined && days < policy.warnAfterDays,
  };
}

export class PatchLog {
  private readonly pools = new Map<string, Pool>();
  private readonly clusters = new Set<string>();
  private readonly inPlace: Patch[] = [];

  /** Takes the scans oldest first. */
  add(saved: SavedScan): void {
    const { inventory, generatedAt, findings } = saved.report;
    const ended = new Set(findings.filter(({ check }) => check === 'ami-end-of-life').map(locationId));
    const there = new Set<string>();
    for (const item of inventory) {
      const { account, region, cluster, resource, current, daysBehind, policy, kubernetesVersion } = item;
      if (item.patchedBy !== 'you') continue;
      const id = locationId(item);
      const pool = this.pools.get(id);
      there.add(id);
      const idleSince = pool?.goneAt;
      if (pool) pool.goneAt = undefined;
      // A scan that could not judge a pool says nothing of it.
      if (current === undefined || (daysBehind === undefined && !ended.has(id))) continue;
      const seen = {
        account,
        region,
        cluster,
        resource,
        current,
        daysBehind,
        policy,
        kubernetesVersion,
        at: generatedAt,
      };
      const patch = pool && patchOf(pool.last, seen, generatedAt, idleSince);
      if (patch) this.inPlace.push(patch);
      if (pool) pool.last = seen;
      else
        this.pools.set(id, { first: seen, last: seen, since: this.clusters.has(clusterId(item)) ? generatedAt : '' });
    }
    for (const item of inventory) if (item.patchedBy === 'you') this.clusters.add(clusterId(item));

    const missing = [...this.pools].filter(([id, { goneAt }]) => goneAt === undefined && !there.has(id));
    const sight = missing.length > 0 ? sightOf(saved) : undefined;
    for (const [, pool] of missing) if (sight && presenceOf(pool.last, sight) !== 'unknown') pool.goneAt = generatedAt;
  }

  /** A pool that went was replaced if a newer one, on a newer image, came to its cluster at about that time. */
  private replacements(): Patch[] {
    return [...groupBy(this.pools.values(), ({ last }) => clusterId(last)).values()].flatMap((pools) => {
      const free = new Set(pools.filter(({ since }) => since !== ''));
      return pools.flatMap(({ last, since, goneAt }) => {
        if (goneAt === undefined) return [];
        const [heir] = [...free]
          .filter((one) => {
            const lead = elapsed(one.since, goneAt);
            const outlasts = one.goneAt === undefined || one.goneAt > goneAt;
            return (
              one.since > since &&
              lead <= HANDOVER.before &&
              -lead <= HANDOVER.after &&
              outlasts &&
              patchOf(last, one.first, goneAt)
            );
          })
          .sort((a, b) => Math.abs(elapsed(a.since, goneAt)) - Math.abs(elapsed(b.since, goneAt)));
        const patch = heir && patchOf(last, heir.first, goneAt);
        if (!patch) return [];
        free.delete(heir);
        return { ...patch, replacedBy: heir.first.resource };
      });
    });
  }

  /** Oldest first. */
  patches(): Patch[] {
    return [...this.inPlace, ...this.replacements()].sort((a, b) => elapsed(b.at, a.at));
  }
}
