/** The functions and operators that people put between a version and its resource. */
import type { Place } from '../../result';
import {
  bool,
  computed,
  derived,
  fault,
  isBlank,
  isOpaque,
  lazy,
  listOf,
  member,
  NULL,
  textOf,
  unknown,
  type Lazy,
  type Unknown,
  type Value,
} from '../../value';
import { NOTHING, type World } from './worlds';

export interface Call {
  readonly args: readonly Lazy[];
  readonly world: World;
  readonly at: Place;
}

/** Nothing means that these arguments are not understood. */
type Builtin = (call: Call, arg: (index: number) => Value) => Value | undefined;

/** `of[key]`. Where the key is unknown, each of the keys is tried in a world of its own, and then none. */
export function index(world: World, of: Value, key: Value): Value {
  if (of.type === 'fault' || key.type === 'fault') return of.type === 'fault' ? of : key;
  if (key.type !== 'unknown') {
    const name = textOf(key) ?? '';
    return member(of, name) ?? { ...fault(`there is no "${name}"`), assumed: false };
  }
  if (of.type === 'unknown') return derived(of, `[${key.id}]`);
  const keys = of.type === 'map' ? [...of.entries.keys()] : of.type === 'list' ? of.items.map((_, i) => String(i)) : [];
  world.spend(keys.length);
  const name = keys.find((candidate) => world.equals(key, candidate));
  if (name !== undefined) return member(of, name) ?? NULL;
  return (of.type === 'map' ? of.rest?.(key.id) : undefined) ?? { ...fault(key.reason), assumed: keys.length > 0 };
}

/** The keys and values of a collection. What is unknown of it counts as one more. */
export function elementsOf(value: Value, at: Place): (readonly [Value, Lazy])[] {
  if (value.type === 'list') return value.items.map((item, i) => [computed(String(i), at), item]);
  const more = value.type === 'map' ? value.rest?.('*') : member(value, '*');
  const known =
    value.type === 'map' ? [...value.entries].map(([key, item]) => [computed(key, value.at), item] as const) : [];
  return more ? [...known, [more.type === 'unknown' ? derived(more, '#key') : more, () => more]] : known;
}

function condition(of: Unknown, decide: () => boolean): Value {
  return { ...derived(of, '?'), floats: false, decide };
}

function not(world: World, value: Value): Value {
  if (value.type === 'fault') return value;
  return value.type === 'unknown' ? condition(value, () => !world.isTrue(value)) : bool(!world.isTrue(value));
}

function both(world: World, left: Value, right: Lazy): Value {
  if (left.type !== 'unknown') return world.isTrue(left) ? right() : left;
  return textOf(right()) === 'false' ? right() : condition(left, () => world.isTrue(left) && world.isTrue(right()));
}

function equal(world: World, a: Value, b: Value): Value | undefined {
  if (b.type === 'unknown' && a.type !== 'unknown') return equal(world, b, a);
  const scalar = (value: Value): string | undefined =>
    value.type === 'null' ? NOTHING : isBlank(value) ? '' : textOf(value);
  const [left, right] = [scalar(a), scalar(b)];
  if (a.type === 'unknown' && right !== undefined) {
    return a.floats && isBlank(b) ? bool(false) : condition(a, () => world.equals(a, right));
  }
  return isOpaque(a) || isOpaque(b) || (left ?? right) === undefined ? undefined : bool(left === right);
}

/** The first argument that is usable. An unknown one may or may not be. */
function first({ args, world }: Call, usable: (value: Value) => boolean): Value {
  let last: Value = fault('no argument has a value');
  for (const arg of args) {
    const value = arg();
    const skipped = value.type === 'unknown' && !value.floats && arg !== args.at(-1) && world.equals(value, NOTHING);
    if (skipped) last = { ...fault(value.reason), assumed: true };
    else if (usable(value)) return value;
    else if (value.type === 'fault') last = value;
  }
  return last;
}

function merge({ args, world, at }: Call): Value {
  const entries = new Map<string, Lazy>();
  let rest: ((key: string) => Value) | undefined;
  for (const part of args.map((arg) => arg())) {
    if (part.type === 'fault') return part;
    const open = part.type === 'unknown' ? (key: string) => derived(part, `.${key}`) : part.type === 'map' && part.rest;
    if (open) {
      for (const [key, earlier] of entries) {
        entries.set(
          key,
          lazy(() => first({ args: [() => open(key), earlier], world, at }, () => true)),
        );
      }
      rest = open;
    }
    if (part.type === 'map') for (const [key, value] of part.entries) entries.set(key, value);
    world.spend(entries.size);
  }
  return { type: 'map', entries, rest, at };
}

function flatten(world: World, value: Value, deep: boolean): Lazy[] {
  if (value.type !== 'list') return [() => (deep ? value : (member(value, '*') ?? value))];
  world.spend(value.items.length);
  return deep ? value.items.flatMap((item) => flatten(world, item(), true)) : [...value.items];
}

function sizeOf(value: Value): number | undefined {
  if (value.type === 'map') return value.rest ? undefined : value.entries.size;
  return value.type === 'list' ? value.items.length : value.type === 'text' ? value.text.length : undefined;
}

const same: Builtin = (_, arg) => arg(0);

function ordering(test: (a: number, b: number) => boolean): Builtin {
  return (_, arg) => {
    const [a, b] = [Number(textOf(arg(0))), Number(textOf(arg(1)))];
    return Number.isNaN(a + b) ? undefined : bool(test(a, b));
  };
}

/** A text that comes through unchanged is still the literal. */
function onText(change: (text: string, other: string) => string): Builtin {
  return ({ at, args }, arg) => {
    const [value, other] = [arg(0), args.length > 1 ? textOf(arg(1)) : ''];
    if (value.type !== 'text' || other === undefined) return undefined;
    const text = change(value.text, other);
    return text === value.text ? value : computed(text, at);
  };
}

function decode(name: string): Builtin {
  return (_, arg) => {
    const text = arg(0);
    if ('documents' in text && text.documents) return text.documents()[0] ?? NULL;
    return text.type === 'unknown'
      ? { ...derived(text, name), reason: `${name}() is not evaluated, since ${text.reason}` }
      : undefined;
  };
}

const encode: Builtin = ({ at }, arg) => ({
  ...unknown(`${at.file}:${at.line}`, 'it is an encoded document', at),
  documents: () => [arg(0)],
});

const BUILTINS = new Map<string, Builtin>(
  Object.entries({
    tostring: same,
    tomap: same,
    tolist: same,
    toset: same,
    tobool: same,
    sensitive: same,
    nonsensitive: same,
    merge,
    yamldecode: decode('yamldecode'),
    jsondecode: decode('jsondecode'),
    yamlencode: encode,
    jsonencode: encode,
    chomp: same,
    trimspace: onText((text) => text.trim()),
    lower: onText((text) => text.toLowerCase()),
    upper: onText((text) => text.toUpperCase()),
    trimprefix: onText((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
    trimsuffix: onText((text, suffix) => (suffix && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text)),
    try: (call) => first(call, ({ type }) => type !== 'fault'),
    coalesce: (call) => first(call, (value) => !isBlank(value)),
    can: (_, arg) => (arg(0).type === 'unknown' ? undefined : bool(arg(0).type !== 'fault')),
    lookup: ({ args, world }, arg) => {
      const value = index(world, arg(0), arg(1));
      const absent = value.type === 'fault' && value.assumed !== undefined && arg(0).type !== 'fault';
      return absent && args.length > 2 ? arg(2) : value;
    },
    element: ({ world }, arg) => index(world, arg(0), arg(1)),
    one: (_, arg) => member(arg(0), '0') ?? NULL,
    concat: ({ args, world }) => ({ type: 'list', items: args.flatMap((arg) => flatten(world, arg(), false)) }),
    flatten: ({ world }, arg) => ({ type: 'list', items: flatten(world, arg(0), true) }),
    keys: ({ at }, arg) => listOf(elementsOf(arg(0), at).map(([key]) => key)),
    values: ({ at }, arg) => ({ type: 'list', items: elementsOf(arg(0), at).map(([, value]) => value) }),
    length: ({ at }, arg) => {
      const size = sizeOf(arg(0));
      return size === undefined ? undefined : computed(String(size), at);
    },
    '[*]': (_, arg) => (arg(0).type === 'list' || isOpaque(arg(0)) ? arg(0) : listOf(arg(0) === NULL ? [] : [arg(0)])),
    '!': ({ world }, arg) => not(world, arg(0)),
    '&&': ({ world }, arg) => both(world, arg(0), () => arg(1)),
    '||': ({ world }, arg) =>
      not(
        world,
        both(world, not(world, arg(0)), () => not(world, arg(1))),
      ),
    '==': ({ world }, arg) => equal(world, arg(0), arg(1)),
    '!=': ({ world }, arg) => {
      const result = equal(world, arg(0), arg(1));
      return result && not(world, result);
    },
    '>': ordering((a, b) => a > b),
    '>=': ordering((a, b) => a >= b),
    '<': ordering((a, b) => a < b),
    '<=': ordering((a, b) => a <= b),
  } satisfies Record<string, Builtin>),
);

export function callBuiltin(name: string, call: Call): Value {
  const result = BUILTINS.get(name)?.(call, (i) => call.args[i]?.() ?? NULL);
  if (result) return result;
  const values = call.args.map((arg) => arg());
  const failed = values.find(({ type }) => type === 'fault');
  if (failed) return failed;
  const ids = values.map((value) =>
    value.type === 'unknown' ? value.id : (textOf(value) ?? `${call.at.file}:${call.at.line}`),
  );
  const id = `${name}(${ids.join()})`.slice(0, 500);
  const open = values.find((value) => value.type === 'unknown');
  if (open && BUILTINS.has(name)) return { ...derived(open, ''), id };
  return unknown(id, `${/^\w/.test(name) ? `${name}()` : `the operator ${name}`} is not evaluated`, call.at);
}
