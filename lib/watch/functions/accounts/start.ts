import { randomUUID } from 'node:crypto';
import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { openClient } from '../../../aws/client';
import { environment, log } from '../../environment';

const sfn = openClient(SFNClient);

/** Starts the state machine, and does not wait for it. */
export async function startRun(source: string | undefined): Promise<void> {
  // With a name, a call that the SDK repeats starts no second run.
  const run = { stateMachineArn: environment('stateMachine'), name: randomUUID(), input: JSON.stringify({ source }) };
  const { executionArn } = await sfn.send(new StartExecutionCommand(run));
  log.info('Started a run', { executionArn });
}
