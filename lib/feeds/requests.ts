import pLimit, { type Limit } from 'p-limit';
import { download, NOT_UNDERSTOOD, TIMED_OUT, type Fetch } from './download';
import { FeedError, type Get } from './feed';

const AT_ONCE_FOR_A_HOST = 8;

/** The requests of one run. It gives each family of feeds its `get`. */
export function openRequests(signal?: AbortSignal): (family: string, byProxy?: Fetch) => Get {
  const queues = new Map<string, Limit>();
  /** By host and family, since one mirror may serve every feed, and fail for only one. */
  const givenUp = new Map<string, FeedError>();

  return (family, byProxy) => async (url, limits) => {
    const { origin, protocol } = new URL(url);
    // One feed names the URL of the next.
    if (!/^https?:$/.test(protocol)) throw new FeedError(NOT_UNDERSTOOD);
    const queue = queues.get(origin) ?? pLimit(AT_ONCE_FOR_A_HOST);
    queues.set(origin, queue);
    const key = `${origin} ${family}`;
    return queue(async () => {
      const earlier = givenUp.get(key);
      if (earlier) throw earlier;
      try {
        return await download(url, { ...limits, byProxy, signal });
      } catch (error) {
        if (error instanceof FeedError && (error.failure === TIMED_OUT || error.failure.kind === 'throttled')) {
          givenUp.set(key, error);
        }
        throw error;
      }
    });
  };
}
