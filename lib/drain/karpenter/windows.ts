/** The times at which a NodePool's budgets apply. */
import { Cron } from 'croner';
import { DAY } from '../../model/time';
import { parseDuration } from '../../text/durations';
import type { NodeBudget } from '../kube/objects';

/** Every schedule has come round by then. */
const HORIZON = 370 * DAY;
/** More than the minutes of a week, the longest that any dense schedule takes to repeat. */
const MOST_HITS = 12_000;
/** What croner reads and Karpenter does not: L, W, # and +, and 7 for Sunday. */
const EXTENSION = /[#+]|(^|[\s,\d])(L|W|LW)($|[\s,])|\s(\S*[,-]|)7(,\S*)?$/i;

export interface Window {
  /** Absent for one that is always in force. */
  readonly cron?: Cron;
  readonly duration: number;
}

/** Nothing, for a schedule that Karpenter cannot read. */
export function windowOf({ schedule, duration }: NodeBudget): Window | undefined {
  if (schedule === undefined) return duration === undefined ? { duration: Infinity } : undefined;
  if (EXTENSION.test(schedule.trim())) return undefined;
  try {
    const cron = new Cron(schedule.trim(), { utcOffset: 0, mode: '5-part', sloppyRanges: true });
    return { cron, duration: parseDuration(duration) ?? 0 };
  } catch {
    return undefined;
  }
}

/** The end of the earliest spell that covers this moment, or else the moment. To Karpenter, no hit means no end. */
function endOf({ cron, duration }: Window, moment: number): number {
  const hit = cron?.nextRun(new Date(moment - duration))?.getTime();
  if (hit === undefined) return Infinity;
  return hit <= moment ? hit + duration : moment;
}

/** The first moment from now at which none of these is in force, if there is one. */
export function firstGap(windows: readonly Window[], now: number): number | undefined {
  let moment = now;
  for (let hits = 0; hits < MOST_HITS && moment - now < HORIZON; hits++) {
    const end = Math.max(moment, ...windows.map((window) => endOf(window, moment)));
    if (end === moment) return moment;
    moment = end;
  }
  return undefined;
}
