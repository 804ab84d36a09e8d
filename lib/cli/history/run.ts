import type { RegionApi } from '../../aws/session';
import { cannot, findDeployment } from '../../doctor/deployment';
import { readHistory, type RecordReport } from '../../history/history';
import { RecordReader } from '../../history/record/reader';
import { bucketStore, folderStore, listScans, type RecordStore } from '../../history/record/stores';
import { historyCsv, snapshotCsv } from '../../history/report/csv';
import { historyHtml } from '../../history/report/html';
import { historyTable, snapshotTable, staleness } from '../../history/report/table';
import type { Scope } from '../../history/scope';
import { readSnapshot } from '../../history/snapshot';
import { UserError } from '../../model/errors';
import { isoDay } from '../../model/time';
import { renderJson } from '../../text/json';
import { plural } from '../../text/prose';
import type { Screen } from '../../text/terminal';
import { exitCodeFor, type FailOn } from '../exit';
import type { StackFlags } from '../stack-options';
import { withSession } from '../stack-session';
import { print, printNotice, screenOf, showProgress } from '../terminal';
import { scopeOf, type ScopeFlags } from './scope';

export interface HistoryFlags extends StackFlags, ScopeFlags {
  readonly since?: string;
  readonly until?: string;
  readonly at?: string;
  readonly bucket?: string;
  readonly format: 'table' | 'json' | 'csv' | 'html';
  readonly header: boolean;
  readonly failOn: FailOn;
}

/** One spelling only: 03/04/2026 is two different days. */
function checkDay(flag: string, day: string | undefined): void {
  if (day === undefined) return;
  const today = isoDay(new Date());
  if (!/^\d{4}-\d\d-\d\d$/.test(day) || Number.isNaN(Date.parse(day)) || isoDay(day) !== day) {
    throw new UserError(`${flag} is "${day}". Give a day of the calendar as YYYY-MM-DD, such as ${today}.`);
  }
  if (day > today) throw new UserError(`${flag} is ${day}, which is in the future. Today is ${today} in UTC.`);
}

async function bucketName(api: RegionApi, { bucket, stack }: HistoryFlags): Promise<string> {
  if (bucket === undefined) {
    const otherwise = 'If the stack is gone, name its bucket with --bucket.';
    return (await findDeployment(api, stack, otherwise)).outputs.RecordBucket;
  }
  const name = /^(?:s3:\/\/|arn:[\w-]+:s3:::)?([a-z\d][a-z\d.-]{1,61}[a-z\d])(?:\/|\/scans\/?)?$/.exec(bucket)?.[1];
  if (name === undefined)
    throw new UserError(`--bucket is "${bucket}". Give a bucket's name, as \`aws s3 ls\` prints it.`);
  return name;
}

async function openBucket(api: RegionApi, options: HistoryFlags): Promise<RecordStore> {
  const name = await bucketName(api, options);
  const { items, failure } = await listScans(api, name);
  if (failure)
    throw cannot(`list the bucket ${name}`, failure, 'Check its name, and the permissions in docs/record.md.');
  return bucketStore(api, name, items);
}

function show<T extends RecordReport>(
  answer: T,
  { format, header }: HistoryFlags,
  table: (answer: T, screen: Screen) => string,
  csv: (answer: T, header: boolean) => string,
): void {
  if (format === 'table') print(table(answer, screenOf()));
  else print(format === 'json' ? renderJson(answer) : csv(answer, header));
  if (format === 'csv' && answer.unchecked.length > 0) {
    printNotice(`The record is incomplete: see the last ${plural(answer.unchecked.length, 'row')}.`);
  }
}

async function answerFrom(store: RecordStore, options: HistoryFlags, scope: Scope | undefined): Promise<number> {
  const { since, until, at, format, failOn } = options;
  const reader = new RecordReader(store, showProgress);
  if (at === undefined) {
    const history = await readHistory(reader, new Date(), { since, until, scope });
    if (format === 'html') print(historyHtml(history));
    else show(history, options, historyTable, historyCsv);
    const findings = history.episodes.filter(({ status }) => status === 'open').map(({ severity }) => ({ severity }));
    return exitCodeFor({ findings, unchecked: history.unchecked }, failOn);
  }
  const snapshot = await readSnapshot(reader, new Date(), at, scope);
  show(snapshot, options, snapshotTable, snapshotCsv);
  const stale = staleness(snapshot);
  if (stale && format !== 'table') printNotice(stale);
  return exitCodeFor(
    { findings: snapshot.inventory.flatMap((item) => item.findings), unchecked: snapshot.unchecked },
    failOn,
  );
}

export async function runHistory(folder: string | undefined, options: HistoryFlags): Promise<number> {
  checkDay('--since', options.since);
  checkDay('--until', options.until);
  checkDay('--at', options.at);
  const { since, until, at, format } = options;
  if (since !== undefined && until !== undefined && until < since)
    throw new UserError(`--until is ${until}, which is before --since, ${since}. Swap them.`);
  if (at !== undefined && format === 'html')
    throw new UserError(`--format html is about a period. Give --since ${at} --until ${at} in place of --at.`);
  const scope = scopeOf(options);
  if (!options.header && options.format !== 'csv') throw new UserError('--no-header is for CSV. Add --format csv.');
  if (folder === undefined) {
    return withSession(options, async (session, region) => {
      showProgress('Finding the record…');
      return answerFrom(await openBucket(session.inRegion(region), options), options, scope);
    });
  }
  if (options.bucket !== undefined || options.stack !== undefined) {
    throw new UserError(`The folder "${folder}" is one record, and --bucket or --stack names another. Give one.`);
  }
  return answerFrom(await folderStore(folder), options, scope);
}
