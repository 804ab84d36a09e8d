/** What the feeds say of a flaw itself, whichever images have it. */
import { unique } from '../model/collections';
import { FLAW_FEEDS, type FeedStatus } from '../model/flaw';
import type { FlawData } from './data';
import { advisoriesNaming } from './verdict';

export interface FlawFacts {
  readonly id: string;
  /** Whether it is in CISA's catalog. Absent when that was not read. */
  readonly knownExploited?: boolean;
  /** The day on which it entered the catalog, as YYYY-MM-DD. */
  readonly exploitedSince?: string;
  /** The ids of the advisories that name it, among those that were read. */
  readonly advisories: readonly string[];
}

export function factsOf(data: FlawData, id: string): FlawFacts {
  const { value: catalog, doubt } = data.exploited;
  const since = catalog?.[id];
  // An old copy cannot show that a flaw is still not exploited.
  const isSure = since !== undefined || (catalog !== undefined && doubt === undefined);
  return {
    id,
    knownExploited: isSure ? since !== undefined : undefined,
    exploitedSince: since === '' ? undefined : since,
    advisories: unique(advisoriesNaming(data, ['core', 'nvidia', 'bottlerocket'], id).map((advisory) => advisory.id)),
  };
}

/** Why an answer from this data is incomplete: a clause for each feed that failed, or one if all are switched off. */
export function failuresIn({ exploited, advisories, feeds, offline }: FlawData): string[] {
  if (!offline) return feeds.flatMap((status) => failureOf(status) ?? []);
  // The doubt says what switched them off.
  return [[exploited, ...Object.values(advisories)].find(({ doubt }) => doubt)?.doubt ?? 'the feeds are switched off'];
}

export function failureOf({ feed, failure }: FeedStatus): string | undefined {
  return failure && `${FLAW_FEEDS[feed]} could not be read (${failure})`;
}
