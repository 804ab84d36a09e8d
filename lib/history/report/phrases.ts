import { describeMatch } from '../../config/match';
import { byHarm } from '../../model/finding';
import { isoDay } from '../../model/time';
import { accountLabel, type Naming } from '../../text/accounts';
import { accountOf, snoozeOrigin, thresholdsOf } from '../../text/findings';
import { plural, someOf } from '../../text/prose';
import type { Episode } from '../episodes';
import type { FlawDays } from '../exposures';
import type { RecordReport } from '../history';
import type { RuleInForce } from '../rules';
import type { DayShare } from '../shares';
import type { SinceRelease } from '../time-to-patch';

export function matchText(naming: Naming, rule: RuleInForce): string {
  if (rule.kind !== 'policy') return describeMatch(rule.match);
  const accounts = (rule.accounts ?? []).map((id) => naming(id) ?? id);
  const scope = [rule.regions.join(', '), someOf(accounts, 3)].filter(Boolean).join(' in ');
  return `${scope || 'no account'} (${rule.checks.join(', ')})`;
}

export function termsOf(rule: RuleInForce): string {
  return rule.kind === 'snooze' ? `until ${rule.until}` : thresholdsOf(rule);
}

export function originOf(rule: RuleInForce): string {
  return rule.kind === 'snooze' ? snoozeOrigin({ by: rule.by, addedOn: rule.addedAt?.slice(0, 10) }) : '';
}

/** What a rule says, and of what. */
export function ruleText(naming: Naming, rule: RuleInForce): string {
  return `${termsOf(rule)}, for ${matchText(naming, rule)}${originOf(rule)}`;
}

export function periodOf(from: string, to: string): string {
  return isoDay(from) === isoDay(to) ? isoDay(from) : `${isoDay(from)} to ${isoDay(to)}`;
}

export function whoseRecord({ account, accountName, accounts }: RecordReport): string | undefined {
  if (account === undefined) return undefined;
  return accounts
    ? `${plural(accounts.length, 'account')}, watched from ${accountLabel(account, accountName)}`
    : accountOf({ account, accountName });
}

/** What is open comes first, the worst leading, then the snoozed. What has ended keeps its order. */
export function openFirst(a: Episode, b: Episode): number {
  const turn = ({ status }: Episode): number => (status === 'open' ? 0 : status === 'snoozed' ? 1 : 2);
  return turn(a) - turn(b) || (turn(a) < 2 ? byHarm(a, b) : 0);
}

export function reasonOf(rule: RuleInForce): string | undefined {
  return rule.kind === 'policy' ? undefined : rule.reason;
}

/** For a record that has no gap. A snoozed gap is none, but its scan was not complete either. */
export function wholeRecord(shares: readonly DayShare[]): string {
  const days = shares.filter(({ incomplete }) => incomplete).length;
  return days > 0
    ? `Every day has a scan, but on ${plural(days, 'day')} the last one left something unchecked, as a snooze may allow.`
    : 'Every day has a complete scan.';
}

export function flawDoubt({ unchecked }: FlawDays): string | false {
  return unchecked > 0 && `Flaws were not checked in full on ${plural(unchecked, 'day')}.`;
}

export function patchMethod({ method, estimated }: SinceRelease): string {
  const doubt = ` ${plural(estimated, 'patch', 'patches')} came while no scan saw the pool. That time is counted in full, so the figures may be too high.`;
  return method + (estimated > 0 ? doubt : '');
}
