import { HEALTH_CHECK, routeFor, snoozeFor, type Matchable } from '../../config/match';
import type { HealthAlert, HealthNotice } from '../../model/alert';
import { groupBy } from '../../model/collections';
import type { Severity } from '../../model/severity';
import { DAY, daysLeft, elapsed, MINUTE } from '../../model/time';
import { plural } from '../../text/prose';
import { envelope, type Decision, type AlertContext } from './decision';
import type { HealthPage, NoticeHead } from './health-event';
import { addPage, clusterKey, type AssembledNotice } from './health-pages';
import { liveRoute, type Routing } from './routes';
import type { ClusterTags } from './scan';
import { shortNotice } from './shorten';

const WAIT_FOR_PAGES = 10 * MINUTE;
const FORGET_AFTER = 400 * DAY;
const CRITICAL_WITHIN_DAYS = 30;
const MOST_CLUSTERS_LISTED = 300;
/** Bytes of JSON, well under SNS's 256 KB. */
const LARGEST_NOTICE = 200_000;
/** Stands in for the clusters of a notice that names none. */
const WHOLE_ACCOUNT = '';

/** What a route was last told. */
interface LastAnnounced {
  readonly status: HealthNotice['status'];
  readonly deadline?: string;
  readonly clusters: readonly string[];
}

interface TrackedNotice {
  readonly notice: AssembledNotice;
  readonly told: Readonly<Record<string, LastAnnounced>>;
  /** Alerts made so far, which keeps their ids apart. */
  readonly alerts: number;
}

/** By affected account and event ARN: one ARN is shared by many accounts. */
export type HealthState = Readonly<Record<string, TrackedNotice>>;

export interface NoticeContext extends AlertContext, Routing {
  readonly clusterTags?: ClusterTags;
}

export interface HealthAlertContext extends NoticeContext {
  /** The regions that are watched. */
  readonly regions: readonly string[] | 'all';
}

function noticeFor(
  { head, clusters, waitingSince }: AssembledNotice,
  keys: readonly string[],
  now: Date,
): HealthNotice {
  const wanted = new Set(keys);
  const chosen = clusters.filter((cluster) => wanted.has(clusterKey(cluster)));
  return {
    ...head,
    daysLeft: head.deadline === undefined ? undefined : daysLeft(head.deadline, now),
    clusters: chosen.slice(0, MOST_CLUSTERS_LISTED),
    clusterCount: chosen.length,
    incomplete: waitingSince === undefined ? undefined : true,
  };
}

function headline(notice: HealthNotice, change: HealthAlert['change']): { severity: Severity; title: string } {
  const security = notice.code.includes('SECURITY');
  const kind = notice.code.includes('LIFECYCLE') ? 'lifecycle' : security ? 'security' : 'operational';
  if (change === 'resolved') return { severity: 'info', title: `AWS Health: EKS ${kind} notice closed` };
  const from = change === 'updated' ? 'AWS Health update' : 'AWS Health';
  const affected = notice.clusterCount > 0 ? ` for ${plural(notice.clusterCount, 'cluster')}` : '';
  const left = notice.daysLeft;
  if (left === undefined) {
    return { severity: kind === 'operational' ? 'info' : 'warning', title: `${from}: EKS ${kind} notice${affected}` };
  }
  const when = left < 0 ? `passed ${plural(-left, 'day')} ago` : left === 0 ? 'today' : `in ${plural(left, 'day')}`;
  return {
    severity: left <= CRITICAL_WITHIN_DAYS ? 'critical' : 'warning',
    title: `${from}: EKS deadline ${when}${affected}`,
  };
}

/** An affected cluster, given by its key, as routes and snoozes see it. */
export function healthSubject(
  { account, region }: Pick<NoticeHead, 'account' | 'region'>,
  key: string,
  context: Pick<NoticeContext, 'account' | 'clusterTags'>,
): Matchable {
  if (key === WHOLE_ACCOUNT) return { account, region, check: HEALTH_CHECK };
  const [itsRegion, cluster] = key.split(/\/(.*)/s);
  const tags = context.clusterTags?.[`${account}/${key}`];
  return { account, region: itsRegion, cluster, resource: 'cluster', check: HEALTH_CHECK, tags };
}

export function affectedKeys({ clusters, allResolved }: AssembledNotice): string[] {
  if (clusters.length > 0) return clusters.map(clusterKey);
  return allResolved ? [] : [WHOLE_ACCOUNT];
}

/** What each of today's routes was told, under its own name or through a route that is gone. */
function toldNow({ notice, told }: TrackedNotice, context: NoticeContext): Map<string, LastAnnounced> {
  const heard = Object.entries(told).flatMap(([name, last]) =>
    last.clusters.map((key) => ({
      key,
      last,
      route: liveRoute(context, name, [healthSubject(notice.head, key, context)]),
    })),
  );
  const byRoute = [...groupBy(heard, ({ route }) => route)];
  return new Map(byRoute.map(([route, own]) => [route, { ...own[0].last, clusters: own.map(({ key }) => key) }]));
}

/** AWS Health copies events to a backup region, so a rule also hears of regions that nobody asked about. */
function isWatched({ region }: NoticeHead, { regions }: HealthAlertContext): boolean {
  return regions === 'all' || ['global', '', ...regions].includes(region);
}

function review(key: string, tracked: TrackedNotice, context: HealthAlertContext): Decision<TrackedNotice> {
  const { config, now } = context;
  const { notice } = tracked;
  const { status, deadline, code } = notice.head;
  if (notice.waitingSince && elapsed(notice.waitingSince, now) < WAIT_FOR_PAGES) return { state: tracked, alerts: [] };

  const affected = new Map(affectedKeys(notice).map((one) => [one, healthSubject(notice.head, one, context)]));
  const before = toldNow(tracked, context);
  // A cluster stays with the route that heard of it, or a change of tags would read as a resolution.
  const heardBy = new Map([...before].flatMap(([route, told]) => told.clusters.map((cluster) => [cluster, route])));
  const awake = [...affected].filter(([, subject]) => !snoozeFor(config, subject, now));
  const byRoute = groupBy(awake, ([cluster, subject]) => heardBy.get(cluster) ?? routeFor(config, subject));

  const told: Record<string, LastAnnounced> = {};
  const alerts: HealthAlert[] = [];
  for (const { name: route } of config.routes) {
    const earlier = before.get(route);
    const clusters = byRoute.get(route)?.map(([cluster]) => cluster) ?? [];
    const joined = clusters.some((cluster) => !earlier?.clusters.includes(cluster));
    // A notice that comes to name its clusters has not ended for the route that heard of it without them.
    const hasLeft = (cluster: string): boolean =>
      cluster === WHOLE_ACCOUNT ? affected.size === 0 || status === 'closed' : !affected.has(cluster);
    const left = earlier?.clusters.some(hasLeft) ?? false;
    const revised = earlier?.status !== status || earlier.deadline !== deadline;

    let change: HealthAlert['change'] | undefined;
    if (clusters.length === 0) change = left && earlier?.status !== 'closed' ? 'resolved' : undefined;
    // AWS sends some notifications already closed, and they are still news. A deadline that is over is not.
    else if (!earlier) change = status === 'closed' && code.includes('LIFECYCLE') ? undefined : 'opened';
    else if (status === 'closed') change = earlier.status === 'closed' ? undefined : 'resolved';
    else if (joined || left || revised) change = 'updated';

    if (clusters.length > 0 && (earlier ?? change)) told[route] = { status, deadline, clusters };
    if (!change) continue;
    const shown = noticeFor(notice, clusters, now);
    alerts.push({
      ...envelope(context, route, ['health', key, tracked.alerts, notice.receivedAt]),
      source: 'health',
      kind: 'health',
      ...headline(shown, change),
      change,
      notice: shortNotice(shown, LARGEST_NOTICE),
    });
  }
  return { state: { notice, told, alerts: tracked.alerts + alerts.length }, alerts };
}

/**
 * Takes in a page, if there is one, and tells each route what has changed. Without a page it still releases the
 * notices whose pages never came, and those whose snooze has ended.
 */
export function decideHealth(
  before: HealthState | undefined,
  page: HealthPage | undefined,
  context: HealthAlertContext,
): Decision<HealthState> {
  const notices = new Map(Object.entries(before ?? {}));
  if (page) {
    const key = `${page.head.account}/${page.head.eventArn}`;
    const known = notices.get(key);
    notices.set(key, { told: {}, alerts: 0, ...known, notice: addPage(known?.notice, page, context.now) });
  }
  const reviewed = [...notices]
    .filter(
      ([, { notice }]) => isWatched(notice.head, context) && elapsed(notice.receivedAt, context.now) < FORGET_AFTER,
    )
    .map(([key, tracked]) => ({ key, ...review(key, tracked, context) }));
  return {
    state: Object.fromEntries(reviewed.map(({ key, state }) => [key, state])),
    alerts: reviewed.flatMap(({ alerts }) => alerts),
  };
}

/** What a route's digest should recall: deadlines still ahead, and the past week's other notices. */
export function openNotices(state: HealthState | undefined, route: string, context: NoticeContext): HealthNotice[] {
  const { now } = context;
  return Object.values(state ?? {}).flatMap((tracked) => {
    const { notice } = tracked;
    const { status, deadline } = notice.head;
    const current = deadline ? daysLeft(deadline, now) >= 0 : elapsed(notice.receivedAt, now) < 7 * DAY;
    const clusters = toldNow(tracked, context).get(route)?.clusters;
    return clusters && current && status !== 'closed' ? noticeFor(notice, clusters, now) : [];
  });
}
