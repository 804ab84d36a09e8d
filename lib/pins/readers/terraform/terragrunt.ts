/** A Terragrunt unit, which calls one module with the inputs of its own file and of those that it includes. */
import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { remembered } from '../../../model/collections';
import { upwards, type Files } from '../../files';
import type { Place } from '../../result';
import { attempt, UnreadableFile } from '../../source';
import {
  computed,
  dictionary,
  field,
  isBlank,
  itemsOf,
  lazy,
  NULL,
  textOf,
  unknown,
  type Dictionary,
  type Lazy,
  type Span,
  type Value,
} from '../../value';
import type { Documents } from './documents';
import { argumentsOf, evaluate, type Host, type Scope } from './evaluate';
import { callBuiltin, type Call } from './functions';
import { readHclFile, type HclFile } from './hcl';
import { readJsonArguments } from './json';
import type { Block, Body } from './syntax';
import { isAutomatic } from './tfvars';
import { TooComplex, type World } from './worlds';

const MAX_INCLUDES = 10;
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
  callOf(path: string, world: World): { source: Value; args: () => Dictionary; at: Place } {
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
    return { source, args, at };
  }
}

/** One file, as it is evaluated for one unit in one world. */
class Config implements Scope, Host {
  readonly host = this;
  private readonly file: HclFile | Value;
  private readonly at: Place;
  private locals?: Dictionary;

  constructor(
    private readonly shared: Terragrunt,
    readonly world: World,
    private readonly path: string,
    /** The folder that counts as Terragrunt's own: the unit's, for a file that the unit includes. */
    private readonly folder: string,
    private readonly depth: number,
  ) {
    if (depth > MAX_INCLUDES) throw new TooComplex();
    this.at = { file: shared.files.targetOf(path), line: 1 };
    this.file = shared.load(path, this.at);
  }

  blocksOf(type: string): Block[] {
    return 'blocks' in this.file ? this.file.blocks.filter((block) => block.type === type) : [];
  }

  argumentsOf({ body, at }: Pick<Block, 'body' | 'at'>): Dictionary {
    return argumentsOf(body, this, at);
  }

  attribute(name: string): Value {
    if (!('blocks' in this.file)) return this.file;
    const expr = this.file.body.get(name);
    return expr ? evaluate(expr, this) : NULL;
  }

  private include(block: Block): Config | undefined {
    const path = textOf(field(this.argumentsOf(block), 'path'));
    return path === undefined
      ? undefined
      : new Config(this.shared, this.world, resolve(this.folder, path), this.folder, this.depth + 1);
  }

  included(): Config[] {
    return this.blocksOf('include')
      .filter((block) => textOf(field(this.argumentsOf(block), 'merge_strategy')) !== 'no_merge')
      .flatMap((block) => this.include(block) ?? []);
  }

  private asValue(): Value {
    if (!('blocks' in this.file)) return this.file;
    return dictionary(
      { locals: () => this.lookUp('local', this.at), inputs: lazy(() => this.attribute('inputs')) },
      this.at,
    );
  }

  lookUp(name: string, at: Place): Value {
    if (name === 'local')
      return (this.locals ??= this.argumentsOf({
        body: new Map(this.blocksOf('locals').flatMap(({ body }) => [...body])),
        at,
      }));
    const open = unknown(`${this.folder}/${name}`, `${name} is known only when Terragrunt runs`, at);
    const includes = name === 'include' ? this.blocksOf(name) : [];
    const exposed = includes.map((block): [string, Lazy] => [
      block.labels.join(),
      () => this.include(block)?.asValue() ?? open,
    ]);
    // An include without a label is the only one.
    return exposed[0]?.[0] === ''
      ? exposed[0][1]()
      : exposed.length > 0
        ? dictionary(Object.fromEntries(exposed), at)
        : open;
  }

  varFile(path: string, at: Place): Value {
    const file = this.shared.load(path, at);
    return 'blocks' in file ? this.argumentsOf({ body: file.body, at }) : file;
  }

  /** The defaults of the variables that a `generate` block declares, or the values of the var file that it writes. */
  generated(block: Block): { defaults: Value; values: Value } {
    const args = this.argumentsOf(block);
    const [name, contents] = [textOf(field(args, 'path')) ?? '', field(args, 'contents')];
    const span = 'span' in contents ? contents.span : undefined;
    const mayMatter = span && (isAutomatic(name) || /\bvariable\s+"/.test(span.source.text.slice(span.from, span.to)));
    const file = mayMatter && this.shared.parse(span);
    if (!file || file instanceof UnreadableFile) {
      const values = isAutomatic(name) && 'documents' in contents ? (contents.documents?.()[0] ?? contents) : NULL;
      return { defaults: NULL, values };
    }
    const defaults: Body = new Map(
      file.blocks.flatMap(({ type, labels, body }) => {
        const fallback = type === 'variable' && body.get('default');
        return fallback ? [[labels.join(), fallback]] : [];
      }),
    );
    return {
      defaults: this.argumentsOf({ body: defaults, at: block.at }),
      values: this.argumentsOf({ body: file.body, at: block.at }),
    };
  }

  textOf(span: Span, scope: Scope): Value {
    return this.shared.documents.textOf(span, scope);
  }

  call(name: string, call: Call, scope: Scope): Value | undefined {
    const { folder, shared } = this;
    const { at, args } = call;
    const [first, fallback] = [lazy(() => args[0]?.() ?? NULL), args[1]];
    const own = dirname(this.path);
    const paths: Readonly<Record<string, () => string>> = {
      get_terragrunt_dir: () => folder,
      get_original_terragrunt_dir: () => folder,
      get_parent_terragrunt_dir: () => dirname(this.included()[0]?.path ?? this.path),
      get_repo_root: () => shared.files.topOf(folder),
      get_path_to_repo_root: () => relative(folder, shared.files.topOf(folder)) || '.',
      path_relative_to_include: () => relative(own, folder) || '.',
      path_relative_from_include: () => relative(folder, own) || '.',
    };
    // Within an include's own path, the includes are not known yet.
    if (name === 'get_parent_terragrunt_dir' && this.depth > 0) return computed(own, at);
    if (Object.hasOwn(paths, name)) return computed(paths[name]?.() ?? '', at);
    if (!/^(find_in_parent_folders|read_terragrunt_config|read_tfvars_file|get_env)$/.test(name))
      return shared.documents.call(name, call, folder, scope);

    const written = args.length === 0 ? 'terragrunt.hcl' : textOf(first());
    if (written === undefined) return first();
    if (name === 'get_env') {
      const value = fallback?.();
      const unproved = `it is used only while ${written} is not in the environment`;
      return value?.type === 'text' && value.text !== ''
        ? { ...value, unproved }
        : unknown(`env.${written}`, `${written} comes from the environment`, at);
    }
    if (name === 'find_in_parent_folders') {
      const found = upwards(dirname(folder))
        .map((above) => resolve(above, written))
        .find((path) => existsSync(path));
      return found === undefined
        ? (fallback?.() ?? unknown(written, `no folder above has ${basename(written)}`, at))
        : computed(found, at);
    }
    const path = resolve(folder, written);
    if (fallback && !existsSync(path)) return fallback();
    if (name === 'read_terragrunt_config')
      return new Config(shared, this.world, path, dirname(path), this.depth + 1).asValue();
    shared.claimed.add(path);
    return { ...unknown(path, 'it is a JSON text', at), documents: () => [this.varFile(path, at)] };
  }
}
