/** Kustomize's two kinds of patch. It has no schema for a custom resource, so a list in a patch replaces the whole list. */
import { matchesPattern } from '../../../config/match';
import { field, isBlank, itemsOf, listOf, member, NULL, textOf, type Value } from '../../value';

export interface Patch {
  /** A partial document, or a list of JSON Patch operations. */
  readonly body: Value;
  readonly target: Value;
}

function merged(base: Value, patch: Value): Value {
  if (base.type !== 'map' || patch.type !== 'map') return patch;
  const changed = [...patch.entries].map(
    ([key, item]) => [key, () => merged(member(base, key) ?? NULL, item())] as const,
  );
  return { ...base, entries: new Map([...base.entries, ...changed]) };
}

function operated(base: Value, [key, ...rest]: readonly string[], operation: Value): Value {
  const verb = textOf(field(operation, 'op'));
  if (key === undefined) return verb === 'remove' ? NULL : field(operation, 'value');
  if (base.type === 'map') {
    const inner = operated(member(base, key) ?? NULL, rest, operation);
    return { ...base, entries: new Map([...base.entries, [key, () => inner]]) };
  }
  if (base.type !== 'list') return base;
  const items = itemsOf(base);
  const index = key === '-' ? items.length : Number(key);
  const replaces = verb === 'add' && rest.length === 0 ? 0 : 1;
  return listOf(
    items.toSpliced(index, replaces, operated(items[index] ?? NULL, rest, operation)).filter((item) => item !== NULL),
  );
}

export function isTarget({ body, target }: Patch, document: Value): boolean {
  const [kind, name] = isBlank(target)
    ? [field(body, 'kind'), field(body, 'metadata', 'name')]
    : [field(target, 'kind'), field(target, 'name')];
  // A name is a regular expression, of which people use `|` and `.*`.
  const fits = (pattern: Value, value: Value): boolean =>
    isBlank(pattern) ||
    matchesPattern(
      (textOf(pattern) ?? '')
        .replace(/[()^$]/g, '')
        .replaceAll('.*', '*')
        .split('|'),
      textOf(value),
    );
  return (
    !(isBlank(kind) && isBlank(name)) &&
    fits(kind, field(document, 'kind')) &&
    fits(name, field(document, 'metadata', 'name'))
  );
}

export function patched(document: Value, { body }: Patch): Value {
  if (body.type === 'map')
    return merged(document, { ...body, entries: new Map([...body.entries].filter(([key]) => key === 'spec')) });
  return itemsOf(body)
    .filter((operation) => /^(add|replace|remove)$/.test(textOf(field(operation, 'op')) ?? ''))
    .reduce(
      (base, operation) => operated(base, (textOf(field(operation, 'path')) ?? '').split('/').slice(1), operation),
      document,
    );
}
