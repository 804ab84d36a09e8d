import type { Snooze } from '../config/config';
import { matches } from '../config/match';
import type { Match, PolicySettings } from '../config/settings';
import { unique } from '../model/collections';
import { EVERY, locationId, type Unchecked } from '../model/finding';
import { furthestFirst, isOverridden, type Covered } from '../scan/exceptions';
import { asWhole } from '../scan/gap-snooze';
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
  /** The resources to which an exception applied, the furthest behind first. `daysBehind` is the most that each reached. */
  readonly covers?: readonly Covered[];
};

interface Run {
  readonly rule: Rule;
  readonly firstSeenAt: string;
  lastSeenAt: string;
  readonly matched: Set<string>;
  readonly covers: Map<string, Covered>;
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

function isSilencedBy({ match, until }: Snooze, gap: Unchecked): boolean {
  return (
    gap.snoozed !== undefined && until >= gap.snoozed.until && matches({ ...match, check: undefined }, asWhole(gap))
  );
}

export class RuleLog {
  private readonly runs: Run[] = [];
  private current = new Map<string, Run>();
  private policy?: PolicyRule;

  /** `isNarrowed`: an exception that covers nothing then belongs to another part of the fleet. */
  constructor(
    private readonly since = '',
    private readonly isNarrowed = false,
  ) {}

  /** Takes the scans oldest first. */
  add(saved: SavedScan): void {
    const { generatedAt, findings, inventory, unchecked } = saved.report;
    const before = this.current;
    this.current = new Map();
    this.policy = policyOf(saved, this.policy);
    for (const rule of [this.policy, ...exceptionsOf(saved)]) {
      const key = JSON.stringify(rule);
      let run = before.get(key) ?? this.current.get(key);
      if (!run)
        this.runs.push(
          (run = { rule, firstSeenAt: generatedAt, lastSeenAt: generatedAt, matched: new Set(), covers: new Map() }),
        );
      run.lastSeenAt = generatedAt;
      this.current.set(key, run);
      if (rule.kind === 'policy') continue;
      const matched = findings.filter((finding) => matches(rule.match, finding));
      for (const { id } of matched) run.matched.add(id);
      if (generatedAt < this.since) continue;
      const covered: readonly Covered[] =
        rule.kind === 'snooze'
          ? [...matched, ...unchecked.filter((gap) => isSilencedBy(rule, gap))]
          : inventory.filter((item) => isOverridden(item, rule));
      for (const { account, region, cluster, resource, daysBehind } of covered) {
        const place = { account, region, cluster, resource };
        const id = locationId({ account, region, cluster: cluster ?? EVERY, resource: resource ?? EVERY });
        const known = run.covers.get(id);
        if (!known || (daysBehind ?? -1) > (known.daysBehind ?? -1)) run.covers.set(id, { ...place, daysBehind });
      }
    }
  }

  /** Those that were in force at or after `since`. */
  rules(): { policies: RuleInForce[]; exceptions: RuleInForce[] } {
    const rules = this.runs
      .filter(
        ({ lastSeenAt, rule, covers }) =>
          lastSeenAt >= this.since && (!this.isNarrowed || rule.kind === 'policy' || covers.size > 0),
      )
      .map(({ rule, matched, covers, ...times }) => ({
        ...rule,
        ...times,
        findings: rule.kind === 'policy' ? undefined : matched.size,
        covers: rule.kind === 'policy' ? undefined : [...covers.values()].sort(furthestFirst),
      }));
    return {
      policies: rules.filter(({ kind }) => kind === 'policy'),
      exceptions: rules.filter(({ kind }) => kind !== 'policy'),
    };
  }
}
