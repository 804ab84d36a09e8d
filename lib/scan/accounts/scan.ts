import { messageOf } from '../../model/errors';
import type { Scan } from '../../model/scan';
import { planScan, type ScanOptions } from '..';
import type { NamedAccount } from './choose';
import { ofAccount, unreadAccount } from './merge';
import { readMember, type MemberOptions } from './read';
import { crashTrouble } from './trouble';

export type AccountScanOptions = Omit<ScanOptions, 'account'> & MemberOptions;

/**
 * Scans one account of a list, for `mergeScans`. The result is plain JSON, and the update cache is this account's alone.
 * It throws only for a bad choice of checks: whatever goes wrong in the account makes that account unchecked.
 */
export async function scanAccount(account: NamedAccount, options: AccountScanOptions): Promise<Scan> {
  const { wanted, judge } = planScan(options);
  const read = await readMember(account.id, options, wanted);
  if ('reason' in read) return unreadAccount(account, read, options);
  try {
    return ofAccount(account, await judge(read));
  } catch (error) {
    return unreadAccount(account, crashTrouble(messageOf(error)), options);
  }
}
