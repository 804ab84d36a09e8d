import { UserError } from '../../model/errors';
import { timeOfKey, type SavedScan } from '../../watch/store/record-format';
import type { UnreadableScan } from '../gaps';
import { readScans, type RecordStore } from './stores';

export interface DatedKey {
  readonly key: string;
  readonly at: string;
}

/** Goes through one account's record, and keeps a list of what it could not use. */
export class RecordReader {
  /** Oldest first. */
  readonly dated: readonly DatedKey[];
  readonly unreadable: UnreadableScan[] = [];
  account?: string;
  accountName?: string;

  constructor(
    readonly store: RecordStore,
    private readonly onProgress?: (text: string) => void,
  ) {
    const dated: DatedKey[] = [];
    for (const key of store.keys) {
      const at = timeOfKey(key);
      if (at === undefined) this.refuse(key, "its name does not end in a scan's time");
      else dated.push({ key, at });
    }
    if (dated.length === 0) {
      throw new UserError(
        `${store.name} holds no saved scan, which has a name such as 2026-07-20T12-00-00.000Z.json.gz. ` +
          'Check that it is the record; `patchwatch doctor` says whether scans are being saved.',
      );
    }
    this.dated = dated.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }

  /** The readable ones of some scans. A second copy of a scan is passed over. */
  async *scans(chosen: readonly DatedKey[]): AsyncGenerator<SavedScan> {
    const keys = chosen.map(({ key }) => key);
    let [count, previous] = [0, ''];
    for await (const entry of readScans(this.store, keys)) {
      this.onProgress?.(`Reading scan ${++count} of ${keys.length}…`);
      if ('problem' in entry) {
        this.refuse(entry.key, entry.problem);
        continue;
      }
      const { account, accountName, generatedAt } = entry.saved.report;
      if (account !== (this.account ??= account)) {
        throw new UserError(
          `${this.store.name} holds scans of two accounts, ${this.account} and ${account} (${entry.key}). ` +
            'Give each account a folder of its own, and concatenate their CSV.',
        );
      }
      this.accountName = accountName;
      if (generatedAt !== timeOfKey(entry.key)) this.refuse(entry.key, `it holds the scan of ${generatedAt}`);
      else if (generatedAt !== previous) {
        previous = generatedAt;
        yield entry.saved;
      }
    }
  }

  private refuse(key: string, reason: string): void {
    this.unreadable.push({ kind: 'unreadable', key, reason });
  }
}
