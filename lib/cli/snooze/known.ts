import { bucketStore, listScans, readScans } from '../../history/record/stores';
import { messageOf, UserError } from '../../model/errors';
import type { ScanReport } from '../../model/scan';
import { DAY } from '../../model/time';
import { readState } from '../../watch/store/outbox';
import { keysOf, timeOfKey } from '../../watch/store/record-format';
import { printNotice } from '../terminal';
import type { Snoozable } from './deployment';
import type { Known } from './matches';

/** The newest saved scan, or why there is none to go by. */
async function newestSince({ home, outputs }: Snoozable, since: number): Promise<ScanReport | string> {
  const bucket = outputs.RecordBucket;
  const { items, failure } = await listScans(home, bucket, keysOf(new Date(since).toISOString()).scan);
  if (failure) return failure.reason;
  const newest = items.filter((key) => timeOfKey(key) !== undefined).slice(-1);
  for await (const entry of readScans(bucketStore(home, bucket, newest), newest)) {
    return 'problem' in entry ? entry.problem : entry.saved.report;
  }
  return 'it was not saved';
}

/** Goes on without the saved scan, and says so: a fault of the record is no reason to refuse a snooze. */
export async function readKnown(deployment: Snoozable): Promise<Known> {
  const { account, table } = deployment;
  const [scan, health] = await Promise.all([
    readState(table, 'scan', account),
    readState(table, 'health', account),
  ]).catch((cause: unknown) => {
    throw cause instanceof UserError
      ? cause
      : new UserError(`Cannot tell what the snooze matches. ${messageOf(cause)}`, { cause });
  });
  const report = await newestSince(deployment, (scan ? Date.parse(scan.startedAt) : Date.now()) - DAY);
  if (typeof report !== 'string') return { report, scan, health };
  if (scan)
    printNotice(`Cannot read the last saved scan: ${report}. Only findings that are open in alerts are compared.`);
  return { scan, health };
}
