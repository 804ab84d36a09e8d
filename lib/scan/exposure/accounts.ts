/** Which pools of several accounts have some flaws. */
import type { FlawData } from '../../cve/data';
import type { Fleet } from '../../model/fleet';
import { exposureReport, type Question } from '.';
import type { AccountList, NamedAccount } from '../accounts/choose';
import { accountGap, callerName } from '../accounts/merge';
import { mergeNotes } from '../accounts/notes';
import type { Trouble } from '../accounts/trouble';
import type { ExposureReport } from './result';

export interface AccountRead {
  readonly account: NamedAccount;
  readonly read: Fleet | Trouble;
}

export function fleetsIn(reads: readonly AccountRead[]): Fleet[] {
  return reads.flatMap(({ read }) => ('reason' in read ? [] : read));
}

export function accountsExposure(
  list: AccountList,
  reads: readonly AccountRead[],
  data: FlawData,
  question: Question,
): ExposureReport {
  const report = exposureReport(list.caller, fleetsIn(reads), data, question);
  const unread = reads.flatMap(({ account, read }) => ('reason' in read ? accountGap(account.id, read) : []));
  return {
    ...report,
    accountName: callerName(list, question.config),
    accounts: reads.map(({ account, read }) => ({
      ...account,
      regions: 'reason' in read ? [] : read.regions.map(({ region }) => region),
    })),
    unchecked: [...(list.gap ? [list.gap] : []), ...unread, ...report.unchecked],
    notes: mergeNotes([...list.notes, ...report.notes]),
  };
}
