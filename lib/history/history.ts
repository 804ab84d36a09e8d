import { UserError } from '../model/errors';
import type { Location } from '../model/finding';
import { isoDay } from '../model/time';
import { AccountLog, type RecordedAccount } from './accounts';
import { EpisodeLog, type Episode } from './episodes';
import { ExposureLog, FlawDayLog, type FlawDays, type FlawHistory } from './exposures';
import { dayAfter, DayLog, type RecordGap } from './gaps';
import { PatchLog, type Patch } from './patches';
import type { RecordReader } from './record/reader';
import { RuleLog, type RuleInForce } from './rules';
import { describeScope, ScopeFilter, type Scope } from './scope';
import { ShareLog, type DayShare } from './shares';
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
  /** Present if the answer is about only a part of the fleet. */
  readonly scope?: Scope;
  /** The scans that the answer rests on. */
  readonly scans: { readonly count: number; readonly first?: string; readonly last?: string };
  readonly policies: readonly RuleInForce[];
  readonly exceptions: readonly RuleInForce[];
  readonly unchecked: readonly RecordGap[];
}

/** What `patchwatch history --format json` prints. */
export interface History extends RecordReport {
  readonly since?: string;
  readonly until?: string;
  /** The first and last day that the answer is about, whether or not they were given. */
  readonly period: { readonly from: string; readonly to: string };
  readonly timeToPatch: TimeToPatch;
  readonly episodes: readonly Episode[];
  readonly patches: readonly Patch[];
  readonly shares: readonly DayShare[];
  readonly flaws: readonly FlawHistory[];
  readonly flawDays: FlawDays;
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

/** What an auditor asks about. Both days are included. */
export interface Question {
  readonly since?: string;
  readonly until?: string;
  readonly scope?: Scope;
}

/** A scope that fits nothing is most likely misspelt, and must not be given a clean record. */
export function requireMatch(filter: ScopeFilter, scope: Scope | undefined, scans: number): void {
  if (!scope || filter.hasMatched || scans === 0) return;
  throw new UserError(
    `No scan of that time has a resource with ${describeScope(scope) ?? ''}. Check the spelling and the dates: \`patchwatch history --at DATE --format json\` lists what a day's scans saw.`,
  );
}

/** Reads the scans before `since` too, or an episode that began earlier would look shorter than it was. */
export async function readHistory(
  reader: RecordReader,
  now: Date,
  { since, until, scope }: Question = {},
): Promise<History> {
  const [episodeLog, dayLog, accountLog] = [new EpisodeLog(), new DayLog(), new AccountLog()];
  const [shareLog, patchLog, exposureLog] = [new ShareLog(), new PatchLog(), new ExposureLog()];
  const [filter, ruleLog] = [new ScopeFilter(scope, since), new RuleLog(since, scope !== undefined)];
  const first = isoDay(reader.dated[0]?.at ?? now);
  if (until !== undefined && until < first)
    throw new UserError(
      `The record begins on ${first}, so it has nothing up to ${until}. Give that day or a later one.`,
    );

  const times: string[] = [];
  const flawDays = new FlawDayLog();
  for await (const saved of reader.scans(reader.dated.filter(({ at }) => until === undefined || isoDay(at) <= until))) {
    // What ends and what replaces it are decided on the whole fleet, as they were for the alerts.
    episodeLog.add(saved);
    patchLog.add(saved);
    exposureLog.add(saved.report, episodeLog.open);
    const report = filter.narrow(saved.report);
    ruleLog.add({ ...saved, report });
    dayLog.add(report);
    accountLog.add(report);
    if (report.generatedAt < (since ?? '')) continue;
    times.push(report.generatedAt);
    shareLog.add(report);
    flawDays.add(report);
  }
  requireMatch(filter, scope, times.length);

  const isAsked = (item: Location, endedAt: string | undefined): boolean =>
    (endedAt ?? 'open') >= (since ?? '') && filter.hasHad(item);
  const episodes = episodeLog.episodes().filter((episode) => isAsked(episode, episode.endedAt));
  const patches = patchLog.patches().filter((patch) => isAsked(patch, patch.at));
  const period = { from: since ?? first, to: until ?? isoDay(now) };
  const today = period.to < isoDay(now) ? dayAfter(period.to) : period.to;
  return {
    ...headOf(reader, accountLog, times, now),
    ...{ since, until, scope, period },
    timeToPatch: timeToPatch(episodes, patches),
    ...{ episodes, patches },
    shares: shareLog.shares(),
    flaws: exposureLog.flawsSince(since ?? '', (pool) => filter.hasHad(pool)),
    flawDays: flawDays.days(),
    ...ruleLog.rules(),
    unchecked: [...dayLog.gaps(period.from, today), ...reader.unreadable],
  };
}
