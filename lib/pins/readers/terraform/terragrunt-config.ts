import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { upwards } from '../../folders';
import type { Place } from '../../result';
import { UnreadableFile } from '../../source';
import {
  computed,
  dictionary,
  field,
  lazy,
  NULL,
  textOf,
  unknown,
  type Dictionary,
  type Lazy,
  type Span,
  type Value,
} from '../../value';
import { argumentsOf, evaluate, type Host, type Scope } from './evaluate';
import type { Call } from './functions';
import type { HclFile } from './hcl';
import type { Block, Body } from './syntax';
import { isAutomatic } from './tfvars';
import { TooComplex, type World } from './worlds';

import type { Terragrunt } from './terragrunt';

const MAX_INCLUDES = 10;

/** One Terragrunt file, as it is evaluated for one unit in one world. */
export class Config implements Scope, Host {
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
    /** What stands for a file whose path is not known. */
    unread?: Value,
  ) {
    if (depth > MAX_INCLUDES) throw new TooComplex();
    this.at = { file: shared.files.targetOf(path), line: 1 };
    this.file = unread ?? shared.load(path, this.at);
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

  private include(block: Block): Config {
    const path = field(this.argumentsOf(block), 'path');
    const unread = path.type === 'text' ? undefined : path;
    return new Config(
      this.shared,
      this.world,
      resolve(this.folder, textOf(path) ?? ''),
      this.folder,
      this.depth + 1,
      unread,
    );
  }

  included(): Config[] {
    return this.blocksOf('include')
      .filter((block) => textOf(field(this.argumentsOf(block), 'merge_strategy')) !== 'no_merge')
      .map((block) => this.include(block));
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
    const exposed = includes.map((block): [string, Lazy] => [block.labels.join(), () => this.include(block).asValue()]);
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
