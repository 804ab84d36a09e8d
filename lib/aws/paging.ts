import { unique } from '../model/collections';
import { failure, type Listing } from '../model/read';
import { CHECK_PROXY, ENDLESS_REPLY } from './bad-reply';
import type { RegionApi, SendOptions } from './session';

/** Room for 200,000 instances in a region, or a million saved scans. */
const MOST_PAGES = 1000;

/** Reads every page of a listing, and keeps the earlier pages when one fails or the listing has no end. */
export async function readPages<T>(
  api: RegionApi,
  action: string,
  page: (token: string | undefined, options: SendOptions) => Promise<[T[] | undefined, string?]>,
): Promise<Listing<T>> {
  const items: T[] = [];
  const tokens = new Set<string>();
  const endless = (problem: string): Listing<T> => ({
    items: unique(items),
    failure: { ...failure('other', `${action} ${problem}; ${CHECK_PROXY}`), code: ENDLESS_REPLY },
  });
  for (let token: string | undefined; tokens.size < MOST_PAGES; tokens.add(token)) {
    const read = await api.call(action, (options) => page(token, options));
    if (!read.ok) return { items, failure: read };
    const [found = [], next] = read.value;
    if (next && tokens.has(next)) return endless('repeated a page, so its list is incomplete');
    for (const item of found) items.push(item);
    if (!next) return { items };
    token = next;
  }
  return endless(`had not ended after ${MOST_PAGES} pages`);
}

/** Splits a list to fit a call's limit. */
export function batches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
