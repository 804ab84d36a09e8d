import { Option, type Command } from 'commander';
import { addSelection, formatOption, listOption } from '../options';
import { addStoredSnoozes } from '../snooze/scan';
import type { PlanFlags } from './run';

const FORMATS: readonly PlanFlags['format'][] = ['table', 'json', 'markdown'];

export const PLAN_EXIT_HELP = `
Exit codes:
  0  the plan is complete, whether or not it has steps
  2  bad usage, configuration, input or credentials
  3  the plan is incomplete: something could not be read, or a pool is held for want of evidence`;

export function addPlanCommand(program: Command): void {
  addStoredSnoozes(addSelection(program.command('plan')))
    .description('plan the patch round wave by wave, or a Kubernetes upgrade; it only reads')
    .addOption(formatOption(FORMATS))
    .option('--out <file>', 'also save the plan, for `patchwatch apply`')
    .addOption(
      listOption(
        '--release <release>',
        'in an emergency, send every wave to this release, such as v20260714 or 1.62.0; may be repeated, once for each kind of image',
      ),
    )
    .addOption(
      new Option('--to <version>', 'print the path of an upgrade to this Kubernetes version instead').conflicts([
        'out',
        'release',
      ]),
    )
    .action(async (flags: PlanFlags) => {
      const { runPlan } = await import('./run');
      process.exitCode = await runPlan(flags);
    });
}
