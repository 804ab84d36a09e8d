import { messageOf } from '../../model/errors';
import type { Fleet } from '../../model/fleet';
import type { Scan } from '../../model/scan';
import { planScan, type ScanOptions } from '..';
import type { Wanted } from '../fleet';
import type { NamedAccount } from './choose';
import { ofAccount, unreadAccount } from './merge';
import { readMember, type MemberOptions } from './read';
import { crashTrouble, type Trouble } from './trouble';

export type AccountScanOptions = Omit<ScanOptions, 'account'> & MemberOptions;

/** `readAccount` must not reject. */
export async function scanWith(
  account: NamedAccount,
  options: Omit<ScanOptions, 'account'>,
  readAccount: (wanted: Wanted) => Promise<Fleet | Trouble>,
): Promise<Scan> {
  const { wanted, judge } = planScan(options);
  const read = await readAccount(wanted);
  if ('reason' in read) return unreadAccount(account, read, options);
  try {
    return ofAccount(account, await judge(read));
  } catch (error) {
    return unreadAccount(account, crashTrouble(messageOf(error)), options);
  }
}

/**
 * Scans one account of a list, for `mergeScans`. The result is plain JSON, and the update cache is this account's alone.
 * It throws only for a bad choice of checks: whatever goes wrong in the account makes that account unchecked.
 */
export function scanAccount(account: NamedAccount, options: AccountScanOptions): Promise<Scan> {
  return scanWith(account, options, (wanted) => readMember(account.id, options, wanted));
}
