import { Option, type Command } from 'commander';
import { formatOption, listOption, profileOption } from '../options';
import { regionOption, stackOption, stackRegionOption } from '../stack-options';
import type { AddFlags, SnoozeFlags } from './run';

export const SNOOZE_EXIT_HELP = `
Exit codes:
  0  done
  2  bad usage or credentials, a match of nothing, or an unknown id
  3  something answered in place of AWS`;

const ADD_HELP = `
Every key that you give must match. A key may be repeated, and any of its values may then match.
In a value, * stands for any text and ? for one character. For example:
  patchwatch snooze add --cluster 'legacy-*' --check ami-behind --until 14d --reason 'Replaced in January'`;

/** For values that may hold a space, at which `listOption` would split them. */
function repeatable(flags: string, description: string, split = (value: string): string[] => [value]): Option {
  return new Option(flags, description).argParser((value: string, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    ...split(value),
  ]);
}

function addShared(command: Command): Command {
  return command
    .addOption(stackOption())
    .addOption(stackRegionOption())
    .addOption(formatOption(['table', 'json']))
    .addOption(profileOption());
}

/** Where there is no match, --region names the stack's region, as it does for `doctor` and `history`. */
const sameAsStackRegion = (): Option => regionOption().conflicts('stackRegion');

export function addSnoozeCommand(program: Command): void {
  const snooze = program.command('snooze').description("silence a deployment's findings for a while, with no deploy");

  const add = snooze
    .command('add')
    .description('store a snooze, and show what it matches')
    .addOption(listOption('--account <id>', 'match this account'))
    .addOption(listOption('--region <region>', "match findings in this region; the stack's is --stack-region"))
    .addOption(listOption('--cluster <name>', 'match this cluster'))
    .addOption(
      repeatable('--resource <kind/name>', 'match this resource, such as nodegroup/web', (value) => value.split(/, */)),
    )
    .addOption(listOption('--check <id>', 'match this check, or aws-health for AWS Health notices'))
    .addOption(listOption('--severity <severity>', 'match exactly this severity: info, warning or critical'))
    .addOption(repeatable('--tag <key=value>', "match this tag, the resource's or its cluster's"))
    .requiredOption('--until <day>', 'the day on which it ends: YYYY-MM-DD in UTC, or days from today, such as 14d')
    .requiredOption('--reason <text>', 'why, for whoever reads the digest')
    .option('--force', 'store it even if it matches nothing now');
  addShared(add)
    .addHelpText('after', ADD_HELP)
    .action(async (options: AddFlags) => {
      await (await import('./run')).runAdd(options);
    });

  addShared(snooze.command('list').description('show the stored snoozes, with their ids'))
    .addOption(sameAsStackRegion())
    .action(async (options: SnoozeFlags) => {
      await (await import('./run')).runList(options);
    });

  addShared(snooze.command('remove').description('end stored snoozes early'))
    .argument('<id...>', 'as `snooze list` shows it')
    .addOption(sameAsStackRegion())
    .action(async (ids: string[], options: SnoozeFlags) => {
      await (await import('./run')).runRemove(ids, options);
    });
}
