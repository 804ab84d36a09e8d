import type * as z from 'zod';
import { prepareProxy } from '../aws/proxy';
import { failure, ok, type Read } from '../model/read';
import { MEGABYTE } from '../model/size';
import { SECOND } from '../model/time';

/** From the request to the last byte. */
const TIMEOUT = 8 * SECOND;
/** After unpacking. */
const MOST_MEGABYTES = 8;

interface Reply {
  readonly ok: boolean;
  readonly status: number;
  readonly body: AsyncIterable<Uint8Array> | null;
}

/** Node's own `fetch` ignores the proxy variables. */
async function get(url: string, proxied: boolean): Promise<Reply> {
  const init = { headers: { accept: 'application/json' }, signal: AbortSignal.timeout(TIMEOUT) };
  if (!proxied) return fetch(url, init);
  const { fetchByProxy } = await import('./proxy');
  return fetchByProxy(url, init);
}

/** Nothing if it is too large. */
async function textOf({ body }: Reply): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MOST_MEGABYTES * MEGABYTE) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Reads a public feed. One that is down, slow or not understood is a failure. Only a bad proxy variable throws. */
export async function fetchJson<T>(url: string, schema: z.ZodType<T>): Promise<Read<T>> {
  const proxied = prepareProxy();
  try {
    const response = await get(url, proxied);
    const body = await textOf(response);
    if (!response.ok) return failure('transient', `the feed answered HTTP ${response.status}`);
    if (body === undefined) return failure('other', `the feed's answer is larger than ${MOST_MEGABYTES} MB`);
    return ok(schema.parse(JSON.parse(body)));
  } catch (error) {
    const { name } = error as Error;
    if (name === 'SyntaxError' || name === 'ZodError') return failure('other', "the feed's answer is not understood");
    if (name === 'TimeoutError') return failure('transient', 'the feed timed out');
    return failure('transient', `the feed${proxied ? ' or the proxy' : ''} could not be reached`);
  }
}
