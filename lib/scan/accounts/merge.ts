/** Makes one scan of the scans of several accounts. */
import type { Config } from '../../config/config';
import { groupBy, unique, uniqueBy } from '../../model/collections';
import { EVERY, worstFirst, type Unchecked } from '../../model/finding';
import type { FeedStatus } from '../../model/flaw';
import { lineId } from '../../model/fleet';
import { ACCOUNTS_LISTING, type Scan } from '../../model/scan';
import { chooseChecks } from '../checks';
import { mergeFlaws } from '../flaws/urgent';
import { gapSnooze } from '../gap-snooze';
import { exceptionsOf } from '../exceptions';
import { adviseByWave } from '../waves/advice';
import { scopeOf, type Asked } from '../waves/membership';
import type { AccountList, NamedAccount } from './choose';
import { mergeNotes } from './notes';
import type { Trouble } from './trouble';

/** What the scans of all the accounts have in common. By default they were asked to read all that is configured. */
export interface Occasion extends Partial<Asked> {
  readonly config: Config;
  readonly now: Date;
  /** @default - those of the configuration, or else all */
  readonly checks?: readonly string[];
}

/** A scan that saw nothing, and so resolves nothing. */
function blankScan(account: string, gaps: readonly Unchecked[], { config, now, checks }: Occasion): Scan {
  const chosen = chooseChecks(checks ?? config.checks);
  const ids = chosen.map(({ id }) => id);
  return {
    report: {
      ...{ schemaVersion: 1, generatedAt: now.toISOString(), account, regions: [], checks: ids, findings: [] },
      unchecked: gaps.map((gap) => ({ ...gap, snoozed: gapSnooze(config, gap, ids, now) })),
      ...{ notes: [], inventory: [] },
    },
    ...{ judged: [], listed: [], fixes: {}, images: [] },
    flapping: chosen.filter(({ flapping }) => flapping).map(({ id }) => id),
  };
}

export function ofAccount({ id, name }: NamedAccount, scan: Scan): Scan {
  const { report } = scan;
  return { ...scan, report: { ...report, accountName: name, accounts: [{ id, name, regions: report.regions }] } };
}

export function accountGap(account: string, { reason, fix }: Trouble): Unchecked {
  return { account, region: EVERY, reason, fix };
}

export function callerName({ accounts, caller }: AccountList, { accountName }: Config): string | undefined {
  return accountName ?? accounts.find(({ id }) => id === caller)?.name;
}

/** The scan of an account that could not be read at all. It has no update cache, so the last one stands. */
export function unreadAccount(account: NamedAccount, trouble: Trouble, occasion: Occasion): Scan {
  return ofAccount(account, blankScan(account.id, [accountGap(account.id, trouble)], occasion));
}

/** For each feed, the worst that any account met: a failure before none, then no copy or the oldest. */
function mergeFeeds(feeds: readonly FeedStatus[]): FeedStatus[] {
  const rank = ({ failure, readAt = '' }: FeedStatus): string => `${failure === undefined ? 1 : 0}${readAt}`;
  return [...groupBy(feeds, ({ feed }) => feed).values()].map((same) =>
    same.reduce((worst, next) => (rank(next) < rank(worst) ? next : worst)),
  );
}

const NO_RESULT: Trouble = { reason: 'the scan of the account gave no result', fix: 'Scan again.' };

/** A wave may lie in other accounts than the one before it, so its release is known only now. */
function withWaves(merged: Scan, scans: readonly Scan[], occasion: Occasion): Scan {
  const { config, accounts = config.accounts ?? 'all', regions = config.regions ?? merged.report.regions } = occasion;
  const unreadAccounts = merged.report.unchecked.filter(({ region }) => region === EVERY);
  const waves = {
    pools: scans.flatMap((scan) => scan.waves?.pools ?? []),
    gaps: [...unreadAccounts, ...scans.flatMap((scan) => scan.waves?.gaps ?? [])],
  };
  return adviseByWave({ ...merged, waves }, { ...occasion, scope: scopeOf({ ...occasion, accounts, regions }) });
}

/** Takes what `scanAccount` or `unreadAccount` gave, in any order. An account of the list that has no scan is unchecked. */
export function mergeScans(list: AccountList, given: readonly Scan[], occasion: Occasion): Scan {
  const byAccount = new Map(given.map((scan) => [scan.report.account, scan]));
  const scans = list.accounts.map((one) => byAccount.get(one.id) ?? unreadAccount(one, NO_RESULT, occasion));
  const reports = scans.map(({ report }) => report);
  const blank = blankScan(list.caller, list.gap ? [list.gap] : [], occasion);
  const flaws = mergeFlaws(reports.flatMap((report) => report.flaws ?? []));
  const feeds = mergeFeeds(reports.flatMap((report) => report.feeds ?? []));
  const merged: Scan = {
    report: {
      ...blank.report,
      accountName: callerName(list, occasion.config),
      accounts: reports.flatMap(({ accounts = [] }) => accounts),
      regions: unique(reports.flatMap(({ regions }) => regions)),
      clusterPattern: reports.find(({ clusterPattern }) => clusterPattern)?.clusterPattern,
      findings: reports.flatMap(({ findings }) => findings).sort(worstFirst),
      unchecked: [blank.report, ...reports].flatMap(({ unchecked }) => unchecked),
      notes: mergeNotes([...list.notes, ...reports.flatMap(({ notes = [] }) => notes)], feeds),
      inventory: reports.flatMap(({ inventory }) => inventory),
      ...exceptionsOf(occasion.config, occasion.now),
      flaws: flaws.length > 0 ? flaws : undefined,
      feeds: feeds.length > 0 ? feeds : undefined,
    },
    judged: scans.flatMap(({ judged }) => judged),
    listed: [...(list.gap ? [] : [ACCOUNTS_LISTING]), ...scans.flatMap(({ listed }) => listed)],
    flapping: blank.flapping,
    fixes: Object.fromEntries(scans.flatMap(({ fixes }) => Object.entries(fixes))),
    images: uniqueBy(
      scans.flatMap(({ images }) => images),
      (image) => `${image.region}/${lineId(image)}`,
    ),
  };
  return occasion.config.waves ? withWaves(merged, scans, occasion) : merged;
}
