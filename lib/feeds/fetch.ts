import type * as z from 'zod';
import { failure, ok, type Read } from '../model/read';
import { SECOND } from '../model/time';

const TIMEOUT = 8 * SECOND;

/** Reads a public feed. Never throws: a feed that is down, slow or not understood is a failure like any other. */
export async function fetchJson<T>(url: string, schema: z.ZodType<T>): Promise<Read<T>> {
  try {
    const response = await fetch(url, {
      headers: { accept: 'application/json' },
      signal: AbortSignal.timeout(TIMEOUT),
    });
    const body = await response.text();
    if (!response.ok) return failure('transient', `the feed answered HTTP ${response.status}`);
    return ok(schema.parse(JSON.parse(body)));
  } catch (error) {
    const { name } = error as Error;
    if (name === 'SyntaxError' || name === 'ZodError') return failure('other', "the feed's answer is not understood");
    return failure('transient', name === 'TimeoutError' ? 'the feed timed out' : 'the feed could not be reached');
  }
}
