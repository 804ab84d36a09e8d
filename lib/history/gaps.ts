import type { ScanReport } from '../model/scan';
import { DAY, isoDay, wholeDays } from '../model/time';

/** Whole UTC days, both ends included. */
interface Days {
  readonly kind: 'no-scan' | 'incomplete';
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

function span(kind: Days['kind'], from: string, to: string, reason: string): Days[] {
  return from > to ? [] : [{ kind, from, to, days: wholeDays(from, to) + 1, reason }];
}

function noScan(from: string, to: string): Days[] {
  return span('no-scan', from, to, 'no readable scan');
}

export class DayLog {
  /** For each day with a scan: why none of its scans was complete, if none was. */
  private readonly days = new Map<string, string | undefined>();

  /** Takes the scans oldest first. */
  add({ generatedAt, unchecked }: ScanReport): void {
    const day = isoDay(generatedAt);
    if (this.days.has(day) && this.days.get(day) === undefined) return;
    const gap = unchecked.find(({ snoozed }) => !snoozed);
    const place = gap && [gap.region, gap.cluster, gap.resource].filter(Boolean).join(' ');
    this.days.set(day, gap && `every scan left something unchecked, such as ${place ?? ''}: ${gap.reason}`);
  }

  /** Today is not over, so it is never a day with no scan. */
  gaps(since: string, today: string): Days[] {
    const gaps: Days[] = [];
    let next = since;
    for (const [day, reason] of this.days) {
      if (day < since) continue;
      gaps.push(...noScan(next, dayAfter(day, -1)));
      next = dayAfter(day);
      if (reason === undefined) continue;
      const last = gaps.at(-1);
      const from = last?.kind === 'incomplete' && dayAfter(last.to) === day ? gaps.pop()?.from : undefined;
      gaps.push(...span('incomplete', from ?? day, day, reason));
    }
    return [...gaps, ...noScan(next, dayAfter(today, -1))];
  }
}
