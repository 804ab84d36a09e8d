import type { Command } from 'commander';
import { configOption, failOnOption, formatOption, profileOption } from '../options';
import type { PinsFlags } from './run';

const FORMATS: readonly PinsFlags['format'][] = ['table', 'json', 'markdown', 'github'];

export function addPinsCommand(program: Command): void {
  program
    .command('pins')
    .description('check the versions pinned in a repository, and bump them')
    .argument('[path...]', 'folders or files (default: the working directory)')
    .option('--write', 'move each pin to the newest patch or release of its minor')
    .option('--minor', 'take the next Kubernetes minor; without --write, only show it')
    .option('--wave <name>', 'with --minor, the rollout wave to move (default: the environment whose turn it is)')
    .option('--offline', 'use the built-in calendar, and ask neither the feeds nor AWS')
    .option(
      '--exclude <pattern>',
      'skip what matches, as in .gitignore; may be repeated',
      (pattern: string, earlier?: string[]) => [...(earlier ?? []), pattern],
    )
    .option(
      '--region <region>',
      'the AWS region of pins whose files name none (default: the first configured, or the current one)',
    )
    .addOption(formatOption(FORMATS))
    .addOption(failOnOption())
    .addOption(configOption())
    .addOption(profileOption())
    .action(async (paths: string[], flags: PinsFlags) => {
      const { runPins } = await import('./run');
      process.exitCode = await runPins(paths, flags);
    });
}
