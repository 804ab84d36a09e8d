import { TEST_ALARM_REASON } from '../../../model/deployment';
import { SECOND } from '../../../model/time';
import { fingerprint } from '../../alerts/decision';
import type { Destination, PostResult } from '../destination';
import { postJson, resultOf, type Answer } from '../http';
import type { QueuedMessage } from '../queued-message';
import { isLoopback, unwrap, urlIn, type Parsed } from '../stored-value';
import { signedHeaders, SIGNING_SECRET } from './signature';

const SLOW_DOWN = 30 * SECOND;

function parseUrl(stored: string): Parsed {
  const value = unwrap(stored);
  if (value === '') return { problem: 'it is empty' };
  const url = urlIn(value);
  if (!url) return { problem: "it is not a URL. Store the receiver's whole address, from https:// on" };
  if (url.protocol !== 'https:' && !isLoopback(url)) return { problem: 'it is not HTTPS. Store an https:// URL' };
  if (url.username || url.password) {
    return { problem: 'it has a user name or a password. Leave them out, and let the receiver check the signature' };
  }
  return { value: url.href };
}

/** An alarm has the fields that all alerts share, so that a receiver can go by `kind`. */
function bodyOf({ id, createdAt, body, alarm }: QueuedMessage, route: string, accountName?: string): string {
  if (!alarm) return body;
  const isTest = alarm.NewStateReason === TEST_ALARM_REASON;
  const isFiring = alarm.NewStateValue === 'ALARM';
  return JSON.stringify({
    schemaVersion: 1,
    id,
    createdAt: Date.parse(createdAt) ? new Date(createdAt).toISOString() : createdAt,
    account: alarm.AWSAccountId,
    accountName,
    route,
    source: 'cloudwatch',
    kind: 'alarm',
    severity: isFiring && !isTest ? 'critical' : 'info',
    title: isTest ? 'patchwatch test alarm' : `${alarm.AlarmName} ${isFiring ? 'is firing' : 'has cleared'}`,
    alarm: JSON.parse(body) as unknown,
  });
}

/** The specification retries every failure but 410, since a receiver's 4xx is often a deploy that went wrong. */
function resultFor(answer: Answer | undefined): PostResult {
  const result = resultOf('The webhook', answer);
  if (!answer || result.outcome === 'sent') return result;
  const { status, after = [429, 502, 504].includes(status) ? SLOW_DOWN : undefined } = answer;
  if (status === 410) return result;
  const advice = status < 400 ? '. Redirects are not followed, so store the final URL' : '';
  return { outcome: 'retry', cause: result.cause + advice, after };
}

export const webhook: Destination<'webhook'> = {
  label: 'The webhook',
  stored: { what: "a webhook's URL", paste: "the receiver's URL", parse: parseUrl },
  signing: SIGNING_SECRET,
  spacing: 0,
  prepare(message, { name }, { accountName }) {
    const body = bodyOf(message, name, accountName);
    // Anyone who may publish to the topic chooses the id, and the header's must have no full stop.
    const id = /^[\w-]+$/.test(message.id) ? message.id : fingerprint(message.id);
    return async ({ target, signing }) =>
      resultFor(await postJson(target, body, signedHeaders(signing, id, body, Date.now())));
  },
};
