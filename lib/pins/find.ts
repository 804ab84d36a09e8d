import { dirname, relative, sep } from 'node:path';
import { groupBy, unique, uniqueBy } from '../model/collections';
import { fileType, isExample, isTerraform } from './file-types';
import type { Files } from './files';
import { isWithin } from './folders';
import { literalId, placeOf, type Found, type Use } from './found';
import { readPins } from './readers';
import { sweep } from './sweep';
import { tieToClusters } from './ties';
import type { Text } from './value';

export interface Search extends Pick<Found, 'findings' | 'gaps' | 'blockers' | 'dismissed'> {
  /** Uses that must stay consistent with each other: those of one cluster, and of clusters that share a literal. */
  readonly families: readonly (readonly Use[])[];
  /** The files under the paths given, which alone may be edited. */
  readonly chosen: ReadonlySet<string>;
  /** Those of them that are examples, and that no path given names as such. */
  readonly examples: ReadonlySet<string>;
  /** The paths given leave out a part of their repository. */
  readonly isPartial: boolean;
}

function familiesOf(uses: readonly Use[]): Use[][] {
  const parents = new Map<string, string>();
  function rootOf(literal: Text): string {
    const first = literalId(literal);
    let id = first;
    for (let parent = parents.get(id); parent !== undefined; parent = parents.get(id)) id = parent;
    if (id !== first) parents.set(first, id);
    return id;
  }
  for (const { literal, follows, ineffective } of uses) {
    const [own, other] = [rootOf(literal), follows && !ineffective ? rootOf(follows) : undefined];
    if (other !== undefined && own !== other) parents.set(other, own);
  }
  return [...groupBy(uses, ({ literal }) => rootOf(literal)).values()];
}

/** Several worlds find the same use. */
function distinct(uses: readonly Use[]): Use[] {
  const keyOf = ({ literal, follows, ...rest }: Use): string =>
    JSON.stringify([literalId(literal), follows && literalId(follows), rest]);
  return uniqueBy(uses, keyOf);
}

/** A file named alone makes sense only with its neighbours, and a var file only with the modules around it. */
function contextOf(files: Files, named: readonly string[], chosen: readonly string[]): string[] {
  const types = new Set(chosen.map(fileType));
  const folders = unique(named.map((path) => dirname(path)));
  const needsModules =
    named.some((path) => fileType(path) === 'variables') || (types.has('variables') && !types.has('config'));
  const around = needsModules && chosen.every((path) => isWithin(files.cwd, path)) ? files.list(files.cwd, [sep]) : [];
  return [...folders.flatMap((folder) => files.list(folder, 'shallow')), ...around];
}

/** With `whole`, the rest of the repository is read too, for what it may override or be tied to. */
export async function findPins(files: Files, typed: readonly string[], whole = false): Promise<Search> {
  const located = typed.map((path) => files.locate(path));
  const folders = located.flatMap(({ path, isFolder }) => (isFolder ? path : []));
  const named = located.flatMap(({ path, isFolder }) => (isFolder ? [] : path));
  const tops = unique([...folders, ...named.map((path) => dirname(path))].map((folder) => files.topOf(folder)));
  const listed = unique([...named, ...folders.flatMap((folder) => files.list(folder, folders))]);
  const rest = whole ? tops.flatMap((top) => files.list(top, [sep])) : [];
  const paths = unique([...listed, ...contextOf(files, named, listed), ...rest]).sort();
  const chosen = new Set(listed.map((path) => files.targetOf(path)));
  const context = new Set(paths.length > listed.length ? paths.map((path) => files.targetOf(path)) : []);
  const counts = ({ file }: { file: string }): boolean => chosen.has(file) || !context.has(file);
  const isUnasked = (path: string): boolean =>
    isExample(path) &&
    !named.includes(path) &&
    folders.every(
      (folder) => !isWithin(folder, path) || isExample(relative(folder, dirname(path)).split(sep).join('/')),
    );

  const found = await readPins(files, paths, named);
  sweep(files, paths, named, found);
  // A module that is only told a cluster's version leaves no doubt about one that is judged.
  const pinned = new Set(found.uses.map(({ literal }) => literalId(literal)));
  found.gaps = found.gaps.filter(({ literal }) => !literal || !pinned.has(literalId(literal)));
  found.uses = distinct(found.uses);
  tieToClusters(found);
  // So that no finding offers `--write` for what it would not edit.
  found.doubt(
    new Map(
      found.blockers
        .toReversed()
        .flatMap(({ literal, reason, patches }) => (patches ? [[literalId(literal), reason]] : [])),
    ),
  );

  // A broken neighbour matters only if it could have fed the files that were asked for.
  const hasTerraform = listed.some(isTerraform);
  const unread = files.unchecked.filter((item) => counts(item) || (hasTerraform && isTerraform(item.file)));
  files.unchecked.splice(0, Infinity, ...unread);
  const explained = new Set([...found.uses.map(({ literal }) => literal), ...found.gaps].map(({ at }) => placeOf(at)));
  return {
    families: familiesOf(found.uses).filter((uses) => uses.some(({ literal, at }) => counts(literal.at) || counts(at))),
    findings: found.findings.filter(({ finding }) => counts(finding)),
    gaps: found.gaps.filter(({ at, site }) => counts(at) || counts(site.at)),
    dismissed: found.dismissed.filter(
      ({ file, line = 0 }) => counts({ file }) && !explained.has(placeOf({ file, line })),
    ),
    blockers: found.blockers,
    chosen,
    examples: new Set(listed.filter(isUnasked).map((path) => files.targetOf(path))),
    isPartial: tops.some((top) => !folders.some((folder) => isWithin(folder, top))),
  };
}
