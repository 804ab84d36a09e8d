/** `# patchwatch: KIND` and `# patchwatch: ignore`, by which the user settles a line. */
import { PIN_KINDS, type PinKind, type Place } from '../result';
import type { SourceFile } from '../source';

export type Marker = { readonly at: Place } & (
  | {
      readonly says: PinKind | 'ignore';
      /** The word that follows, which may name an add-on. */ readonly name?: string;
    }
  | { readonly says?: undefined; readonly word: string }
);

const OPENER = String.raw`(?:#|//|/\*|<!--|\{\{-? ?/\*|\{#|;|--)`;
const MARKER = new RegExp(String.raw`^(.*?)${OPENER}(.*?)\bpatchwatch\s*:\s*([\w-]+)(?: +([a-z][\w-]*))?`, 'i');
const NO_CODE = new RegExp(String.raw`^\s*(${OPENER}|$)`);

/** A comment speaks of its own line, or of the next line of code if it stands alone. */
export function markersOf({ file, text }: SourceFile): Marker[] {
  if (!/patchwatch\s*:/i.test(text)) return [];
  const lines = text.split('\n');
  return lines.flatMap((line, row): Marker[] => {
    const [, code = '', between = '', word, name] =
      (/patchwatch\s*:/i.test(line) && MARKER.exec(line.slice(-500))) || [];
    if (word === undefined) return [];
    const says = [...PIN_KINDS, 'ignore' as const].find((kind) => kind === word.toLowerCase().replaceAll('_', '-'));
    // A sentence about patchwatch is no instruction, where a single word was meant as one.
    if (!says) return name === undefined && between.trim() === '' ? [{ at: { file, line: row + 1 }, word }] : [];
    const below = code.trim() === '' ? lines.slice(row, row + 20).findIndex((one) => !NO_CODE.test(one)) : 0;
    return [{ at: { file, line: row + Math.max(0, below) + 1 }, says, name }];
  });
}
