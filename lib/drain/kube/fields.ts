/**
 * Reads the fields of a Kubernetes object. An absent field is empty, and one of the wrong type is an error. A schema
 * library would take longer over a large cluster than the whole analysis does.
 */
import { isRecord } from '../../model/collections';
import type { Labels, KubeObject, Owner, Requirement, Selector } from './objects';

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = {};
const NONE: readonly never[] = [];

function absent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

export function refuse(value: unknown, wanted: string): never {
  throw new TypeError(`${JSON.stringify(value).slice(0, 60)} stands where ${wanted} belongs`);
}

export function record(value: unknown): Fields {
  if (absent(value)) return NO_FIELDS;
  return isRecord(value) ? value : refuse(value, 'a mapping');
}

export function list<T>(value: unknown, read: (item: unknown) => T): readonly T[] {
  if (absent(value)) return NONE;
  return Array.isArray(value) ? value.map((item) => read(item)) : refuse(value, 'a list');
}

/** YAML that a person edited may have lost the quotes around `"True"` or `"1"`. */
export function text(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (absent(value)) return undefined;
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : refuse(value, 'text');
}

export function word(value: unknown): string {
  return text(value) ?? '';
}

export function flag(value: unknown): boolean {
  return word(value).toLowerCase() === 'true';
}

export function count(value: unknown): number | undefined {
  if (absent(value)) return undefined;
  const number = typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  return typeof number === 'number' && Number.isInteger(number) ? number : refuse(value, 'a whole number');
}

export function time(value: unknown): number | undefined {
  if (absent(value)) return undefined;
  const moment = /^\d{4}-\d\d-\d\d/.test(word(value)) ? Date.parse(word(value)) : NaN;
  return Number.isNaN(moment) ? refuse(value, 'a time such as 2026-07-20T12:00:00Z') : moment;
}

export function labels(value: unknown): Labels {
  const fields = record(value);
  if (Object.values(fields).every((label) => typeof label === 'string')) return fields as Labels;
  return Object.fromEntries(Object.entries(fields).map(([key, label]) => [key, word(label)]));
}

export function groupOf(apiVersion: unknown): string {
  const version = word(apiVersion);
  return version.slice(0, Math.max(0, version.indexOf('/')));
}

export function nameOf(object: Fields, defaultNamespace = ''): KubeObject {
  const { name, namespace } = record(object.metadata);
  if (absent(name)) throw new TypeError('it has no metadata.name');
  return { namespace: defaultNamespace && (text(namespace) ?? defaultNamespace), name: word(name) };
}

export function reference({ apiVersion, kind, name }: Fields): Owner {
  return { group: groupOf(apiVersion), kind: word(kind), name: word(name) };
}

export function controllerOf(object: Fields): Owner | undefined {
  const owner = list(record(object.metadata).ownerReferences, record).find(({ controller }) => flag(controller));
  return owner && reference(owner);
}

export function conditionOf(status: Fields, type: string): Fields {
  return list(status.conditions, record).find((condition) => condition.type === type) ?? NO_FIELDS;
}

export function requirements(value: unknown): Selector {
  return list(value, (item): Requirement => {
    const { key, operator, values } = record(item);
    return { key: word(key), operator: word(operator), values: list(values, word) };
  });
}

export function equalities(value: unknown): Selector {
  if (absent(value)) return NONE;
  return Object.entries(labels(value)).map(([key, label]) => ({ key, operator: 'In', values: [label] }));
}

export function labelSelector(value: unknown): Selector {
  const { matchLabels, matchExpressions } = record(value);
  return [...equalities(matchLabels), ...requirements(matchExpressions)];
}

export function nodeTerms(value: unknown): readonly Selector[] | undefined {
  if (absent(value)) return undefined;
  return list(record(value).nodeSelectorTerms, record)
    .map((term) => [...requirements(term.matchExpressions), ...requirements(term.matchFields)])
    .filter((term) => term.length > 0);
}
