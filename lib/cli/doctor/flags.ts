import type { Command } from 'commander';
import { failOnOption, formatOption, profileOption } from '../options';
import { regionOption, stackOption } from '../stack-options';
import type { DoctorFlags } from './run';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check a deployment from end to end')
    .option('--send-test', 'also post to every route, which pages on PagerDuty, and trip a test alarm')
    .option('--wait <seconds>', 'how long to wait for those to arrive', '60')
    .addOption(stackOption())
    .addOption(regionOption())
    .addOption(formatOption(['table', 'json']))
    .addOption(failOnOption())
    .addOption(profileOption())
    .action(async (options: DoctorFlags) => {
      const { runDoctor } = await import('./run');
      process.exitCode = await runDoctor(options);
    });
}
