/** Walks settings that have not been validated. */
import { isRecord } from '../model/collections';
import type { Path } from './problems';

export type Mapping = Readonly<Record<string, unknown>>;

export const mapping = (value: unknown): Mapping => (isRecord(value) ? value : {});

/** The mappings in a list, each with its path. */
export function entries(list: unknown, path: Path): [Mapping, Path][] {
  if (!Array.isArray(list)) return [];
  return list.flatMap((item: unknown, index): [Mapping, Path][] => (isRecord(item) ? [[item, [...path, index]]] : []));
}
