import type { Command } from 'commander';
import { SCAN_FORMATS } from '../../scan/report/formats';
import { configOption, failOnOption, formatOption, listOption, profileOption } from '../options';
import type { ScanFlags } from './run';

export function addScanCommand(program: Command): void {
  program
    .command('scan')
    .description('check every EKS cluster now, with nothing deployed')
    .addOption(
      listOption(
        '--region <region>',
        'a region, or all; may be repeated (default: those configured, or the current one)',
      ),
    )
    .addOption(listOption('--cluster <glob>', "only clusters whose name matches, such as 'prod-*'; may be repeated"))
    .addOption(listOption('--checks <ids>', 'only these checks, such as ami-behind,ami-age'))
    .addOption(formatOption(Object.keys(SCAN_FORMATS)))
    .addOption(failOnOption())
    .addOption(configOption())
    .addOption(profileOption())
    .action(async (options: ScanFlags) => {
      const { runScan } = await import('./run');
      process.exitCode = await runScan(options);
    });
}
