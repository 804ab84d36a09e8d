import { failure, type Failure } from '../model/read';
import { elapsed, MINUTE } from '../model/time';
import { entryName, readCopy, writeCopy, type FeedCache } from './cache';
import { NOT_UNDERSTOOD, type Fetch } from './download';
import { FeedError, OFFLINE_CODE, SWITCHED_OFF, type Copy, type Feed, type FeedReader } from './feed';
import { openRequests } from './requests';

const FRESH_FOR = 30 * MINUTE;
/** Machines that share a cache differ a little. A copy from further in the future would stay fresh for too long. */
const CLOCK_SKEW = MINUTE;

export interface ReaderOptions {
  /** @default - nothing outlasts the run */
  readonly cache?: FeedCache;
  /** Asks no feed, as `PATCHWATCH_OFFLINE` does. `true` stands for the setting, and a flag is given by its name. */
  readonly offline?: boolean | '--offline';
  /** No copy counts as fresh, unless its feed has a `freshFor` of its own. */
  readonly refresh?: boolean;
  readonly signal?: AbortSignal;
  /** The way through a proxy, if one is set. The CLI passes it in, so that the functions do not hold the library. */
  readonly proxy?: () => Fetch | undefined;
}

function switchedOff(offline: ReaderOptions['offline']): Failure | undefined {
  const byVariable = !/^(0|false|no|off)?$/i.test(process.env.PATCHWATCH_OFFLINE?.trim() ?? '');
  if (!offline && !byVariable) return undefined;
  const by = offline === true ? 'feeds.offline' : offline || 'PATCHWATCH_OFFLINE';
  return { ...failure('other', `${SWITCHED_OFF} by ${by}`), code: OFFLINE_CODE };
}

/** The reader of one run: it remembers each answer, and each host that it has given up on. */
export function openFeeds({ cache, offline, refresh, signal, proxy }: ReaderOptions = {}): FeedReader {
  const off = switchedOff(offline);
  const getFor = openRequests(signal);
  const answers = new Map<string, Promise<Copy<unknown> | Failure>>();

  function isFresh<T>({ freshFor }: Feed<T>, { value, readAt }: Copy<T>): boolean {
    const age = elapsed(readAt, new Date());
    return age > -CLOCK_SKEW && Math.max(0, age) < (freshFor?.(value) ?? (refresh || off ? 0 : FRESH_FOR));
  }

  async function load<T>(feed: Feed<T>, earlier?: T): Promise<Copy<T> | Failure> {
    const get = getFor(feed.source ?? feed.url, proxy?.());
    try {
      return { ok: true, value: await feed.load(get, earlier), readAt: new Date().toISOString() };
    } catch (error) {
      return error instanceof FeedError ? error.failure : NOT_UNDERSTOOD;
    }
  }

  async function answer<T>(feed: Feed<T>, name: string): Promise<Copy<T> | Failure> {
    const earlier = cache && (await readCopy<T>(cache, name));
    if (earlier && isFresh(feed, earlier)) return earlier;
    const read = off ?? (await load(feed, earlier?.value));
    if (!read.ok) return earlier ? { ...earlier, stale: read } : read;
    if (cache) await writeCopy(cache, name, read);
    return read;
  }

  return {
    read<T>(feed: Feed<T>): Promise<Copy<T> | Failure> {
      const name = entryName(feed);
      if (!answers.has(name)) answers.set(name, answer(feed, name));
      return answers.get(name) as Promise<Copy<T> | Failure>;
    },
  };
}
