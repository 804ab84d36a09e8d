import {
  isOutstanding,
  isResolution,
  type AlertFinding,
  type AlertItem,
  type CoverageItem,
  type Total,
} from '../../model/alert';
import { groupBy } from '../../model/collections';
import { worstFirst } from '../../model/finding';
import { compareSeverity } from '../../model/severity';
import type { RoutedGap } from './gaps';

/** Bytes of JSON for each part of an alert. Together they stay under SNS's 256 KB. */
export const BUDGET = { open: 140_000, resolved: 40_000, coverage: 20_000, notices: 30_000 };
/** So that one widespread cause leaves room for the others. */
const MOST_A_GROUP = 100;

type Group<T> = readonly [T, ...T[]];

/** The leading members of the leading groups that fit in so many bytes. */
export function fit<T>(groups: Iterable<Group<T>>, bytes: number): { members: Group<T>; count: number }[] {
  let left = bytes;
  const affordable = (member: T): boolean => (left -= Buffer.byteLength(JSON.stringify(member)) + 40) >= 0;
  const kept: { members: Group<T>; count: number }[] = [];
  for (const group of groups) {
    const [first, ...rest] = group.slice(0, MOST_A_GROUP).filter(affordable);
    if (first === undefined) break;
    kept.push({ members: [first, ...rest], count: group.length });
  }
  return kept;
}

function byUrgency(a: AlertFinding, b: AlertFinding): number {
  return (
    Number(a.change === 'snoozed') - Number(b.change === 'snoozed') ||
    compareSeverity(b.severity, a.severity) ||
    Number(a.change === 'open') - Number(b.change === 'open') ||
    // Of the findings about one deadline, the one that names it leads.
    Number(a.deadline === undefined) - Number(b.deadline === undefined) ||
    worstFirst(a, b)
  );
}

function causeOf({ change, cause, id }: AlertFinding): string {
  return `${isOutstanding(change) ? 'open' : change}/${cause ?? id}`;
}

/** One item a cause, worst first, then the resolved ones. */
export function findingItems(findings: readonly AlertFinding[]): AlertItem[] {
  const sorted = findings.toSorted(byUrgency);
  const part = (resolved: boolean, bytes: number): AlertItem[] => {
    const chosen = sorted.filter(({ change }) => isResolution(change) === resolved);
    return fit(groupBy(chosen, causeOf).values(), bytes).map(({ members, count }) => ({ findings: members, count }));
  };
  return [...part(false, BUDGET.open), ...part(true, BUDGET.resolved)];
}

export function totalsOf(findings: readonly AlertFinding[]): Total[] {
  const kinds = groupBy(
    findings.toSorted(byUrgency),
    ({ change, check, severity }) => `${change}/${check}/${severity}`,
  );
  return [...kinds.values()].map((kind) => {
    const [{ change, check, severity }] = kind;
    return { change, check, severity, count: kind.length };
  });
}

const GAP_ORDER: readonly RoutedGap['change'][] = ['lost', 'open', 'regained', 'snoozed'];

/** One item a region and reason. */
export function coverageItems(gaps: readonly RoutedGap[]): CoverageItem[] {
  return GAP_ORDER.flatMap((change) => {
    const chosen = gaps.filter((gap) => gap.change === change).map(({ unchecked }) => unchecked);
    const groups = groupBy(chosen, ({ region, reason }) => `${region}/${reason}`).values();
    return fit(groups, BUDGET.coverage / GAP_ORDER.length).map(({ members, count }) => ({
      change,
      unchecked: members,
      count,
    }));
  });
}
