/** Reads many accounts in one process. */
import pLimit from 'p-limit';
import { callerSignIn, nearRegionOf } from '../../aws/account';
import { openPublicData } from '../../aws/public-data';
import type { Fleet } from '../../model/fleet';
import type { Scan } from '../../model/scan';
import { unique } from '../../model/collections';
import { plural } from '../../text/prose';
import type { ScanOptions } from '..';
import type { Wanted } from '../fleet';
import { mayMatch, noMatch } from '../match';
import type { AccountChoice, AccountList, NamedAccount } from './choose';
import { listAccounts } from './list';
import { mergeScans } from './merge';
import { readMember, type MemberOptions } from './read';
import { scanWith } from './scan';
import type { Trouble } from './trouble';

/** Each region of each account holds connections of its own, so fewer accounts are read at once where there are more. */
const ACCOUNTS_AT_ONCE = { least: 6, most: 24 };
const REGIONS_AT_ONCE = 96;

export type AccountsOptions = Pick<MemberOptions, 'config' | 'regions' | 'cluster' | 'signal' | 'onProgress'> &
  Omit<AccountChoice, 'accountName'>;

function accountsAtOnce(regions: AccountsOptions['regions']): number {
  const { least, most } = ACCOUNTS_AT_ONCE;
  return regions === 'all' ? least : Math.max(least, Math.min(most, Math.floor(REGIONS_AT_ONCE / regions.length)));
}

/** Lists the accounts, and gives `visit` the means to read each. They share the caller's sign-in and AWS's public data. */
export async function eachAccount<T>(
  options: AccountsOptions,
  visit: (account: NamedAccount, read: (wanted: Wanted) => Promise<Fleet | Trouble>) => Promise<T>,
): Promise<{ list: AccountList; results: T[] }> {
  const { config, regions, onProgress } = options;
  const signIn = callerSignIn(await nearRegionOf(regions));
  onProgress?.('Listing the accounts…');
  const list = await listAccounts({ ...options, accountName: config.accountName, signIn });
  const member = { ...options, caller: list.caller, signIn, publicData: openPublicData(), onProgress: undefined };

  let unmatched = list.gap ? [] : [options.cluster ?? []].flat();
  const searched: string[] = [];
  async function read(id: string, wanted: Wanted): Promise<Fleet | Trouble> {
    const fleet = await readMember(id, member, wanted);
    unmatched = 'reason' in fleet ? [] : unmatched.filter((glob) => !mayMatch(fleet, glob));
    if ('regions' in fleet) searched.push(...fleet.regions.map(({ region }) => region));
    return fleet;
  }

  let done = 0;
  const all = plural(list.accounts.length, 'account');
  onProgress?.(`Read 0 of ${all}`);
  const limit = pLimit(accountsAtOnce(regions));
  const results = await Promise.all(
    list.accounts.map(async (account) => {
      const result = await limit(() => visit(account, (wanted) => read(account.id, wanted)));
      onProgress?.(`Read ${++done} of ${all}`);
      return result;
    }),
  );
  if (unmatched[0] !== undefined)
    throw noMatch(unmatched[0], regions === 'all' ? unique(searched).sort() : regions, all);
  return { list, results };
}

export async function scanAccounts(
  options: AccountsOptions & Pick<ScanOptions, 'checks' | 'now'> & Required<Pick<ScanOptions, 'feeds'>>,
): Promise<Scan> {
  const quiet = { ...options, onProgress: undefined };
  const { list, results } = await eachAccount(options, (account, read) => scanWith(account, quiet, read));
  return mergeScans(list, results, options);
}
