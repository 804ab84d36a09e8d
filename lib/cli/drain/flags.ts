import { InvalidArgumentError, Option, type Command } from 'commander';
import { DRAINERS } from '../../drain/result';
import { failOnOption, formatOption, listOption } from '../options';
import type { DrainFlags } from './run';

function seconds(value: string): number {
  const number = Number(value.replace(/s$/, ''));
  if (number >= 0.1 && number <= 3600) return number;
  throw new InvalidArgumentError('Use a number of seconds from 0.1 to 3600.');
}

export function addDrainCommand(program: Command): void {
  program
    .command('drain')
    .description('show what would stop a drain, or is stopping one')
    .option('--context <name>', 'the kubeconfig context (default: the current one)')
    .option('--kubeconfig <file>', 'the kubeconfig (default: $KUBECONFIG, or ~/.kube/config)')
    .addOption(
      new Option('--from <file>', 'read a saved kubectl dump instead, or - for stdin; may be repeated')
        .argParser((file: string, earlier: string[] | undefined) => [...(earlier ?? []), file])
        .conflicts(['context', 'kubeconfig', 'watch']),
    )
    .option('--assume-complete', 'what the dump lacks does not exist')
    .addOption(listOption('--nodegroup <name>', 'only this node group or Karpenter NodePool; may be repeated'))
    .addOption(listOption('--node <name>', 'only this node; may be repeated'))
    .addOption(new Option('--by <drainer>', "who drains (default: what the nodes' labels say)").choices(DRAINERS))
    .option('--watch', 'follow a drain in progress, until it is done or Ctrl-C')
    .option('--interval <seconds>', 'how long --watch waits between looks (default: 5)', seconds)
    .addOption(formatOption(['table', 'json']))
    .addOption(failOnOption())
    .action(async (flags: DrainFlags) => {
      const { runDrain } = await import('./run');
      process.exitCode = await runDrain(flags);
    });
}
