import { failure } from '../model/read';
import { FeedError, OFFLINE_CODE, type FeedReader } from './feed';

export interface ReaderOptions {
  /** Asks no feed, as `PATCHWATCH_OFFLINE` does. */
  readonly offline?: boolean;
  readonly signal?: AbortSignal;
}

export function openFeeds({ offline, signal }: ReaderOptions = {}): FeedReader {
  const get = async (url: string): Promise<Buffer> => {
    const reply = await fetch(url, { signal });
    if (reply.ok) return Buffer.from(await reply.arrayBuffer());
    throw new FeedError(
      failure(reply.status === 404 ? 'absent' : 'transient', `the feed answered HTTP ${reply.status}`),
    );
  };
  return {
    async read(feed) {
      if (offline === true || process.env.PATCHWATCH_OFFLINE) {
        return { ...failure('other', 'the feeds are switched off'), code: OFFLINE_CODE };
      }
      try {
        return { ok: true, value: await feed.load(get), readAt: new Date().toISOString() };
      } catch (error) {
        return error instanceof FeedError ? error.failure : failure('other', "the feed's answer is not understood");
      }
    },
  };
}
