/** Reads the feeds of flaws, and keeps account of how each one served. */
import { OFFLINE_CODE, type Feed, type FeedReader } from '../../feeds/feed';
import { FLAW_FEEDS, type FeedStatus, type FlawFeed } from '../../model/flaw';
import { failure, ok, type Failure, type Read } from '../../model/read';
import type { FlawData, Given } from '../data';

export interface Sources {
  readonly whole: <T>(name: FlawFeed, feed: Feed<T>) => Promise<Given<T>>;
  /**
   * One release's file. An old copy serves as well as a new one. If the answer stands without it, it is not `needed`,
   * and its failure is not the feed's.
   */
  readonly file: <T>(name: FlawFeed, feed: Feed<T | null>, needed: boolean) => Promise<Read<T | null>>;
  readonly account: () => Pick<FlawData, 'feeds' | 'offline'>;
}

export function openSources(reader: FeedReader): Sources {
  const statuses = new Map<FlawFeed, FeedStatus>();
  let offline = false;

  const record = (feed: FlawFeed, readAt: string | undefined, failed: Failure | undefined, keep: 0 | -1): void => {
    const before = statuses.get(feed);
    const times = [before?.readAt, readAt].filter((time) => time !== undefined).sort();
    // A feed that is switched off, and of which there is no copy, has no status to show.
    offline ||= failed?.code === OFFLINE_CODE;
    if (failed?.code === OFFLINE_CODE && readAt === undefined) return;
    statuses.set(feed, { feed, readAt: times.at(keep), failure: before?.failure ?? failed?.reason });
  };
  const clause = (feed: FlawFeed, { code, reason }: Failure): string =>
    code === OFFLINE_CODE ? reason : `${FLAW_FEEDS[feed]} could not be read (${reason})`;

  return {
    async whole(name, feed) {
      const read = await reader.read(feed);
      const [copy, failed] = read.ok ? [read, read.stale] : [undefined, read];
      record(name, copy?.readAt, failed, 0);
      return { value: copy?.value, doubt: failed && clause(name, failed) };
    },
    async file(name, feed, needed) {
      const read = await reader.read(feed);
      const failed = !read.ok ? read : read.value === null ? read.stale : undefined;
      if (needed) record(name, read.ok && !failed ? read.readAt : undefined, failed, -1);
      return read.ok && !failed ? ok(read.value) : failure('transient', clause(name, failed as Failure));
    },
    account: () => ({
      feeds: Object.keys(FLAW_FEEDS).flatMap((feed) => statuses.get(feed as FlawFeed) ?? []),
      offline,
    }),
  };
}
