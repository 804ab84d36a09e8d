/** Accounts for each literal that is shaped like a pin, and that no reader has explained. */
import { dirname } from 'node:path';
import { groupBy, unique } from '../../model/collections';
import { plural } from '../../text/prose';
import { fileType, isQuotation } from '../file-types';
import type { Files } from '../files';
import { placeOf, type Found } from '../found';
import { attempt, UnreadableFile, type SourceFile } from '../source';
import type { Text } from '../value';
import { PLATFORMS } from '../versions';
import { platformOf, platformsIn } from '../vocabulary';
import { markersOf, obey } from './comments';
import { PART_SHAPES } from './eks-parts';
import { recordDoubt, recordPin, type Sighting } from './record';
import { Setters } from './setters';
import { isMention } from './shape';
import { nameIn, Page, type Spot } from './spots';
import { NO_PLATFORM, VERSION_SHAPES } from './versions';

const SHAPES = [...PART_SHAPES, ...VERSION_SHAPES];
/** A file without one of these has none of the shapes, and most have none. */
const HINT = /1[._-]\d|eksbuild|ami-|al2|20\d{6}|bottlerocket@/;
const MAX_PER_FILE = 1000;
const TABLE = /(^|[{,])[ \t]{0,80}["']?1\.\d\d["']?[ \t]*[:=]/m;

/** The Kubernetes version under which a table keeps a literal. */
function rowOf({ key, scopes }: Spot): string | undefined {
  return [key, ...scopes.map(nameIn)].find((name) => /^1\.\d\d$/.test(name));
}

class Sweep {
  /** Versions whose key says what they are, and whose own file does not say where they run. */
  readonly homeless: Sighting[] = [];
  private readonly read: ReadonlyMap<string, readonly Text[]>;
  /** Lines and files that have no pin, as a reader has shown. */
  private readonly settled: ReadonlySet<string>;
  private readonly minors: ReadonlySet<string>;
  private readonly setters: Setters;
  private folders?: ReadonlyMap<string, readonly SourceFile[]>;

  constructor(
    private readonly files: Files,
    private readonly found: Found,
  ) {
    const literals = [...found.uses, ...found.gaps].flatMap(({ literal }) => literal ?? []);
    this.read = groupBy(literals, ({ at }) => placeOf(at));
    this.settled = new Set([
      ...found.dismissed.map(({ file, line }) => (line === undefined ? file : placeOf({ file, line }))),
      ...found.findings.flatMap(({ finding }) => (finding.check === 'pin-invalid' ? placeOf(finding) : [])),
    ]);
    this.minors = new Set(found.uses.flatMap(({ kind, literal }) => (kind === 'eks-version' ? literal.text : [])));
    this.setters = new Setters(found);
  }

  /** A variable that its own module never reads decides nothing there. */
  private isUnused({ scopes, literal: { at } }: Spot): boolean {
    const declaration = scopes.at(-1) ?? '';
    if (!/^\s*variable\b/.test(declaration) || fileType(at.file) !== 'config') return false;
    this.folders ??= groupBy(this.files.sources.values(), ({ file }) => dirname(file));
    return !this.folders.get(dirname(at.file))?.some(({ text }) => text.includes(`var.${nameIn(declaration)}`));
  }

  private account(sighting: Sighting): void {
    const { shape, spot } = sighting;
    const verdict = isMention(spot) ? undefined : this.setters.judge(spot, shape, shape.judge(spot));
    const row = rowOf(spot);
    if (!verdict) return;
    if (row !== undefined && this.minors.size > 0 && !this.minors.has(row))
      this.found.dismiss([spot.literal], `it is for Kubernetes ${row}, which no cluster here runs`);
    else if (this.isUnused(spot)) recordDoubt(this.found, sighting, 'its module never uses this variable');
    else if ('kind' in verdict) recordPin(this.found, sighting, verdict.kind);
    else if (verdict.doubt === NO_PLATFORM) this.homeless.push(sighting);
    else recordDoubt(this.found, sighting, verdict.doubt);
  }

  /** Without `isSwept`, only its comments count. */
  file(page: Page, isSwept: boolean): void {
    const { source } = page;
    const markers = markersOf(source);
    const recorded = (): number => this.found.uses.length + this.found.gaps.length + this.homeless.length;
    const limit = recorded() + MAX_PER_FILE - markers.length;
    const refuse = (line: number): void => {
      const reason = `the file holds more than ${plural(MAX_PER_FILE, 'version')} and comments: if it is data, pass it to --exclude`;
      this.files.unchecked.push({ file: source.file, line, reason });
    };
    const marked = new Map(markers.flatMap(({ at, says }): [number, Sighting[]][] => (says ? [[at.line, []]] : [])));
    if (isSwept) this.setters.scan(page);
    const shapes = (isSwept || marked.size > 0) && HINT.test(source.text) ? SHAPES : [];
    const hasTable = shapes.length > 0 && TABLE.test(source.text);
    for (const shape of shapes) {
      for (const { 0: text, index } of source.text.matchAll(shape.pattern)) {
        const at = source.placeAt(index);
        if (recorded() >= limit) {
          refuse(at.line);
          return;
        }
        const overlaps = ({ start, text: whole, skip = 0 }: Text): boolean =>
          start === undefined || (index < start + whole.length - skip && start < index + text.length);
        const read = this.read.get(placeOf(at))?.find(overlaps);
        const isOpen = isSwept && !read && !this.settled.has(placeOf(at)) && !this.settled.has(at.file);
        if (!(isOpen || hasTable || marked.has(at.line)) || !page.text.startsWith(text, index)) continue;
        const spot = page.spotAt(index, text);
        const reason = 'it is a row in a table of Kubernetes versions: add a row, and change the version by hand';
        if (read && shape.tied && rowOf(spot) !== undefined) this.found.blockers.push({ literal: read, reason });
        if (marked.has(at.line)) marked.get(at.line)?.push({ shape, spot });
        else if (isOpen) this.account({ shape, spot });
      }
    }
    if (markers.length > MAX_PER_FILE) refuse(1);
    for (const marker of markers.slice(0, MAX_PER_FILE)) {
      const pinned = obey(this.found, marker, marked.get(marker.at.line) ?? []);
      if (pinned) this.setters.judge(pinned.spot, pinned.shape, { doubt: '' });
    }
    // Only these can be edited for their comments.
    if (marked.size > 0) this.files.sources.set(source.file, source);
  }
}

/** A settings file seldom names its platform, but the code that reads its keys does. */
function placeByUsers(found: Found, homeless: readonly Sighting[], sources: Iterable<SourceFile>): void {
  const users = new Map(homeless.map(({ spot }) => [spot.key, new Set<string>()]));
  for (const { file, text } of users.size > 0 ? sources : []) {
    const named = [...users].filter(([key]) => key.length > 'version'.length && text.includes(key.replace(/.*:/, '')));
    for (const name of named.length > 0 ? platformsIn(`${file} ${text}`) : [])
      for (const [, names] of named) names.add(name);
  }
  for (const sighting of homeless) {
    const { key, literal } = sighting.spot;
    const [only, other] = unique(users.get(key) ?? []);
    const kind = other === undefined ? platformOf(only ?? '') : undefined;
    if (kind && PLATFORMS[kind]?.format.test(literal.text)) recordPin(found, sighting, kind);
    else recordDoubt(found, sighting, NO_PLATFORM);
  }
}

export function sweep(files: Files, paths: readonly string[], named: readonly string[], found: Found): void {
  const run = new Sweep(files, found);
  const refused = new Set(files.unchecked.map(({ file }) => file));
  const listed = new Map(paths.map((path) => [files.targetOf(path), path]));
  const isSwept = (file: string, path: string): boolean => !isQuotation(file) || named.includes(path);
  // What a reader was sent to may lie outside the paths, and its comments count all the same.
  for (const source of [...files.sources.values()])
    if (!listed.has(source.file)) run.file(new Page(source, false, false), false);

  const swept: string[] = [];
  for (const [file, path] of listed) {
    if (!isSwept(file, path) && !files.sources.has(file)) continue;
    const source = attempt(() => files.read(path));
    if (source instanceof UnreadableFile) {
      // A reader has said so of its own files. The rest are mostly data, or links to what is built.
      const list = named.includes(path) ? files.unchecked : found.dismissed;
      if (fileType(path) === 'other') list.push({ file, reason: source.message });
    } else if (!source.text.includes('\0')) {
      run.file(new Page(source, refused.has(file), files.chartTemplates.has(path)), isSwept(file, path));
      swept.push(path);
    }
  }
  function* again(): Generator<SourceFile> {
    for (const path of swept) yield files.read(path);
  }
  placeByUsers(found, run.homeless, again());
}
