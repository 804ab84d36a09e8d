import { isFlawFinding, type RouteShare } from '../../model/alert';
import { unique } from '../../model/collections';
import type { Gauges } from '../../model/deployment';
import { EVERY, locationId, type Unchecked } from '../../model/finding';
import type { Flaw } from '../../model/flaw';
import { ACCOUNTS_LISTING, clusterId, type Scan } from '../../model/scan';
import { DAY, elapsed, MINUTE } from '../../model/time';
import { isAmiFinding } from '../../scan/checks';
import { gapSnooze } from '../../scan/gap-snooze';
import { truncate } from '../../text/prose';
import { trackFeeds, type StaleFeeds } from './advisories';
import { digestRoutes, gapRoutes } from './audience';
import { compose, type Contents, type ScanAlertContext } from './compose';
import type { AlertContext, Decision } from './decision';
import { ongoingFindings, ongoingGaps } from './digest';
import { trackFindings, type OpenFinding } from './findings';
import { rememberFlaws } from './flaw-news';
import { trackGaps, type Gap, type TrackedGaps } from './gaps';
import { pageFindings } from './incident-findings';
import type { Services } from './incidents';
import {
  nameAccounts,
  rememberImages,
  rememberTags,
  type ClusterTags,
  type KnownImage,
  type NamedAccount,
} from './memory';
import { withholdLag } from './overlap';
import { byPlace, type KnownResource, type KnownResources } from './resources';
import { lastDigests, rememberChannels, type Channels, type Routing } from './routes';
import { sharesOf, type LastShares } from './standing';
import { isWatched, placeKey, sightOf } from './sight';

/** A little under a week, so that a schedule's jitter does not push each digest to the following scan. */
const DIGEST_EVERY = 7 * DAY - 30 * MINUTE;

/** AWS Organizations allows longer ones, which would crowd out the findings. */
const LONGEST_ACCOUNT_NAME = 64;

export type { ClusterTags };

/** The optional fields are absent from the state that the first release stored. */
export interface ScanState extends TrackedGaps {
  /** Scans recorded so far. */
  readonly sequence: number;
  readonly startedAt: string;
  readonly finishedAt: string;
  readonly open: readonly OpenFinding[];
  readonly resources?: readonly KnownResource[];
  /** Those that some scan has read. */
  readonly readAccounts?: readonly string[];
  /** Those that are watched, when the deployment has `accounts`. A failed listing takes none away. */
  readonly accounts?: readonly NamedAccount[];
  /** When the last scan began that had the whole list of them. */
  readonly accountsListedAt?: string;
  readonly channels?: Channels;
  /** For a digest to describe the open findings' flaws while a feed is down. */
  readonly flaws?: readonly Flaw[];
  readonly staleFeeds?: StaleFeeds;
  /** The incidents that are open in PagerDuty. */
  readonly services?: Services;
  /** When each route last had a digest. */
  readonly digests: Readonly<Record<string, string>>;
  readonly shares?: LastShares;
  /** For the other functions, which do not read EKS. */
  readonly images: readonly KnownImage[];
  readonly clusterTags: ClusterTags;
  readonly gauges: Omit<Gauges, 'SecondsSinceScan'>;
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

/** A route that a digest has shown a finding to has heard of it. */
function afterDigests(item: OpenFinding, digested: readonly string[], routing: Routing): OpenFinding {
  const { announced, inDigest = [] } = item;
  const shown = digestRoutes(item, routing).filter((route) => digested.includes(route));
  if (shown.length === 0) return item;
  if (!announced) return { ...item, inDigest: unique([...inDigest, ...shown]) };
  const withheld = item.withheld?.filter((route) => !shown.includes(route));
  const routes = unique([...announced.routes, ...shown]);
  return { ...item, announced: { ...announced, routes }, withheld: withheld?.length ? withheld : undefined };
}

function gapAfterDigests(gap: Gap, digested: readonly string[], { config }: Routing): Gap {
  const shown = gapRoutes(config, gap.unchecked).filter((route) => digested.includes(route));
  const field = gap.announcedTo ? 'announcedTo' : 'inDigest';
  return shown.length > 0 ? { ...gap, [field]: unique([...(gap[field] ?? []), ...shown]) } : gap;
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
  const clusterTags = rememberTags(before?.clusterTags ?? {}, sight);
  const known = before?.resources && byPlace(before.resources);
  const earlier = { open: before?.open ?? [], resources: known, readAccounts: before?.readAccounts };
  const { resources, readAccounts, ...tracked } = trackFindings(earlier, scan, tracking);
  const findings = withholdLag(earlier.open, tracked, tracking);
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
      findings: [...news, ...ongoingFindings(route, sight, findings.open, news, tracking)],
      gaps: [...gapNews, ...ongoingGaps(route, unchecked, gapNews, context)],
    };
  });

  const digested = messages.filter(({ digest }) => digest).map(({ route }) => route);
  const open = findings.open.map((item) => afterDigests(item, digested, tracking));
  // A digest does not list a gap that is held behind a wider one.
  const reported = new Set(unchecked);
  const gaps = coverage.gaps.map((gap) =>
    reported.has(gap.unchecked) ? gapAfterDigests(gap, digested, tracking) : gap,
  );
  const accounts = [...nameAccounts(before?.accounts ?? [], sight).values()];
  const names = new Map(accounts.flatMap(({ id, name }) => (name ? [[id, truncate(name, LONGEST_ACCOUNT_NAME)]] : [])));

  const lastShares = before?.shares ?? {};
  const shares = digested.length > 0 ? sharesOf(report, lastShares, tracking) : new Map<string, RouteShare>();
  const setting = { ...context, sight, resources, sequence, open, flaws, staleFeeds, names, shares, routing: tracking };
  const composed = messages
    .filter((message) => message.digest ?? message.findings.length + message.gaps.length > 0)
    .map((message) => compose(message, setting));
  const { services, alerts } = pageFindings(before?.services, tracked.heirs, composed, setting);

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
      readAccounts,
      accounts: report.accounts && accounts.filter(({ id }) => isWatched({ account: id, region: EVERY }, sight)),
      accountsListedAt: sight.listed.has(ACCOUNTS_LISTING) ? report.generatedAt : before?.accountsListedAt,
      channels: rememberChannels(tracking),
      flaws: [...flaws.values()],
      staleFeeds,
      services,
      digests: Object.fromEntries(
        messages.map(({ route, digest }) => [route, (digest ? undefined : digests.get(route)) ?? now.toISOString()]),
      ),
      shares: Object.fromEntries([
        ...Object.entries(lastShares).filter(([route]) => digests.has(route) && !digested.includes(route)),
        ...[...shares].flatMap(([route, { percent }]) =>
          digested.includes(route) ? [[route, { percent, at: now.toISOString() }] as const] : [],
        ),
      ]),
      images: rememberImages(before?.images ?? [], scan.images, sight),
      clusterTags,
      gauges: gaugesOf(open, gaps, scan),
    },
    alerts,
  };
}
