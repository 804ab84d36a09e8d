import { describeMatch } from '../../config/match';
import type { RuleInForce } from '../rules';

function matchText(rule: RuleInForce): string {
  if (rule.kind === 'policy') return `${rule.regions.join(', ')} (${rule.checks.join(', ')})`;
  return describeMatch(rule.match);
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
export function ruleText(rule: RuleInForce): string {
  return `${termsOf(rule)}, for ${matchText(rule)}`;
}

export function reasonOf(rule: RuleInForce): string | undefined {
  return rule.kind === 'policy' ? undefined : rule.reason;
}
