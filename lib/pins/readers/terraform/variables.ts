/** What became of each variable's default, which decides whether it is a pin and whether it may be edited. */
import { readdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isWithin } from '../../folders';
import { literalId } from '../../found';
import { ENCRYPTED } from '../../source';
import type { Text, Value } from '../../value';
import type { Reading } from '..';
import type { Module } from './modules';
import { literalsIn, type Block } from './syntax';
import { isAlwaysSet, isAutomatic, type Inputs } from './tfvars';

export class VariableLog {
  private readonly overridden = new Set<Block>();
  /** The variables that fell back on their defaults where the command line or the environment could have set them. */
  private readonly open = new Map<Block, { readonly module: Module; readonly isRoot: boolean }>();
  private readonly validated = new Map<string, readonly [Block, Text]>();
  private readonly roots = new Set<Module>();

  note(
    module: Module,
    block: Block,
    value: Value | undefined,
    how: { isDefault: boolean; caller?: 'module' | 'terragrunt' },
  ): void {
    if (how.caller !== 'module') this.roots.add(module);
    if (how.isDefault && how.caller !== 'module') this.open.set(block, { module, isRoot: !how.caller });
    if (!how.isDefault && value && value.type !== 'unknown') this.overridden.add(block);
    if (value?.type === 'text' && block.body.has('validation'))
      this.validated.set(literalId(value) + block.at.file, [block, value]);
  }

  /** `read` has the var files that were parsed. */
  report(
    { files, found }: Reading,
    inputs: ReadonlyMap<Module, Inputs>,
    read: ReadonlySet<string>,
    unread: readonly string[],
  ): void {
    const defaultsOf = (block: Block): Text[] => literalsIn(block.body.get('default'));
    for (const block of this.overridden)
      found.dismiss(defaultsOf(block), `every caller or tfvars file sets ${block.labels.join()}`);
    for (const [block, literal] of this.validated.values())
      found.allowOnly(
        literal,
        literalsIn(block.body.get('validation')),
        `the validation of var.${block.labels.join()}`,
      );

    const mayFeed = (path: string, { folder }: Module): boolean =>
      isWithin(folder, path) || isWithin(dirname(dirname(path)), folder);
    const unproved = new Map<string, string>();
    for (const [block, { module, isRoot }] of this.open) {
      const [name, literals, own] = [block.labels.join(), defaultsOf(block), inputs.get(module)];
      found.defaults.push({ name, literals });
      // Terraform loads these whatever .gitignore and --exclude say.
      const hidden = readdirSync(module.folder)
        .map((entry) => resolve(module.folder, entry))
        .find((path) => isAutomatic(path) && !read.has(path));
      const other = hidden ?? unread.find((path) => mayFeed(path, module));
      if (other !== undefined)
        found.hold(
          literals,
          `it is the default of ${name}, which ${files.nameOf(other)} may set: that file was not read`,
        );
      const isShared = isRoot && !own && /(^|\/)[\w-]*modules\//.test(`${files.nameOf(module.folder)}/`);
      const why = isShared
        ? 'and its module has no caller among these files'
        : own && isAlwaysSet(own, name) && "which each environment's tfvars file sets";
      for (const literal of why ? literals : [])
        unproved.set(literalId(literal), `it is the default of ${name}, ${why || ''}`);
    }
    found.doubt(unproved);

    // Ciphertext is a gap only where a version could come from it.
    const isNoise = ({ file, reason }: (typeof files.unchecked)[number]): boolean => {
      const path = resolve(files.cwd, file);
      return reason === ENCRYPTED && unread.includes(path) && ![...this.roots].some((root) => mayFeed(path, root));
    };
    files.unchecked.splice(0, Infinity, ...files.unchecked.filter((item) => !isNoise(item)));
  }
}
