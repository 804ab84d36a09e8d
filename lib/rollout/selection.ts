/** Which part of what was read a plan is for. */
import { matchesPattern } from '../config/match';
import { EVERY, type Unchecked } from '../model/finding';
import type { Scope } from '../scan/waves/membership';

/** A place that stands for many, as a whole region does, is selected if any of them may be. */
export function isSelected(scope: Scope, place: Pick<Unchecked, 'account' | 'region' | 'cluster'>): boolean {
  return (['account', 'region', 'cluster'] as const).every((key) => {
    const [wanted, value = EVERY] = [scope[key], place[key]];
    return wanted === 'all' || value === EVERY || matchesPattern(wanted, value);
  });
}

export function byPlace(a: Partial<Unchecked>, b: Partial<Unchecked>): number {
  const key = ({ account, region, cluster, resource }: Partial<Unchecked>): string =>
    [account, region, cluster, resource].join(' ');
  return key(a).localeCompare(key(b), 'en', { numeric: true });
}
