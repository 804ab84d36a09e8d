import type { Context } from 'aws-lambda';
import { parseHealthEvent } from '../lib/watch/alerts/health-event';
import { placeOf } from '../lib/watch/environment';
import { reviewNotices } from '../lib/watch/functions/notices';
import { deployedSource } from '../lib/watch/functions/runtime';

const source = deployedSource();

export async function handler(event: unknown, context: Context): Promise<void> {
  const { account } = placeOf(context);
  await reviewNotices(source, account, parseHealthEvent(event, account));
}
