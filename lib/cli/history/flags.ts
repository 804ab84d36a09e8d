import { Option, type Command } from 'commander';
import { failOnOption, formatOption, listOption, profileOption } from '../options';
import { regionOption, stackOption } from '../stack-options';
import type { HistoryFlags } from './run';

export function addHistoryCommand(program: Command): void {
  program
    .command('history')
    .description('from the saved scans: how long patching takes, or what ran on a day')
    .argument('[folder]', "a local copy of the record (default: the stack's bucket)")
    .option('--since <date>', 'only what was open on or after this day, as YYYY-MM-DD in UTC')
    .option('--until <date>', 'the record as it stood at the end of this day, as YYYY-MM-DD in UTC')
    .addOption(new Option('--at <date>', 'what ran on this day, as YYYY-MM-DD in UTC').conflicts(['since', 'until']))
    .addOption(listOption('--account <id>', 'only this AWS account; may be repeated'))
    .addOption(listOption('--cluster <glob>', "only clusters whose name matches, such as 'prod-*'; may be repeated"))
    .option(
      '--tag <key=value>',
      'only resources with this tag, such as env=prod; may be repeated',
      (tag: string, earlier?: string[]) => [...(earlier ?? []), tag],
    )
    .addOption(new Option('--bucket <name>', "the record's bucket, when its stack is gone").conflicts('stack'))
    .addOption(stackOption())
    .addOption(regionOption())
    .addOption(formatOption(['table', 'json', 'csv', 'html']))
    .option('--no-header', "leave out the CSV's first line, to append to another account's")
    .addOption(failOnOption())
    .addOption(profileOption())
    .action(async (folder: string | undefined, options: HistoryFlags) => {
      const { runHistory } = await import('./run');
      process.exitCode = await runHistory(folder, options);
    });
}
