import { EVERY, type Unchecked } from '../model/finding';
import type { ScanReport } from '../model/scan';
import { DAY, isoDay, wholeDays } from '../model/time';
import { namingOf } from '../text/accounts';
import { placeOf } from '../text/findings';

/** Whole UTC days, both ends included. */
interface Days {
  readonly kind: 'no-scan' | 'incomplete';
  /** The account that no scan of those days could read, or `*` if none could list the accounts. */
  readonly account?: string;
  readonly from: string;
  readonly to: string;
  readonly days: number;
  readonly reason: string;
}

export interface UnreadableScan {
  readonly kind: 'unreadable';
  readonly key: string;
  readonly reason: string;
}

/** What the record cannot vouch for. */
export type RecordGap = Days | UnreadableScan;

export function dayAfter(day: string, days = 1): string {
  return isoDay(new Date(Date.parse(day) + days * DAY));
}

function noScan(from: string, to: string): Days[] {
  return from > to ? [] : [{ kind: 'no-scan', from, to, days: wholeDays(from, to) + 1, reason: 'no readable scan' }];
}

/** What the scans of a day left unchecked, if none of them was complete. */
interface Shortfall {
  /** The accounts that none of them could read, each with the last reason. */
  readonly unread: ReadonlyMap<string, string>;
  /** Something else that the last of them left unchecked. */
  readonly reason?: string;
}

function shortfallOf(report: ScanReport, earlier: Shortfall | undefined): Shortfall | undefined {
  const gaps = report.unchecked.filter(({ snoozed }) => !snoozed);
  if (gaps.length === 0) return undefined;
  const allDay = ({ account, region }: Unchecked): boolean =>
    region === EVERY && (earlier?.unread.has(account) ?? true);
  const gap = gaps.find((other) => !allDay(other));
  const parts = gap && [
    namingOf(report)(gap.account),
    ...(gap.region === EVERY ? [`(${placeOf(gap)})`] : [gap.region, gap.cluster, gap.resource]),
  ];
  return {
    unread: new Map(gaps.filter(allDay).map(({ account, reason }) => [account, reason])),
    reason:
      gap && `every scan left something unchecked, such as ${parts?.filter(Boolean).join(' ') ?? ''}: ${gap.reason}`,
  };
}

export class DayLog {
  /** For each day with a scan. */
  private readonly days = new Map<string, Shortfall | undefined>();

  /** Takes the scans oldest first. */
  add(report: ScanReport): void {
    const day = isoDay(report.generatedAt);
    const earlier = this.days.get(day);
    if (earlier || !this.days.has(day)) this.days.set(day, shortfallOf(report, earlier));
  }

  /** Today is not over, so it is never a day with no scan. */
  gaps(since: string, today: string): Days[] {
    const gaps: Days[] = [];
    // Where each account's latest gap stands, and that of the rest.
    const latest = new Map<string | undefined, number>();
    const extend = (day: string, reason: string, account?: string): void => {
      const index = latest.get(account) ?? -1;
      const last = gaps[index];
      const goesOn = last !== undefined && dayAfter(last.to) === day;
      const from = goesOn ? last.from : day;
      const at = goesOn ? index : gaps.length;
      gaps[at] = { kind: 'incomplete', account, from, to: day, days: wholeDays(from, day) + 1, reason };
      latest.set(account, at);
    };
    let next = since;
    for (const [day, shortfall] of this.days) {
      if (day < since) continue;
      gaps.push(...noScan(next, dayAfter(day, -1)));
      next = dayAfter(day);
      for (const [account, reason] of shortfall?.unread ?? []) extend(day, reason, account);
      if (shortfall?.reason) extend(day, shortfall.reason);
    }
    return [...gaps, ...noScan(next, dayAfter(today, -1))];
  }
}
