import { isAmiFinding } from '../scan/checks';
import type { Episode } from './episodes';
import type { Patch } from './patches';

export interface Spread {
  readonly median: number;
  readonly p90: number;
  readonly longest: number;
}

/** Over every patch, counted as Slack counts it. */
export interface SinceRelease {
  readonly method: string;
  readonly patches: number;
  readonly onTime: number;
  /** Of the patches: those that replaced a pool by another. */
  readonly replaced: number;
  /** Of the patches: those whose days may be too high. */
  readonly estimated: number;
  readonly days?: Spread;
}

/** But for `sinceRelease`, over AMI findings. A figure is absent when there is nothing to take it from. */
export interface TimeToPatch {
  readonly sinceRelease: SinceRelease;
  readonly method: string;
  /** In place, or by replacing the pool. */
  readonly patched: number;
  /** Of the patched: those that were replaced. */
  readonly replaced: number;
  readonly days?: Spread;
  /** How far behind those pools were at the last scan before the patch. */
  readonly daysBehind?: Spread;
  /** Of the patched: those whose days are a lower bound. */
  readonly predateRecord: number;
  /** The rest is what those figures leave out. Snoozed findings are open too. */
  readonly open: number;
  readonly openDays?: Spread;
  readonly openPastMedian?: number;
  readonly endedUnpatched: Readonly<Record<'cleared' | 'removed' | 'unwatched', number>>;
}

const METHOD =
  'Days run from the first scan that saw an AMI finding at warning or worse to the first that saw it below warning ' +
  'on another release, or saw its pool gone if a new one replaced it, snoozed time included. The 90th percentile is the nearest rank.';

const SINCE_RELEASE =
  'Days run from the day on which AWS built the first release that a pool missed to the last scan before the pool ran ' +
  'a newer image, or was replaced by a pool that did. A patch is on time if it came before the warning threshold of its pool.';

export const isOpenLag = (episode: Episode): boolean => isAmiFinding(episode) && episode.endedAt === undefined;

export function spreadOf(values: readonly number[]): Spread | undefined {
  if (values.length === 0) return undefined;
  const sorted = values.toSorted((a, b) => a - b);
  const ranked = (rank: number): number => sorted[Math.ceil(rank) - 1] ?? NaN;
  const count = sorted.length;
  return {
    median: Math.round(50 * (ranked(count / 2) + ranked((count + 1) / 2))) / 100,
    p90: ranked((9 * count) / 10),
    longest: ranked(count),
  };
}

export function timeToPatch(episodes: readonly Episode[], patches: readonly Patch[]): TimeToPatch {
  const having = (...statuses: Episode['status'][]): Episode[] =>
    episodes.filter((episode) => isAmiFinding(episode) && statuses.includes(episode.status));
  const [patched, open] = [having('patched', 'replaced'), having('open', 'snoozed')];
  const days = spreadOf(patched.map((episode) => episode.days));
  return {
    sinceRelease: {
      method: SINCE_RELEASE,
      patches: patches.length,
      onTime: patches.filter(({ onTime }) => onTime).length,
      replaced: patches.filter(({ replacedBy }) => replacedBy).length,
      estimated: patches.filter(({ estimated }) => estimated).length,
      days: spreadOf(patches.flatMap((patch) => patch.days ?? [])),
    },
    method: METHOD,
    patched: patched.length,
    replaced: having('replaced').length,
    days,
    daysBehind: spreadOf(patched.flatMap(({ daysBehind }) => daysBehind ?? [])),
    predateRecord: patched.filter(({ predatesRecord }) => predatesRecord).length,
    open: open.length,
    openDays: spreadOf(open.map((episode) => episode.days)),
    openPastMedian: days && open.filter((episode) => episode.days > days.median).length,
    endedUnpatched: {
      cleared: having('cleared').length,
      removed: having('removed').length,
      unwatched: having('unwatched').length,
    },
  };
}
