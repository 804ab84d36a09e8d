import { setTimeout as sleep } from 'node:timers/promises';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { openClient } from '../../aws/client';
import { DEPLOY_SCAN_SOURCE } from '../../model/deployment';
import { messageOf } from '../../model/errors';
import { SECOND } from '../../model/time';
import type { CustomResource } from './resource';

const id = 'first-scan';

/** Starts a scan and does not wait for it. It never fails the deploy: the schedule runs a scan anyway. */
export const firstScan: CustomResource = async (event, signal) => {
  if (event.RequestType === 'Delete') return { id: event.PhysicalResourceId };
  const client = openClient(LambdaClient);
  const FunctionName = String(event.ResourceProperties.FunctionArn);
  const Payload = JSON.stringify({ source: DEPLOY_SCAN_SOURCE });
  const command = new InvokeCommand({ FunctionName, InvocationType: 'Event', Payload });
  for (;;) {
    try {
      await client.send(command, { abortSignal: signal });
      return { id };
    } catch (error) {
      // The grant is seconds old, and IAM may not have spread it yet.
      const again = await sleep(SECOND, true, { signal }).catch(() => false);
      if (!again) return { id, warning: `Could not start the first scan: ${messageOf(error)}` };
    }
  }
};
