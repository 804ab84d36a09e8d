import { dirname } from 'node:path';
import { groupBy, unique, uniqueBy } from '../model/collections';
import { fileType, isWithin, type Files } from './files';
import type { Found } from './found';
import { literalId, type Use } from './found';
import { readPins } from './readers';
import type { Text } from './value';

export interface Search extends Pick<Found, 'findings' | 'gaps' | 'blockers'> {
  /** Uses that must stay consistent with each other: those of one cluster, and of clusters that share a literal. */
  readonly families: readonly (readonly Use[])[];
  /** The files under the paths given, which alone may be edited. */
  readonly chosen: ReadonlySet<string>;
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

/** A node group or add-on that is declared apart from its cluster finds it by name, if only one version has that name. */
function linkedByName(uses: readonly Use[]): Use[] {
  const clusters = groupBy(
    uses.filter(({ kind, resource }) => kind === 'eks-version' && resource === 'cluster'),
    ({ cluster }) => cluster,
  );
  return uses.map((use) => {
    if (use.follows || use.cluster === undefined || use.resource === 'cluster' || !/^(eks|ami)-/.test(use.kind))
      return use;
    const named = (clusters.get(use.cluster) ?? []).filter(
      ({ region }) => !region || !use.region || region === use.region,
    );
    return unique(named.map(({ literal }) => literalId(literal))).length === 1
      ? { ...use, follows: named[0]?.literal }
      : use;
  });
}

/** A file named alone makes sense only with its neighbours, and a var file only with the modules around it. */
function contextOf(files: Files, named: readonly string[], chosen: readonly string[]): string[] {
  const types = new Set(chosen.map(fileType));
  const folders = unique(named.map((path) => dirname(path)));
  const needsModules =
    named.some((path) => fileType(path) === 'variables') || (types.has('variables') && !types.has('config'));
  const around = needsModules && chosen.every((path) => isWithin(files.cwd, path)) ? files.list(files.cwd, ['/']) : [];
  return [...folders.flatMap((folder) => files.list(folder, 'shallow')), ...around];
}

export async function findPins(files: Files, typed: readonly string[]): Promise<Search> {
  const located = typed.map((path) => files.locate(path));
  const folders = located.flatMap(({ path, isFolder }) => (isFolder ? path : []));
  const named = located.flatMap(({ path, isFolder }) => (isFolder ? [] : path));
  const listed = unique([...named, ...folders.flatMap((folder) => files.list(folder, folders))]);
  const paths = unique([...listed, ...contextOf(files, named, listed)]).sort();
  const chosen = new Set(listed.map((path) => files.targetOf(path)));
  const context = new Set(paths.length > listed.length ? paths.map((path) => files.targetOf(path)) : []);
  const counts = ({ file }: { file: string }): boolean => chosen.has(file) || !context.has(file);

  const found = await readPins(files, paths, named);

  // A broken neighbour matters only if it could have fed the files that were asked for.
  const hasTerraform = listed.some((path) => fileType(path) !== 'manifest');
  const unread = files.unchecked.filter((item) => counts(item) || (hasTerraform && fileType(item.file) !== 'manifest'));
  files.unchecked.splice(0, Infinity, ...unread);
  return {
    families: familiesOf(linkedByName(distinct(found.uses))).filter((uses) =>
      uses.some(({ literal, at }) => counts(literal.at) || counts(at)),
    ),
    findings: found.findings.filter(({ finding }) => counts(finding)),
    gaps: found.gaps.filter(({ at, site }) => counts(at) || counts(site.at)),
    blockers: found.blockers,
    chosen,
  };
}
