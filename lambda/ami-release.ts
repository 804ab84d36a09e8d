import type { Context, ScheduledEvent, SNSEvent } from 'aws-lambda';
import { invokedIn } from '../lib/watch/environment';
import { onAmiTopic } from '../lib/watch/functions/releases';
import { deployedRuntime } from '../lib/watch/functions/runtime';
import { tick } from '../lib/watch/functions/tick';

const runtime = deployedRuntime();

export function handler(event: SNSEvent | ScheduledEvent | null, context: Context): Promise<void> {
  const fromTopic = typeof event === 'object' && event !== null && 'Records' in event;
  return (fromTopic ? onAmiTopic : tick)(runtime, invokedIn(context).account);
}
