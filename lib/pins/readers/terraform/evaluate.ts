import type { Place } from '../../result';
import {
  derived,
  dictionary,
  isOpaque,
  joined,
  computed,
  lazy,
  member,
  NULL,
  textOf,
  unknown,
  type Dictionary,
  type Lazy,
  type Span,
  type Unknown,
  type Value,
} from '../../value';
import { callBuiltin, elementsOf, index, type Call } from './functions';
import type { Body, Expr, ForExpr } from './syntax';
import type { World } from './worlds';

/** What depends on the folder in which an expression stands. */
export interface Host {
  /** Nothing for a function that needs no folder. */
  call(name: string, call: Call, scope: Scope): Value | undefined;
  textOf(heredoc: Span, scope: Scope): Value;
}

export interface Scope {
  readonly world: World;
  readonly host: Host;
  lookUp(name: string, at: Place): Value;
}

export function within(outer: Scope, names: Readonly<Record<string, Lazy>>): Scope {
  return {
    world: outer.world,
    host: outer.host,
    lookUp: (name, at) => (Object.hasOwn(names, name) ? names[name]?.() : undefined) ?? outer.lookUp(name, at),
  };
}

function mapOf(pairs: readonly (readonly [Value, Lazy])[], at: Place): Value {
  const entries = new Map<string, Lazy>();
  let rest: Dictionary['rest'];
  for (const [key, value] of pairs) {
    if (key.type === 'fault') return key;
    // Its name is unknown, but what it holds may still be a pin.
    if (key.type === 'unknown') {
      entries.set(`(key ${entries.size + 1})`, value);
      rest = (name) => (name === '*' ? { type: 'fault', reason: key.reason, assumed: true } : derived(key, `:${name}`));
    } else entries.set(textOf(key) ?? '', value);
  }
  return { type: 'map', entries, rest, at };
}

function loop(expr: ForExpr, scope: Scope): Value {
  const { keyName, valueName, key, filter, at } = expr;
  const over = evaluate(expr.over, scope);
  if (over.type === 'fault') return over;
  const scopes = elementsOf(over, at)
    .map(([name, item]) => {
      scope.world.spend();
      const element = expr.dynamic ? () => dictionary({ key: () => name, value: item }, at) : item;
      return within(scope, { ...(keyName && { [keyName]: () => name }), [valueName]: element });
    })
    // An element that may pass the filter is kept, since trying both ways would double the worlds for each.
    .filter((inner) => !filter || textOf(evaluate(filter, inner)) !== 'false');
  const valueIn = (inner: Scope): Lazy => lazy(() => evaluate(expr.value, inner));
  if (!key) return { type: 'list', items: scopes.map(valueIn) };
  return mapOf(
    scopes.map((inner) => [evaluate(key, inner), valueIn(inner)]),
    at,
  );
}

function template(parts: readonly Value[], at: Place, world: World): Value {
  if (parts.length === 1 && parts[0]) return parts[0];
  const texts = parts.map((part) => (part.type === 'unknown' ? `\${${part.id}}` : (textOf(part) ?? '')));
  world.spend(texts.reduce((sum, { length }) => sum + (length >> 4), 0));
  const opaque = parts.find(({ type }) => type === 'fault') ?? parts.find(isOpaque);
  if (opaque?.type === 'unknown') return { ...derived(opaque, ''), id: texts.join(''), floats: false };
  return (
    opaque ??
    joined(
      parts.map((part, i) => (part.type === 'text' ? part : computed(texts[i] ?? '', at))),
      at,
    )
  );
}

export function evaluate(expr: Expr, scope: Scope): Value {
  const { world } = scope;
  const later = (inner: Expr): Lazy => lazy(() => evaluate(inner, scope));
  world.spend();
  switch (expr.type) {
    case 'value':
      return expr.value;
    case 'name':
      return scope.lookUp(expr.name, expr.at);
    case 'index':
      return index(world, evaluate(expr.of, scope), evaluate(expr.key, scope));
    case 'tuple':
      return { type: 'list', items: expr.items.map(later) };
    case 'object':
      return mapOf(
        expr.entries.map(([key, value]) => [evaluate(key, scope), later(value)]),
        expr.at,
      );
    case 'template':
      return template(
        expr.parts.map((part) => evaluate(part, scope)),
        expr.at,
        world,
      );
    case 'heredoc':
      return scope.host.textOf(expr, scope);
    case 'for':
      return loop(expr, scope);
    case 'if': {
      const test = evaluate(expr.test, scope);
      return test.type === 'fault' ? test : evaluate(world.isTrue(test) ? expr.then : expr.otherwise, scope);
    }
    case 'call': {
      const args = expr.args.map(later);
      const last = expr.spread ? args.pop()?.() : undefined;
      if (last) args.push(...elementsOf(last, expr.at).map(([, item]) => item));
      const call = { args, world, at: expr.at };
      return scope.host.call(expr.name, call, scope) ?? callBuiltin(expr.name, call);
    }
  }
}

export function argumentsOf(body: Body, scope: Scope, at: Place): Dictionary {
  return {
    type: 'map',
    entries: new Map([...body].map(([key, expr]) => [key, lazy(() => evaluate(expr, scope))])),
    at,
  };
}

/** Fills in what a variable's type declares with `optional()`. */
export function withOptionals(value: Value, type: Expr | undefined, scope: Scope): Value {
  if (type?.type !== 'call') return value;
  const [inner, fallback] = type.args;
  if (type.name === 'optional') {
    return withOptionals(value.type === 'null' && fallback ? evaluate(fallback, scope) : value, inner, scope);
  }
  const fill = (item: Lazy, itemType = inner): Lazy => lazy(() => withOptionals(item(), itemType, scope));
  if (value.type === 'list') return { ...value, items: value.items.map((item) => fill(item)) };
  if (value.type !== 'map') return value;
  if (type.name !== 'object' || inner?.type !== 'object') {
    return { ...value, entries: new Map([...value.entries].map(([key, item]) => [key, fill(item)])) };
  }
  const entries = inner.entries.map(([key, attributeType]): [string, Lazy] => {
    const name = textOf(evaluate(key, scope)) ?? '';
    return [name, fill(() => member(value, name) ?? NULL, attributeType)];
  });
  return { type: 'map', entries: new Map(entries), at: value.at };
}

/** A value that exists only once Terraform runs. */
export function atApply(name: string, scopeId: string, at: Place): Unknown {
  return unknown(`${scopeId}/${name}`, `${name} is known only when Terraform runs`, at);
}
