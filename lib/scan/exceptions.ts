/** The overrides and snoozes under which a scan was judged, and what each override covers. */
import type { Config } from '../config/config';
import { describeMatch, matches } from '../config/match';
import type { OverrideSettings } from '../config/settings';
import type { Location, Unchecked } from '../model/finding';
import type { InventoryItem, ScanReport } from '../model/scan';
import { isoDay } from '../model/time';
import { amiAge } from './checks/ami-age';
import { amiBehind } from './checks/ami-behind';
import { versionSupport } from './checks/version-support';

/** What an exception applies to. A snooze may cover a gap, which can be a whole region or account. */
export type Covered = Pick<Unchecked, keyof Location> & { readonly daysBehind?: number };

export const furthestFirst = (a: Covered, b: Covered): number => (b.daysBehind ?? -1) - (a.daysBehind ?? -1);

export function exceptionsOf({ overrides, snoozes }: Config, now: Date): Pick<ScanReport, 'overrides' | 'snoozes'> {
  const inForce = snoozes
    .filter(({ until }) => until > isoDay(now))
    .map(({ match, until, reason, by, addedAt }) => ({
      match: describeMatch(match),
      until,
      reason,
      by,
      addedOn: addedAt && isoDay(addedAt),
    }));
  return {
    ...(overrides.length > 0 && { overrides: overrides.map((one) => ({ ...one, match: describeMatch(one.match) })) }),
    ...(inForce.length > 0 && { snoozes: inForce }),
  };
}

/** Whether an override sets a threshold by which this resource is judged. */
export function isOverridden(item: InventoryItem, { match, ...policy }: OverrideSettings): boolean {
  if (item.kind === 'cluster')
    return policy.supportWarnDays !== undefined && matches(match, { ...item, check: versionSupport.id });
  const check = item.recommended === undefined && item.daysBehind !== undefined ? amiAge.id : amiBehind.id;
  const setsDays = (policy.warnAfterDays ?? policy.criticalAfterDays) !== undefined;
  return item.patchedBy === 'you' && setsDays && matches(match, { ...item, check });
}

export function withOverrides(inventory: readonly InventoryItem[], config: Config): InventoryItem[] {
  return inventory.map((item) => {
    const overrides = config.overrides.flatMap((override, index) => (isOverridden(item, override) ? index : []));
    return overrides.length > 0 ? { ...item, overrides } : item;
  });
}
