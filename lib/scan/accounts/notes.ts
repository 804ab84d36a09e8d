/** Keeps what many accounts repeat from swamping a report. */
import { groupBy, unique } from '../../model/collections';
import { EVERY, type Note } from '../../model/finding';
import { FLAW_NOTE, type FeedStatus } from '../../model/flaw';
import { plural, someOf } from '../../text/prose';
import { feedNote, FEEDS_OFF } from '../flaws/notes';

/** Up to this many accounts keep a note each. */
const MOST_REPEATS = 3;

/** The same words about no one cluster, as when the role lacks a grant everywhere. */
function fold(same: readonly [Note, ...Note[]]): readonly Note[] {
  const [first] = same;
  const names = unique(same.map(({ account }) => account));
  if (names.length <= MOST_REPEATS) return same;
  const region = same.every((note) => note.region === first.region) ? first.region : EVERY;
  const text = `${first.text} This holds in ${plural(names.length, 'account')}: ${someOf(names, MOST_REPEATS)}.`;
  return [{ ...first, region, text, names }];
}

/** `feeds` are those of all the accounts, which get one note between them. */
export function mergeNotes(notes: readonly Note[], feeds: readonly FeedStatus[] = []): Note[] {
  const onFeeds = notes.find(({ code }) => code === FLAW_NOTE.unchecked);
  const alike = groupBy(
    notes.filter(({ code }) => code !== FLAW_NOTE.unchecked),
    (note) => (note.cluster === undefined && !note.names ? `${note.code}/${note.text}` : note),
  );
  return [
    ...(onFeeds ? [{ ...onFeeds, ...feedNote({ feeds, offline: onFeeds.text.startsWith(FEEDS_OFF) }) }] : []),
    ...[...alike.values()].flatMap(fold),
  ];
}
