/** How much a medium holds, and how lines are cut to fit it. */
import { truncate } from '../../../text/prose';
import { textOf, type Line, type Paragraph } from './lines';

export interface Medium {
  /** What a line takes up, with its break, in the medium's own unit. */
  readonly sizeOf: (line: Line) => number;
  /** About how much the body of a message may take up. Each part has its share of that. */
  readonly room: number;
  /** The most that one paragraph may take up. */
  readonly longest: number;
}

/** The budgets of a message's parts are written for this much room. */
const USUAL_ROOM = 13_000;

export function scaled<Part extends string>({ room }: Medium, budget: Record<Part, number>): Record<Part, number> {
  const shares = Object.entries<number>(budget).map(([part, size]) => [part, Math.floor((size * room) / USUAL_ROOM)]);
  return Object.fromEntries(shares) as Record<Part, number>;
}

export function sizeOf(medium: Medium, lines: readonly Line[]): number {
  return lines.reduce((sum, line) => sum + medium.sizeOf(line), 0);
}

/** The break after the last line does not count. */
export function lengthOf(medium: Medium, paragraph: Paragraph): number {
  return sizeOf(medium, paragraph) - 1;
}

/** The first so many characters. A command or a link is kept whole or not at all. */
function leading([first, ...rest]: Line, length: number): Line {
  if (first === undefined) return [];
  const text = textOf(first);
  if (text.length <= length) return [first, ...leading(rest, length - text.length)];
  if (typeof first === 'string') return [truncate(text, length + 1).replace(/…?$/, '…')];
  return ['…'];
}

export function cut(medium: Medium, line: Line, most: number): Line {
  if (lengthOf(medium, [line]) <= most) return line;
  let [fits, tooLong] = [0, line.map(textOf).join('').length];
  while (tooLong - fits > 1) {
    const middle = Math.floor((fits + tooLong) / 2);
    if (lengthOf(medium, [leading(line, middle)]) <= most) fits = middle;
    else tooLong = middle;
  }
  return leading(line, fits);
}

/** The paragraphs of the leading items that fit in so much room. */
export function within<T>(
  medium: Medium,
  room: number,
  items: readonly T[],
  render: (item: T, index: number) => Paragraph,
): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let taken = 0;
  for (const item of items) {
    const paragraph = render(item, paragraphs.length);
    taken += sizeOf(medium, paragraph);
    if (taken - 1 > room) break;
    paragraphs.push(paragraph);
  }
  return paragraphs;
}

/** As `within`, for items of one line each. The first is cut to fit if need be. */
export function linesWithin<T>(medium: Medium, room: number, items: readonly T[], render: (item: T) => Line): Line[] {
  return within(medium, room, items, (item, i) => [i > 0 ? render(item) : cut(medium, render(item), room)]).flat();
}
