import type { Context } from 'aws-lambda';
import { parseHealthEvent } from '../lib/watch/alerts/health-event';
import { invokedIn } from '../lib/watch/environment';
import { reviewNotices } from '../lib/watch/functions/notices';
import { deployedRuntime } from '../lib/watch/functions/runtime';

const runtime = deployedRuntime();

export async function handler(event: unknown, context: Context): Promise<void> {
  const { account } = invokedIn(context);
  await reviewNotices(runtime, account, parseHealthEvent(event, account));
}
