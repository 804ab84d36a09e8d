import { Option, type Command } from 'commander';
import { addSelection, formatOption } from '../options';
import type { CveFlags } from './run';

const FORMATS: readonly CveFlags['format'][] = ['table', 'json', 'csv', 'markdown'];

export const CVE_EXIT_HELP = `
Exit codes:
  0  every pool has the fix; with --releases, the question was answered
  1  some pool is exposed
  2  bad usage, configuration, input or credentials
  3  no pool is exposed, but something is unknown or could not be read`;

export function addCveCommand(program: Command): void {
  addSelection(program.command('cve'))
    .description('say which nodes have a CVE, and which release fixes it')
    .argument('<id...>', 'such as CVE-2026-31431')
    .addOption(
      new Option('--releases', 'list the first fixed release of each image instead; needs no AWS account').conflicts([
        'account',
        'region',
        'cluster',
      ]),
    )
    .option('--refresh', 'read the advisories again, however fresh the cached ones are')
    .addOption(formatOption(FORMATS))
    .action(async (ids: string[], flags: CveFlags) => {
      const { runCve } = await import('./run');
      process.exitCode = await runCve(ids, flags);
    });
}
