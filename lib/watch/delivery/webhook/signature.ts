/** Signing as the Standard Webhooks specification has it. */
import { createHmac } from 'node:crypto';
import { SECOND } from '../../../model/time';
import { unwrap, type Parsed, type StoredValue } from '../stored-value';

const PREFIX = 'whsec_';
const BYTES = { least: 24, most: 64 };
const MAKE = `Make one with: echo "${PREFIX}$(openssl rand -base64 32)"`;

const keyOf = (secret: string): Buffer => Buffer.from(secret.slice(PREFIX.length), 'base64');

function problemWith(secret: string): string | undefined {
  if (!secret.startsWith(PREFIX)) return `it does not begin with ${PREFIX}`;
  const key = keyOf(secret);
  // Node skips what is not base64, where a receiver would fail or read another key.
  const encoded = PREFIX + key.toString('base64');
  if (secret !== encoded && secret !== encoded.replace(/=+$/, '')) return `what follows ${PREFIX} is not base64`;
  if (key.length >= BYTES.least && key.length <= BYTES.most) return undefined;
  return `its key is too ${key.length < BYTES.least ? 'short' : 'long'}: it must have ${BYTES.least} to ${BYTES.most} bytes`;
}

/** One secret, or two while one replaces the other. */
function parse(stored: string): Parsed {
  const secrets = unwrap(stored, /^\W*whsec_/)
    .split(/[\s,]+/)
    .filter(Boolean);
  if (secrets.length === 0) return { problem: `it is empty. ${MAKE}` };
  const problem = secrets.map(problemWith).find(Boolean);
  if (problem) return { problem: `${problem}. ${MAKE}` };
  if (secrets.length > 2) return { problem: 'it holds more than two secrets. Keep the new one and the last' };
  return { value: secrets.join(' ') };
}

export const SIGNING_SECRET: StoredValue = { what: 'a signing secret', paste: 'the signing secret', parse };

/** `secrets` is as `SIGNING_SECRET` parsed it. */
export function signedHeaders(secrets: string, id: string, body: string, now: number): Record<string, string> {
  const timestamp = String(Math.floor(now / SECOND));
  const sign = (secret: string): string =>
    `v1,${createHmac('sha256', keyOf(secret)).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': secrets.split(' ').map(sign).join(' '),
  };
}
