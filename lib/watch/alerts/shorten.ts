/** Makes an item that is too large for its alert smaller, so that none has to be dropped for its size. */
import type { AlertFinding, HealthNotice } from '../../model/alert';
import { isRecord } from '../../model/collections';
import type { Tags, Unchecked } from '../../model/finding';
import { truncate } from '../../text/prose';

/** Bytes of JSON. An ordinary item is well under the first. */
const MOST = { item: 3000, tags: 600, text: 600 };
const LONGEST_LIST = 4;

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function clipText(text: string): string {
  let length = MOST.text;
  while (bytesOf(truncate(text, length)) > MOST.text) length = Math.floor(length * 0.8);
  return truncate(text, length);
}

/** Cuts every text and every list, however deep. */
function clip<T>(value: T): T {
  if (typeof value === 'string') return clipText(value) as T;
  if (Array.isArray(value)) return value.slice(0, LONGEST_LIST).map(clip) as T;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, clip(part)])) as T;
}

/** The shortest tags, each of them whole. */
function someTags(tags: Tags = {}): Tags {
  let left = MOST.tags;
  const shortestFirst = Object.entries(tags).sort((a, b) => bytesOf(a) - bytesOf(b));
  return Object.fromEntries(shortestFirst.filter((tag) => (left -= bytesOf(tag)) >= 0));
}

function shorten<T extends Unchecked | AlertFinding>(item: T, further: (item: T) => T): T {
  if (bytesOf(item) <= MOST.item) return item;
  const short = { ...item, tags: someTags(item.tags), shortened: true };
  return bytesOf(short) <= MOST.item ? short : { ...further(short), tags: short.tags };
}

export function shortGap(gap: Unchecked): Unchecked {
  return shorten(gap, clip);
}

/** A command or a link is whole or absent, since half of one can do something else. */
export function shortFinding(finding: AlertFinding): AlertFinding {
  return shorten(finding, ({ fix, fixKind, fixParts, drain, blocker, links, ...rest }) => {
    const whole = { fix, fixKind, fixParts, drain, blocker, links };
    const pointer = {
      fix: 'The fix is too long to show: run `patchwatch scan`.',
      fixKind: 'advice',
      fixParts: null,
    } as const;
    return { ...clip(rest), ...(bytesOf(whole) <= 2 * MOST.item ? whole : pointer) };
  });
}

export function shortNotice(notice: HealthNotice, bytes = MOST.item): HealthNotice {
  return bytesOf(notice) <= bytes ? notice : clip(notice);
}
