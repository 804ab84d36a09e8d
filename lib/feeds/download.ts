import { failure, type Failure } from '../model/read';
import { MEGABYTE } from '../model/size';
import { SECOND } from '../model/time';
import { FeedError, type Limits } from './feed';

/** GitHub's API refuses a request without a user agent, and the k3s channel server chooses its format by `accept`. */
const HEADERS = { 'user-agent': 'eks-patchwatch', accept: 'application/json, */*' };
const LARGEST_REFUSAL = 64 * 1024;

export const TIMED_OUT = failure('transient', 'the feed timed out');
export const NOT_UNDERSTOOD = failure('other', "the feed's answer is not understood");
const CUT_SHORT = failure('transient', "the feed's answer was cut short");
const STOPPED = failure('stopped', 'the run was stopped before the feed answered');

interface Reply {
  readonly ok: boolean;
  readonly status: number;
  readonly headers: { get(name: string): string | null };
  readonly body: AsyncIterable<Uint8Array> | null;
}

export type Fetch = (url: string, init: { headers: Record<string, string>; signal: AbortSignal }) => Promise<Reply>;

interface DownloadOptions extends Limits {
  readonly byProxy?: Fetch;
  readonly signal?: AbortSignal;
}

/** Nothing if it is too large. */
async function bodyOf({ headers, body }: Reply, mostBytes: number): Promise<Buffer | undefined> {
  if (Number(headers.get('content-length')) > mostBytes) return undefined;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** GitHub also answers a rate limit with 403, and for its secondary limits may say so only in the body. */
async function isRateLimit(reply: Reply): Promise<boolean> {
  const { status, headers } = reply;
  if (status !== 403) return status === 429;
  if (headers.get('x-ratelimit-remaining') === '0' || headers.get('retry-after') !== null) return true;
  return /rate limit/i.test((await bodyOf(reply, LARGEST_REFUSAL))?.toString() ?? '');
}

async function refusalIn(reply: Reply): Promise<Failure> {
  if (await isRateLimit(reply)) return failure('throttled', `the feed answered HTTP ${reply.status} (rate limited)`);
  return failure(reply.status === 404 ? 'absent' : 'transient', `the feed answered HTTP ${reply.status}`);
}

/** One request, with its redirects. It throws only a `FeedError`, whose reason holds nothing of the URL or the answer. */
export async function download(url: string, options: DownloadOptions): Promise<Buffer> {
  const { seconds = 8, megabytes = 8, byProxy, signal } = options;
  const [timer, done] = [AbortSignal.timeout(seconds * SECOND), new AbortController()];
  const ended = AbortSignal.any([timer, done.signal, ...(signal ? [signal] : [])]);
  let reply: Reply | undefined;
  try {
    reply = await (byProxy ?? fetch)(url, { headers: HEADERS, signal: ended });
    if (!reply.ok) throw new FeedError(await refusalIn(reply));
    if (reply.status === 206) throw new FeedError(CUT_SHORT);
    const body = await bodyOf(reply, megabytes * MEGABYTE);
    if (!body) throw new FeedError(failure('other', `the feed's answer is larger than ${megabytes} MB`));
    return body;
  } catch (error) {
    if (error instanceof FeedError) throw error;
    if (signal?.aborted) throw new FeedError(STOPPED);
    if (timer.aborted) throw new FeedError(TIMED_OUT);
    if (reply) throw new FeedError(CUT_SHORT);
    throw new FeedError(failure('transient', `the feed${byProxy ? ' or the proxy' : ''} could not be reached`));
  } finally {
    // An answer that was left unread would hold its connection, and with it the process.
    done.abort();
  }
}
