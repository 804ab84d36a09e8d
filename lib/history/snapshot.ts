import { groupBy } from '../model/collections';
import { UserError } from '../model/errors';
import { locationId, type Finding } from '../model/finding';
import type { InventoryItem, ScanReport } from '../model/scan';
import { isoDay } from '../model/time';
import { AccountLog } from './accounts';
import { dayAfter, DayLog } from './gaps';
import { headOf, requireMatch, type RecordReport } from './history';
import type { DatedKey, RecordReader } from './record/reader';
import { RuleLog } from './rules';
import { ScopeFilter, type Scope } from './scope';

/** A resource on one version. One that was updated during the day appears once for each. */
export interface SeenResource extends InventoryItem {
  readonly firstSeenAt: string;
  readonly lastSeenAt: string;
  /** At `lastSeenAt`, worst first. */
  readonly findings: readonly Pick<Finding, 'check' | 'severity' | 'summary' | 'snoozed'>[];
}

/** What `patchwatch history --at DATE --format json` prints. */
export interface Snapshot extends RecordReport {
  readonly at: string;
  /** The day of the scans: before `at` when that day has none. */
  readonly scannedOn?: string;
  readonly inventory: readonly SeenResource[];
}

function addResources(seen: Map<string, SeenResource>, { generatedAt, inventory, findings }: ScanReport): void {
  const byResource = groupBy(findings, locationId);
  for (const item of inventory) {
    const place = locationId(item);
    const key = JSON.stringify([place, item.kubernetesVersion, item.current]);
    seen.set(key, {
      ...item,
      firstSeenAt: seen.get(key)?.firstSeenAt ?? generatedAt,
      lastSeenAt: generatedAt,
      findings: (byResource.get(place) ?? []).map(({ check, severity, summary, snoozed }) => ({
        check,
        severity,
        summary,
        snoozed,
      })),
    });
  }
}

/** A scan that could not read a resource adds nothing to one that could. */
function inventoryOf(seen: Map<string, SeenResource>): SeenResource[] {
  return [...groupBy(seen.values(), locationId)]
    .sort(([a], [b]) => a.localeCompare(b, 'en'))
    .flatMap(([, same]) => {
      const known = same.filter(({ current, kubernetesVersion }) => current ?? kubernetesVersion);
      return known.length > 0 ? known : same;
    });
}

/** What ran on a day, from all of its scans, or else from those of the nearest earlier day. */
export async function readSnapshot(reader: RecordReader, now: Date, at: string, scope?: Scope): Promise<Snapshot> {
  const earlier = reader.dated.filter((scan) => isoDay(scan.at) <= at);
  if (earlier.length === 0) {
    const first = isoDay(reader.dated[0]?.at ?? now);
    throw new UserError(
      `The record begins on ${first}, so it cannot say what ran on ${at}. Give that day or a later one.`,
    );
  }
  const [seen, ruleLog, dayLog] = [new Map<string, SeenResource>(), new RuleLog('', scope !== undefined), new DayLog()];
  const [accountLog, filter] = [new AccountLog(), new ScopeFilter(scope)];
  const times: string[] = [];
  const days: DatedKey[][] = [...groupBy(earlier, (scan) => isoDay(scan.at)).values()];
  while (times.length === 0 && days.length > 0) {
    for await (const saved of reader.scans(days.pop() ?? [])) {
      const report = filter.narrow(saved.report);
      addResources(seen, report);
      ruleLog.add({ ...saved, report });
      dayLog.add(report);
      accountLog.add(report);
      times.push(report.generatedAt);
    }
  }
  requireMatch(filter, scope, times.length);
  const scannedOn = times[0] && isoDay(times[0]);
  return {
    ...headOf(reader, accountLog, times, now),
    scope,
    at,
    scannedOn,
    inventory: inventoryOf(seen),
    ...ruleLog.rules(),
    unchecked: [...dayLog.gaps(scannedOn ?? at, dayAfter(at)), ...reader.unreadable],
  };
}
