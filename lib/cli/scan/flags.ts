import type { Command } from 'commander';
import { SCAN_FORMATS } from '../../scan/report/formats';
import { addSelection, failOnOption, formatOption, listOption } from '../options';
import { addStoredSnoozes } from '../snooze/scan';
import type { ScanFlags } from './run';

export function addScanCommand(program: Command): void {
  addStoredSnoozes(addSelection(program.command('scan')))
    .description('check every EKS cluster now, with nothing deployed')
    .addOption(listOption('--checks <ids>', 'only these checks, such as ami-behind,ami-age'))
    .addOption(formatOption(Object.keys(SCAN_FORMATS)))
    .option('--all', 'fold nothing in the table: list info findings, and every command and place')
    .addOption(failOnOption())
    .action(async (options: ScanFlags) => {
      const { runScan } = await import('./run');
      process.exitCode = await runScan(options);
    });
}
