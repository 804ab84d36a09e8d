/** `# patchwatch: KIND` and `# patchwatch: ignore`, by which the user settles a line. */
import { basename } from 'node:path';
import { uniqueBy } from '../../model/collections';
import { placeOf, type Found } from '../found';
import { PIN_KINDS, type PinKind, type Place } from '../result';
import type { SourceFile } from '../source';
import { isDistribution, PLATFORMS } from '../versions';
import { recordPin, type Sighting } from './record';

export type Marker = { readonly at: Place } & (
  | {
      readonly says: PinKind | 'ignore';
      /** The word that follows, which may name an add-on. */ readonly name?: string;
    }
  | { readonly says?: undefined; readonly word: string }
);

const OPENER = String.raw`(?:#|//|/\*|<!--|\{\{-? ?/\*|\{#|;|--)`;
const MARKER = new RegExp(
  String.raw`^(.*?)${OPENER}(.*?)\bpatchwatch\s*:\s*([\w-]+)(?: +([a-z][\w-]*)(?=\s*(?:$|\*/|-->|#))| +([a-z]))?`,
  'i',
);
const NO_CODE = new RegExp(String.raw`^\s*(${OPENER}|$)`);

/** A comment speaks of its own line, or of the next line of code if it stands alone. */
export function markersOf({ file, text }: SourceFile): Marker[] {
  if (!/patchwatch\s*:/i.test(text)) return [];
  const lines = text.split('\n');
  return lines.flatMap((line, row): Marker[] => {
    const [, code = '', between = '', word, name, prose] =
      (/patchwatch\s*:/i.test(line) && MARKER.exec(line.slice(-500))) || [];
    if (word === undefined) return [];
    const says = [...PIN_KINDS, 'ignore' as const].find((kind) => kind === word.toLowerCase().replaceAll('_', '-'));
    // A sentence about patchwatch is no instruction, where a single word was meant as one.
    if (!says)
      return (name ?? prose) === undefined && between.trim() === '' ? [{ at: { file, line: row + 1 }, word }] : [];
    const below = code.trim() === '' ? lines.slice(row, row + 20).findIndex((one) => !NO_CODE.test(one)) : 0;
    return [{ at: { file, line: row + Math.max(0, below) + 1 }, says, name }];
  });
}

function ignore(found: Found, at: Place, isHere: (place: Place) => boolean): void {
  found.dismissed.push({ ...at, reason: 'a comment says to ignore it' });
  found.gaps = found.gaps.filter((gap) => !isHere(gap.at));
  found.findings = found.findings.filter(({ finding }) => !isHere(finding));
  found.uses = found.uses.filter(({ literal }) => !isHere(literal.at));
  // Nodes must not overtake a control plane that stays.
  for (const { kind, literal, follows } of found.uses) {
    if (!follows || !isHere(follows.at) || !(kind in PLATFORMS)) continue;
    const reason = `it follows ${placeOf(at)}, which is ignored`;
    found.blockers.push({ literal, reason, patches: isDistribution(kind) || undefined });
  }
}

/** `sightings` are the literals on the comment's line. Gives the one that it has made a pin. */
export function obey(found: Found, marker: Marker, sightings: readonly Sighting[]): Sighting | undefined {
  const { at, says } = marker;
  const isHere = ({ file, line }: Place): boolean => line === at.line && file === at.file;
  const refuse = (reason: string): void => {
    found.gap({ at, address: basename(at.file), resource: 'cluster' }, reason);
  };
  const read = found.uses.filter(({ literal }) => isHere(literal.at));
  const fitting = sightings.filter(({ shape }) => shape.kinds.some((kind) => kind === says));
  const [only, other] = uniqueBy(fitting, ({ spot }) => spot.literal.start);

  if (!says)
    refuse(
      `the comment "patchwatch: ${marker.word}" is not understood: write ignore, or one of ${PIN_KINDS.join(', ')}`,
    );
  else if (says === 'ignore') ignore(found, at, isHere);
  else if (read.some(({ kind }) => kind === says))
    found.uses = found.uses.map((use) =>
      read.includes(use) ? { ...use, literal: { ...use.literal, unproved: undefined } } : use,
    );
  else if (read[0]) refuse(`the comment says ${says}, but ${read[0].address} takes this as ${read[0].kind}`);
  else if (!only) refuse(`the comment says ${says}, but the line holds nothing of that kind`);
  else if (other) refuse(`the comment says ${says}, but the line holds several: give each a line of its own`);
  else {
    found.gaps = found.gaps.filter((gap) => !isHere(gap.at));
    recordPin(found, only, says, marker);
    return only;
  }
  return undefined;
}
