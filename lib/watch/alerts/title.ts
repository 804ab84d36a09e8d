import {
  isFlawFinding,
  isOutstanding,
  RESOLUTIONS,
  type Advisories,
  type AlertFinding,
  type HealthNotice,
  type PoolTotals,
  type Resolution,
  type RouteReach,
  type RouteShare,
} from '../../model/alert';
import { groupBy, unique, uniqueBy } from '../../model/collections';
import { EVERY, locationId, worstFirst, type Finding } from '../../model/finding';
import { atLeast } from '../../model/severity';
import { isBlocker } from '../../scan/blocked';
import { isAmiFinding } from '../../scan/checks';
import { plural } from '../../text/prose';
import type { Contents } from './compose';
import { poolNoun, urgencyOf, type WholeExposure } from './exposures';
import type { RoutedGap } from './gaps';
import { isWholeAccount } from './sight';

const RESOLVED: Record<Resolution | 'replaced', string> = {
  patched: 'patched',
  replaced: 'replaced',
  fixed: 'fixed',
  cleared: 'no longer overdue',
  removed: 'removed',
  unwatched: 'no longer watched',
};

/** What else a digest's title goes by. The numbers are of the whole scan, and `notices` of the route. */
interface Background {
  readonly clusters: number;
  readonly judged: number;
  /** All that is open on the route, news or not. */
  readonly standing: readonly Finding[];
  readonly pools: PoolTotals;
  readonly share?: RouteShare;
  readonly notices: readonly HealthNotice[];
  readonly reach?: RouteReach;
  readonly exposures: readonly WholeExposure[];
  readonly advisories?: Advisories;
}

/** Names the most urgent flaw, and counts for it only the pools that have it. */
function emergency({ exposures: [first, ...others], pools: totals }: Background): string[] {
  if (!first) return [];
  const [flaw, ...alike] = first.flaws;
  const pools = plural(first.findings.length, poolNoun(first.findings));
  const further = alike.length > 0 ? ` and ${plural(alike.length, 'more flaw')}` : '';
  const rest = unique([first, ...others].flatMap(({ findings }) => findings)).length - first.findings.length;
  const isPart = totals.exposed > first.findings.length + rest;
  return [
    `${pools} exposed to ${flaw.id} (${urgencyOf(flaw)})${further}`,
    ...(rest > 0 ? [`${rest} more exposed to other flaws`] : []),
    ...(isPart ? [`${totals.exposed} exposed in all`] : []),
  ];
}

/** What each check's findings are called, where they are neither a lag nor a flaw. */
const PROBLEMS: Partial<Record<string, readonly [one: string, many?: string]>> = {
  'version-support': ['cluster due for an upgrade', 'clusters due for an upgrade'],
  'version-skew': ['version skew'],
  insight: ['cluster with failing upgrade insights', 'clusters with failing upgrade insights'],
  'addon-behind': ['add-on behind', 'add-ons behind'],
  'addon-health': ['unhealthy add-on'],
  'nodegroup-health': ['unhealthy node group'],
  'nodegroup-update-failed': ['failed update'],
  'ssh-access': ['node group open to SSH', 'node groups open to SSH'],
};
const MOST_PROBLEMS_NAMED = 3;

/** A count of what is new must not pass for the count of all. */
function overdue(pools: readonly AlertFinding[], { digest }: Contents, total: number): string[] {
  const count = unique(pools.map(locationId)).length;
  if (count === 0) return [];
  const noun = poolNoun(pools);
  if (count >= total) return [`${plural(count, noun)} overdue`];
  const all = plural(total, 'in all', 'in all');
  // A digest tells of the others with their flaws.
  if (digest) return [`${plural(total, noun)} overdue`];
  if (pools.every(({ change }) => change === 'opened')) return [`${plural(count, `more ${noun}`)} overdue (${all})`];
  const how = pools.every(({ change }) => change === 'escalated') ? 'now critical' : 'newly overdue or critical';
  return [`${plural(count, noun)} ${how} (${plural(total, 'overdue', 'overdue')} in all)`];
}

/** Of the findings that are neither a lag nor a flaw. One that shares a cause with a worse one of its resource is a part of that. */
function problemsByCheck(findings: readonly Finding[]): Map<string, Finding[]> {
  const rest = findings.filter((finding) => !isAmiFinding(finding) && !isFlawFinding(finding) && !isBlocker(finding));
  const apart = uniqueBy(rest.sort(worstFirst), (finding) => `${locationId(finding)} ${finding.cause ?? finding.id}`);
  return groupBy(apart, ({ check }) => check);
}

function problems(contents: Contents, { pools, standing }: Background): string[] {
  const serious = contents.findings.filter(
    ({ change, severity, covered }) => !covered && isOutstanding(change) && atLeast(severity, 'warning'),
  );
  const blocked = serious.filter(isBlocker).length;
  const kinds = [...problemsByCheck(serious)];
  const totals = problemsByCheck(standing);
  const inAll = (count: number, total = 0): string => (total > count ? ` (${plural(total, 'in all', 'in all')})` : '');
  const named = kinds.slice(0, kinds.length > MOST_PROBLEMS_NAMED ? MOST_PROBLEMS_NAMED - 1 : undefined);
  const unnamed = kinds.slice(named.length);
  const others = unnamed.flatMap(([, same]) => same).length;
  return [
    ...overdue(serious.filter(isAmiFinding), contents, pools.overdue),
    ...(blocked > 0
      ? [`${plural(blocked, 'update')} blocked${inAll(blocked, standing.filter(isBlocker).length)}`]
      : []),
    ...named.map(
      ([check, { length }]) =>
        plural(length, ...(PROBLEMS[check] ?? [`${check} finding`])) + inAll(length, totals.get(check)?.length),
    ),
    ...(others > 0
      ? [plural(others, 'other problem') + inAll(others, unnamed.flatMap(([check]) => totals.get(check) ?? []).length)]
      : []),
  ];
}

function resolutions(findings: readonly AlertFinding[]): string[] {
  return (['replaced', ...RESOLUTIONS] as const).flatMap((how) => {
    const ended = findings.filter(({ change, replacedBy }) => (replacedBy ? 'replaced' : change) === how);
    // A resource goes once, however many findings it had.
    const count = unique(
      ended.map((finding) => (finding.change === 'removed' ? locationId(finding) : finding.id)),
    ).length;
    const words = how === 'cleared' && ended.some(isFlawFinding) ? 'no longer urgent' : RESOLVED[how];
    return count > 0 ? [`${count} ${words}`] : [];
  });
}

function countOf(items: readonly (AlertFinding | RoutedGap)[], ...changes: string[]): number {
  return items.filter(({ change }) => changes.includes(change)).length;
}

/** Names the whole accounts among the gaps with one change, and counts the other gaps. */
function splitGaps(gaps: readonly RoutedGap[], change: RoutedGap['change']): { accounts: string[]; others: number } {
  const chosen = gaps.filter((gap) => gap.change === change).map(({ unchecked }) => unchecked);
  const whole = chosen.filter(isWholeAccount);
  const count = whole.filter(({ account }) => account !== EVERY).length;
  return {
    accounts: [
      ...(count < whole.length ? ['the list of accounts'] : []),
      ...(count > 0 ? [plural(count, 'account')] : []),
    ],
    others: chosen.length - whole.length,
  };
}

function coverageNews(gaps: readonly RoutedGap[]): string[] {
  const turns = (['lost', 'regained'] as const).flatMap((change) => {
    const { accounts, others } = splitGaps(gaps, change);
    const things = [...accounts, ...(others > 0 ? [plural(others, 'other item')] : [])];
    if (accounts.length > 0) return `coverage ${change} for ${things.join(' and ')}`;
    return others > 0 ? `coverage ${change}` : [];
  });
  const ends = (['removed', 'unwatched'] as const).flatMap((change) => {
    const { accounts, others } = splitGaps(gaps, change);
    const things = [...accounts, ...(others > 0 ? [plural(others, 'unchecked item')] : [])];
    return things.length > 0 ? `${things.join(' and ')} ${RESOLVED[change]}` : [];
  });
  return [...turns, ...ends];
}

/** A count of problems would pass for the whole count, were nothing said of the accounts that it leaves out. */
function unreadAccounts(gaps: readonly RoutedGap[]): string[] {
  const { accounts } = splitGaps(gaps, 'open');
  return accounts.length > 0 ? [`${accounts.join(' and ')} unchecked`] : [];
}

/** What a digest says when it has no problem to name. It says that all is well only when that is known. */
function calm(
  { findings, gaps }: Contents,
  { clusters, judged, notices, reach, advisories, share }: Background,
): string {
  const awake = notices.filter((notice) => !notice.snoozed).length;
  const snoozed = countOf([...findings, ...gaps], 'snoozed') + notices.length - awake;
  if (countOf(gaps, 'lost', 'open') > 0) {
    return clusters === 0 ? 'nothing could be checked' : 'not everything could be checked';
  }
  if (judged === 0 && countOf(gaps, 'snoozed') > 0) return `nothing checked, ${snoozed} snoozed`;
  if (clusters === 0) return 'no clusters found';
  if (advisories?.unfixed) return `${plural(advisories.unfixed.count, 'urgent flaw')} with no known fixed image`;
  if (advisories?.stale) return 'flaws could not be checked';
  if (awake > 0) return plural(awake, 'open AWS Health notice');
  if (reach) return reach.reached ? 'an earlier route takes what is open' : 'nothing reached this route';
  // The pools that are out of policy go to another route, or were not judged by the chosen checks.
  if (share && share.total - share.within > snoozed) return 'nothing is open on this route';
  return snoozed > 0 ? `all is well but for ${snoozed} snoozed` : 'all is well';
}

/** It is made from the whole of the contents, so that what is cut from a message cannot change it. */
export function scanTitle(contents: Contents, background: Background): string {
  const { digest, gaps } = contents;
  const findings = contents.findings.filter(({ covered }) => !covered);
  const open = [...emergency(background), ...problems(contents, background)];
  // Good news alone must not read as the end of the matter.
  const { pools, standing } = background;
  const isOther = (finding: Finding): boolean => !isAmiFinding(finding) && !isFlawFinding(finding);
  const left = (isOfKind: (finding: Finding) => boolean, count: number, state: string): string[] => {
    const news = findings.filter(isOfKind);
    const isGoodNews = news.length > 0 && !news.some(({ change }) => isOutstanding(change));
    return !digest && isGoodNews && count > 0 ? [plural(count, `still ${state}`, `still ${state}`)] : [];
  };
  const parts = [
    ...(digest && open.length === 0 ? [calm(contents, background)] : [...open, ...unreadAccounts(gaps)]),
    ...resolutions(findings),
    ...coverageNews(gaps),
    ...left(isFlawFinding, pools.exposed, 'exposed'),
    ...left(isAmiFinding, pools.overdue, 'overdue'),
    ...left(isOther, [...problemsByCheck(standing).values(), standing.filter(isBlocker)].flat().length, 'to fix'),
  ].join(', ');
  if (digest) return `${digest === 'first' ? 'First scan' : 'Weekly digest'}: ${parts}`;
  return parts.charAt(0).toUpperCase() + parts.slice(1);
}
