import { basename, dirname } from 'node:path';
import { groupBy, unique } from '../../../model/collections';
import { upwards } from '../../folders';
import type { Module } from './modules';
import type { Body, Expr } from './syntax';
import type { World } from './worlds';

export interface VarFile {
  readonly path: string;
  /** As reports name it. */
  readonly name: string;
  readonly values: Body;
}

/** What the var files give one root module. */
export interface Inputs {
  /** From the files that Terraform loads unasked. */
  readonly automatic: Map<string, Expr>;
  /** The files that need `-var-file`, by the variables that they set. */
  readonly optional: Map<string, VarFile[]>;
  readonly optionalFiles: Set<VarFile>;
}

export const noInputs = (): Inputs => ({ automatic: new Map(), optional: new Map(), optionalFiles: new Set() });

const isDefaultFile = ({ path }: Pick<VarFile, 'path'>): boolean => /^terraform\.tfvars(\.json)?$/.test(basename(path));

/** Whether Terraform loads a file of its own folder unasked. */
export const isAutomatic = (path: string): boolean => isDefaultFile({ path }) || /\.auto\.tfvars(\.json)?$/.test(path);

/** Whether each environment's file sets a variable. A file that shares no variable with those is a layer of them all. */
export function isAlwaysSet({ optional, optionalFiles }: Inputs, name: string): boolean {
  const setters = optional.get(name) ?? [];
  const theirs = new Set(setters.flatMap(({ values }) => [...values.keys()]));
  return (
    setters.length > 0 &&
    [...optionalFiles].every(({ values }) => values.has(name) || ![...values.keys()].some((key) => theirs.has(key)))
  );
}

/**
 * Gives each value to the nearest modules that declare its variable: going up from the file, a folder that declares it,
 * or else the root modules below that folder. So one stack's `cluster_version` is not taken for another's.
 * A root further down shares the value if it has no default and no var file of its own that sets it.
 */
export function assignVarFiles(
  files: readonly VarFile[],
  modules: readonly Module[],
  roots: readonly Module[],
): Map<Module, Inputs> {
  const byFolder = new Map(modules.map((module) => [module.folder, module]));
  const declarations = roots.flatMap((root) =>
    root.blocks
      .filter(({ type }) => type === 'variable')
      .flatMap(({ labels }) => upwards(root.folder).map((folder) => ({ key: `${folder}\0${labels.join()}`, root }))),
  );
  const below = groupBy(declarations, ({ key }) => key);
  const setWithin = new Set(
    [...groupBy(files, ({ path }) => dirname(path))].flatMap(([start, own]) =>
      unique(own.flatMap(({ values }) => [...values.keys()])).flatMap((name) =>
        upwards(start).map((folder) => `${folder}\0${name}`),
      ),
    ),
  );

  function ownersOf(file: VarFile, name: string): Module[] {
    for (const folder of upwards(dirname(file.path))) {
      const here = byFolder.get(folder);
      const under = below.get(`${folder}\0${name}`)?.map(({ root }) => root);
      const lacks = (root: Module): boolean =>
        root !== here &&
        !root.named.get(`variable.${name}`)?.body.has('default') &&
        !setWithin.has(`${root.folder}\0${name}`);
      if (here?.named.has(`variable.${name}`))
        return [here, ...(isAutomatic(file.path) ? [] : (under ?? []).filter(lacks))];
      if (under) return under;
      // Terraform loads such a file for its own folder's resources, and for no others.
      if (here?.blocks.length && isDefaultFile(file)) break;
    }
    return [];
  }

  const inputs = new Map<Module, Inputs>();
  for (const file of files.toSorted((a, b) => Number(isDefaultFile(b)) - Number(isDefaultFile(a)))) {
    for (const [name, expr] of file.values) {
      for (const owner of ownersOf(file, name)) {
        const own = inputs.get(owner) ?? noInputs();
        inputs.set(owner, own);
        if (isAutomatic(file.path) && dirname(file.path) === owner.folder) own.automatic.set(name, expr);
        else {
          if (!own.optional.get(name)?.push(file)) own.optional.set(name, [file]);
          own.optionalFiles.add(file);
        }
      }
    }
  }
  return inputs;
}

/** Which `-var-file`s one world passes. Files that set a variable in common are alternatives; others may be layers. */
export class VarFileChoice {
  private readonly chosen: VarFile[] = [];
  private readonly settled = new Set<string>();

  constructor(
    private readonly inputs: Inputs,
    private readonly world: World,
  ) {}

  passed(): string[] {
    return this.chosen.map(({ name }) => name);
  }

  /** The files that would change nothing in this world, if it has passed none. */
  alike(): string[] {
    if (this.chosen.length > 0) return [];
    return [...this.inputs.optionalFiles]
      .filter(({ values }) => ![...this.settled].some((key) => values.has(key)))
      .map(({ name }) => name);
  }

  /** `never` means that nobody runs Terraform this way: the variable needs a var file, and this world passes none. */
  valueOf(name: string, fallback: Expr | undefined): Expr | 'never' | undefined {
    const { automatic, optional, optionalFiles } = this.inputs;
    const setters = optional.get(name) ?? [];
    const otherwise = automatic.get(name) ?? fallback;
    if (setters.length === 0) return otherwise;
    let file = this.chosen.find(({ values }) => values.has(name));
    if (!file) {
      const settled = [...this.settled];
      const open =
        settled.length > 0 ? setters.filter(({ values }) => !settled.some((key) => values.has(key))) : setters;
      file = open[this.world.choose(open.length + (otherwise ? 1 : 0))];
      if (file) this.chosen.push(file);
      for (const key of file?.values.keys() ?? [name]) this.settled.add(key);
    }
    if (file) return file.values.get(name);
    const isPlaceholder =
      otherwise?.type === 'value' && otherwise.value.type === 'null' && setters.length === optionalFiles.size;
    return this.chosen.length === 0 && (!otherwise || isPlaceholder) ? 'never' : otherwise;
  }
}
