import type { ScanReport } from '../model/scan';
import { isoDay } from '../model/time';
import { complianceOf, shareOf } from '../scan/report/compliance';

/** The share within policy at a day's last scan. */
export interface DayShare {
  readonly day: string;
  /** Rounded down. Absent when no pool could be judged. */
  readonly percent?: number;
  readonly within: number;
  readonly total: number;
  /** That scan left something unchecked, so there may be more pools. */
  readonly incomplete?: boolean;
}

export class ShareLog {
  private readonly days: DayShare[] = [];
  private last?: ScanReport;

  /** Takes the scans oldest first. */
  add(report: ScanReport): void {
    if (this.last && isoDay(this.last.generatedAt) !== isoDay(report.generatedAt)) this.days.push(shareOn(this.last));
    this.last = report;
  }

  shares(): DayShare[] {
    return [...this.days, ...(this.last ? [shareOn(this.last)] : [])];
  }
}

function shareOn(report: ScanReport): DayShare {
  const { percent, within, total } = shareOf(complianceOf(report));
  return {
    day: isoDay(report.generatedAt),
    percent,
    within,
    total,
    incomplete: report.unchecked.length > 0 || undefined,
  };
}

/** Over all the pools of all the days, rounded down. */
export function meanShare(shares: readonly DayShare[]): number | undefined {
  const sum = (key: 'within' | 'total'): number => shares.reduce((all, share) => all + share[key], 0);
  return shares.some(({ percent }) => percent !== undefined)
    ? Math.floor((100 * sum('within')) / sum('total'))
    : undefined;
}
