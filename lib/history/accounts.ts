import { EVERY } from '../model/finding';
import type { ScanReport, WatchedAccount } from '../model/scan';

export type RecordedAccount = Pick<WatchedAccount, 'id' | 'name'>;

/** The accounts that a scan set out to read. */
export function watchedBy({ account, accountName, accounts }: ScanReport): readonly RecordedAccount[] {
  return accounts ?? [{ id: account, name: accountName }];
}

/** The accounts of which a scan read nothing, with `EVERY` among them if it could not list them all. */
export function unreadBy({ unchecked }: ScanReport): Set<string> {
  return new Set(unchecked.flatMap(({ account, region }) => (region === EVERY ? account : [])));
}

/** Every account that some scan watched, under the last name that was known for it. */
export class AccountLog {
  private readonly names = new Map<string, string | undefined>();
  private hasSeveral = false;

  /** Takes the scans oldest first. */
  add(report: ScanReport): void {
    this.hasSeveral ||= report.accounts !== undefined;
    for (const { id, name } of watchedBy(report)) this.names.set(id, name ?? this.names.get(id));
  }

  /** Nothing, if no scan was given accounts to watch. */
  accounts(): RecordedAccount[] | undefined {
    return this.hasSeveral ? [...this.names].map(([id, name]) => ({ id, name })) : undefined;
  }
}
