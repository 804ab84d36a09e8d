import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { prepareProxy } from '../aws/proxy';
import type { Config } from '../config/config';
import type { Fetch } from '../feeds/download';
import type { FeedReader } from '../feeds/feed';
import { folderCache } from '../feeds/folder-cache';
import { openFeeds } from '../feeds/reader';

interface CliFeedOptions {
  readonly signal?: AbortSignal;
  readonly refresh?: boolean;
  /** `--offline` was given. */
  readonly offline?: boolean;
}

/** A container may run as a user who has no home. */
function homeCache(): string {
  try {
    return join(homedir(), '.cache');
  } catch {
    return '';
  }
}

/** XDG's rule is that an empty or relative path counts as unset. */
export function cacheFolder(): string | undefined {
  const base = [process.env.XDG_CACHE_HOME ?? '', homeCache()].find((path) => isAbsolute(path));
  return base && join(base, 'patchwatch', 'feeds');
}

/** Node's own `fetch` ignores the proxy variables. */
function proxy(): Fetch | undefined {
  return prepareProxy() ? async (url, init) => (await import('../feeds/proxy')).fetchByProxy(url, init) : undefined;
}

export function openCliFeeds(config: Config, { signal, refresh, offline }: CliFeedOptions = {}): FeedReader {
  const folder = cacheFolder();
  const cache = folder === undefined ? undefined : folderCache(folder);
  return openFeeds({ cache, signal, refresh, proxy, offline: offline ? '--offline' : config.feeds.offline });
}
