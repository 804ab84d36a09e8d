import { groupBy, unique } from '../model/collections';
import type { Labels, Pod, Requirement, Selector, Taint } from './kube/objects';

export function labelOf(labels: Labels, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

/** An invalid requirement holds for nothing. */
export function holds({ key, operator, values }: Requirement, labels: Labels): boolean {
  const value = labelOf(labels, key);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return values.length > 0 && (value === undefined || !values.includes(value));
    case 'Exists':
      return values.length === 0 && value !== undefined;
    case 'DoesNotExist':
      return values.length === 0 && value === undefined;
    case 'Gt':
      return Number(value) > Number(values[0]);
    case 'Lt':
      return Number(value) < Number(values[0]);
    default:
      return false;
  }
}

export function matches(selector: Selector, labels: Labels): boolean {
  return selector.every((requirement) => holds(requirement, labels));
}

export function tolerates({ tolerations }: Pod, taint: Taint): boolean {
  return tolerations.some(
    ({ key, value, effect }) =>
      (effect === '' || effect === taint.effect) &&
      (key === '' || key === taint.key) &&
      (value === undefined || (key !== '' && value === taint.value)),
  );
}

/** The first of the taints that keeps the pod off a node. */
export function untolerated(pod: Pod, taints: readonly Taint[]): Taint | undefined {
  for (const taint of taints) if (taint.effect !== 'PreferNoSchedule' && !tolerates(pod, taint)) return taint;
  return undefined;
}

/** Whether the pod's node selector and required node affinity allow a node with these labels. */
export function selects({ nodeSelector, nodeAffinity }: Pod, labels: Labels): boolean {
  return matches(nodeSelector, labels) && (nodeAffinity?.some((term) => matches(term, labels)) ?? true);
}

/** Gives the items that may match a selector: those that carry its rarest label. */
export type LabelIndex<T> = (selector: Selector) => readonly T[];

export function indexLabels<T extends { readonly labels: Labels }>(items: readonly T[]): LabelIndex<T> {
  const byKey = new Map<string, T[]>();
  for (const item of items) {
    for (const key of Object.keys(item.labels)) {
      if (!byKey.get(key)?.push(item)) byKey.set(key, [item]);
    }
  }
  const byValue = new Map<string, Map<string | undefined, T[]>>();
  const carriers = ({ key, operator, values }: Requirement): (readonly T[])[] => {
    if (operator === 'Exists') return [byKey.get(key) ?? []];
    if (operator !== 'In') return [items];
    const groups = byValue.get(key) ?? groupBy(byKey.get(key) ?? [], ({ labels }) => labels[key]);
    byValue.set(key, groups);
    return unique(values).map((value) => groups.get(value) ?? []);
  };
  const size = (lists: readonly (readonly T[])[]): number => lists.reduce((sum, list) => sum + list.length, 0);
  return (selector) => {
    const rarest = selector.map(carriers).reduce((best, next) => (size(next) < size(best) ? next : best), [items]);
    return rarest.length === 1 ? (rarest[0] ?? []) : rarest.flat();
  };
}
