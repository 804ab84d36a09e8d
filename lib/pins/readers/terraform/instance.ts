import type { Place } from '../../result';
import {
  computed,
  dictionary,
  fault,
  field,
  isBlank,
  lazy,
  member,
  NULL,
  textOf,
  unknown,
  type Dictionary,
  type Lazy,
  type Value,
} from '../../value';
import type { Documents } from './documents';
import { argumentsOf, atApply, evaluate, within, withOptionals, type Host, type Scope } from './evaluate';
import { elementsOf } from './functions';
import { lookedUp } from './lookups';
import { moduleSourceOf, type Module, type Modules } from './modules';
import { constantOf, type Block, type Expr } from './syntax';
import type { VarFileChoice } from './tfvars';
import type { VariableLog } from './variables';
import { TooComplex, type World } from './worlds';

const MAX_MODULE_DEPTH = 20;
const MAX_COUNT = 100;
const NAMES = new Set(['id', 'name', 'cluster_name', 'cluster_id', 'eks_cluster_id']);

/** What the instances of one run share. */
export interface Context {
  readonly modules: Modules;
  readonly documents: Documents;
  readonly variables: VariableLog;
}

/** One of the copies that `count` or `for_each` makes of a block. */
export interface Copy {
  readonly block: Block;
  readonly key?: string;
  readonly address: string;
  readonly args: Dictionary;
  readonly instance: Instance;
}

/** A map whose keys cannot be listed. */
function namespace(at: Place, rest: (key: string) => Value): Value {
  return { type: 'map', entries: new Map(), rest, at };
}

/** One call of a module, in one world. */
export class Instance implements Scope {
  private readonly cache = new Map<string, Lazy>();
  private readonly depth: number;
  readonly host: Host;
  /** The folder in which Terraform runs. */
  private readonly root: string;

  constructor(
    readonly world: World,
    private readonly context: Context,
    readonly module: Module,
    private readonly inputs: { readonly caller: Copy } | { readonly varFiles: VarFileChoice },
  ) {
    this.depth = 'caller' in inputs ? inputs.caller.instance.depth + 1 : 0;
    if (this.depth > MAX_MODULE_DEPTH) throw new TooComplex();
    this.root = 'caller' in inputs && this.caller === 'module' ? inputs.caller.instance.root : module.folder;
    this.host = {
      call: (name, call, scope) => context.documents.call(name, call, this.root, scope),
      textOf: (heredoc, scope) => context.documents.textOf(heredoc, scope),
    };
  }

  /** A Terragrunt unit is a call without a label. */
  private get caller(): 'module' | 'terragrunt' | undefined {
    if (!('caller' in this.inputs)) return undefined;
    return this.inputs.caller.block.labels.length > 0 ? 'module' : 'terragrunt';
  }

  private get prefix(): string {
    return 'caller' in this.inputs ? `${this.inputs.caller.address}.` : '';
  }

  private once(key: string, compute: Lazy): Value {
    const value = this.cache.get(key) ?? lazy(compute);
    this.cache.set(key, value);
    return value();
  }

  lookUp(name: string, at: Place): Value {
    const named = (prefix: string, compute: (key: string) => Value): Value =>
      namespace(at, (key) => this.once(`${prefix}.${key}`, () => compute(key)));
    const blocks = (kind: string, shown: string): Value =>
      named(kind, (key) => this.reference(this.module.named.get(`${kind}.${key}`), `${shown}.${key}`, at));
    switch (name) {
      case 'var':
        return named(name, (key) => this.variable(key, at));
      case 'local':
        return named(name, (key) => {
          const expr = this.module.locals.get(key);
          return expr ? evaluate(expr, this) : unknown(`${this.prefix}local.${key}`, `local.${key} is not defined`, at);
        });
      case 'terraform':
        return namespace(at, (key) => atApply(`terraform.${key}`, '', at));
      case 'path':
        return namespace(at, (key) => computed(key === 'module' ? this.module.folder : this.root, at));
      case 'module':
        return blocks(name, name);
      case 'data':
        return namespace(at, (type) => blocks(`data.${type}`, `data.${type}`));
      default:
        return blocks(`resource.${name}`, name);
    }
  }

  private variable(name: string, at: Place): Value {
    const block = this.module.named.get(`variable.${name}`);
    const fallback = block?.body.get('default');
    let [value, isDefault]: [Value | undefined, boolean] = [undefined, false];
    if ('caller' in this.inputs) {
      value = member(this.inputs.caller.args, name);
      const nullable = block?.body.get('nullable');
      if (value?.type === 'null' && nullable && textOf(evaluate(nullable, this)) === 'false') value = undefined;
      isDefault = !value;
      value ??= fallback && evaluate(fallback, this);
    } else {
      const expr = this.inputs.varFiles.valueOf(name, fallback);
      if (expr === 'never') return { ...fault(`var.${name} has no value`), assumed: true };
      isDefault = expr === fallback;
      value = expr && evaluate(expr, this);
    }
    if (block) this.context.variables.note(this.module, block, value, { isDefault, caller: this.caller });
    if (value) return withOptionals(value, block?.body.get('type'), this);
    const reason = block ? `var.${name} has no default, and no tfvars file sets it` : `var.${name} is not declared`;
    return unknown(`${this.prefix}var.${name}`, reason, at);
  }

  /** `size` stands in for the block's `count`. */
  copiesOf(block: Block, size?: number): Copy[] {
    const { body, at, type, labels } = block;
    const base = this.prefix + (type === 'resource' ? labels : [type, ...labels]).join('.');
    const copy = (scope: Scope, key?: string, suffix = ''): Copy => {
      let args: Dictionary | undefined;
      return {
        block,
        key,
        address: base + suffix,
        instance: this,
        get args() {
          return (args ??= argumentsOf(body, scope, at));
        },
      };
    };
    const [forEach, count] = [body.get('for_each'), body.get('count')];
    if (forEach) {
      const over = evaluate(forEach, this);
      return elementsOf(over, at).flatMap(([index, value]) => {
        if (index.type === 'fault' && index.assumed) return [];
        const key = over.type === 'list' ? value() : index;
        const scope = within(this, { each: () => dictionary({ key: () => key, value }, at) });
        return copy(scope, textOf(key), textOf(key) === undefined ? '[*]' : `["${textOf(key) ?? ''}"]`);
      });
    }
    if (!count) return [copy(this)];
    size ??= Number(textOf(evaluate(count, this)));
    const indexes: Value[] =
      size <= MAX_COUNT
        ? Array.from({ length: size }, (_, i) => computed(String(i), at))
        : [atApply('count.index', base, at)];
    return indexes.map((index) => {
      const scope = within(this, { count: () => dictionary({ index: () => index }, at) });
      return copy(scope, undefined, indexes.length > 1 ? `[${textOf(index) ?? ''}]` : '');
    });
  }

  /** The local module that a copy calls. */
  enter(caller: Copy): Instance | undefined {
    const module = this.context.modules.calledBy(this.module, caller.block);
    return module && new Instance(this.world, this.context, module, { caller });
  }

  private reference(block: Block | undefined, name: string, at: Place): Value {
    if (!block) return atApply(name, this.prefix, at);
    const copies = this.copiesOf(block).map((copy) => [copy.key, lazy(() => this.attributesOf(copy, at))] as const);
    if (block.body.has('count')) return { type: 'list', items: copies.map(([, value]) => value) };
    if (!block.body.has('for_each')) return copies[0]?.[1]() ?? NULL;
    const unnamed = copies.find(([key]) => key === undefined)?.[1];
    return {
      type: 'map',
      entries: new Map(copies.flatMap(([key, value]) => (key === undefined ? [] : [[key, value]]))),
      rest: unnamed,
      at,
    };
  }

  private attributesOf(copy: Copy, at: Place): Value {
    const { block, args, address } = copy;
    const inner = this.enter(copy);
    const type = block.type === 'module' ? moduleSourceOf(block) : (block.labels[0] ?? '');
    return namespace(at, (key) => {
      const open = atApply(`${address}.${key}`, '', at);
      if (inner) {
        const output = inner.module.named.get(`output.${key}`)?.body.get('value');
        return output ? inner.once(`output.${key}`, () => evaluate(output, inner)) : open;
      }
      if (block.type === 'data') return lookedUp(type, args, open);
      const given = block.type === 'module' ? moduleOutput(args, key) : field(args, key === 'output' ? 'input' : key);
      const value = given.type === 'null' ? open : given;
      const isName = NAMES.has(key) && (value.type === 'text' || value.type === 'unknown');
      return isName ? { ...value, owner: { type, args } } : value;
    });
  }

  /** The region of the AWS provider that a copy uses. */
  regionOf({ block, args }: Copy): string | undefined {
    const own = block.type === 'module' && !moduleSourceOf(block).includes('eks') ? NULL : field(args, 'region');
    return textOf(own) ?? this.providerRegion(aliasOf(block.body.get('provider') ?? passedProvider(block, 'aws')));
  }

  private providerRegion(alias: string | undefined): string | undefined {
    const provider = this.module.providers.find(({ body }) => constantOf(body.get('alias')) === alias);
    const region = provider?.body.get('region');
    if (region) return textOf(evaluate(region, this));
    if (!('caller' in this.inputs) || alias !== undefined) return undefined;
    const { block, instance } = this.inputs.caller;
    return instance.providerRegion(aliasOf(passedProvider(block, 'aws')));
  }
}

function passedProvider({ body }: Block, name: string): Expr | undefined {
  const providers = body.get('providers');
  return providers?.type === 'object' ? providers.entries.find(([key]) => constantOf(key) === name)?.[1] : undefined;
}

function aliasOf(provider: Expr | undefined): string | undefined {
  return provider?.type === 'index' ? constantOf(provider.key) : constantOf(provider)?.split('.')[1];
}

/** The outputs of a registry module that only repeat an input. */
function moduleOutput(args: Dictionary, key: string): Value {
  const inputs = key.endsWith('cluster_version')
    ? ['cluster_version', 'kubernetes_version']
    : NAMES.has(key)
      ? ['cluster_name', 'name']
      : [];
  return inputs.map((input) => field(args, input)).find((value) => !isBlank(value)) ?? NULL;
}
