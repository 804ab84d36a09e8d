/** Lets `scan` count a deployment's snoozes. A scan that does not ask loads none of that code. */
import type { Command } from 'commander';
import type { Config } from '../../config/config';
import { stackOption, stackRegionOption } from '../stack-options';
import type { DeploymentFlags } from './deployment';

export interface StoredSnoozeFlags extends DeploymentFlags {
  readonly storedSnoozes?: boolean;
  readonly region?: readonly string[];
}

export function addStoredSnoozes(command: Command): Command {
  const storedSnoozes = true;
  return command
    .option('--stored-snoozes', 'also count the snoozes that `snooze add` stored in a deployment')
    .addOption(stackOption().implies({ storedSnoozes }))
    .addOption(stackRegionOption().implies({ storedSnoozes }));
}

/** The configuration with the deployment's snoozes after the file's, if the flags ask for them. */
export async function withStoredSnoozes(config: Config, flags: StoredSnoozeFlags): Promise<Config> {
  if (!flags.storedSnoozes) return config;
  const { withDeployment } = await import('./deployment');
  const { readSnoozes } = await import('../../watch/store/snoozes');
  const { AWS_REGION } = process.env;
  const stored = await withDeployment(flags, flags.region, ({ table }) => readSnoozes(table, new Date()));
  // The stack's region must not become that of the scan.
  if (AWS_REGION === undefined) delete process.env.AWS_REGION;
  else process.env.AWS_REGION = AWS_REGION;
  return { ...config, snoozes: [...config.snoozes, ...stored] };
}
