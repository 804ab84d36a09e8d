import type { Snooze } from '../config/config';
import { matches } from '../config/match';
import type { Match, PolicySettings } from '../config/settings';
import { unique } from '../model/collections';
import { EVERY } from '../model/finding';
import type { SavedScan } from '../watch/store/record-format';
import { unreadBy } from './accounts';

interface PolicyRule extends PolicySettings {
  readonly kind: 'policy';
  /** Ids. Present when the deployment was given accounts to watch. */
  readonly accounts?: readonly string[];
  readonly regions: readonly string[];
  readonly checks: readonly string[];
}

/** What the fleet was held to: the policy, with what it covered, or an exception to it. */
type Rule =
  | PolicyRule
  | (PolicySettings & { readonly kind: 'override'; readonly match: Match; readonly reason?: string })
  | (Snooze & { readonly kind: 'snooze' });

/** A rule over an unbroken run of scans. */
export type RuleInForce = Rule & {
  readonly firstSeenAt: string;
  readonly lastSeenAt: string;
  /** How many findings an exception matched in that time. */
  readonly findings?: number;
};

interface Run {
  readonly rule: Rule;
  readonly firstSeenAt: string;
  lastSeenAt: string;
  readonly matched: Set<string>;
}

/** An account that could not be read or listed is still under the policy, and so are the regions that only it has. */
function policyOf({ settings, report }: SavedScan, before: PolicyRule | undefined): PolicyRule {
  const { regions, checks, accounts } = report;
  if (!accounts) return { kind: 'policy', ...settings.policy, regions, checks };
  const unread = unreadBy(report);
  const kept = (now: readonly string[], isPartial: boolean, earlier: readonly string[] = []): string[] =>
    unique([...now, ...(isPartial ? earlier : [])]).sort();
  return {
    ...{ kind: 'policy', ...settings.policy },
    accounts: kept(
      accounts.map(({ id }) => id),
      unread.has(EVERY),
      before?.accounts,
    ),
    regions: kept(regions, unread.size > 0, before?.regions),
    checks,
  };
}

function exceptionsOf({ settings }: SavedScan): Rule[] {
  return [
    ...settings.overrides.map((override): Rule => ({ kind: 'override', ...override })),
    ...settings.snoozes.map((snooze): Rule => ({ kind: 'snooze', ...snooze })),
  ];
}

export class RuleLog {
  private readonly runs: Run[] = [];
  private current = new Map<string, Run>();
  private policy?: PolicyRule;

  /** Takes the scans oldest first. */
  add(saved: SavedScan): void {
    const { generatedAt, findings } = saved.report;
    const before = this.current;
    this.current = new Map();
    this.policy = policyOf(saved, this.policy);
    for (const rule of [this.policy, ...exceptionsOf(saved)]) {
      const key = JSON.stringify(rule);
      let run = before.get(key) ?? this.current.get(key);
      if (!run) this.runs.push((run = { rule, firstSeenAt: generatedAt, lastSeenAt: generatedAt, matched: new Set() }));
      run.lastSeenAt = generatedAt;
      this.current.set(key, run);
      if (rule.kind === 'policy') continue;
      for (const finding of findings) if (matches(rule.match, finding)) run.matched.add(finding.id);
    }
  }

  /** Those that were in force at or after a time. */
  rules(since = ''): { policies: RuleInForce[]; exceptions: RuleInForce[] } {
    const rules = this.runs
      .filter(({ lastSeenAt }) => lastSeenAt >= since)
      .map(({ rule, matched, ...times }) => ({
        ...rule,
        ...times,
        findings: rule.kind === 'policy' ? undefined : matched.size,
      }));
    return {
      policies: rules.filter(({ kind }) => kind === 'policy'),
      exceptions: rules.filter(({ kind }) => kind !== 'policy'),
    };
  }
}
