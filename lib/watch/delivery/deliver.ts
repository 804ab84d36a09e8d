import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors';
import { SECOND } from '../../model/time';
import { fingerprint } from '../alerts/decision';
import { log } from '../environment';
import { takeLease, type HeldLease } from '../store/lease';
import type { Table } from '../store/table';
import type { QueuedMessage } from './queued-message';
import { post, POST_TIMEOUT, type PostResult } from './slack/post';

/** Slack takes one message a second. The margin allows for two functions' clocks. */
const SPACING = 1100;
const LONGEST_WAIT = 6 * SECOND;
const LEASE = 4 * POST_TIMEOUT;
/** The time that one delivery can take, when AWS answers promptly. */
export const DELIVERY_TIME = LONGEST_WAIT + POST_TIMEOUT + 2 * SECOND;

export type Delivery = PostResult | { readonly outcome: 'duplicate' };

/** Waits a little for the webhook's next free second. Gives the milliseconds to stay away if it does not come. */
async function takeTurn(table: Table, url: string): Promise<HeldLease | number> {
  let waited = 0;
  for (;;) {
    const turn = await takeLease(table, `webhook#${fingerprint(url)}`, LEASE);
    if (turn.status === 'ours') return turn;
    const wait = turn.status === 'waiting' ? Math.max(turn.until - Date.now(), 1) : SPACING;
    if ((waited += wait) > LONGEST_WAIT) return Math.max(wait, LONGEST_WAIT);
    await sleep(wait);
  }
}

/** A lease that cannot be ended runs out by itself. Failing here would post a sent message again. */
async function settle(ending: Promise<void>): Promise<void> {
  await ending.catch((error: unknown) => {
    log.warn('Could not end a lease', { cause: messageOf(error) });
  });
}

async function postInTurn(table: Table, url: string, message: QueuedMessage, claim: HeldLease): Promise<PostResult> {
  const turn = await takeTurn(table, url);
  if (typeof turn === 'number') return { outcome: 'retry', cause: 'The webhook is busy', after: turn };
  const result = await post(url, message.slack);
  // First of all, since a crash between the post and this write is the one way to a duplicate.
  if (result.outcome === 'sent') await settle(claim.finish());
  await settle(turn.release(Math.max(SPACING, result.outcome === 'retry' ? (result.after ?? 0) : 0)));
  return result;
}

/** Posts a message unless its id has been posted, however many copies and notifiers there are. */
export async function deliver(table: Table, url: string, message: QueuedMessage): Promise<Delivery> {
  const claim = await takeLease(table, `delivery#${message.id}`, LEASE);
  if (claim.status === 'done') return { outcome: 'duplicate' };
  if (claim.status !== 'ours') {
    return { outcome: 'retry', cause: 'Another notifier holds this alert', after: claim.until - Date.now() };
  }
  const result = await postInTurn(table, url, message, claim);
  if (result.outcome !== 'sent') await settle(claim.release(0));
  return result;
}
