import { isoDay } from '../model/time';
import { AccountLog, type RecordedAccount } from './accounts';
import { EpisodeLog, type Episode } from './episodes';
import { DayLog, type RecordGap } from './gaps';
import type { RecordReader } from './record/reader';
import { RuleLog, type RuleInForce } from './rules';
import { timeToPatch, type TimeToPatch } from './time-to-patch';

/** What both of the command's answers hold. */
export interface RecordReport {
  readonly schemaVersion: 1;
  readonly generatedAt: string;
  readonly source: string;
  /** The deployment's. Absent when no scan could be read. */
  readonly account?: string;
  readonly accountName?: string;
  /** Present if any scan was given accounts to watch: every account that some scan watched. */
  readonly accounts?: readonly RecordedAccount[];
  /** The scans that the answer rests on. */
  readonly scans: { readonly count: number; readonly first?: string; readonly last?: string };
  readonly policies: readonly RuleInForce[];
  readonly exceptions: readonly RuleInForce[];
  readonly unchecked: readonly RecordGap[];
}

/** What `patchwatch history --format json` prints. */
export interface History extends RecordReport {
  readonly since?: string;
  readonly timeToPatch: TimeToPatch;
  readonly episodes: readonly Episode[];
}

export function headOf(
  { store, account, accountName }: RecordReader,
  accountLog: AccountLog,
  times: readonly string[],
  now: Date,
): Omit<RecordReport, 'policies' | 'exceptions' | 'unchecked'> {
  return {
    schemaVersion: 1,
    generatedAt: now.toISOString(),
    source: store.name,
    account,
    accountName,
    accounts: accountLog.accounts(),
    scans: { count: times.length, first: times[0], last: times.at(-1) },
  };
}

/** Reads the scans before `since` too, or an episode that began earlier would look shorter than it was. */
export async function readHistory(reader: RecordReader, now: Date, since?: string): Promise<History> {
  const [episodeLog, ruleLog, dayLog, accountLog] = [new EpisodeLog(), new RuleLog(), new DayLog(), new AccountLog()];
  const times: string[] = [];
  for await (const saved of reader.scans(reader.dated)) {
    episodeLog.add(saved);
    ruleLog.add(saved);
    dayLog.add(saved.report);
    accountLog.add(saved.report);
    if (saved.report.generatedAt >= (since ?? '')) times.push(saved.report.generatedAt);
  }
  const episodes = episodeLog.episodes().filter(({ endedAt }) => endedAt === undefined || endedAt >= (since ?? ''));
  const from = since ?? isoDay(reader.dated[0]?.at ?? now);
  return {
    ...headOf(reader, accountLog, times, now),
    since,
    timeToPatch: timeToPatch(episodes),
    episodes,
    ...ruleLog.rules(since),
    unchecked: [...dayLog.gaps(from, isoDay(now)), ...reader.unreadable],
  };
}
