import type { Context } from 'aws-lambda';
import type { AccountOutcome, AccountTask } from '../lib/model/deployment';
import { deployedConfig } from '../lib/watch/environment';
import { scanStep } from '../lib/watch/functions/accounts/scan';

const config = deployedConfig();

export function handler(task: AccountTask, context: Context): Promise<AccountOutcome> {
  return scanStep(config, task, context);
}
