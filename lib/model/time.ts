export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds from one moment to another. */
export function elapsed(from: Date | string, to: Date | string): number {
  return new Date(to).getTime() - new Date(from).getTime();
}

/** Whole days from one moment to another, rounded down. */
export function wholeDays(from: Date | string, to: Date | string): number {
  return Math.floor(elapsed(from, to) / DAY);
}

/** The UTC day of a moment, as YYYY-MM-DD. */
export function isoDay(moment: Date | string): string {
  return new Date(moment).toISOString().slice(0, 10);
}

/** A moment as people are shown it, such as `2026-07-20 12:00 UTC`. */
export function utcMinute(moment: string): string {
  return `${moment.slice(0, 16).replace('T', ' ')} UTC`;
}

/** Calendar days from today to a deadline: 0 on the day, negative after it. */
export function daysLeft(deadline: Date | string, now: Date | string): number {
  return wholeDays(isoDay(now), isoDay(deadline));
}

/** Calendars date an end by its midnight in UTC, so on the day itself the end has come. */
export function hasEnded(day: string | undefined, now: Date | string): boolean {
  return day !== undefined && daysLeft(day, now) <= 0;
}
