/** Says once in a message what holds for several of its items. */
import type { AlertFinding } from '../../../model/alert';
import { groupBy, unique } from '../../../model/collections';
import { partsOfFix } from '../../../text/findings';
import { placeName } from './finding-lines';
import { line, prose, textOf, type Line } from './lines';
import { placeList, type View } from './view';

/** From so many pools on, one command to check a drain stands for the others. */
const MANY_DRAINS = 3;
const MOST_NOTES = 6;
/** Anything shorter takes less room under each item than a list of those items would. */
const SHORTEST_SHARED = 50;

export interface Repeats {
  /** A finding without what the lines say for it. */
  readonly strip: (finding: AlertFinding) => AlertFinding;
  readonly lines: readonly Line[];
}

/** Advice that ends in a command stays with that command. */
function adviceOf(finding: AlertFinding): string[] {
  const { advice, command } = partsOfFix(finding);
  return advice !== undefined && command === undefined && !advice.includes('`') ? [advice] : [];
}

export function repeatsAmong(view: View, findings: readonly AlertFinding[]): Repeats {
  const said = findings.flatMap((finding) =>
    unique([...(finding.notes ?? []).slice(0, MOST_NOTES), ...adviceOf(finding)]).map((text) => ({ text, finding })),
  );
  const repeated = new Map(
    [...groupBy(said, ({ text }) => text)].filter(
      ([text, { length }]) => length > 1 && (length === findings.length || text.length >= SHORTEST_SHARED),
    ),
  );
  const [firstDrain, ...drains] = findings.filter(({ drain }) => drain && drain.verdict === undefined);
  const likewise = new Set(drains.length + 1 >= MANY_DRAINS ? drains : []);
  const whom = (same: readonly { finding: AlertFinding }[]): string => {
    const places = same.map(({ finding }) => ({ account: finding.account, name: placeName(finding) }));
    return same.length === findings.length
      ? 'each of these'
      : placeList(view, places, Infinity, 0).map(textOf).join('');
  };
  return {
    strip: (finding) => ({
      ...finding,
      notes: finding.notes?.slice(0, MOST_NOTES).filter((note) => !repeated.has(note)),
      ...(adviceOf(finding).some((advice) => repeated.has(advice)) && { fix: '' }),
      ...(likewise.has(finding) && { drain: undefined }),
    }),
    lines: [
      ...[...groupBy(repeated, ([, same]) => whom(same))].flatMap(([who, texts]) =>
        texts.map(([text], i) => line`${i === 0 && `For ${who}: `}${prose(text, 700)}`),
      ),
      ...(firstDrain && likewise.size > 0
        ? [[`Check each pool's drain first, as shown for ${placeName(firstDrain)}.`]]
        : []),
    ],
  };
}
