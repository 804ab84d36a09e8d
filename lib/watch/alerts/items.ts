import {
  isFlawFinding,
  isOutstanding,
  isResolution,
  type AlertFinding,
  type AlertItem,
  type HealthNotice,
  type ScanAlert,
  type Total,
} from '../../model/alert';
import { groupBy } from '../../model/collections';
import { EVERY, kindOfHarm, locationId, worstFirst, type Unchecked } from '../../model/finding';
import { compareSeverity } from '../../model/severity';
import type { RoutedGap } from './gaps';
import { isWholeAccount } from './sight';
import { bytesOf, shortFinding, shortGap, shortNotice } from './shorten';

/** Bytes of JSON for each part of an alert. Together they stay under SNS's 256 KB. */
const BUDGET = { open: 120_000, resolved: 40_000, eachGapChange: 6000, eachAccountChange: 12_000, notices: 20_000 };
/** Flaws take at most this much of the room for what is open, so that other findings are listed too. */
const FLAW_BUDGET = 60_000;
/** What holds an item in its alert, beside the item itself. */
const WRAPPING = 60;
/** So that one widespread cause leaves room for the others. */
const MOST_A_GROUP = 100;
/** As many as a Slack message names. */
const FIRST_FEW = 10;

type Group<T> = readonly [T, ...T[]];
type OfAccount = Pick<Unchecked, 'account'>;

/** The names of accounts, by id. */
export type Names = ReadonlyMap<string, string>;

/** The room that these take in an alert, with their accounts' names. */
function weightOf(members: readonly OfAccount[], names: Names): number {
  return members.reduce((sum, member) => {
    const name = names.get(member.account);
    return sum + bytesOf(member) + WRAPPING + (name === undefined ? 0 : bytesOf([member.account, name]));
  }, 0);
}

/**
 * As much of the groups as fits in so many bytes. If they do not fit whole, their members are shortened, and the first
 * of each group gets room before the second of any, and its first few before the rest of any. The first of all is
 * always kept.
 */
function fit<T extends OfAccount>(
  groups: readonly Group<T>[],
  bytes: number,
  shorten: (member: T) => T,
  names: Names,
): { members: Group<T>; count: number }[] {
  let left = bytes;
  const affordable = (member: T): boolean => left >= 0 && (left -= weightOf([member], names)) >= 0;
  const fitsWhole = groups.every((group) => group.slice(0, MOST_A_GROUP).every(affordable));
  const take = (members: readonly T[]): T[] => {
    const taken: T[] = [];
    for (const member of members) {
      const shown = fitsWhole ? member : shorten(member);
      if (!affordable(shown) && member !== groups[0]?.[0]) break;
      taken.push(shown);
    }
    return taken;
  };
  left = bytes;
  return take(groups.map(([first]) => first))
    .map((first, index) => {
      const group = groups[index] ?? [first];
      return { group, few: [first, ...take(group.slice(1, FIRST_FEW))] as const };
    })
    .map(({ group, few }) => ({
      members: [...few, ...take(group.slice(FIRST_FEW, MOST_A_GROUP))],
      count: group.length,
    }));
}

export function byUrgency(a: AlertFinding, b: AlertFinding): number {
  return (
    Number(a.change === 'snoozed') - Number(b.change === 'snoozed') ||
    compareSeverity(b.severity, a.severity) ||
    kindOfHarm(a) - kindOfHarm(b) ||
    Number(a.change === 'open') - Number(b.change === 'open') ||
    worstFirst(a, b)
  );
}

function causeOf(finding: AlertFinding): string {
  const { change, cause, id, replacedBy, cves, newCves, snoozed, alongside } = finding;
  if (replacedBy) return `replaced/${locationId(finding)}`;
  // A pool that is left overdue gets a line of its own, which says so.
  const isApart = isResolution(change) && alongside !== undefined;
  const flaws = cves && !isApart ? [cves, newCves] : undefined;
  return JSON.stringify([isOutstanding(change) ? 'open' : change, flaws ?? cause ?? id, snoozed]);
}

/** One item a cause, worst first, then the resolved ones. The alert's whole accounts take their room from what is open. */
export function findingItems(findings: readonly AlertFinding[], gaps: readonly Unchecked[], names: Names): AlertItem[] {
  const sorted = findings.toSorted(byUrgency);
  const itemsOf = (chosen: readonly AlertFinding[], bytes: number): AlertItem[] => {
    const causes = bytes > 0 ? [...groupBy(chosen, causeOf).values()] : [];
    return fit(causes, bytes, shortFinding, names).map(({ members, count }) => ({ findings: members, count }));
  };
  // What is covered gets only the room that the rest leaves.
  const part = (resolved: boolean, bytes: number): AlertItem[] => {
    const chosen = sorted.filter(({ change }) => isResolution(change) === resolved);
    const turns = groupBy(chosen, (finding) => {
      if (finding.covered) return 'covered';
      return isFlawFinding(finding) && isOutstanding(finding.change) ? 'flaws' : 'others';
    });
    const items = itemsOf(turns.get('flaws') ?? [], Math.min(FLAW_BUDGET, bytes / 2));
    for (const turn of ['others', 'covered'] as const) {
      const taken = items.flatMap((item) => item.findings);
      items.push(...itemsOf(turns.get(turn) ?? [], bytes - weightOf(taken, names)));
    }
    return items.sort((a, b) => byUrgency(a.findings[0], b.findings[0]));
  };
  return [...part(false, BUDGET.open - weightOf(gaps.filter(isWholeAccount), names)), ...part(true, BUDGET.resolved)];
}

export function totalsOf(findings: readonly AlertFinding[]): Total[] {
  const kinds = groupBy(
    findings.toSorted(byUrgency),
    ({ change, check, severity }) => `${change}/${check}/${severity}`,
  );
  return [...kinds.values()].map((kind) => {
    const [{ change, check, severity }] = kind;
    const covered = kind.filter((finding) => finding.covered).length;
    return { change, check, severity, count: kind.length, covered: covered > 0 ? covered : undefined };
  });
}

/** A reason may name its account, as in a role's ARN, which does not make it another reason. */
function troubleOf({ account, region, reason, fix = '', snoozed }: Unchecked): string {
  return JSON.stringify([account === EVERY, region, `${reason}/${fix}`.replaceAll(account, ''), snoozed]);
}

/** One item a region and reason. Whole accounts come first, and have room of their own. */
export function coverageItems(
  gaps: readonly RoutedGap[],
  names: Names,
): Pick<ScanAlert['coverage'], 'items' | 'ended' | 'unlisted'> {
  const itemsOf = <C extends RoutedGap['change']>(
    change: C,
  ): { change: C; unchecked: Group<Unchecked>; count: number }[] => {
    const chosen = gaps.filter((gap) => gap.change === change).map(({ unchecked }) => unchecked);
    const groups = [...groupBy(chosen, troubleOf).values()];
    const accounts = groups
      .filter(([first]) => isWholeAccount(first))
      .sort((a, b) => Number(b[0].account === EVERY) - Number(a[0].account === EVERY) || b.length - a.length);
    const others = groups.filter(([first]) => !isWholeAccount(first));
    return [
      ...fit(accounts, BUDGET.eachAccountChange, shortGap, names),
      ...fit(others, BUDGET.eachGapChange, shortGap, names),
    ].map(({ members, count }) => ({
      change,
      unchecked: members,
      count,
    }));
  };
  const items = (['lost', 'open', 'regained', 'snoozed'] as const).flatMap(itemsOf);
  const ended = (['removed', 'unwatched'] as const).flatMap(itemsOf);
  const unlisted = [...items, ...ended].reduce((rest, { count }) => rest - count, gaps.length);
  return { items, ended: ended.length > 0 ? ended : undefined, unlisted: unlisted > 0 ? unlisted : undefined };
}

/** The nearest deadline first, and the snoozed last. */
export function noticeItems(notices: readonly HealthNotice[], names: Names): HealthNotice[] {
  const sorted = notices.toSorted(
    (a, b) => Number(!!a.snoozed) - Number(!!b.snoozed) || (a.deadline ?? 'never').localeCompare(b.deadline ?? 'never'),
  );
  return fit(
    sorted.map((notice) => [notice] as const),
    BUDGET.notices,
    shortNotice,
    names,
  ).map(({ members }) => members[0]);
}
