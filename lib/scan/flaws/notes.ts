/** What a scan could not say about flaws, and the urgent ones that it has no fix for. */
import type { FlawData } from '../../cve/data';
import { contentsOf, doubtAbout } from '../../cve/verdict';
import { URGENCY_WORDS } from '../../cve/words';
import { groupBy, unique } from '../../model/collections';
import type { Note } from '../../model/finding';
import { FLAW_FEEDS, FLAW_NOTE, type FeedStatus } from '../../model/flaw';
import { isLasting } from '../../model/read';
import { isoDay } from '../../model/time';
import { plural, someOf } from '../../text/prose';
import type { Pool } from '../pools';
import { coveredImageOf, NOT_COVERED } from './covered';
import type { Flaws } from './exposure';
import { urgentIn } from './urgent';

type Said = Pick<Note, 'cluster' | 'code' | 'text' | 'names'>;

function failureOf({ feed, failure, readAt }: FeedStatus): string[] {
  const copy = readAt === undefined ? '' : `, so its copy of ${isoDay(readAt)} stands in`;
  return failure === undefined ? [] : [`${FLAW_FEEDS[feed]} (feeds.${feed}) could not be read: ${failure}${copy}`];
}

export const FEEDS_OFF = 'Flaws were not checked, since the feeds are switched off.';

/** One note for all the feeds. */
export function feedNote({ feeds, offline }: Pick<FlawData, 'feeds' | 'offline'>): Said | undefined {
  const code = FLAW_NOTE.unchecked;
  const failures = feeds.flatMap(failureOf);
  if (offline) {
    const [oldest] = feeds.flatMap(({ failure, readAt }) => (failure === undefined ? [] : (readAt ?? []))).sort();
    const copy = oldest === undefined ? '' : ` Copies from as early as ${isoDay(oldest)} stand in for them.`;
    return { code, text: FEEDS_OFF + copy };
  }
  return failures.length > 0
    ? { code, text: `Flaws were not checked in full. ${failures.map(sentence).join(' ')}` }
    : undefined;
}

const sentence = (clause: string): string => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

/** What holds for some pools: `text` gets them, in words. Items with the same `key` make one note. */
interface Remark {
  readonly key: string;
  readonly code: string;
  readonly text: (pools: string) => string;
  readonly names?: readonly string[];
}

function unknown(what: string, reason: string): Remark {
  return {
    key: what + reason,
    code: FLAW_NOTE.unknown,
    text: (pools) => `${what} not checked on ${pools}, since ${reason}.`,
  };
}

function remarksOn(pool: Pool, flaws: Flaws): Remark[] {
  const covered = coveredImageOf(pool);
  if (!covered.ok) return covered.code === NOT_COVERED ? [unknown('Flaws were', covered.reason)] : [];
  const image = covered.value;
  const contents = contentsOf(flaws.data, image.line, image.label);
  const urgent = urgentIn(pool, image, flaws).flaws;

  const waiting = urgent.filter((one) => one.waiting !== undefined && image.target !== undefined);
  const unfixed = [...groupBy(waiting, (one) => one.waiting ?? '')].map(([why, some]): Remark => {
    const names = some.map(({ flaw }) => flaw.id);
    const ids = someOf(
      some.map(({ flaw }) => `${flaw.id} (${flaw.reasons.map((reason) => URGENCY_WORDS[reason]).join(', ')})`),
      3,
    );
    return { key: ids + why, code: FLAW_NOTE.unfixed, names, text: (pools) => `Exposed to ${ids}: ${pools}. ${why}` };
  });
  // The note on the feeds speaks for what they hide.
  if (!contents.ok) return [...(isLasting(contents) ? [unknown('Flaws were', contents.reason)] : []), ...unfixed];
  const open = doubtAbout(flaws.data, image.line) ? [] : urgent.filter(({ status }) => status === 'unknown');
  return [...open.map(({ flaw, reason = '' }) => unknown(`${flaw.id}, on your watch list, was`, reason)), ...unfixed];
}

/** For the pools of one region. Pools of which the same is true share a note. */
export function poolFlawNotes(pools: readonly Pool[], flaws: Flaws): Said[] {
  const remarks = pools.flatMap((pool) => remarksOn(pool, flaws).map((remark) => ({ ...remark, pool })));
  return [...groupBy(remarks, ({ key }) => key).values()].map((same) => {
    const [{ code, text, names }] = same;
    const places = unique(same.map(({ pool: { location } }) => `${location.cluster}/${location.resource}`));
    const which = places.length === 1 ? someOf(places) : `${plural(places.length, 'pool')} (${someOf(places, 3)})`;
    const clusters = unique(same.map(({ pool }) => pool.location.cluster));
    return { cluster: clusters.length === 1 ? clusters[0] : undefined, code, text: text(which), names };
  });
}
