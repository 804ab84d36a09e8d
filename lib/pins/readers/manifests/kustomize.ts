/** Manifests as Kustomize and Flux build them, with each overlay's patches and variables. */
import { basename, dirname, resolve } from 'node:path';
import { remembered, unique } from '../../../model/collections';
import type { Files } from '../../files';
import { isWithin, upwards } from '../../folders';
import { attempt, type SourceFile } from '../../source';
import { asText, field, itemsOf, NULL, textOf, type Value } from '../../value';
import { readDocuments } from '../yaml';
import { substituter, type Holding } from './flux';
import { isTarget, patched, type Patch } from './patches';

const FLUX = 'kustomize.toolkit.fluxcd.io';

/** A document as it is applied, and as it was written. */
export interface Built {
  readonly document: Value;
  readonly written: Value;
  /** The file of the overlay or the Flux Kustomization that builds it. */
  readonly by?: string;
}

/** `written` has the documents that may hold pins, by path. A kustomization that does not parse changes nothing. */
export function build(files: Files, paths: readonly string[], written: ReadonlyMap<string, readonly Value[]>): Built[] {
  const sourceOf = (path: string): SourceFile | undefined => files.sources.get(files.targetOf(path));
  const parsed = new Map<string, readonly Value[]>(written);
  function documentsOf(path: string, from?: number, to?: number): readonly Value[] {
    const source = sourceOf(path);
    const documents = source && attempt(() => readDocuments(source, from, to));
    return Array.isArray(documents) ? documents : [];
  }
  const read = (path: string): readonly Value[] => remembered(parsed, path, () => documentsOf(path));
  const holders = new Map<string, Value[]>();
  const holding: Holding = (...words) =>
    remembered(holders, words.join(), () =>
      paths.filter((path) => words.every((word) => sourceOf(path)?.text.includes(word))).flatMap(read),
    );

  const asWritten = (path: string): Built[] =>
    (written.get(path) ?? []).map((document) => ({ document, written: document }));
  const overlays = new Map(
    paths.filter((path) => /^kustomization\.ya?ml$/.test(basename(path))).map((path) => [dirname(path), path]),
  );
  const fluxFiles = paths.filter((path) => sourceOf(path)?.text.includes(FLUX));
  const changesAny =
    fluxFiles.length > 0 || [...overlays.values()].some((path) => sourceOf(path)?.text.includes('patches'));
  if (written.size === 0 || !changesAny) return [...written.keys()].flatMap(asWritten);

  const used = new Set<Value>();
  function withPatches(built: readonly Built[], spec: Value, file: string): readonly Built[] {
    if (built.length === 0) return built;
    const entries = ['patchesStrategicMerge', 'patches', 'patchesJson6902'].flatMap((key) => itemsOf(field(spec, key)));
    const patches = entries.flatMap((entry): Patch[] => {
      const inline = asText(entry.type === 'text' ? entry : field(entry, 'patch'));
      const path = textOf(field(entry, 'path')) ?? (inline?.text.includes('\n') ? undefined : inline?.text);
      const bodies = path === undefined ? (inline?.documents?.() ?? []) : read(resolve(dirname(file), path));
      return bodies.map((body) => ({ body, target: field(entry, 'target') }));
    });
    return built.map((one) => {
      const own = patches.filter((patch) => isTarget(patch, one.written));
      for (const { body } of own) used.add(body);
      return { ...one, document: own.reduce(patched, one.document) };
    });
  }

  const included = new Set<string>();
  const results = new Map<string, readonly Built[]>();
  /** A component patches what its includer has gathered, which is `outer`. */
  function withOverlay(file: string, outer: readonly Built[], depth: number): readonly Built[] {
    const [spec = NULL] = read(file);
    const pathsOf = (key: string): string[] =>
      itemsOf(field(spec, key)).map((entry) => resolve(dirname(file), textOf(entry) ?? ''));
    const gathered = [...outer, ...['resources', 'bases'].flatMap(pathsOf).flatMap(include)];
    const components = depth > 0 ? [] : pathsOf('components').flatMap((folder) => overlays.get(folder) ?? []);
    for (const component of components) included.add(dirname(component));
    return withPatches(
      components.reduce<readonly Built[]>((built, component) => withOverlay(component, built, depth + 1), gathered),
      spec,
      file,
    );
  }
  function buildPath(path: string): readonly Built[] {
    const file = overlays.get(path);
    if (file === undefined) return asWritten(path);
    // One that includes itself gets nothing the second time.
    if (!results.has(path)) results.set(path, []).set(path, withOverlay(file, [], 0));
    return results.get(path) ?? [];
  }
  function include(path: string): readonly Built[] {
    included.add(path);
    return buildPath(path);
  }

  const folders = new Set(unique(paths.map((path) => dirname(path))).flatMap(upwards));
  const substitute = substituter(holding);
  const byFlux = fluxFiles.flatMap((file) =>
    read(file).flatMap((kustomization) => {
      if (!textOf(field(kustomization, 'apiVersion'))?.startsWith(FLUX)) return [];
      // The path starts at the top of a repository, which is some folder above this file.
      const path = (textOf(field(kustomization, 'spec', 'path')) ?? '').replace(/^\//, '');
      const folder =
        /\w/.test(path) &&
        upwards(dirname(file))
          .map((top) => resolve(top, path))
          .find((one) => folders.has(one));
      if (!folder) return [];
      // Without a kustomization, Flux takes each file, and each folder that has one.
      const inside = overlays.has(folder) ? [folder] : [...written.keys()].filter((one) => isWithin(folder, one));
      const parts = inside.map(
        (one) => upwards(one).findLast((above) => isWithin(folder, above) && overlays.has(above)) ?? one,
      );
      const by = files.nameOf(file);
      return withPatches(unique(parts).flatMap(include), field(kustomization, 'spec'), file).map((one) => ({
        ...one,
        document: substitute(one.document, kustomization, by),
        by,
      }));
    }),
  );
  for (const folder of overlays.keys()) buildPath(folder);
  const byOverlay = [...overlays].flatMap(([folder, file]) =>
    included.has(folder) ? [] : buildPath(folder).map((one) => ({ ...one, by: files.nameOf(file) })),
  );
  const built = [...byFlux, ...byOverlay];
  for (const one of built) used.add(one.written);
  return [...built, ...[...written.keys()].flatMap(asWritten).filter((one) => !used.has(one.written))];
}
