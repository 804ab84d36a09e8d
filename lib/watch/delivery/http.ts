/** The one HTTP request that destinations make. */
import { HOUR, SECOND } from '../../model/time';
import type { PostResult } from './destination';

export const POST_TIMEOUT = 10 * SECOND;
const MOST_REPLY_BYTES = 4096;

export interface Answer {
  readonly status: number;
  /** The start of the reply. It may echo the URL or key, so it is for tests of its form and never for a cause. */
  readonly body: string;
  /** From Retry-After, in milliseconds. */
  readonly after?: number;
}

function retryAfter(header: string | null): number | undefined {
  const wait = /^\d+$/.test(header ?? '') ? Number(header) * SECOND : Date.parse(header ?? '') - Date.now();
  return Number.isNaN(wait) ? undefined : Math.min(Math.max(wait, SECOND), HOUR);
}

/** The status is the answer, so a reply that breaks off or never ends gives what came. */
async function startOf({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of body ?? []) {
      bytes = Buffer.concat([bytes, chunk as Uint8Array]);
      if (bytes.length >= MOST_REPLY_BYTES) break;
    }
  } catch {
    // What came is kept.
  }
  return bytes.toString('utf8', 0, MOST_REPLY_BYTES);
}

/** Posts JSON once, and follows no redirect. Gives undefined for no answer, since the errors of `fetch` can hold the URL. */
export async function postJson(
  url: string,
  body: string,
  headers: Readonly<Record<string, string>> = {},
): Promise<Answer | undefined> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': 'eks-patchwatch', ...headers },
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(POST_TIMEOUT),
  }).catch(() => undefined);
  if (!response) return undefined;
  const after = retryAfter(response.headers.get('retry-after'));
  return { status: response.status, after, body: await startOf(response) };
}

/** The usual rules: 2xx is sent; no answer, 408, 429 and 5xx are retried; the rest is refused. */
export function resultOf(who: string, answer: Answer | undefined): PostResult {
  if (!answer) return { outcome: 'retry', cause: `${who} could not be reached, or did not answer in time` };
  const { status, after } = answer;
  if (status >= 200 && status < 300) return { outcome: 'sent' };
  const cause = `${who} answered ${status}`;
  if (status === 429) return { outcome: 'retry', cause, after: after ?? 30 * SECOND };
  return status >= 500 || status === 408 ? { outcome: 'retry', cause, after } : { outcome: 'refused', cause };
}
