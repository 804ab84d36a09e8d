import { unique } from '../../model/collections';
import type { Built, Release } from '../../model/fleet';
import { wholeDays } from '../../model/time';
import { compareReleases } from './families';

export interface Lag {
  /** Absent when there is no date to count from. */
  readonly daysBehind?: number;
  readonly releasesBehind?: number;
  readonly estimated?: true;
}

/**
 * How far a release is behind a newer one: the days since the first release that it missed. Where the history cannot
 * show which that was, the days count from the running release, which can only overstate.
 */
export function lagOf(running: Release, recommended: Release, history: readonly Built[], now: Date): Lag {
  const daysSince = (moment: string): number => Math.max(0, wholeDays(moment, now));
  const missed = history.filter(
    ({ release }) => compareReleases(release, running) > 0 && compareReleases(release, recommended) <= 0,
  );
  const reachesBack = history.some(({ release }) => compareReleases(release, running) <= 0);
  const [first] = missed;
  if (first && reachesBack) {
    const labels = unique([...missed.map(({ release }) => release.label), recommended.label]);
    return { daysBehind: daysSince(first.builtAt), releasesBehind: labels.length };
  }
  const since = running.date ?? history.find(({ release }) => compareReleases(release, running) === 0)?.builtAt;
  return since === undefined ? {} : { daysBehind: daysSince(since), estimated: true };
}
