import type { Context, SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { deployedNotifier, notify } from '../lib/watch/delivery/notify';

const notifier = deployedNotifier();

export function handler(event: SQSEvent, context: Context): Promise<SQSBatchResponse> {
  return notify(notifier, event.Records, context);
}
