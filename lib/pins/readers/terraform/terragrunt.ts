/** A Terragrunt unit, which calls one module with the inputs of its own file and of those that it includes. */
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { remembered } from '../../../model/collections';
import type { Files } from '../../files';
import type { Place } from '../../result';
import { attempt, UnreadableFile } from '../../source';
import {
  computed,
  dictionary,
  field,
  isBlank,
  itemsOf,
  textOf,
  unknown,
  type Dictionary,
  type Span,
  type Value,
} from '../../value';
import type { Documents } from './documents';
import { callBuiltin } from './functions';
import { readHclFile, type HclFile } from './hcl';
import { readJsonArguments } from './json';
import { Config } from './terragrunt-config';
import { isAutomatic } from './tfvars';
import type { World } from './worlds';

const BLOCKS = ['locals', 'include', 'terraform', 'generate'];

/** What the units of one run share. */
export class Terragrunt {
  /** The var files that units pass to their modules. */
  readonly claimed = new Set<string>();
  private readonly parsed = new Map<string, HclFile | UnreadableFile>();

  constructor(
    readonly files: Files,
    readonly documents: Documents,
    private readonly parser: Parser,
    /** The var files of each folder. */
    private readonly varFiles: ReadonlyMap<string, readonly string[]>,
  ) {}

  parse(span: Span): HclFile | UnreadableFile {
    const { source, from } = span;
    return remembered(this.parsed, `${source.file}@${from}`, () =>
      attempt(() =>
        source.file.endsWith('.json')
          ? { blocks: [], body: readJsonArguments(source) }
          : readHclFile(this.parser, span, (type) => BLOCKS.includes(type) || type === 'variable'),
      ),
    );
  }

  /** A file's contents, or a value that says why they are unknown. */
  load(path: string, at: Place): HclFile | Value {
    const span = this.documents.spanOf(path);
    const file = typeof span === 'string' ? span : this.parse(span);
    if (typeof file === 'string') return unknown(path, file, at);
    return file instanceof UnreadableFile ? unknown(path, `${this.files.nameOf(path)} does not parse`, at) : file;
  }

  /** The module that a unit calls, with what it passes. Its source is a path from the unit's folder, or a remote address. */
  callOf(path: string, world: World): { source: Value; args: () => Dictionary } {
    const [folder, at] = [dirname(path), { file: this.files.targetOf(path), line: 1 }];
    const unit = new Config(this, world, path, folder, 0);
    const layers = [...unit.included(), unit];
    const terraform = layers.flatMap((layer) => layer.blocksOf('terraform').map((block) => layer.argumentsOf(block)));
    const source =
      terraform.map((block) => field(block, 'source')).findLast((value) => !isBlank(value)) ?? computed('.', at);

    const args = (): Dictionary => {
      const generated = layers.flatMap((layer) => layer.blocksOf('generate').map((block) => layer.generated(block)));
      const extra = terraform.flatMap((block) => itemsOf(field(block, 'extra_arguments')));
      const listed = (key: string): string[] =>
        extra.flatMap((one) => itemsOf(field(one, key)).flatMap((item) => textOf(item) ?? []));
      const passed = [
        ...(this.varFiles.get(folder) ?? []).filter(isAutomatic),
        ...listed('arguments').flatMap((word) => /^-var-file=(.+)/.exec(word)?.[1] ?? []),
        ...listed('required_var_files'),
        ...listed('optional_var_files').filter((one) => existsSync(resolve(folder, one))),
      ].map((one) => resolve(folder, one));
      for (const one of passed) this.claimed.add(one);
      // Inputs reach Terraform through the environment, so every var file wins over them.
      const parts = [
        ...generated.map(({ defaults }) => defaults),
        ...layers.map((layer) => layer.attribute('inputs')),
        ...generated.map(({ values }) => values),
        ...passed.map((one) => unit.varFile(one, at)),
      ];
      const inputs = callBuiltin('merge', { args: parts.map((part) => () => part), world, at });
      return inputs.type === 'map' ? inputs : { ...dictionary({}, at), rest: () => inputs };
    };
    return { source, args };
  }
}
