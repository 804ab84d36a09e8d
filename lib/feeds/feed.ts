import type { Failure } from '../model/read';

export interface Limits {
  /** From the request to the last byte. @default 8 */
  readonly seconds?: number;
  /** After any unpacking that HTTP does. @default 8 */
  readonly megabytes?: number;
}

/** Gives the bytes at a URL, or throws a `FeedError`. A 404 is of the kind `absent`. */
export type Get = (url: string, limits?: Limits) => Promise<Buffer>;

export class FeedError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.reason);
  }
}

/** One thing to read from the public internet. */
export interface Feed<T> {
  /** Where it starts, which also names its copy in the cache. */
  readonly url: string;
  /**
   * Names its family, such as its key under `feeds`. Once a request of a family has timed out or met a rate limit, the
   * run sends no more of them to that host. Families share no copies. @default - it is a family of its own
   */
  readonly source?: string;
  /** Boils it down to plain JSON, which is what is cached. Any error but a `FeedError` means "not understood". */
  readonly load: (get: Get, earlier?: T) => Promise<T>;
  /** For how many milliseconds a copy serves without a request. @default - half an hour */
  readonly freshFor?: (value: T) => number | undefined;
}

export interface Copy<T> {
  readonly ok: true;
  readonly value: T;
  /** When it came from the feed. */
  readonly readAt: string;
  /** Why this copy, which is no longer fresh, stands in for the feed. */
  readonly stale?: Failure;
}

/** The failure of every read while the feeds are switched off. */
export const OFFLINE_CODE = 'Offline';
/** How its reason starts, which is all that a saved scan keeps of it. */
export const SWITCHED_OFF = 'the feeds are switched off';

export interface FeedReader {
  /** Asks for each URL at most once. Only a bad proxy variable throws. */
  readonly read: <T>(feed: Feed<T>) => Promise<Copy<T> | Failure>;
}
