import { describeMatch } from '../../config/match';
import type { Naming } from '../../text/accounts';
import { snoozeOrigin } from '../../text/findings';
import { someOf } from '../../text/prose';
import type { RuleInForce } from '../rules';

function matchText(naming: Naming, rule: RuleInForce): string {
  if (rule.kind !== 'policy') return describeMatch(rule.match);
  const accounts = (rule.accounts ?? []).map((id) => naming(id) ?? id);
  const scope = [rule.regions.join(', '), someOf(accounts, 3)].filter(Boolean).join(' in ');
  return `${scope || 'no account'} (${rule.checks.join(', ')})`;
}

function originOf(rule: RuleInForce): string {
  return rule.kind === 'snooze' ? snoozeOrigin({ by: rule.by, addedOn: rule.addedAt?.slice(0, 10) }) : '';
}

function termsOf(rule: RuleInForce): string {
  if (rule.kind === 'snooze') return `until ${rule.until}`;
  const terms = [
    ['warning from', rule.warnAfterDays, 'days'],
    ['critical from', rule.criticalAfterDays, 'days'],
    ['support warning', rule.supportWarnDays, 'days ahead'],
  ];
  return terms.flatMap((words) => (words[1] === undefined ? [] : words.join(' '))).join(', ');
}

/** What a rule says, and of what. */
export function ruleText(naming: Naming, rule: RuleInForce): string {
  return `${termsOf(rule)}, for ${matchText(naming, rule)}${originOf(rule)}`;
}

export function reasonOf(rule: RuleInForce): string | undefined {
  return rule.kind === 'policy' ? undefined : rule.reason;
}
