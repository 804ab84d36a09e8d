import { routeFor } from '../../config/match';
import type { AlertFinding, HealthNotice } from '../../model/alert';
import { splitResource, type Finding, type Unchecked } from '../../model/finding';
import { daysLeft } from '../../model/time';
import type { AlertContext } from './decision';
import type { OpenFinding } from './findings';
import { gapKey, type RoutedGap } from './gaps';

/** AWS Health and the EKS calendar can put one deadline on either side of midnight. */
const SAME_DEADLINE_DAYS = 2;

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
  return notices.filter(
    (notice) =>
      notice.clusters.length === 0 ||
      notice.clusters.some((cluster) => !findings.some((f) => noticeAbout({ ...notice, clusters: [cluster] }, f))),
  );
}

/** Everything open on a route that is not news. What this scan could not judge appears as it last stood. */
export function ongoingFindings(
  route: string,
  seen: readonly Finding[],
  open: readonly OpenFinding[],
  news: readonly AlertFinding[],
  { config }: AlertContext,
): AlertFinding[] {
  const ongoing = new Map(seen.map((finding) => [finding.id, finding]));
  for (const { finding, absentSince } of open) {
    const note =
      absentSince === undefined ? 'As last seen: this scan could not confirm it.' : 'Gone from the last scan.';
    const confirmed = ongoing.get(finding.id) === finding;
    ongoing.set(finding.id, confirmed ? finding : { ...finding, notes: [note, ...(finding.notes ?? [])] });
  }
  for (const { id } of news) ongoing.delete(id);
  return [...ongoing.values()]
    .filter((finding) => routeFor(config, finding) === route)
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
  const mayHideOurs = (item: Unchecked): boolean =>
    item.resource === undefined ||
    splitResource(item.resource).name === '*' ||
    item.check === undefined ||
    routeFor(config, item) === route;
  return unchecked
    .filter((item) => !told.has(gapKey(item)) && mayHideOurs(item))
    .map((item) => ({ route, change: item.snoozed ? 'snoozed' : 'open', unchecked: item }));
}
