import { routeFor, snoozeFor } from '../../config/match';
import type { CoverageItem } from '../../model/alert';
import { unique } from '../../model/collections';
import type { Unchecked } from '../../model/finding';
import { liveRoute, type AlertContext } from './decision';

const LOST_AFTER_SCANS = 2;

/** Something that the last scan left unchecked. */
export interface Gap {
  readonly unchecked: Unchecked;
  /** Scans in a row that missed it. */
  readonly scans: number;
  /** The route that was told. */
  readonly announcedTo?: string;
  /** A digest showed it before its second scan, so confirming it is no news. */
  readonly inDigest?: boolean;
}

export interface RoutedGap {
  readonly route: string;
  readonly change: CoverageItem['change'];
  readonly unchecked: Unchecked;
}

type Scope = Pick<Unchecked, 'region' | 'cluster' | 'resource' | 'check'>;

/** The reason is no part of it: a denial that turns into a time-out is the same gap. */
export function gapKey({ region, cluster, resource, check }: Scope): string {
  return JSON.stringify([region, cluster, resource, check]);
}

/** The keys of this gap and of every wider one that would include it. */
function coveringKeys({ region, cluster, resource, check }: Scope): string[] {
  const places = [{ region, cluster, resource }, { region, cluster }, { region }];
  return unique(places.flatMap((place) => [gapKey({ ...place, check }), gapKey(place)]));
}

/** Moves every gap in coverage on by one scan, and says what each route should hear. */
export function trackGaps(
  before: readonly Gap[],
  unchecked: readonly Unchecked[],
  { config, now, independent }: AlertContext & { readonly independent: boolean },
): { gaps: Gap[]; news: RoutedGap[] } {
  const earlier = new Map(before.map((gap) => [gapKey(gap.unchecked), gap]));
  const current = new Map(unchecked.map((item) => [gapKey(item), item]));
  const news: RoutedGap[] = [];

  const remaining = new Map(current);
  for (const [key, gap] of earlier) {
    if (current.has(key)) continue;
    // A denied cluster is not regained by its whole region going dark.
    if (coveringKeys(gap.unchecked).some((wider) => current.has(wider))) remaining.set(key, gap.unchecked);
    else if (gap.announcedTo !== undefined && !snoozeFor(config, gap.unchecked, now)) {
      news.push({ route: liveRoute(config, gap.announcedTo), change: 'regained', unchecked: gap.unchecked });
    }
  }

  const counted = new Map<string, Gap>();
  for (const [key, item] of remaining) {
    const hiddenBy = coveringKeys(item).flatMap((wider) => current.get(wider) ?? []);
    if (hiddenBy.every((cause) => snoozeFor(config, cause, now)) || snoozeFor(config, item, now)) continue;
    const missed = Math.max(...coveringKeys(item).map((wider) => earlier.get(wider)?.scans ?? 0));
    counted.set(key, { ...earlier.get(key), unchecked: item, scans: Math.max(1, missed + Number(independent)) });
  }

  const isLost = (key: string): boolean => (counted.get(key)?.scans ?? 0) >= LOST_AFTER_SCANS;
  const gaps = [...counted].map(([key, gap]): Gap => {
    const widerSpeaks = coveringKeys(gap.unchecked).some((wider) => wider !== key && isLost(wider));
    if (gap.announcedTo !== undefined || !isLost(key) || widerSpeaks) return gap;
    const route = routeFor(config, gap.unchecked);
    if (!gap.inDigest) news.push({ route, change: 'lost', unchecked: gap.unchecked });
    return { unchecked: gap.unchecked, scans: gap.scans, announcedTo: route };
  });
  return { gaps, news };
}
