import { basename, dirname } from 'node:path';
import { groupBy } from '../../../model/collections';
import type { Module } from './modules';
import type { Body, Expr } from './syntax';
import type { World } from './worlds';

export interface VarFile {
  readonly path: string;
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

function* upwards(start: string): Generator<string> {
  let folder = start;
  for (; folder !== dirname(folder); folder = dirname(folder)) yield folder;
  yield folder;
}

const isDefaultFile = ({ path }: VarFile): boolean => /^terraform\.tfvars(\.json)?$/.test(basename(path));

/**
 * Gives each value to the nearest modules that declare its variable: going up from the file, a folder that declares it,
 * or else the root modules below that folder. So one stack's `cluster_version` is not taken for another's.
 */
export function assignVarFiles(
  files: readonly VarFile[],
  modules: readonly Module[],
  roots: readonly Module[],
): { inputs: Map<Module, Inputs>; unclaimed: [string, Expr][] } {
  const byFolder = new Map(modules.map((module) => [module.folder, module]));
  const declarations = roots.flatMap((root) =>
    root.blocks
      .filter(({ type }) => type === 'variable')
      .flatMap(({ labels }) =>
        [...upwards(root.folder)].map((folder) => ({ key: `${folder}\0${labels.join()}`, root })),
      ),
  );
  const below = groupBy(declarations, ({ key }) => key);

  function ownersOf(file: VarFile, name: string): Module[] {
    for (const folder of upwards(dirname(file.path))) {
      const here = byFolder.get(folder);
      if (here?.named.has(`variable.${name}`)) return [here];
      const under = below.get(`${folder}\0${name}`);
      if (under) return under.map(({ root }) => root);
      // Terraform loads such a file for its own folder's resources, and for no others.
      if (here?.blocks.length && isDefaultFile(file)) break;
    }
    return [];
  }

  const inputs = new Map<Module, Inputs>();
  const unclaimed: [string, Expr][] = [];
  for (const file of files.toSorted((a, b) => Number(isDefaultFile(b)) - Number(isDefaultFile(a)))) {
    const isAutomatic = isDefaultFile(file) || /\.auto\.tfvars(\.json)?$/.test(file.path);
    for (const [name, expr] of file.values) {
      const owners = ownersOf(file, name);
      if (owners.length === 0) unclaimed.push([name, expr]);
      for (const owner of owners) {
        const own = inputs.get(owner) ?? noInputs();
        inputs.set(owner, own);
        if (isAutomatic && dirname(file.path) === owner.folder) own.automatic.set(name, expr);
        else {
          if (!own.optional.get(name)?.push(file)) own.optional.set(name, [file]);
          own.optionalFiles.add(file);
        }
      }
    }
  }
  return { inputs, unclaimed };
}

/** Which `-var-file`s one world passes. Files that set a variable in common are alternatives; others may be layers. */
export class VarFileChoice {
  private readonly chosen: VarFile[] = [];
  private readonly settled = new Set<string>();

  constructor(
    private readonly inputs: Inputs,
    private readonly world: World,
  ) {}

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
