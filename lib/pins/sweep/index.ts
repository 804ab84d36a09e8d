/** Accounts for each literal that is shaped like a pin, and that no reader has explained. */
import { basename, dirname } from 'node:path';
import { groupBy } from '../../model/collections';
import { fileType, isQuotation } from '../file-types';
import type { Files } from '../files';
import { placeOf, type Found, type Site } from '../found';
import { PIN_KINDS, type PinKind } from '../result';
import { attempt, UnreadableFile, type SourceFile } from '../source';
import type { Text } from '../value';
import { isDistribution, PLATFORMS } from '../versions';
import { markersOf, type Marker } from './comments';
import { PART_SHAPES } from './eks-parts';
import { Setters } from './setters';
import { isMention, type Shape } from './shape';
import { nameIn, Page, type Spot } from './spots';
import { VERSION_SHAPES } from './versions';

const SHAPES = [...PART_SHAPES, ...VERSION_SHAPES];
/** A file without one of these has none of the shapes, and most have none. */
const HINT = /1[._]\d|eksbuild|ami-|al2|v20\d{6}|bottlerocket@/;

const siteOf = ({ literal, key }: Spot, resource = 'cluster'): Site => ({
  at: literal.at,
  address: key || basename(literal.at.file),
  resource,
});

class Sweep {
  private readonly read: ReadonlyMap<string, readonly Text[]>;
  private readonly settled: ReadonlySet<string>;
  private readonly minors: ReadonlySet<string>;
  readonly setters: Setters;

  constructor(
    private readonly files: Files,
    private readonly found: Found,
  ) {
    const literals = [
      ...found.uses.map(({ literal }) => literal),
      ...found.gaps.flatMap(({ literal }) => literal ?? []),
    ];
    this.read = groupBy(literals, ({ at }) => placeOf(at));
    this.settled = new Set([
      ...found.dismissed.map(({ file, line }) => (line === undefined ? file : placeOf({ file, line }))),
      ...found.findings.flatMap(({ finding }) => (finding.check === 'pin-invalid' ? placeOf(finding) : [])),
    ]);
    this.minors = new Set(found.uses.flatMap(({ kind, literal }) => (kind === 'eks-version' ? literal.text : [])));
    this.setters = new Setters(found);
  }

  private pin(shape: Shape, spot: Spot, kind: PinKind, marker?: { name?: string }): void {
    const { resource, literal = spot.literal, ...details } = shape.describe?.(spot, kind) ?? {};
    const unproved =
      literal.unproved ??
      (marker ? undefined : `no reader shows it to be in force: if it is, add the comment "patchwatch: ${kind}"`);
    const addon = kind === 'eks-addon' ? (details.addon ?? marker?.name) : undefined;
    this.found.pin(kind, { ...literal, unproved }, siteOf(spot, isDistribution(kind) ? 'cluster' : resource), {
      ...details,
      addon,
    });
  }

  /** A variable that its own module never reads decides nothing there. */
  private isUnused({ scopes, literal }: Spot): boolean {
    const declaration = scopes.at(-1) ?? '';
    if (!/^\s*variable\b/.test(declaration) || fileType(literal.at.file) !== 'config') return false;
    const [folder, reference] = [dirname(literal.at.file), `var.${nameIn(declaration)}`];
    return ![...this.files.sources.values()].some(
      ({ file, text }) => text.includes(reference) && dirname(file) === folder,
    );
  }

  private account(shape: Shape, spot: Spot): void {
    const { literal } = spot;
    if (isMention(spot)) return;
    const verdict = this.setters.judge(spot, shape, shape.judge(spot));
    if (!verdict) return;
    const row = rowOf(spot);
    if (row !== undefined && this.minors.size > 0 && !this.minors.has(row)) {
      this.found.dismiss([literal], `it is for Kubernetes ${row}, which no cluster here runs`);
    } else if ('kind' in verdict && !this.isUnused(spot)) this.pin(shape, spot, verdict.kind);
    else {
      const doubt = 'doubt' in verdict ? verdict.doubt : 'its module never uses this variable';
      const reason = `${doubt}; settle it with the comment "patchwatch: ${(shape.kinds.length === 1 && shape.kinds[0]) || 'KIND'}" or "patchwatch: ignore"`;
      const tied = shape.tied && 'doubt' in verdict ? {} : undefined;
      this.found.gaps.push({ site: siteOf(spot), at: literal.at, reason, literal, tied });
    }
  }

  /** `marked` gathers the literals on the lines that a comment names a kind for. */
  file(source: SourceFile, isSwept: boolean, isRough: boolean): void {
    const markers = markersOf(source);
    const marks = new Map(markers.map((marker) => [marker.at.line, marker]));
    const marked: { shape: Shape; spot: Spot }[] = [];
    let page: Page | undefined;
    if (isSwept) this.setters.scan(source, () => (page ??= new Page(source, isRough)));
    for (const shape of HINT.test(source.text) && (isSwept || marks.size > 0) ? SHAPES : []) {
      for (const { 0: text, index } of source.text.matchAll(shape.pattern)) {
        const at = source.placeAt(index);
        const read = this.read
          .get(placeOf(at))
          ?.find(
            ({ start, text: whole, skip = 0 }) =>
              start === undefined || (index < start + whole.length - skip && start < index + text.length),
          );
        // Only a table can tie a literal that is explained, and a table has a version for a key.
        if (
          read &&
          (!shape.tied || !/^\s*["']?1\.\d\d["']?\s*[:=]|[{,]\s*"1\.\d\d"/m.test(source.text)) &&
          !marks.has(at.line)
        )
          continue;
        page ??= new Page(source, isRough);
        if (!page.text.startsWith(text, index)) continue;
        const spot = page.spotAt(index, text);
        if (read && rowOf(spot) !== undefined)
          this.found.blockers.push({
            literal: read,
            reason: 'it is a row in a table of Kubernetes versions, so add a row and change the version by hand',
          });
        if (marks.get(at.line)?.says) marked.push({ shape, spot });
        else if (isSwept && !read && !this.settled.has(placeOf(at)) && !this.settled.has(at.file))
          this.account(shape, spot);
      }
    }
    for (const marker of markers)
      this.obey(
        marker,
        marked.filter(({ spot }) => spot.literal.at.line === marker.at.line),
      );
  }

  private obey(marker: Marker, candidates: readonly { shape: Shape; spot: Spot }[]): void {
    const { found } = this;
    const { at, says } = marker;
    const site = { at, address: basename(at.file), resource: 'cluster' };
    if (!says) {
      found.gap(
        site,
        `the comment "patchwatch: ${marker.word}" is not understood: write ignore, or one of ${PIN_KINDS.join(', ')}`,
      );
      return;
    }
    const isHere = (place: { file: string; line: number }): boolean => place.line === at.line && place.file === at.file;
    const own = found.uses.filter(({ literal }) => isHere(literal.at));
    if (says === 'ignore') {
      found.dismissed.push({ ...at, reason: 'a comment says to ignore it' });
      found.gaps = found.gaps.filter((gap) => !isHere(gap.at));
      found.findings = found.findings.filter(({ finding }) => !isHere(finding));
      found.uses = found.uses.filter((use) => !own.includes(use));
      for (const { kind, literal, follows } of found.uses) {
        if (follows && isHere(follows.at) && kind in PLATFORMS)
          found.blockers.push({
            literal,
            reason: `it follows ${placeOf(at)}, which is ignored`,
            patches: isDistribution(kind) || undefined,
          });
      }
      return;
    }
    const fitting = candidates.filter(({ shape }) => shape.kinds.includes(says));
    const [only, other] =
      fitting.filter(({ spot }) => spot.literal.start === fitting[0]?.spot.literal.start).length === fitting.length
        ? fitting.slice(0, 1)
        : fitting;
    if (own.some(({ kind }) => kind === says)) {
      found.uses = found.uses.map((use) =>
        own.includes(use) && use.literal.start !== undefined
          ? { ...use, literal: { ...use.literal, unproved: undefined } }
          : use,
      );
    } else if (own[0]) {
      found.gap(site, `the comment says ${says}, but ${own[0].address} takes this as ${own[0].kind}`);
    } else if (only && !other) {
      found.gaps = found.gaps.filter((gap) => !isHere(gap.at));
      this.setters.judge(only.spot, only.shape, { kind: says });
      this.pin(only.shape, only.spot, says, marker);
    } else {
      found.gap(
        site,
        `the comment says ${says}, but the line holds ${only ? 'several: give each a line of its own' : 'nothing of that kind'}`,
      );
    }
  }
}

/** The Kubernetes version under which a table keeps a literal. */
function rowOf({ key, scopes }: Spot): string | undefined {
  return [key, ...scopes.map(nameIn)].find((name) => /^1\.\d\d$/.test(name));
}

export function sweep(files: Files, paths: readonly string[], named: readonly string[], found: Found): void {
  const run = new Sweep(files, found);
  const refused = new Set(files.unchecked.map(({ file }) => file));
  const listed = new Map(paths.map((path) => [files.targetOf(path), path]));
  // What a reader was sent to may lie outside the paths, and its comments count all the same.
  for (const source of [...files.sources.values()]) if (!listed.has(source.file)) run.file(source, false, false);
  for (const [file, path] of listed) {
    const isSwept = named.includes(path) || !isQuotation(file);
    if (!isSwept && !files.sources.has(file)) continue;
    const source = attempt(() => files.read(path));
    if (source instanceof UnreadableFile) {
      // A reader has said so of its own files. The rest are mostly data, or links to what is built.
      if (fileType(path) === 'other')
        (named.includes(path) ? files.unchecked : found.dismissed).push({ file, reason: source.message });
    } else if (!source.text.includes('\0')) {
      const { length } = found.uses;
      run.file(source, isSwept, refused.has(file) || files.chartTemplates.has(path));
      if (found.uses.length > length || source.text.includes('atchwatch')) files.sources.set(file, source);
    }
  }
}
