/** One try of one message on one route. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from 'aws-lambda';
import type { Config } from '../../config/config';
import { locationsOf, type Route } from '../../config/routes';
import { messageOf } from '../../model/errors';
import { ok, type Read } from '../../model/read';
import { SECOND } from '../../model/time';
import { fingerprint } from '../alerts/decision';
import { log } from '../environment';
import { takeLease, type HeldLease } from '../store/lease';
import type { Table } from '../store/table';
import type { Destination, PostResult, Send, Turn } from './destination';
import { destinationOf } from './destinations';
import { POST_TIMEOUT } from './http';
import type { QueuedMessage } from './queued-message';
import type { ReadStored } from './stored-value';

/** All routes share two notifiers. Neither waits longer than this for one turn, and a longer turn counts as slow. */
const PROMPT = 2 * SECOND;
const LOOK_EVERY = SECOND / 2;
const LONGEST_WAIT = 6 * SECOND;
/** For starting requests, where a message takes several. */
const TURN = 10 * SECOND;
/** After a turn that was slow and failed. */
const REST = 30 * SECOND;
const LEASE = 4 * POST_TIMEOUT;
/** The time that one delivery can take, when AWS answers promptly. */
const DELIVERY_TIME = LONGEST_WAIT + TURN + POST_TIMEOUT + 2 * SECOND;

export interface Courier {
  readonly config: Config;
  readonly table: Table;
  readonly readStored: ReadStored;
  readonly runbookUrl?: string;
}

/** The message was not tried. */
interface Deferred {
  readonly outcome: 'deferred';
  readonly cause: string;
  readonly after: number;
}

export type Delivery = PostResult | Deferred | { readonly outcome: 'duplicate' };

type Values = Pick<Turn, 'target' | 'signing'>;

/** Waits a little for the target's next free moment. Gives the milliseconds to stay away if it does not come. */
async function takeTurn(table: Table, target: string): Promise<HeldLease | number> {
  let waited = 0;
  for (;;) {
    const turn = await takeLease(table, `webhook#${fingerprint(target)}`, LEASE);
    if (turn.status === 'ours') return turn;
    const left = Math.max(turn.until - Date.now(), 1);
    const [wait, isSlow] = turn.status === 'waiting' ? [left, left > PROMPT] : [LOOK_EVERY, LEASE - left > PROMPT];
    if (isSlow || (waited += wait) > LONGEST_WAIT) return wait;
    await sleep(wait);
  }
}

/** A slow target rests. Meanwhile its messages are put back at once, and those of other routes come to the front. */
function pauseAfter(result: PostResult, took: number, spacing: number): number {
  const { after = 0, progressed = true } = result.outcome === 'retry' ? { progressed: false, ...result } : {};
  const rest = took <= PROMPT ? 0 : progressed ? 2 * PROMPT : REST;
  return Math.max(spacing, after, rest);
}

/** A lease that cannot be ended runs out by itself. Failing here would post a sent message again. */
async function settle(ending: Promise<void>): Promise<void> {
  await ending.catch((error: unknown) => {
    log.warn('Could not end a lease', { cause: messageOf(error) });
  });
}

async function sendInTurn(
  table: Table,
  { label, spacing }: Destination,
  values: Values,
  send: Send,
  claim: HeldLease,
): Promise<Delivery> {
  const turn = await takeTurn(table, values.target);
  if (typeof turn === 'number') return { outcome: 'deferred', cause: `${label} is busy or slow`, after: turn };
  const began = Date.now();
  const result = await send({ ...values, table, timeLeft: () => began + TURN - Date.now() }).catch(
    (error: unknown): PostResult => ({ outcome: 'retry', cause: messageOf(error) }),
  );
  const pause = pauseAfter(result, Date.now() - began, spacing);
  // First of all, since a crash between the post and this write is the one way to a duplicate.
  if (result.outcome === 'sent') await settle(claim.finish());
  await settle(turn.release(pause));
  return result.outcome === 'retry' && result.progressed ? { ...result, after: pause } : result;
}

async function valuesOf(read: ReadStored, route: Route, { stored, signing }: Destination): Promise<Read<Values>> {
  if (route.type === 'email') return ok({ target: route.address, signing: '' });
  const [first, second] = locationsOf(route);
  const target = first && stored ? await read(first, stored) : ok('');
  if (!target.ok) return target;
  const secret = second && signing ? await read(second, signing) : ok('');
  return secret.ok ? ok({ target: target.value, signing: secret.value }) : secret;
}

/** Posts a message unless its id has been posted, however many copies and notifiers there are. */
export async function deliver(
  { config, table, readStored, runbookUrl }: Courier,
  message: QueuedMessage,
  route: Route,
  context: Pick<Context, 'getRemainingTimeInMillis'>,
): Promise<Delivery> {
  if (context.getRemainingTimeInMillis() < DELIVERY_TIME) {
    return { outcome: 'deferred', cause: 'Too little time was left in this batch', after: 0 };
  }
  const destination = destinationOf(route.type);
  let send: Send;
  try {
    send = destination.prepare(
      message.alarm ? { ...message, alarm: { ...message.alarm, runbookUrl } } : message,
      route,
      config,
    );
  } catch (error) {
    return { outcome: 'refused', cause: `The message cannot be drawn for ${destination.label}: ${messageOf(error)}` };
  }
  const values = await valuesOf(readStored, route, destination);
  if (!values.ok) return { outcome: 'refused', cause: values.reason };

  const claim = await takeLease(table, `delivery#${message.id}`, LEASE);
  if (claim.status === 'done') return { outcome: 'duplicate' };
  if (claim.status !== 'ours') {
    return { outcome: 'retry', cause: 'Another notifier holds this alert', after: claim.until - Date.now() };
  }
  const result = await sendInTurn(table, destination, values.value, send, claim);
  if (result.outcome !== 'sent') await settle(claim.release(0));
  return result;
}
