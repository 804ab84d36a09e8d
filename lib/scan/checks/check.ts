import type { Matchable } from '../../config/match';
import { groupBy } from '../../model/collections';
import { findingId, type Finding, type Location, type Tags, type Unchecked } from '../../model/finding';
import type { Fix, FixAction, LaunchSettings } from '../../model/fix';
import type { Fleet, Need } from '../../model/fleet';
import type { Policy } from '../../model/scan';
import { atLeast, compareSeverity } from '../../model/severity';
import type { Flaws } from '../flaws/exposure';

export interface CheckContext {
  readonly now: Date;
  /** The ids of the checks that run in this scan. */
  readonly checks: readonly string[];
  readonly policyFor: (item: Matchable) => Policy;
  /** What the public feeds say of the fleet's releases. Absent until the fleet has been read, or if no check asks. */
  readonly flaws?: Flaws;
}

/** A finding whose fix is still data. */
export interface CheckFinding extends Omit<Finding, 'fix' | 'fixKind' | 'fixParts' | 'snoozed'> {
  readonly fix: Fix;
}

export interface CheckResult {
  readonly findings: readonly CheckFinding[];
  readonly unchecked: readonly Unchecked[];
  /** Ids of the findings, present or not, on which the result is firm. */
  readonly judged: readonly string[];
}

/**
 * What a check is about, for alerts and reports to go by. An `ami` finding makes its pool overdue, and a `version`
 * finding puts its cluster's fixes in order. A `launch` finding is shown above its group's update command. A `flaw`
 * finding stands beside its pool's `ami` finding, and the same update ends both.
 */
export type CheckKind = 'ami' | 'flaw' | 'version' | 'update' | 'launch' | 'health' | 'addon' | 'insight' | 'access';

export interface Check {
  readonly id: string;
  readonly kind: CheckKind;
  readonly needs: readonly Need[];
  /** Its findings come and go, and so count only when two scans in a row agree. */
  readonly flapping?: boolean;
  /** Where its fixes come among a cluster's, unless a finding says otherwise. */
  readonly step?: number;
  /** Its summary names the running and the recommended version, so a report need not repeat them. */
  readonly summaryNamesVersions?: boolean;
  /** Markdown for docs/checks.md. */
  readonly docs: { readonly finds: string; readonly severity: string; readonly details: string };
  readonly run: (fleet: Fleet, context: CheckContext) => CheckResult;
}

/** Something that a check looks at. */
export interface Subject {
  readonly location: Location;
  readonly tags: Tags;
  /** Its cluster's tags are unknown, so overrides and snoozes may not have matched and no result is firm. */
  readonly provisional: boolean;
  readonly launch?: LaunchSettings;
  /** For a pool on the user's own image: the name of the one that it was built from. */
  readonly base?: string;
}

/** Empty means healthy. With both, the finding is shown but can neither open nor resolve an alert. */
export interface Judgement {
  readonly finding?: Omit<CheckFinding, keyof Location | 'id' | 'check' | 'tags' | 'fix'> & { readonly fix: FixAction };
  readonly unchecked?: string;
  /** Left to a later scan: not firm, and no gap yet. */
  readonly deferred?: boolean;
  /** Some of it could not be seen this time, so nothing short of a `warning` is firm. */
  readonly partial?: boolean;
}

function worse(a: Judgement['finding'], b: Judgement['finding']): Judgement['finding'] {
  if (!a || !b) return a ?? b;
  const order =
    compareSeverity(b.severity, a.severity) ||
    (b.daysBehind ?? 0) - (a.daysBehind ?? 0) ||
    // The older version.
    (a.current ?? '').localeCompare(b.current ?? '', 'en', { numeric: true });
  return order > 0 ? b : a;
}

/** Subjects at one location are parts of one resource, such as the images of a pool, and the worst stands for it. */
export function judgeEach<S extends Subject>(
  { id: check, step }: Pick<Check, 'id' | 'step'>,
  subjects: readonly S[],
  context: CheckContext,
  judge: (subject: S, policy: Policy) => Judgement,
): CheckResult {
  const result = { findings: [] as CheckFinding[], unchecked: [] as Unchecked[], judged: [] as string[] };
  for (const [id, parts] of groupBy(subjects, ({ location }) => findingId(location, check))) {
    const [{ location, tags, provisional, launch }] = parts;
    const judgements = parts.map((part) =>
      judge(part, context.policyFor({ ...location, check, tags, base: part.base })),
    );
    const finding = judgements.map((one) => one.finding).reduce(worse);
    const unchecked = judgements.find((one) => one.unchecked !== undefined)?.unchecked;
    const serious = finding !== undefined && atLeast(finding.severity, 'warning');
    const unsure = judgements.some(({ deferred, partial }) => deferred === true || (partial === true && !serious));
    if (finding) {
      const fix = { ...finding.fix, target: { ...location, ...launch } };
      result.findings.push({ id, check, ...location, ...finding, fix, step: finding.step ?? step, tags });
    }
    if (unchecked !== undefined) result.unchecked.push({ ...location, check, reason: unchecked, tags });
    else if (!provisional && !unsure) result.judged.push(id);
  }
  return result;
}
