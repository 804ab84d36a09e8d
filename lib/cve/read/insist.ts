import type { Copy, Feed, FeedReader } from '../../feeds/feed';
import type { Failure } from '../../model/read';
import { elapsed, MINUTE } from '../../model/time';
import { amazonLinuxFeed, bottlerocketFeed, type Advisories, type FeedUrls } from './feeds';

const SILENCE_HOLDS_FOR = 5 * MINUTE;

interface Readers {
  readonly cached: FeedReader;
  readonly fresh: FeedReader;
}

/** People ask about a flaw in the very hour when its advisory comes out, so a copy that lacks one is soon too old. */
export function insistOn(ids: readonly string[], { cached, fresh }: Readers, urls: FeedUrls, now: Date): FeedReader {
  const feeds = [amazonLinuxFeed(urls, 'core'), amazonLinuxFeed(urls, 'nvidia'), bottlerocketFeed(urls)];
  const namesAll = ({ advisories }: Advisories): boolean =>
    ids.every((id) => advisories.some(({ cves }) => cves.includes(id)));
  return {
    async read<T>(feed: Feed<T>): Promise<Copy<T> | Failure> {
      const copy = await cached.read(feed);
      if (!copy.ok || copy.stale || elapsed(copy.readAt, now) < SILENCE_HOLDS_FOR) return copy;
      const isSilent = feeds.some(({ url }) => url === feed.url) && !namesAll(copy.value as Advisories);
      return isSilent ? fresh.read(feed) : copy;
    },
  };
}
