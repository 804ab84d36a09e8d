/** For a deployment with `accounts`: which of them the last scan read, and how the state machine's last runs ended. */
import { ListExecutionsCommand, SFNClient, type ExecutionListItem } from '@aws-sdk/client-sfn';
import { groupBy } from '../../model/collections';
import type { DeploymentSummary } from '../../model/deployment';
import { EVERY, type Unchecked } from '../../model/finding';
import type { Read } from '../../model/read';
import type { ScanReport } from '../../model/scan';
import { accountLabel } from '../../text/accounts';
import { plural, sentenceList } from '../../text/prose';
import type { ProbeResult } from '../result';
import { ago, awsCommand, passed, RECREATE, type LiveDeployment, type Probe } from './probe';
import { ALLOW_SAVED_SCAN } from './scans';

const MOST_NAMED = 20;
const MOST_CAUSES = 10;
const RUNS = 5;

function configured({ accounts = [], excludeAccounts = [] }: DeploymentSummary): string {
  const kept = accounts === 'all' ? [] : accounts.filter((id) => !excludeAccounts.includes(id));
  const but = excludeAccounts.length > 0 ? ` but ${sentenceList(excludeAccounts, MOST_NAMED)}` : '';
  return `It watches ${accounts === 'all' ? `every account of the organization${but}` : sentenceList(kept, MOST_NAMED)}.`;
}

/** Accounts that fail alike share a line. Texts that name the account itself count as alike, and the first is shown. */
export function accountResults({
  accounts = [],
  unchecked,
}: Pick<ScanReport, 'accounts' | 'unchecked'>): ProbeResult[] {
  const labels = new Map(accounts.map(({ id, name }) => [id, accountLabel(id, name)]));
  const named = (ids: readonly string[]): string =>
    sentenceList(
      ids.map((id) => labels.get(id) ?? id),
      MOST_NAMED,
    );
  const dark = unchecked.filter(({ region }) => region === EVERY);
  const causeOf = ({ account, reason, fix = '', snoozed }: Unchecked): string =>
    JSON.stringify([account === EVERY, !snoozed, `${reason} ${fix}`.replaceAll(account, '')]);
  const causes = [...groupBy(dark, causeOf).values()];
  const problems = causes.slice(0, MOST_CAUSES).map(([first, ...others]): ProbeResult => {
    const { account, reason, fix = 'See docs/runbook.md#unchecked.', snoozed } = first;
    const whom = named([first, ...others].map((item) => item.account));
    const what = account === EVERY ? 'could not list the accounts' : `did not check ${whom}`;
    const why = others.length > 0 && `${reason} ${fix}`.includes(account) ? `. In ${account}, as in the others:` : ':';
    const until = snoozed ? ` That is snoozed until ${snoozed.until}.` : '';
    return {
      status: snoozed ? 'info' : 'warning',
      summary: `The last scan ${what}${why} ${reason.replace(/\.$/, '')}.${until}`,
      fix,
    };
  });
  const rest = causes.slice(MOST_CAUSES).flat();
  if (rest.length > 0) {
    problems.push({
      status: rest.every(({ snoozed }) => snoozed) ? 'info' : 'warning',
      summary: `For other reasons, it did not check ${named(rest.map(({ account }) => account))}.`,
      fix: 'The saved report in the record gives the reason and the fix for each.',
    });
  }
  const unread = new Set(dark.map(({ account }) => account));
  const read = [...labels.keys()].filter((id) => !unread.has(id));
  const count = `${read.length < labels.size ? `${read.length} of ` : ''}${plural(labels.size, 'account')}`;
  return [...(read.length > 0 ? [passed(`The last scan reached ${count}: ${named(read)}.`)] : []), ...problems];
}

function checkAccounts({ summary }: LiveDeployment, saved: Read<ScanReport> | undefined): ProbeResult[] {
  if (saved?.ok && saved.value.accounts) return accountResults(saved.value);
  const isDenied = saved?.ok === false && saved.kind === 'denied';
  const lack = isDenied
    ? `The saved scan would say which were read, but ${saved.reason}.`
    : 'No saved scan says which were read.';
  const fix = isDenied ? ALLOW_SAVED_SCAN : 'Run this again when a scan has been saved.';
  return [{ status: 'info', summary: `${configured(summary)} ${lack}`, fix }];
}

const ENDINGS: Readonly<Record<string, string>> = {
  RUNNING: 'is running',
  TIMED_OUT: 'timed out',
  ABORTED: 'was stopped',
  PENDING_REDRIVE: 'waits for a redrive',
};

function describeRun({ status, startDate }: ExecutionListItem): string {
  return `one from ${ago(Number(startDate))} ${ENDINGS[status ?? ''] ?? status?.toLowerCase() ?? 'is unknown'}`;
}

async function checkRuns(deployment: LiveDeployment, stateMachineArn: string): Promise<ProbeResult> {
  const { home } = deployment;
  const command = new ListExecutionsCommand({ stateMachineArn, maxResults: RUNS });
  const read = await home.call('states:ListExecutions', (options) => home.client(SFNClient).send(command, options));
  if (!read.ok) {
    if (read.code === 'StateMachineDoesNotExist') {
      return { status: 'critical', summary: 'The state machine has been deleted, so no scan runs.', fix: RECREATE };
    }
    // `last-scan` says whether scans happen, so nothing is left unchecked.
    const fix = read.kind === 'denied' ? 'Allow that action to your own credentials.' : 'Run this again.';
    return { status: 'info', summary: `The state machine's runs could not be listed: ${read.reason}.`, fix };
  }
  const runs = read.value.executions ?? [];
  if (runs.length === 0) {
    return { status: 'info', summary: 'The state machine has not run.', fix: 'See the result of last-scan.' };
  }
  const [latest] = runs;
  if (latest && runs.every(({ status }) => status === 'SUCCEEDED')) {
    const which = runs.length > 1 ? `last ${runs.length} runs succeeded. The latest` : 'only run succeeded. It';
    return passed(`The state machine's ${which} began ${ago(Number(latest.startDate))}.`);
  }
  const summary = `Of the state machine's last runs, ${runs.map(describeRun).join(', ')}.`;
  const ended = runs.find(({ status }) => status !== 'RUNNING');
  if (!ended || ended.status === 'SUCCEEDED') return passed(summary);
  return {
    status: 'warning',
    summary,
    fix: 'See docs/runbook.md#comparatorfailing. This shows why the last one ended:',
    command: awsCommand(deployment, [
      'stepfunctions',
      'describe-execution',
      '--execution-arn',
      ended.executionArn ?? '',
    ]),
    runbookEntry: 'comparatorfailing',
  };
}

export function accountProbes(deployment: LiveDeployment, saved: Promise<Read<ScanReport> | undefined>): Probe[] {
  const { stateMachineArn } = deployment.summary;
  if (stateMachineArn === undefined) return [];
  return [
    { check: 'accounts', run: async () => checkAccounts(deployment, await saved) },
    { check: 'runs', run: () => checkRuns(deployment, stateMachineArn) },
  ];
}
