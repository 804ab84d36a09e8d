import { routeFor } from '../../config/match';
import { isFlawFinding } from '../../model/alert';
import { unique } from '../../model/collections';
import type { Gauges } from '../../model/deployment';
import { locationId, type Tags, type Unchecked } from '../../model/finding';
import type { Flaw } from '../../model/flaw';
import { clusterId, type Scan, type WatchedImage } from '../../model/scan';
import { DAY, elapsed, MINUTE } from '../../model/time';
import { isAmiFinding } from '../../scan/checks';
import { gapSnooze } from '../../scan/gap-snooze';
import { trackFeeds, type StaleFeeds } from './advisories';
import { compose, type Contents, type ScanAlertContext } from './compose';
import type { AlertContext, Decision } from './decision';
import { ongoingFindings, ongoingGaps } from './digest';
import { trackFindings, type OpenFinding } from './findings';
import { rememberFlaws } from './flaw-news';
import { trackGaps, type Gap, type TrackedGaps } from './gaps';
import { withholdLag } from './overlap';
import { byPlace, type KnownResource, type KnownResources } from './resources';
import { lastDigests, rememberChannels, type Channels } from './routes';
import { placeKey, sightOf } from './sight';

/** A little under a week, so that a schedule's jitter does not push each digest to the following scan. */
const DIGEST_EVERY = 7 * DAY - 30 * MINUTE;

/** Tags by `clusterId`. */
export type ClusterTags = Readonly<Record<string, Tags>>;

/** The optional fields are absent from the state that the first release stored. */
export interface ScanState extends TrackedGaps {
  /** Scans recorded so far. */
  readonly sequence: number;
  readonly startedAt: string;
  readonly finishedAt: string;
  readonly open: readonly OpenFinding[];
  readonly resources?: readonly KnownResource[];
  readonly channels?: Channels;
  /** For a digest to describe the open findings' flaws while a feed is down. */
  readonly flaws?: readonly Flaw[];
  readonly staleFeeds?: StaleFeeds;
  /** When each route last had a digest. */
  readonly digests: Readonly<Record<string, string>>;
  /** For the other functions, which do not read EKS. */
  readonly images: readonly WatchedImage[];
  readonly clusterTags: ClusterTags;
  readonly gauges: Omit<Gauges, 'SecondsSinceScan'>;
}

/** A cluster that could not be read keeps the tags it had, so that news about it still finds its route. */
function rememberTags(before: ClusterTags, { report, listed }: Scan): ClusterTags {
  const whole = new Set(listed);
  const unlisted = Object.entries(before).filter(([key]) => !whole.has(key.slice(0, key.lastIndexOf('/'))));
  const seen = report.inventory
    .filter(({ kind }) => kind === 'cluster')
    .map(({ status, tags, ...cluster }): [string, Tags] => {
      const key = clusterId(cluster);
      return [key, status === undefined ? { ...before[key], ...tags } : tags];
    });
  return Object.fromEntries([...unlisted, ...seen]);
}

/** The scan cannot match a snooze or a route by the tags of what it could not read, so we add those that were last seen. */
function gapsOf(
  { report }: Scan,
  clusterTags: ClusterTags,
  resources: KnownResources,
  { config, now }: AlertContext,
): Unchecked[] {
  return report.unchecked.map((item) => {
    const ofCluster = clusterTags[clusterId(item)];
    const gap = { ...item, tags: { ...ofCluster, ...item.tags, ...resources.get(placeKey(item))?.ownTags } };
    return { ...gap, snoozed: item.snoozed ?? gapSnooze(config, gap, report.checks, now) };
  });
}

function gaugesOf(open: readonly OpenFinding[], gaps: readonly Gap[], { report }: Scan): ScanState['gauges'] {
  const pools = open
    .filter(({ announced, absentSince }) => announced && !absentSince)
    .map(({ finding }) => finding)
    .filter(isAmiFinding);
  const lagging = [...pools, ...report.findings.filter((finding) => !finding.snoozed && !isFlawFinding(finding))];
  return {
    UncheckedScans: gaps.reduce((most, { scans }) => Math.max(most, scans), 0),
    CriticalPools: unique(pools.filter(({ severity }) => severity === 'critical').map(locationId)).length,
    OverduePools: unique(pools.map(locationId)).length,
    MaxDaysBehind: lagging.reduce((most, { daysBehind = 0 }) => Math.max(most, daysBehind), 0),
  };
}

/** Records a scan, and gives each route at most one alert: its digest when that is due, or else its news, if any. */
export function decideScan(before: ScanState | undefined, scan: Scan, context: ScanAlertContext): Decision<ScanState> {
  const { config, now } = context;
  const { report } = scan;
  // A scan that began before the recorded one has the older view, and would undo what that one saw.
  if (before && report.generatedAt < before.startedAt) return { state: before, alerts: [] };

  const sequence = (before?.sequence ?? 0) + 1;
  const independent = !before || report.generatedAt >= before.finishedAt;
  const tracking = { config, now, channels: before?.channels, independent };
  const sight = sightOf(scan);
  const clusterTags = rememberTags(before?.clusterTags ?? {}, scan);
  const known = before?.resources && byPlace(before.resources);
  const { resources, ...tracked } = trackFindings({ open: before?.open ?? [], resources: known }, scan, tracking);
  const findings = withholdLag(before?.open ?? [], tracked, tracking);
  const flaws = rememberFlaws(
    findings.open.map(({ finding }) => finding),
    before?.flaws,
    report.flaws,
  );
  const staleFeeds = trackFeeds(before?.staleFeeds, report);
  const unchecked = gapsOf(scan, clusterTags, resources, context);
  const coverage = trackGaps(before ?? { gaps: [] }, unchecked, sight, tracking);

  const digests = lastDigests(before?.digests ?? {}, tracking);
  const messages = config.routes.map(({ name: route }): Contents => {
    const news = findings.news.filter((item) => item.route === route).map(({ finding }) => finding);
    const gapNews = coverage.news.filter((item) => item.route === route);
    const last = digests.get(route);
    if (last && elapsed(last, now) < DIGEST_EVERY) return { route, digest: undefined, findings: news, gaps: gapNews };
    return {
      route,
      digest: last ? 'weekly' : 'first',
      findings: [...news, ...ongoingFindings(route, sight, findings.open, news, context)],
      gaps: [...gapNews, ...ongoingGaps(route, unchecked, gapNews, context)],
    };
  });

  const digested = new Set(messages.filter(({ digest }) => digest).map(({ route }) => route));
  const open = findings.open.map((item): OpenFinding => {
    const route = routeFor(config, item.finding);
    if (!digested.has(route)) return item;
    if (!item.announced) return { ...item, inDigest: true };
    const routes = unique([...item.announced.routes, route]);
    return { ...item, announced: { ...item.announced, routes }, withheld: undefined };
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
      dormantGaps: coverage.dormantGaps,
      checks: report.checks,
      resources: [...resources.values()],
      channels: rememberChannels(tracking),
      flaws: [...flaws.values()],
      staleFeeds,
      digests: Object.fromEntries(
        messages.map(({ route, digest }) => [route, (digest ? undefined : digests.get(route)) ?? now.toISOString()]),
      ),
      images: scan.images,
      clusterTags,
      gauges: gaugesOf(open, gaps, scan),
    },
    alerts: messages
      .filter((message) => message.digest ?? message.findings.length + message.gaps.length > 0)
      .map((message) => compose(message, { ...context, sight, resources, sequence, open, flaws, staleFeeds })),
  };
}
