import { routeFor } from '../../config/match';
import { isOutstanding, type AlertFinding, type HealthNotice, type ScanAlert } from '../../model/alert';
import { unique } from '../../model/collections';
import type { AmiTopicStatus, Gauges } from '../../model/deployment';
import { locationId, type Tags, type Unchecked } from '../../model/finding';
import { coverageOf, listingId, type Scan, type WatchedImage } from '../../model/scan';
import { worstSeverity, type Severity } from '../../model/severity';
import { DAY, elapsed, MINUTE } from '../../model/time';
import { isAmiFinding } from '../../scan/checks';
import { turnsOf } from '../../scan/report/phrases';
import { envelope, type AlertContext, type Decision } from './decision';
import { noticeAbout, noticesLeft, ongoingFindings, ongoingGaps } from './digest';
import { withDrain, type Outlooks } from './drains';
import { trackFindings, type OpenFinding } from './findings';
import { trackGaps, type Gap, type RoutedGap } from './gaps';
import { BUDGET, coverageItems, findingItems, fit, totalsOf } from './items';
import { scanTitle } from './title';

/** A little under a week, so that a schedule's jitter does not push each digest to the following scan. */
const DIGEST_EVERY = 7 * DAY - 30 * MINUTE;

/** Tags by `region/cluster`. */
export type ClusterTags = Readonly<Record<string, Tags>>;

export interface ScanState {
  /** Scans recorded so far. */
  readonly sequence: number;
  readonly startedAt: string;
  readonly finishedAt: string;
  readonly open: readonly OpenFinding[];
  readonly gaps: readonly Gap[];
  /** When each route last had a digest. */
  readonly digests: Readonly<Record<string, string>>;
  /** For the other functions, which do not read EKS. */
  readonly images: readonly WatchedImage[];
  readonly clusterTags: ClusterTags;
  readonly gauges: Omit<Gauges, 'SecondsSinceScan'>;
}

export interface ScanAlertContext extends AlertContext {
  readonly amiTopic: AmiTopicStatus;
  /** The open AWS Health notices that concern a route. */
  readonly noticesFor: (route: string) => readonly HealthNotice[];
  readonly reportUrl?: string;
  readonly drains?: Outlooks;
}

/** A cluster that could not be read keeps the tags it had, so that news about it still finds its route. */
function rememberTags(before: ClusterTags, { report, listed }: Scan): ClusterTags {
  const unlisted = Object.entries(before).filter(([key]) => !listed.includes(listingId(key.split('/')[0] ?? '')));
  const seen = report.inventory
    .filter(({ kind }) => kind === 'cluster')
    .map(({ region, cluster, status, tags }): [string, Tags] => {
      const key = `${region}/${cluster}`;
      return [key, status === undefined ? { ...before[key], ...tags } : tags];
    });
  return Object.fromEntries([...unlisted, ...seen]);
}

function gaugesOf(open: readonly OpenFinding[], gaps: readonly Gap[], { report }: Scan): ScanState['gauges'] {
  const pools = open.flatMap(({ finding, absentSince }) => (isAmiFinding(finding) && !absentSince ? finding : []));
  const lagging = [...pools, ...report.findings.filter(({ snoozed }) => !snoozed)];
  return {
    UncheckedScans: gaps.reduce((most, { scans }) => Math.max(most, scans), 0),
    CriticalPools: unique(pools.filter(({ severity }) => severity === 'critical').map(locationId)).length,
    OverduePools: unique(pools.map(locationId)).length,
    MaxDaysBehind: lagging.reduce((most, { daysBehind = 0 }) => Math.max(most, daysBehind), 0),
  };
}

function severityOf(findings: readonly AlertFinding[], gaps: readonly RoutedGap[]): Severity {
  return worstSeverity([
    ...findings.filter(({ change }) => isOutstanding(change)).map(({ severity }) => severity),
    ...gaps.filter(({ change }) => change === 'lost' || change === 'open').map((): Severity => 'warning'),
  ]);
}

interface Contents {
  readonly route: string;
  readonly digest: 'first' | 'weekly' | undefined;
  readonly findings: readonly AlertFinding[];
  readonly gaps: readonly RoutedGap[];
}

function compose(contents: Contents, { report }: Scan, sequence: number, context: ScanAlertContext): ScanAlert {
  const { route, digest, gaps } = contents;
  const notices = context.noticesFor(route);
  const turns = turnsOf(report.findings);
  const findings = contents.findings.map((finding): AlertFinding => {
    const noticed = notices.some((notice) => noticeAbout(notice, finding));
    const notes = [
      turns.get(finding.id),
      noticed && 'AWS Health has announced the same deadline.',
      ...(finding.notes ?? []),
    ].filter((note) => typeof note === 'string');
    return withDrain({ ...finding, notes: notes.length > 0 ? notes : undefined }, context.drains);
  });
  const ownNotices = noticesLeft(notices, findings).map((notice) => [notice] as const);
  const body = {
    kind: digest ? 'digest' : 'changes',
    regions: report.regions,
    items: findingItems(findings),
    totals: totalsOf(findings),
    coverage: { ...coverageOf(report), unchecked: report.unchecked.length, items: coverageItems(gaps) },
    notices: digest && fit(ownNotices, BUDGET.notices).map(({ members }) => members[0]),
    amiTopic: digest === 'first' ? context.amiTopic : undefined,
    reportUrl: context.reportUrl,
  } as const;
  return {
    ...envelope(context, route, ['scan', sequence, report.generatedAt]),
    source: 'comparator',
    severity: severityOf(findings, gaps),
    title: scanTitle(findings, body),
    ...body,
  };
}

/** Records a scan, and gives each route at most one alert: its digest when that is due, or else its news, if any. */
export function decideScan(before: ScanState | undefined, scan: Scan, context: ScanAlertContext): Decision<ScanState> {
  const { config, now } = context;
  const { report } = scan;
  // A scan that began before the recorded one has the older view, and would undo what that one saw.
  if (before && report.generatedAt < before.startedAt) return { state: before, alerts: [] };

  const sequence = (before?.sequence ?? 0) + 1;
  const tracking = { ...context, independent: !before || report.generatedAt >= before.finishedAt };
  const clusterTags = rememberTags(before?.clusterTags ?? {}, scan);
  const unchecked = report.unchecked.map((item): Unchecked => ({
    ...item,
    tags: { ...clusterTags[`${item.region}/${item.cluster ?? ''}`], ...item.tags },
  }));
  const findings = trackFindings(before?.open ?? [], scan, tracking);
  const coverage = trackGaps(before?.gaps ?? [], unchecked, tracking);

  const lastDigests = new Map(Object.entries(before?.digests ?? {}));
  const messages = config.routes.map(({ name: route }): Contents => {
    const news = findings.news.filter((item) => item.route === route).map(({ finding }) => finding);
    const gapNews = coverage.news.filter((item) => item.route === route);
    const last = lastDigests.get(route);
    if (last && elapsed(last, now) < DIGEST_EVERY) return { route, digest: undefined, findings: news, gaps: gapNews };
    return {
      route,
      digest: last ? 'weekly' : 'first',
      findings: [...news, ...ongoingFindings(route, report.findings, findings.open, news, context)],
      gaps: [...gapNews, ...ongoingGaps(route, unchecked, gapNews, context)],
    };
  });

  const digested = new Set(messages.filter(({ digest }) => digest).map(({ route }) => route));
  const open = findings.open.map((item): OpenFinding => {
    const route = routeFor(config, item.finding);
    if (!digested.has(route)) return item;
    if (!item.announced) return { ...item, inDigest: true };
    return { ...item, announced: { ...item.announced, routes: unique([...item.announced.routes, route]) } };
  });
  const gaps = coverage.gaps.map((gap) =>
    gap.announcedTo === undefined && digested.has(routeFor(config, gap.unchecked)) ? { ...gap, inDigest: true } : gap,
  );

  return {
    state: {
      sequence,
      startedAt: report.generatedAt,
      finishedAt: now.toISOString(),
      open,
      gaps,
      digests: Object.fromEntries(
        messages.map(({ route, digest }) => [
          route,
          (digest ? undefined : lastDigests.get(route)) ?? now.toISOString(),
        ]),
      ),
      images: scan.images,
      clusterTags,
      gauges: gaugesOf(open, gaps, scan),
    },
    alerts: messages
      .filter((message) => message.digest ?? message.findings.length + message.gaps.length > 0)
      .map((message) => compose(message, scan, sequence, context)),
  };
}
