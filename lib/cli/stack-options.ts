/** Options of the commands that look at a deployment. */
import { Option } from 'commander';

export interface StackFlags {
  readonly stack?: string;
  readonly region?: string;
  readonly profile?: string;
}

export function stackOption(): Option {
  return new Option('--stack <name>', "the stack that holds PatchWatch (default: the region's only one)");
}

export function regionOption(): Option {
  return new Option('--region <region>', "the stack's region (default: the current one)");
}

/** For a command in which --region chooses findings. */
export function stackRegionOption(): Option {
  return new Option('--stack-region <region>', "the stack's region (default: the current one)");
}
