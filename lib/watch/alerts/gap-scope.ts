/** What a gap in coverage hides. */
import type { Config } from '../../config/config';
import { snoozeFor } from '../../config/match';
import { unique } from '../../model/collections';
import { splitResource, type ResourceKind, type Snoozed, type Unchecked } from '../../model/finding';
import type { Need } from '../../model/fleet';
import { checkOf } from '../../scan/checks';

export type Scope = Pick<Unchecked, 'region' | 'cluster' | 'resource' | 'check'>;

/** The read that lists each kind of resource. */
const LISTED_BY: Partial<Record<ResourceKind, Need>> = {
  nodegroup: 'nodegroups',
  karpenter: 'instances',
  'self-managed': 'instances',
  'auto-mode': 'instances',
  addon: 'addons',
  fargate: 'fargate',
};

/** The reason is no part of it: a denial that turns into a time-out is the same gap. */
export function gapKey({ region, cluster, resource, check }: Scope): string {
  return JSON.stringify([region, cluster, resource, check]);
}

function listingOf(resource: string | undefined): string | undefined {
  return resource && `${splitResource(resource).kind}/*`;
}

/** The keys of this gap and of every wider one that would include it. */
export function coveringKeys({ region, cluster, resource, check }: Scope): string[] {
  const places = [
    ...[resource, listingOf(resource), undefined].map((part) => ({ region, cluster, resource: part })),
    { region },
  ];
  return unique(places.flatMap((place) => [gapKey({ ...place, check }), gapKey(place)]));
}

/** Whether two scopes have any check of any resource in common. */
export function overlaps(a: Scope, b: Scope): boolean {
  const agree = (key: keyof Scope): boolean => a[key] === undefined || b[key] === undefined || a[key] === b[key];
  return (
    agree('region') &&
    agree('cluster') &&
    agree('check') &&
    (agree('resource') || a.resource === listingOf(b.resource) || b.resource === listingOf(a.resource))
  );
}

/** Those of the checks whose findings the gap could be hiding. */
export function checksHiddenBy({ resource = 'cluster', check }: Scope, checks: readonly string[]): readonly string[] {
  if (check !== undefined) return [check];
  const need = LISTED_BY[splitResource(resource).kind];
  return need ? checks.filter((id) => checkOf({ check: id })?.needs.includes(need)) : checks;
}

/** A gap is snoozed when everything that it could be hiding is, and until the first of those snoozes ends. */
export function gapSnooze(
  config: Pick<Config, 'snoozes'>,
  gap: Unchecked,
  checks: readonly string[],
  now: Date,
): Snoozed | undefined {
  // Only a pattern that takes any name matches a star.
  const whole = { ...gap, cluster: gap.cluster ?? '*', resource: gap.resource ?? '*' };
  const hidden = checksHiddenBy(gap, checks);
  const snoozes = (hidden.length > 0 ? hidden : ['*']).map((check) => snoozeFor(config, { ...whole, check }, now));
  if (!snoozes.every((snooze) => snooze !== undefined)) return undefined;
  return snoozes.toSorted((a, b) => a.until.localeCompare(b.until))[0];
}
