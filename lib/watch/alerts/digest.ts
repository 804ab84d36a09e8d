import type { Config } from '../../config/config';
import { matchesPattern, routesFor } from '../../config/match';
import type { AlertFinding, HealthNotice, LeftOut } from '../../model/alert';
import { groupBy, uniqueBy } from '../../model/collections';
import { EVERY, splitResource, type Finding, type Unchecked } from '../../model/finding';
import { daysLeft, isoDay } from '../../model/time';
import { truncate } from '../../text/prose';
import { digestRoutes, possibleRoutes } from './audience';
import type { AlertContext } from './decision';
import type { OpenFinding } from './findings';
import { gapKey } from './gap-scope';
import type { RoutedGap } from './gaps';
import type { Routing } from './routes';
import { placeKey, presenceOf, type Sight } from './sight';

/** AWS Health and the EKS calendar can put one deadline on either side of midnight. */
const SAME_DEADLINE_DAYS = 2;
/** The notes that mean nodes which nobody judged. */
const UNJUDGED_NODES: readonly LeftOut['code'][] = ['deleted-cluster', 'hybrid-nodes'];
const MOST_CLUSTERS_NAMED = 5;

/** Whether a Health notice is about this finding's cluster and deadline. */
export function noticeAbout(notice: HealthNotice, finding: Finding): boolean {
  return (
    notice.deadline !== undefined &&
    finding.deadline !== undefined &&
    notice.account === finding.account &&
    Math.abs(daysLeft(notice.deadline, finding.deadline)) <= SAME_DEADLINE_DAYS &&
    notice.clusters.some(({ region, cluster }) => region === finding.region && cluster === finding.cluster)
  );
}

/** The notices that name a cluster, or a deadline, which none of the findings does. */
export function noticesLeft(notices: readonly HealthNotice[], findings: readonly Finding[]): HealthNotice[] {
  const byAccount = groupBy(findings, ({ account }) => account);
  const isNamed = (notice: HealthNotice): boolean =>
    byAccount.get(notice.account)?.some((finding) => noticeAbout(notice, finding)) ?? false;
  return notices.filter(
    (notice) =>
      notice.clusters.length === 0 || notice.clusters.some((cluster) => !isNamed({ ...notice, clusters: [cluster] })),
  );
}

function unconfirmedNote({ finding, absentSince }: OpenFinding, sight: Sight): string {
  if (absentSince === undefined) return 'As last seen: this scan could not confirm it.';
  if (presenceOf(finding, sight) !== 'idle') return 'Gone from the last scan.';
  return `Idle: it has had no nodes since ${isoDay(absentSince)}.`;
}

/** Everything open on a route that is not news. What this scan could not judge appears as it last stood. */
export function ongoingFindings(
  route: string,
  sight: Sight,
  open: readonly OpenFinding[],
  news: readonly AlertFinding[],
  routing: Routing,
): AlertFinding[] {
  const ongoing = new Map(sight.report.findings.map((finding) => [finding.id, finding]));
  const ours = new Set(sight.report.findings.filter((finding) => routesFor(routing.config, finding).includes(route)));
  for (const item of open) {
    const { finding } = item;
    const isConfirmed = ongoing.get(finding.id) === finding;
    const shown = isConfirmed
      ? finding
      : { ...finding, notes: [unconfirmedNote(item, sight), ...(finding.notes ?? [])] };
    ongoing.set(finding.id, shown);
    if (digestRoutes(item, routing).includes(route)) ours.add(shown);
  }
  for (const { id } of news) ongoing.delete(id);
  return [...ongoing.values()]
    .filter((finding) => ours.has(finding))
    .map((finding) => ({ ...finding, change: finding.snoozed ? 'snoozed' : 'open' }));
}

/** The gaps that a route's digest must admit: its own, and any that could be hiding something of its own. */
export function ongoingGaps(
  route: string,
  unchecked: readonly Unchecked[],
  news: readonly RoutedGap[],
  { config }: AlertContext,
): RoutedGap[] {
  const told = new Set(news.map((gap) => gapKey(gap.unchecked)));
  const { account = EVERY } = config.routes.find(({ name }) => name === route)?.match ?? {};
  const mayHideOurs = (item: Unchecked): boolean => {
    if (item.account !== EVERY && !matchesPattern(account, item.account)) return false;
    const isWide = item.resource === undefined || splitResource(item.resource).name === '*' || item.check === undefined;
    return isWide || possibleRoutes(config, item).includes(route);
  };
  return unchecked
    .filter((item) => !told.has(gapKey(item)) && mayHideOurs(item))
    .map((item) => ({ route, change: item.snoozed ? 'snoozed' : 'open', unchecked: item }));
}

/** The route's clusters that have nodes which the scan leaves out. */
export function leftOutOf(route: string, { report, inventory }: Sight, config: Config): LeftOut[] | undefined {
  const leftOut = UNJUDGED_NODES.flatMap((code) => {
    const clusters = (report.notes ?? []).flatMap(({ region, cluster, ...note }) => {
      if (note.code !== code || cluster === undefined) return [];
      const { tags } = inventory.get(placeKey({ account: note.account, region, cluster })) ?? {};
      const isOurs = possibleRoutes(config, { ...note, region, cluster, tags }).includes(route);
      return isOurs ? { account: note.account, region, cluster: truncate(cluster, 120) } : [];
    });
    const each = uniqueBy(clusters, placeKey);
    return each.length > 0 ? { code, clusters: each.slice(0, MOST_CLUSTERS_NAMED), count: each.length } : [];
  });
  return leftOut.length > 0 ? leftOut : undefined;
}
