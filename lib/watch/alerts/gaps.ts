import type { CoverageItem, EndedGaps } from '../../model/alert';
import { groupBy } from '../../model/collections';
import type { Unchecked } from '../../model/finding';
import { elapsed } from '../../model/time';
import { gapRoutes, gapSubject } from './audience';
import type { TrackingContext } from './findings';
import { gapSnooze } from '../../scan/gap-snooze';
import { fateOf, isUnwatched, type GapEvidence } from './gap-fate';
import { coveringKeys, gapKey, LISTING_GAP } from './gap-scope';
import { liveRoutes, renamedRoutes } from './routes';
import { IDLE_FOR, type Sight } from './sight';

const LOST_AFTER_SCANS = 2;

/** Something that the last scan left unchecked. */
export interface Gap {
  readonly unchecked: Unchecked;
  /** Scans in a row that missed it. */
  readonly scans: number;
  /** The routes that were told. */
  readonly announcedTo?: readonly string[];
  /** The routes whose digests showed it before its second scan, to which confirming it is no news. */
  readonly inDigest?: readonly string[];
  /** On a dormant gap. */
  readonly dormantSince?: string;
}

export interface TrackedGaps {
  readonly gaps: readonly Gap[];
  /** Announced gaps that the last scan neither met nor closed, such as that of a pool with no nodes. */
  readonly dormantGaps?: readonly Gap[];
  /** The checks that the last scan ran. */
  readonly checks?: readonly string[];
}

export interface RoutedGap {
  readonly route: string;
  readonly change: CoverageItem['change'] | EndedGaps['change'];
  readonly unchecked: Unchecked;
}

interface Step {
  /** It is as unchecked as it was, behind other gaps. */
  readonly held?: Unchecked;
  readonly dormant?: Gap;
  readonly news?: readonly RoutedGap[];
}

type Evidence = GapEvidence & TrackingContext & { readonly current: ReadonlyMap<string, Unchecked> };

/** A failed listing hides only the accounts that the scan did not reach without it. */
function keysOver(gap: Unchecked, { accounts }: Sight): string[] {
  return accounts.has(gap.account) ? coveringKeys(gap) : [...coveringKeys(gap), LISTING_GAP];
}

function onUnreported(gap: Gap, evidence: Evidence): Step {
  const { unchecked, announcedTo } = gap;
  const { config, report, current, now } = evidence;
  if (gapSnooze(config, unchecked, report.checks, now)) return {};
  const behind = (causes: readonly Unchecked[]): Step =>
    causes.every(({ snoozed }) => snoozed) ? {} : { held: unchecked };

  // A denied cluster is not regained by its whole region going dark.
  const wider = keysOver(unchecked, evidence).flatMap((key) => current.get(key) ?? []);
  if (wider.length > 0 && !isUnwatched(unchecked, evidence)) return behind(wider);
  if (announcedTo === undefined) return {};

  const routes = liveRoutes(evidence, announcedTo, gapSubject(unchecked));
  const tell = (change: RoutedGap['change'], parts: readonly Unchecked[] = [unchecked]): Step => ({
    news: routes.flatMap((route) => parts.map((part) => ({ route, change, unchecked: part }))),
  });
  const fate = fateOf(unchecked, evidence);
  switch (fate.is) {
    case 'regained':
      return tell('regained', fate.parts);
    case 'removed':
    case 'unwatched':
      return tell(fate.is);
    case 'narrowed':
      return behind(fate.to);
    case 'noted':
      return {};
    case 'idle':
    case 'unproven': {
      const dormantSince = gap.dormantSince ?? now.toISOString();
      if (elapsed(dormantSince, now) < IDLE_FOR) return { dormant: { ...gap, dormantSince } };
      return fate.is === 'idle' ? tell('removed') : {};
    }
  }
}

/** Moves every gap in coverage on by one scan, and says what each route should hear. */
export function trackGaps(
  before: TrackedGaps,
  unchecked: readonly Unchecked[],
  sight: Sight,
  context: TrackingContext,
): { gaps: Gap[]; dormantGaps: Gap[]; news: RoutedGap[] } {
  const earlier = new Map([...before.gaps, ...(before.dormantGaps ?? [])].map((gap) => [gapKey(gap.unchecked), gap]));
  const current = new Map(unchecked.map((item) => [gapKey(item), item]));
  const evidence: Evidence = {
    ...context,
    ...sight,
    unchecked: groupBy(unchecked, ({ account }) => account),
    current,
    earlierChecks: before.checks ?? [],
    isKnown: (item) => (item.snoozed ?? earlier.get(gapKey(item))?.announcedTo) !== undefined,
  };
  const steps = [...earlier].flatMap(([key, gap]) => (current.has(key) ? [] : onUnreported(gap, evidence)));
  const news = steps.flatMap((step) => step.news ?? []);

  const counted = new Map<string, Gap>();
  for (const item of [...unchecked.filter(({ snoozed }) => !snoozed), ...steps.flatMap(({ held }) => held ?? [])]) {
    const { announcedTo, inDigest } = earlier.get(gapKey(item)) ?? {};
    const missed = Math.max(...keysOver(item, sight).map((wider) => earlier.get(wider)?.scans ?? 0));
    const scans = Math.max(1, missed + Number(context.independent));
    counted.set(gapKey(item), { unchecked: item, scans, announcedTo, inDigest });
  }

  // A further check that stumbles on the same thing is no news.
  const troubleOf = (item: Unchecked): string => gapKey({ ...item, check: undefined }) + item.reason;
  const told = groupBy(earlier.values(), (gap) => troubleOf(gap.unchecked));
  const isLost = (key: string): boolean => (counted.get(key)?.scans ?? 0) >= LOST_AFTER_SCANS;
  const gaps = [...counted].map(([key, gap]): Gap => {
    const { unchecked: item, scans, inDigest = [] } = gap;
    const widerSpeaks = keysOver(item, sight).some((wider) => wider !== key && isLost(wider));
    if (gap.announcedTo !== undefined || !isLost(key) || widerSpeaks) return gap;
    const ofTrouble = (told.get(troubleOf(item)) ?? []).flatMap(({ announcedTo = [] }) => announcedTo);
    const aware = renamedRoutes(context, [...inDigest, ...ofTrouble], gapSubject(item));
    const announcedTo = gapRoutes(context.config, item);
    for (const route of announcedTo) if (!aware.includes(route)) news.push({ route, change: 'lost', unchecked: item });
    return { unchecked: item, scans, announcedTo };
  });
  return { gaps, dormantGaps: steps.flatMap(({ dormant }) => dormant ?? []), news };
}
