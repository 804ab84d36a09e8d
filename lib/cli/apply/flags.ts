import { InvalidArgumentError, type Command } from 'commander';
import { DEFAULT_PARALLEL } from '../../rollout/pace';
import { profileOption } from '../options';
import type { ApplyFlags } from './run';

const MOST_PARALLEL = 20;

export const APPLY_EXIT_HELP = `
Exit codes:
  0  every group is at or past its target
  1  one is not: an update failed, a group was refused, or you stopped the run
  2  nothing was changed: bad usage or credentials, a damaged plan, another
     account, or no terminal without --yes`;

function clusters(value: string): number {
  if (/^[1-9]\d*$/.test(value) && Number(value) <= MOST_PARALLEL) return Number(value);
  throw new InvalidArgumentError(`Use a whole number from 1 to ${MOST_PARALLEL}.`);
}

export function addApplyCommand(program: Command): void {
  program
    .command('apply')
    .description("update one wave's managed node groups, with your own credentials. This replaces their nodes")
    .argument('<plan>', 'a file from patchwatch plan --out')
    .requiredOption('--wave <name>', 'the wave to update')
    .option('--account <id>', "only this account's steps, for a wave that spans several. It must be your own")
    .option('--yes', 'do not ask. Without a terminal, nothing is changed unless this is given')
    .option('--skip-drain-check', 'run neither the drain simulation nor update-blocked, and so refuse for neither')
    .option('--parallel <clusters>', 'how many clusters to update side by side', clusters, DEFAULT_PARALLEL)
    .addOption(profileOption())
    .action(async (file: string, flags: ApplyFlags) => {
      const [{ runApply }, { OPERATOR }] = await Promise.all([import('./run'), import('./operator')]);
      process.exitCode = await runApply(file, flags, OPERATOR);
    });
}
