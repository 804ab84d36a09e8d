import { routesFor, snoozeFor } from '../../config/match';
import { isFlawFinding, type AlertFinding, type Resolution } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import type { Finding } from '../../model/finding';
import { causeId, SHORTAGES } from '../../model/launch';
import { listingId, type InventoryItem, type ScanEvidence } from '../../model/scan';
import { atLeast, compareSeverity } from '../../model/severity';
import { DAY, elapsed, HOUR, wholeDays } from '../../model/time';
import { isAmiFinding } from '../../scan/checks';
import { freshFlaws, withTold, type Flaws, type ToldFlaws } from './flaw-news';
import { isSettling, trackAccounts, trackResources, type KnownResources } from './resources';
import { liveRoutes, renamedRoutes, type Routing } from './routes';
import { IDLE_FOR, isWatched, placeKey, presenceOf, sightOf, type Sight } from './sight';
import { inherit, isImageJudged, replacementOf } from './succession';

/** We wait before we call something removed, because some clusters are rebuilt overnight. */
const REMOVED_AFTER = 48 * HOUR;
/** A cluster that is younger than this may be a test run's, and gone by the next scan. */
const YOUNG_FOR = DAY;

/** A finding at `warning` or worse, from its first sighting to its end. */
export interface OpenFinding {
  /** As it was last judged. */
  readonly finding: Finding;
  /** Absent while it waits for a second scan, because its check flaps or its cluster is new. */
  readonly announced?: { readonly at: string; readonly routes: readonly string[] };
  /** The routes whose digests showed it during that wait, to which confirming it is no news. */
  readonly inDigest?: readonly string[];
  /** The last scan found a flapping finding gone, and the next must agree. */
  readonly clearing?: boolean;
  readonly absentSince?: string;
  /** Its cluster's instances were listed when it was last judged, so it may rest on them. */
  readonly sawInstances?: boolean;
  readonly toldFlaws?: ToldFlaws;
  /** The routes from which its last news was held back, because its pool's flaw was open on them. */
  readonly withheld?: readonly string[];
}

export interface RoutedFinding {
  readonly route: string;
  readonly finding: AlertFinding;
}

export interface TrackedFindings {
  readonly open: readonly OpenFinding[];
  /** Absent before the first scan, and from the state that the first release stored. */
  readonly resources?: KnownResources;
  /** The accounts that some scan has read. What a scan finds in any other has not just arrived. */
  readonly readAccounts?: readonly string[];
}

export interface TrackingContext extends Routing {
  readonly now: Date;
  /** False for a scan that overlapped the one before it, which is no second opinion. */
  readonly independent: boolean;
}

interface Step {
  readonly open?: OpenFinding;
  readonly news?: readonly RoutedFinding[];
}

interface Evidence extends TrackingContext, Sight {
  readonly flapping: readonly string[];
  readonly known: KnownResources | undefined;
  /** The accounts whose resources were known before this scan. */
  readonly familiar: ReadonlySet<string>;
  readonly resources: KnownResources;
  /** The AMI findings at `warning` or worse, by `placeKey`. */
  readonly overdue: ReadonlyMap<string, readonly Finding[]>;
  /** The same for the findings about flaws. */
  readonly exposed: ReadonlyMap<string, readonly Finding[]>;
  readonly flaws: Flaws;
}

function resolve(before: OpenFinding, change: Resolution, evidence: Evidence, replacement?: InventoryItem): Step {
  const { finding, announced, absentSince } = before;
  if (!announced) return {};
  const { current } = replacement ?? evidence.inventory.get(placeKey(finding)) ?? {};
  const goneAt = change === 'removed' ? absentSince : undefined;
  const resolved: AlertFinding = {
    ...finding,
    change,
    resolvedTo: finding.current === undefined || current === finding.current ? undefined : current,
    replacedBy: replacement?.resource,
    daysOpen: wholeDays(announced.at, goneAt ?? evidence.now),
    daysGone: goneAt === undefined ? undefined : wholeDays(goneAt, evidence.now),
  };
  const routes = liveRoutes(evidence, announced.routes, finding);
  return { news: routes.map((route) => ({ route, finding: resolved })) };
}

function needsSecondScan(before: OpenFinding | undefined, finding: Finding, evidence: Evidence): boolean {
  const { known, familiar, independent } = evidence;
  if (evidence.flapping.includes(finding.check)) return before === undefined || !independent;
  const key = placeKey({ ...finding, resource: 'cluster' });
  const createdAt = evidence.inventory.get(key)?.createdAt;
  const isYoung = createdAt !== undefined && elapsed(createdAt, evidence.now) < YOUNG_FOR;
  if (!known || !familiar.has(finding.account) || !isYoung) return false;
  return !independent || !known.has(key) || known.get(key)?.absentSince !== undefined;
}

/** One read lists the instances of every kind of pool. */
function seesInstances(finding: Finding, { listed }: Evidence): boolean {
  return listed.has(listingId(finding, { cluster: finding.cluster, kind: 'self-managed' }));
}

/** It opens on each route that takes it and has not heard of it. Those that have heard are told only if it is worse. */
function newsOf(
  finding: Finding,
  heard: readonly string[],
  worse: Partial<AlertFinding> | undefined,
  { config }: Routing,
): RoutedFinding[] {
  const unaware = routesFor(config, finding).filter((route) => !heard.includes(route));
  return [
    ...unaware.map((route): RoutedFinding => ({ route, finding: { ...finding, change: 'opened' } })),
    ...(worse ? heard : []).map((route): RoutedFinding => ({
      route,
      finding: { ...finding, ...worse, change: 'escalated' },
    })),
  ];
}

function onPresent(before: OpenFinding | undefined, finding: Finding, evidence: Evidence): Step {
  const { flaws } = evidence;
  const { announced, inDigest } = before ?? {};
  const seen = { finding, sawInstances: seesInstances(finding, evidence), toldFlaws: before?.toldFlaws };
  const fresh = freshFlaws(finding, seen.toldFlaws, flaws);
  const rise = before ? compareSeverity(finding.severity, before.finding.severity) : 0;
  if (announced && rise === 0 && fresh.length === 0) return { open: { ...seen, announced } };

  const toldFlaws = announced
    ? withTold(seen.toldFlaws, fresh, flaws)
    : withTold(inDigest && seen.toldFlaws, finding.cves, flaws);
  if (!announced && needsSecondScan(before, finding, evidence)) {
    return { open: { finding, inDigest, toldFlaws: inDigest ? seen.toldFlaws : toldFlaws } };
  }
  const heard = announced
    ? renamedRoutes(evidence, announced.routes, finding)
    : renamedRoutes(evidence, inDigest, finding).filter((route) => routesFor(evidence.config, finding).includes(route));
  const worse = fresh.length > 0 ? { newCves: fresh } : rise > 0 ? {} : undefined;
  const news = newsOf(finding, heard, worse, evidence);
  const routes = unique([...(announced?.routes ?? heard), ...news.map(({ route }) => route)]);
  return { open: { ...seen, announced: { at: announced?.at ?? evidence.now.toISOString(), routes }, toldFlaws }, news };
}

function onImageGone(before: OpenFinding, pool: InventoryItem, evidence: Evidence): Step {
  const { finding } = before;
  const unchanged = { open: { ...before, absentSince: undefined } };
  // Another AMI finding speaks for the pool, once it is firm.
  const others = isFlawFinding(finding) ? undefined : evidence.overdue.get(placeKey(finding));
  if (others) return others.some(({ id }) => evidence.judged.has(id)) ? {} : unchanged;
  // What a group declares says nothing of the old instances that made it overdue.
  if (before.sawInstances && !seesInstances(finding, evidence)) return unchanged;
  // An Auto Mode node stops being overdue only by being replaced.
  const moved = pool.kind === 'auto-mode' || (pool.current !== undefined && pool.current !== finding.current);
  if (moved) return resolve(before, 'patched', evidence);
  return isFlawFinding(finding) || isImageJudged(pool, evidence) ? resolve(before, 'cleared', evidence) : unchanged;
}

/** An insight that EKS can no longer evaluate has not been fixed. The first release did not store which ones had failed. */
function isInDoubt(finding: Finding, { accounts }: Evidence): boolean {
  return (accounts.get(finding.account)?.notes ?? []).some(
    (note) =>
      note.code === 'insight-unknown' &&
      note.check === finding.check &&
      placeKey(note) === placeKey(finding) &&
      (finding.insights?.some((name) => note.names?.includes(name)) ?? true),
  );
}

/** Free addresses and quota come and go. Their return is believed at once only when the group needs no update. */
function mayReturn({ id, check, blockers = [] }: Finding, { flapping, judged }: Evidence): boolean {
  return flapping.includes(check) || blockers.some((kind) => SHORTAGES.includes(kind) && judged.has(causeId(id, kind)));
}

function onGone(before: OpenFinding, resource: InventoryItem, evidence: Evidence): Step {
  const { finding, announced } = before;
  if (isInDoubt(finding, evidence)) return { open: before };
  if (announced && mayReturn(finding, evidence) && !(before.clearing && evidence.independent)) {
    return { open: { finding, announced, clearing: true } };
  }
  const isOfImage = isAmiFinding(finding) || isFlawFinding(finding);
  return isOfImage ? onImageGone(before, resource, evidence) : resolve(before, 'fixed', evidence);
}

function onUnseen(before: OpenFinding, evidence: Evidence): Step {
  const presence = presenceOf(before.finding, evidence);
  if (presence === 'unknown') return { open: before };
  if (!before.announced) return {};
  const absent = { ...before, absentSince: before.absentSince ?? evidence.now.toISOString() };
  const absentFor = elapsed(absent.absentSince, evidence.now);
  if (presence === 'idle' && absentFor < IDLE_FOR) return { open: absent };
  const replacement = replacementOf(before.finding, absent.absentSince, evidence);
  if (!replacement && absentFor < REMOVED_AFTER) return { open: absent };
  return resolve(absent, 'removed', evidence, replacement);
}

/** Whether this scan's result counts. While EKS is changing a resource, we wait for the outcome. */
function isFirm(finding: Finding, { judged, resources, now }: Evidence): boolean {
  const isJudged = judged.has(finding.id) || finding.blockers?.every((kind) => judged.has(causeId(finding.id, kind)));
  return isJudged === true && !isSettling(resources.get(placeKey(finding)), now);
}

function step(before: OpenFinding | undefined, present: Finding | undefined, evidence: Evidence): Step {
  const finding = present ?? before?.finding;
  if (!finding) return {};
  // What was announced stands until all that it rested on is read again.
  const firm = isFirm(before?.announced ? before.finding : finding, evidence);
  const { severity } = firm ? finding : (before?.finding ?? finding);
  // Forgetting a snoozed finding is what makes it return as news when the snooze ends.
  if (snoozeFor(evidence.config, { ...finding, severity }, evidence.now)) return {};
  const isInScope = evidence.report.checks.includes(finding.check) && isWatched(finding, evidence);
  if (before && !isInScope) return resolve(before, 'unwatched', evidence);
  const resource = evidence.inventory.get(placeKey(finding));
  if (!resource) return before ? onUnseen(before, evidence) : {};
  if (!firm) return { open: before && { ...before, absentSince: undefined } };
  if (present) return onPresent(before, present, evidence);
  return before ? onGone(before, resource, evidence) : {};
}

/**
 * Moves every open finding on by one scan, and says what each route should hear. `heirs` gives the new id of each
 * finding that carries on under another check.
 */
export function trackFindings(
  before: TrackedFindings,
  scan: ScanEvidence,
  context: TrackingContext,
): Required<TrackedFindings> & { news: RoutedFinding[]; heirs: ReadonlyMap<string, string> } {
  const serious = scan.report.findings.filter(({ severity }) => atLeast(severity, 'warning'));
  const sight = sightOf(scan);
  const familiar = new Set(before.resources && before.readAccounts);
  const evidence: Evidence = {
    ...context,
    ...sight,
    flapping: scan.flapping,
    known: before.resources,
    familiar,
    resources: trackResources(before.resources, familiar, sight, context.now),
    overdue: groupBy(serious.filter(isAmiFinding), placeKey),
    exposed: groupBy(serious.filter(isFlawFinding), placeKey),
    flaws: new Map(scan.report.flaws?.map((flaw) => [flaw.id, flaw])),
  };
  const present = new Map(serious.map((finding) => [finding.id, finding]));
  const firm = serious.filter((finding) => isFirm(finding, evidence));
  const { earlier, heirs } = inherit(before.open, firm, present);
  const steps = unique([...earlier.keys(), ...present.keys()]).map((id) =>
    step(earlier.get(id), present.get(id), evidence),
  );
  return {
    open: steps.flatMap(({ open }) => open ?? []),
    news: steps.flatMap(({ news }) => news ?? []),
    resources: evidence.resources,
    readAccounts: trackAccounts(familiar, sight),
    heirs,
  };
}
