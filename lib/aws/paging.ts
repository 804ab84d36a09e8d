import type { Listing } from '../model/read';
import type { RegionApi } from './session';

/** Reads every page of a listing, and keeps the earlier pages when one fails. */
export async function readPages<T>(
  api: RegionApi,
  action: string,
  page: (token: string | undefined, options: { abortSignal: AbortSignal }) => Promise<[T[] | undefined, string?]>,
): Promise<Listing<T>> {
  const items: T[] = [];
  let token: string | undefined;
  do {
    const read = await api.call(action, (options) => page(token, options));
    if (!read.ok) return { items, failure: read };
    items.push(...(read.value[0] ?? []));
    token = read.value[1];
  } while (token);
  return { items };
}

/** Splits a list to fit a call's limit. */
export function batches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
