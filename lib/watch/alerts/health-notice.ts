/** A notice from AWS Health, as routes, snoozes and readers see it. */
import { HEALTH_CHECK, type Matchable } from '../../config/match';
import type { HealthAlert, HealthNotice } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import type { Severity } from '../../model/severity';
import { daysLeft } from '../../model/time';
import { plural } from '../../text/prose';
import { envelope, type AlertContext } from './decision';
import type { NoticeHead } from './health-event';
import { clusterKey, type AssembledNotice } from './health-pages';
import type { Services } from './incidents';
import { liveRoute, type Routing } from './routes';
import type { ClusterTags } from './scan';
import { shortNotice } from './shorten';

const CRITICAL_WITHIN_DAYS = 30;
const MOST_CLUSTERS_LISTED = 300;
/** Bytes of JSON, well under SNS's 256 KB. */
const LARGEST_NOTICE = 200_000;
/** Stands in for the clusters of a notice that names none. */
export const WHOLE_ACCOUNT = '';

type DatedHead = NoticeHead & Pick<HealthNotice, 'daysLeft'>;

/** What a route was last told. */
export interface LastAnnounced {
  readonly status: HealthNotice['status'];
  readonly deadline?: string;
  readonly clusters: readonly string[];
}

export interface TrackedNotice {
  readonly notice: AssembledNotice;
  readonly told: Readonly<Record<string, LastAnnounced>>;
  /** Alerts made so far, which keeps their ids apart. */
  readonly alerts: number;
  /** When it was last reviewed. Earlier releases did not store this. */
  readonly severity?: Severity;
  /** The incidents of all the accounts that got this event. The first of their notices holds them. */
  readonly services?: Services;
}

export interface NoticeContext extends AlertContext, Routing {
  readonly clusterTags?: ClusterTags;
  /** Of the accounts, by id. */
  readonly names?: ReadonlyMap<string, string>;
}

export function dated(head: NoticeHead, now: Date): DatedHead {
  return { ...head, daysLeft: head.deadline === undefined ? undefined : daysLeft(head.deadline, now) };
}

function kindOf({ code }: NoticeHead): 'lifecycle' | 'security' | 'operational' {
  if (code.includes('LIFECYCLE')) return 'lifecycle';
  return code.includes('SECURITY') ? 'security' : 'operational';
}

export function severityOf(head: DatedHead): Severity {
  if (head.daysLeft === undefined) return kindOf(head) === 'operational' ? 'info' : 'warning';
  return head.daysLeft <= CRITICAL_WITHIN_DAYS ? 'critical' : 'warning';
}

/** An affected cluster, given by its key, as routes and snoozes see it. */
export function healthSubject(
  head: DatedHead,
  key: string,
  { clusterTags }: Pick<NoticeContext, 'clusterTags'>,
): Matchable {
  const { account, region } = head;
  const whole = { account, region, check: HEALTH_CHECK, severity: severityOf(head) };
  if (key === WHOLE_ACCOUNT) return whole;
  const [itsRegion, cluster] = key.split(/\/(.*)/s);
  return { ...whole, region: itsRegion, cluster, resource: 'cluster', tags: clusterTags?.[`${account}/${key}`] };
}

/** What each of today's routes was told, under its own name or through a route that is gone. */
export function toldNow({ notice, told }: TrackedNotice, context: NoticeContext): Map<string, LastAnnounced> {
  const head = dated(notice.head, context.now);
  const heard = Object.entries(told).flatMap(([name, last]) =>
    last.clusters.map((key) => ({ key, last, route: liveRoute(context, name, [healthSubject(head, key, context)]) })),
  );
  const byRoute = [...groupBy(heard, ({ route }) => route)];
  return new Map(
    byRoute.map(([route, own]) => [route, { ...own[0].last, clusters: unique(own.map(({ key }) => key)) }]),
  );
}

export function noticeFor(
  { head, clusters, waitingSince }: AssembledNotice,
  keys: readonly string[],
  now: Date,
): HealthNotice {
  const wanted = new Set(keys);
  const chosen = clusters.filter((cluster) => wanted.has(clusterKey(cluster)));
  return {
    ...dated(head, now),
    clusters: chosen.slice(0, MOST_CLUSTERS_LISTED),
    clusterCount: chosen.length,
    incomplete: waitingSince === undefined ? undefined : true,
  };
}

function titleOf(notice: HealthNotice, change: HealthAlert['change']): string {
  if (change === 'resolved') return `AWS Health: EKS ${kindOf(notice)} notice closed`;
  const from = change === 'updated' ? 'AWS Health update' : 'AWS Health';
  const affected = notice.clusterCount > 0 ? ` for ${plural(notice.clusterCount, 'cluster')}` : '';
  const left = notice.daysLeft;
  if (left === undefined) return `${from}: EKS ${kindOf(notice)} notice${affected}`;
  const when = left < 0 ? `passed ${plural(-left, 'day')} ago` : left === 0 ? 'today' : `in ${plural(left, 'day')}`;
  return `${from}: EKS deadline ${when}${affected}`;
}

export function healthAlert(
  notice: HealthNotice,
  change: HealthAlert['change'],
  route: string,
  identity: readonly (string | number)[],
  context: NoticeContext,
): HealthAlert {
  const names = [context.account, notice.account].flatMap((id) => {
    const name = context.names?.get(id);
    return name ? [[id, name] as const] : [];
  });
  return {
    ...envelope(context, route, ['health', ...identity]),
    accountNames: context.config.accounts && Object.fromEntries(names),
    source: 'health',
    kind: 'health',
    severity: change === 'resolved' ? 'info' : severityOf(notice),
    title: titleOf(notice, change),
    change,
    notice: shortNotice(notice, LARGEST_NOTICE),
  };
}
