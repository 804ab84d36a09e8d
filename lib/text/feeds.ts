/** How a report states the age of its data on flaws. */
import { groupBy } from '../model/collections';
import { FLAW_FEEDS, type FeedStatus } from '../model/flaw';
import { elapsed, MINUTE } from '../model/time';
import { formatDuration } from './durations';
import { sentenceList } from './prose';

function stateOf({ readAt, failure }: FeedStatus, now: string): string {
  const minutes = readAt === undefined ? undefined : Math.floor(elapsed(readAt, now) / MINUTE);
  if (minutes === undefined) return failure === undefined ? 'not read' : `not read, since ${failure}`;
  const age = minutes < 1 ? 'less than a minute old' : `${formatDuration(minutes * MINUTE)} old`;
  return failure === undefined ? age : `${age}, since ${failure}`;
}

/** Feeds are named only where they differ. Nothing if no feed was needed. */
export function feedAges(feeds: readonly FeedStatus[] | undefined, now: string): string | undefined {
  const states = [...groupBy(feeds ?? [], (status) => stateOf(status, now))];
  const parts = states.map(([state, same]) => {
    const names = same.map(({ feed }) => FLAW_FEEDS[feed]);
    return states.length > 1 ? `${state} (${sentenceList(names, Infinity)})` : state;
  });
  return parts.length > 0 ? `Data on flaws: ${parts.join('; ')}.` : undefined;
}
