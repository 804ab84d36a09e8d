import { routesFor, snoozeFor, type Matchable } from '../../config/match';
import type { HealthAlert, HealthNotice } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { compareSeverity } from '../../model/severity';
import { DAY, daysLeft, elapsed, MINUTE } from '../../model/time';
import type { Decision } from './decision';
import type { HealthPage, NoticeHead } from './health-event';
import { pageNotices } from './health-incidents';
import {
  dated,
  healthAlert,
  healthSubject,
  noticeFor,
  severityOf,
  toldNow,
  WHOLE_ACCOUNT,
  type LastAnnounced,
  type NoticeContext,
  type TrackedNotice,
} from './health-notice';
import { addPage, clusterKey, type AssembledNotice } from './health-pages';
import type { ScanState } from './scan';

const WAIT_FOR_PAGES = 10 * MINUTE;
const FORGET_AFTER = 400 * DAY;

/** By affected account and event ARN: one ARN is shared by many accounts. */
export type HealthState = Readonly<Record<string, TrackedNotice>>;

export interface HealthAlertContext extends NoticeContext {
  /** The regions that are watched. */
  readonly regions: readonly string[] | 'all';
  readonly lastScan?: Pick<ScanState, 'accounts' | 'accountsListedAt'>;
}

export function affectedKeys({ clusters, allResolved }: AssembledNotice): string[] {
  if (clusters.length > 0) return clusters.map(clusterKey);
  return allResolved ? [] : [WHOLE_ACCOUNT];
}

/** AWS Health copies events to a backup region, so a rule also hears of regions that nobody asked about. */
function watchesRegion({ region }: NoticeHead, { regions }: HealthAlertContext): boolean {
  return regions === 'all' || ['global', '', ...regions].includes(region);
}

/**
 * The organizational view delivers the events of every member, but not the end of a notice whose account has left.
 * An account that the last listing lacks has left, unless its notice is the newer: then it may just have joined.
 */
function accountFilter({ config, lastScan }: HealthAlertContext): (notice: AssembledNotice) => boolean {
  const { accounts, excludeAccounts } = config;
  if (!accounts) return () => true;
  const listed = new Set(accounts === 'all' ? lastScan?.accounts?.map(({ id }) => id) : accounts);
  const listedAt = lastScan?.accounts && lastScan.accountsListedAt;
  return ({ head: { account }, receivedAt }) =>
    !excludeAccounts.includes(account) &&
    (listed.has(account) || (accounts === 'all' && receivedAt >= (listedAt ?? '')));
}

/** Its deadline is still ahead, or it has none and came in the past week. */
function isCurrent({ head: { status, deadline }, receivedAt }: AssembledNotice, now: Date): boolean {
  return status !== 'closed' && (deadline ? daysLeft(deadline, now) >= 0 : elapsed(receivedAt, now) < 7 * DAY);
}

function review(key: string, tracked: TrackedNotice, context: HealthAlertContext): Decision<TrackedNotice> {
  const { config, now } = context;
  const { notice } = tracked;
  const { status, deadline, code } = notice.head;
  if (notice.waitingSince && elapsed(notice.waitingSince, now) < WAIT_FOR_PAGES) return { state: tracked, alerts: [] };

  const head = dated(notice.head, now);
  const severity = severityOf(head);
  const affected = new Map(affectedKeys(notice).map((one) => [one, healthSubject(head, one, context)]));
  const before = toldNow(tracked, context);
  const heardBy = groupBy(
    [...before].flatMap(([route, told]) => told.clusters.map((cluster) => ({ cluster, route }))),
    ({ cluster }) => cluster,
  );
  const hasEscalated = compareSeverity(severity, tracked.severity ?? severity) > 0;
  const pagers = config.routes.filter(({ type }) => type === 'pagerduty' && isCurrent(notice, now));
  // A cluster stays with the routes that heard of it, or a change of tags would read as a resolution. Others join them
  // when the notice escalates, and a new PagerDuty route at once, as it has no digest to learn from.
  const routesOf = (cluster: string, subject: Matchable): string[] => {
    const heard = heardBy.get(cluster)?.map(({ route }) => route);
    const joins = (route: string): boolean => !heard || hasEscalated || pagers.some(({ name }) => name === route);
    return unique([...(heard ?? []), ...routesFor(config, subject).filter(joins)]);
  };
  const awake = [...affected].filter(([, subject]) => !snoozeFor(config, subject, now));
  const byRoute = groupBy(
    awake.flatMap(([cluster, subject]) => routesOf(cluster, subject).map((route) => ({ cluster, route }))),
    ({ route }) => route,
  );

  const told: Record<string, LastAnnounced> = {};
  const alerts: HealthAlert[] = [];
  for (const { name: route } of config.routes) {
    const earlier = before.get(route);
    const clusters = byRoute.get(route)?.map(({ cluster }) => cluster) ?? [];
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
    else if (earlier?.clusters.includes(WHOLE_ACCOUNT) && !left && awake.length > 0) told[route] = earlier;
    if (!change) continue;
    const identity = [key, tracked.alerts, notice.receivedAt];
    alerts.push(healthAlert(noticeFor(notice, clusters, now), change, route, identity, context));
  }
  return { state: { notice, told, severity, alerts: tracked.alerts + alerts.length }, alerts };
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
  const watchesAccount = accountFilter(context);
  const isKept = (notice: AssembledNotice): boolean =>
    watchesRegion(notice.head, context) &&
    watchesAccount(notice) &&
    elapsed(notice.receivedAt, context.now) < FORGET_AFTER;
  const decisions = [...groupBy(notices, ([, { notice }]) => notice.head.eventArn).values()].map((sameEvent) => {
    const reviewed = sameEvent
      .filter(([, { notice }]) => isKept(notice))
      .map(([key, tracked]) => ({ key, ...review(key, tracked, context) }));
    const earlier = sameEvent.map(([, tracked]) => tracked) as [TrackedNotice, ...TrackedNotice[]];
    return pageNotices(earlier, reviewed, context);
  });
  return {
    state: Object.fromEntries(decisions.flatMap(({ state }) => state)),
    alerts: decisions.flatMap(({ alerts }) => alerts),
  };
}

/** The route's share of a notice that is snoozed, once for each snooze. */
function snoozedParts(notice: AssembledNotice, route: string, context: NoticeContext): HealthNotice[] {
  const { config, now } = context;
  const parts = affectedKeys(notice).flatMap((key) => {
    const subject = healthSubject(dated(notice.head, now), key, context);
    const snoozed = snoozeFor(config, subject, now);
    return snoozed && routesFor(config, subject).includes(route) ? { key, snoozed } : [];
  });
  return [...groupBy(parts, ({ snoozed }) => JSON.stringify(snoozed)).values()].map((same) => {
    const keys = same.map(({ key }) => key);
    return { ...noticeFor(notice, keys, now), snoozed: same[0].snoozed };
  });
}

/** What a route's digest should recall: deadlines still ahead, and the past week's other notices. */
export function openNotices(state: HealthState | undefined, route: string, context: NoticeContext): HealthNotice[] {
  const { config, now } = context;
  return Object.values(state ?? {}).flatMap((tracked) => {
    const { notice } = tracked;
    if (!isCurrent(notice, now)) return [];
    // A snooze that is newer than the last tick has yet to be taken out of what the route was told.
    const awake = toldNow(tracked, context)
      .get(route)
      ?.clusters.filter((key) => !snoozeFor(config, healthSubject(dated(notice.head, now), key, context), now));
    return [...(awake?.length ? [noticeFor(notice, awake, now)] : []), ...snoozedParts(notice, route, context)];
  });
}
