/** How the reports of several commands name a place, an account, a fix and a count of findings. */
import { groupBy } from '../model/collections';
import { EVERY, type Finding, type Location, type Snoozed, type Unchecked } from '../model/finding';
import type { Policy, ScanReport } from '../model/scan';
import { SEVERITIES, type Severity } from '../model/severity';
import { accountLabel, type Naming } from './accounts';
import { plural } from './prose';

export function accountOf({ account, accountName }: Pick<ScanReport, 'account' | 'accountName'>): string {
  return accountName === undefined ? `Account ${account}` : accountLabel(account, accountName);
}

export function placeOf({ account, region, cluster, resource }: Partial<Pick<Unchecked, keyof Location>>): string {
  if (region === EVERY) return account === EVERY ? 'the list of accounts' : 'whole account';
  if (cluster === undefined) return 'every cluster';
  return resource === undefined || resource === 'cluster' ? cluster : `${cluster} ${resource}`;
}

/** A fix's prose, and its command apart so that it can be copied. `run` leads from the one to the other. */
export function partsOfFix(
  { fix, fixKind, fixParts }: Partial<Pick<Finding, 'fix' | 'fixKind' | 'fixParts'>>,
  run = 'run:',
): { advice?: string; command?: string } {
  if (fixParts) return { advice: `${fixParts.leadIn} ${run}`, command: fixParts.command };
  return fixKind === 'command' ? { command: fix } : { advice: fix };
}

/** A code span of several words. */
const COMMAND_IN_PROSE = /(^| )`[a-z]+ [^`]+`/;

/** It reads every account, so it is not run in the pool's own. */
const FLEET_COMMAND = /(^|`)patchwatch plan\b/;

/** As `partsOfFix`. Where accounts are named, `runIn` goes above the command, and advice that quotes one says where too. */
export function fixIn(
  naming: Naming,
  finding: Parameters<typeof partsOfFix>[0] & Pick<Finding, 'account'>,
  run?: string,
): { advice?: string; command?: string; runIn?: string } {
  const parts = partsOfFix(finding, run);
  const { advice = '', command } = parts;
  const account = naming(finding.account);
  if (account === undefined || FLEET_COMMAND.test(command ?? advice)) return parts;
  if (command !== undefined) return { ...parts, runIn: `${advice ? 'In' : 'Run in'} ${account}:` };
  return COMMAND_IN_PROSE.test(advice) ? { advice: `${advice} Run that in ${account}.` } : parts;
}

/** `, added by Ops/ann on 2026-07-21`, or nothing for a snooze of the file. Of an ARN, the last parts say who it is. */
export function snoozeOrigin({ by, addedOn }: Pick<Snoozed, 'by' | 'addedOn'>): string {
  const who = by?.replace(/^arn:[^:]*:(?:sts|iam)::\d*:(?:assumed-role|federated-user|user)\//, '');
  return who === undefined ? '' : `, added by ${who}${addedOn === undefined ? '' : ` on ${addedOn}`}`;
}

export function snoozeOf(snoozed: Snoozed): string {
  return `Snoozed until ${snoozed.until}${snoozeOrigin(snoozed)}: ${snoozed.reason}`;
}

/** `warning from 90 days, critical from 180 days`, of those thresholds that are set. */
export function thresholdsOf({ warnAfterDays, criticalAfterDays, supportWarnDays }: Partial<Policy>): string {
  const terms = [
    ['warning from', warnAfterDays, 'days'],
    ['critical from', criticalAfterDays, 'days'],
    ['support warning', supportWarnDays, 'days ahead'],
  ];
  return terms.flatMap((words) => (words[1] === undefined ? [] : words.join(' '))).join(', ');
}

type Counted = Pick<Finding, 'severity' | 'snoozed'>;

/** How many findings there are of each severity, worst first, and then how many are snoozed. */
export function tallyOf(findings: readonly Counted[]): { state: Severity | 'snoozed'; count: number }[] {
  const states = groupBy(findings, ({ severity, snoozed }) => (snoozed ? 'snoozed' : severity));
  return [...SEVERITIES.toReversed(), 'snoozed' as const].flatMap((state) => {
    const count = states.get(state)?.length;
    return count ? { state, count } : [];
  });
}

export function tallyLine(findings: readonly Counted[]): string {
  const counts = tallyOf(findings).map(({ state, count }) => plural(count, state, state));
  return `${plural(findings.length, 'finding')}: ${counts.join(', ')}.`;
}
