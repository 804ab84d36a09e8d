import { decodeText, SAVE_AS_UTF8, undecodedLine } from '../text/decode';
import type { Place } from './result';

export const MAX_BYTES = 2 * 1024 * 1024;
export const MAX_NESTING = 100;
export const TOO_DEEP = `the file is nested more than ${MAX_NESTING} levels deep`;
export const ENCRYPTED = 'the file is encrypted: run git-crypt unlock';

export interface SourceFile {
  /** As reports name it. A symbolic link is named by its target. */
  readonly file: string;
  readonly bytes: Buffer;
  /** Has the offsets of the decoded file. */
  readonly text: string;
  placeAt(offset: number): Place;
}

/** A file that cannot be understood. It is reported as unchecked. */
export class UnreadableFile extends Error {
  constructor(
    reason: string,
    readonly line?: number,
  ) {
    super(reason);
  }
}

/** What a piece of work gives, or why its file cannot be understood. */
export function attempt<T>(work: () => T): T | UnreadableFile {
  try {
    return work();
  } catch (error) {
    if (error instanceof UnreadableFile) return error;
    throw error;
  }
}

export function sourceFileOf(file: string, bytes: Buffer): SourceFile {
  // Old line ends and pasted no-break spaces are swapped one for one, so that no offset moves.
  const text = decodeText(bytes)
    .replace(/\r(?!\n)/g, '\n')
    .replaceAll('\u00a0', ' ');
  let breaks: number[] | undefined;
  return {
    file,
    bytes,
    text,
    placeAt(offset) {
      breaks ??= Array.from(text.matchAll(/\n/g), ({ index }) => index);
      let [low, high] = [0, breaks.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((breaks[middle] ?? 0) < offset) low = middle + 1;
        else high = middle;
      }
      return { file, line: low + 1 };
    },
  };
}

/** A name or a tag that did not decode would match no snooze, so such a file is neither judged nor edited. */
export function refuseUndecoded({ bytes, text }: SourceFile, isComment?: (offset: number) => boolean): void {
  // Saving ciphertext as UTF-8 would destroy it.
  if (text.startsWith('\0GITCRYPT\0')) throw new UnreadableFile(ENCRYPTED, 1);
  const line = undecodedLine(bytes, text, isComment);
  if (line !== undefined) throw new UnreadableFile(`the file is not UTF-8 text at this line: ${SAVE_AS_UTF8}`, line);
}
