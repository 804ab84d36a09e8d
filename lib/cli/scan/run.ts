import { checkFix } from '../../config/names';
import { scan } from '../../scan';
import { scanAccounts } from '../../scan/accounts';
import { CHECK_IDS } from '../../scan/checks';
import { doubtsOnFlaws } from '../../scan/report/flaws';
import { SCAN_FORMATS, type ScanFormat } from '../../scan/report/formats';
import { nothingSeen } from '../../scan/report/summary';
import { exitCodeFor, type FailOn } from '../exit';
import { openCliFeeds } from '../feeds';
import { refuseBad } from '../refuse';
import { flagsOf, selectFleet, type SelectionFlags } from '../selection';
import { withStoredSnoozes, type StoredSnoozeFlags } from '../snooze/scan';
import { interruptible, print, printNotice, screenOf, showProgress } from '../terminal';

export interface ScanFlags extends SelectionFlags, StoredSnoozeFlags {
  readonly checks?: readonly string[];
  readonly all?: boolean;
  readonly format: ScanFormat;
  readonly failOn: FailOn;
}

export async function runScan(options: ScanFlags): Promise<number> {
  const { checks, format } = options;
  refuseBad('--checks', checks, (id) => checkFix(id, CHECK_IDS));
  const selection = await selectFleet(options);
  const config = await withStoredSnoozes(selection.config, options);

  showProgress('Scanning…');
  const { report } = await interruptible((signal) => {
    const feeds = openCliFeeds(selection.config, { signal });
    const asked = { ...selection, config, checks, feeds, now: new Date(), signal, onProgress: showProgress };
    return selection.watched ? scanAccounts({ ...asked, ...selection.watched }) : scan(asked);
  });

  // What decides the exit code is never folded away.
  const all = options.all ?? options.failOn === 'info';
  print(SCAN_FORMATS[format](report, screenOf(), { all, selection: flagsOf(options) }));
  const nothing = nothingSeen(report);
  if (nothing && format !== 'table') printNotice(nothing);
  const doubts = doubtsOnFlaws(report);
  // A CSV file says this on each of its rows, and may have none.
  if (doubts && format === 'csv' && report.findings.length + report.unchecked.length === 0) printNotice(doubts);
  return exitCodeFor(report, options.failOn);
}
