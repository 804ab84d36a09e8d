/** Whether scans run, and are kept. */
import { decodeScan } from '../../history/record/decode';
import { bucketStore, listScans } from '../../history/record/stores';
import { parseArn } from '../../model/arn';
import { EVERY } from '../../model/finding';
import { ok, type Read } from '../../model/read';
import type { ScanReport } from '../../model/scan';
import { elapsed, HOUR, MINUTE } from '../../model/time';
import { plural } from '../../text/prose';
import type { ScanState } from '../../watch/alerts/scan';
import { readState } from '../../watch/store/outbox';
import { keysOf, timeOfKey } from '../../watch/store/record-format';
import { openTable } from '../../watch/store/table';
import type { ProbeResult } from '../result';
import { ago, awsCommand, calling, passed, needAll, type LiveDeployment, type Probe } from './probe';

/** A scan is saved just after its state, and may be between the two. */
const SAVING_TAKES = MINUTE;
/** From the start of a deploy. */
const FIRST_SCAN_TAKES = 20 * MINUTE;

/** As the ScanOverdue alarm has it. */
function overdueBefore({ summary }: LiveDeployment): string {
  return new Date(Date.now() - 2 * summary.scanEveryHours * HOUR).toISOString();
}

function thenScan(deployment: LiveDeployment, entry: string): Pick<ProbeResult, 'fix' | 'command'> {
  const name = deployment.outputs.ComparatorFunction;
  return {
    fix: `See docs/runbook.md#${entry}, then start a scan:`,
    command: awsCommand(deployment, [
      'lambda',
      'invoke',
      '--function-name',
      name,
      '--invocation-type',
      'Event',
      '/dev/null',
    ]),
  };
}

function noScan({ createdAt }: LiveDeployment): string {
  if (createdAt === undefined) return 'No scan has completed.';
  const isNew = elapsed(createdAt, new Date()) < FIRST_SCAN_TAKES;
  return `No scan has completed since the stack was created, ${ago(createdAt)}.${isNew ? ' The first takes a few minutes.' : ''}`;
}

function lastScan(deployment: LiveDeployment, state: ScanState | undefined): ProbeResult {
  if (!state) return { status: 'critical', summary: noScan(deployment), ...thenScan(deployment, 'comparatorfailing') };
  const finished = `Finished ${ago(state.finishedAt)}`;
  if (state.finishedAt < overdueBefore(deployment)) {
    const summary = `${finished}, and one is due every ${plural(deployment.summary.scanEveryHours, 'hour')}.`;
    return { status: 'critical', summary, ...thenScan(deployment, 'scanoverdue') };
  }
  const { accounts } = deployment.summary;
  const gap = state.gaps[0]?.unchecked;
  if (gap) {
    const parts = [accounts && `account ${gap.account}`, gap.region !== EVERY && gap.region, gap.cluster, gap.resource];
    const place = gap.account === EVERY ? 'the list of accounts' : parts.filter(Boolean).join(' ');
    const example = `${place || gap.region}: ${gap.reason}`;
    const summary = `${finished}, with ${plural(state.gaps.length, 'thing')} unchecked, such as ${example}.`;
    return { status: 'warning', summary, ...thenScan(deployment, 'unchecked') };
  }
  const clusters = Object.keys(state.clusterTags).length;
  if (clusters > 0) return passed(`${finished}, on ${plural(clusters, 'cluster')}.`);
  return {
    status: 'warning',
    summary: `${finished}, and found no cluster.`,
    fix: `Check ${accounts ? '`accounts`, `excludeAccounts` and ' : ''}\`regions\` in the settings, and deploy.`,
  };
}

async function record(deployment: LiveDeployment, state: ScanState | undefined): Promise<ProbeResult> {
  const bucket = deployment.outputs.RecordBucket;
  const listing = await listScans(deployment.home, bucket, keysOf(overdueBefore(deployment)).scan);
  if (listing.failure?.code === 'NoSuchBucket') {
    const fix = 'Set recordBucket to the name of a bucket that exists in this account, and deploy.';
    return { status: 'critical', summary: `The bucket ${bucket} does not exist, so no scan is saved.`, fix };
  }
  const keys = needAll(listing);
  const newest = keys.flatMap((key) => timeOfKey(key) ?? []).at(-1);
  const isBehind = state && state.startedAt > (newest ?? '') && elapsed(state.finishedAt, new Date()) > SAVING_TAKES;
  if (newest !== undefined && !isBehind) return passed(`${bucket} has the scan of ${ago(newest)}.`);
  const lack =
    newest === undefined
      ? `has no scan from the last ${2 * deployment.summary.scanEveryHours} hours`
      : 'lacks the last scan';
  return { status: 'critical', summary: `${bucket} ${lack}.`, ...thenScan(deployment, 'recordfailing') };
}

export function readLastScan({ outputs }: LiveDeployment): Promise<ScanState | undefined> {
  const { account = '' } = parseArn(outputs.AlertsTopicArn);
  return calling('dynamodb:GetItem', readState(openTable(outputs.TableName), 'scan', account));
}

export const ALLOW_SAVED_SCAN = "Allow s3:GetObject on the record's scans to your own credentials.";

/** The last scan as the record has it. Nothing where there is none, or none that opens. */
export async function readSavedScan(
  { home, outputs }: LiveDeployment,
  state: ScanState | undefined,
): Promise<Read<ScanReport> | undefined> {
  if (!state) return undefined;
  const read = await bucketStore(home, outputs.RecordBucket, []).read(keysOf(state.startedAt).scan);
  if (!read.ok) return read;
  const saved = decodeScan(read.value);
  return 'problem' in saved ? undefined : ok(saved.report);
}

export function scanProbes(deployment: LiveDeployment, state: Promise<ScanState | undefined>): Probe[] {
  return [
    { check: 'last-scan', run: async () => lastScan(deployment, await state) },
    { check: 'record', run: async () => record(deployment, await state.catch(() => undefined)) },
  ];
}
