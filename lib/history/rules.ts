import { matches } from '../config/match';
import type { Match, PolicySettings } from '../config/settings';
import type { SavedScan } from '../watch/store/record-format';

/** What the fleet was held to: the policy, with the regions and checks that it covered, or an exception to it. */
type Rule =
  | (PolicySettings & {
      readonly kind: 'policy';
      readonly regions: readonly string[];
      readonly checks: readonly string[];
    })
  | (PolicySettings & { readonly kind: 'override'; readonly match: Match; readonly reason?: string })
  | { readonly kind: 'snooze'; readonly match: Match; readonly until: string; readonly reason: string };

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

function rulesOf({ settings, report: { regions, checks } }: SavedScan): Rule[] {
  return [
    { kind: 'policy', ...settings.policy, regions, checks },
    ...settings.overrides.map((override): Rule => ({ kind: 'override', ...override })),
    ...settings.snoozes.map((snooze): Rule => ({ kind: 'snooze', ...snooze })),
  ];
}

export class RuleLog {
  private readonly runs: Run[] = [];
  private current = new Map<string, Run>();

  /** Takes the scans oldest first. */
  add(saved: SavedScan): void {
    const { generatedAt, findings } = saved.report;
    const before = this.current;
    this.current = new Map();
    for (const rule of rulesOf(saved)) {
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
