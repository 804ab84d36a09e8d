import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { isRecord } from '../model/collections';
import { MEGABYTE } from '../model/size';
import type { Copy, Feed } from './feed';

/** Raise it whenever a feed's `load` boils down to something else. An entry of any other version is a miss. */
const CACHE_VERSION = 1;
const LARGEST_ENTRY = 64 * MEGABYTE;

/** Where the copies are kept. Either call may throw, which costs only speed. */
export interface FeedCache {
  readonly read: (name: string) => Promise<Uint8Array | undefined>;
  /** A reader sees the whole entry or the one before it. */
  readonly write: (name: string, bytes: Uint8Array) => Promise<void>;
}

/** A digest, since a URL may carry a token. It has no `.json`, by which `history` knows a scan in a copy of the bucket. */
export function entryName({ source, url }: Pick<Feed<unknown>, 'source' | 'url'>): string {
  const digest = createHash('sha256').update(JSON.stringify([source, url]));
  return `${digest.digest('hex').slice(0, 32)}.gz`;
}

/** Nothing for an entry that is damaged, which gzip's checksum shows, or that is not this version's copy of this feed. */
export async function readCopy<T>(cache: FeedCache, name: string): Promise<Copy<T> | undefined> {
  try {
    const bytes = await cache.read(name);
    const entry: unknown = bytes && JSON.parse(gunzipSync(bytes, { maxOutputLength: LARGEST_ENTRY }).toString());
    if (!isRecord(entry) || entry.version !== CACHE_VERSION || entry.name !== name) return undefined;
    return { ok: true, value: entry.value as T, readAt: new Date(String(entry.readAt)).toISOString() };
  } catch {
    return undefined;
  }
}

export async function writeCopy(cache: FeedCache, name: string, { readAt, value }: Copy<unknown>): Promise<void> {
  const bytes = gzipSync(JSON.stringify({ version: CACHE_VERSION, name, readAt, value }));
  await cache.write(name, bytes).catch(() => undefined);
}
