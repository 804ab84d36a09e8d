/** A snooze names findings, so it covers a gap by the findings that the gap could be hiding. */
import type { Config } from '../config/config';
import { snoozeFor } from '../config/match';
import { splitResource, type Location, type ResourceKind, type Snoozed, type Unchecked } from '../model/finding';
import type { Need } from '../model/fleet';
import { checkOf } from './checks';

/** The read that lists each kind of resource. */
const LISTED_BY: Partial<Record<ResourceKind, Need>> = {
  nodegroup: 'nodegroups',
  karpenter: 'instances',
  'self-managed': 'instances',
  'auto-mode': 'instances',
  addon: 'addons',
  fargate: 'fargate',
};

/** Those of the checks whose findings the gap could be hiding. */
export function checksHiddenBy(
  { resource = 'cluster', check }: Unchecked,
  checks: readonly string[],
): readonly string[] {
  if (check !== undefined) return [check];
  const need = LISTED_BY[splitResource(resource).kind];
  return need ? checks.filter((id) => checkOf({ check: id })?.needs.includes(need)) : checks;
}

/** A gap as a snooze sees it. Only a pattern that takes any name matches a star. */
export function asWhole(gap: Unchecked): Unchecked & Location {
  return { ...gap, cluster: gap.cluster ?? '*', resource: gap.resource ?? '*' };
}

/** A gap is snoozed when everything that it could be hiding is, and until the first of those snoozes ends. */
export function gapSnooze(
  config: Pick<Config, 'snoozes'>,
  gap: Unchecked,
  checks: readonly string[],
  now: Date,
): Snoozed | undefined {
  const whole = asWhole(gap);
  const hidden = checksHiddenBy(gap, checks);
  const snoozes = (hidden.length > 0 ? hidden : ['*']).map((check) => snoozeFor(config, { ...whole, check }, now));
  if (!snoozes.every((snooze) => snooze !== undefined)) return undefined;
  return snoozes.toSorted((a, b) => a.until.localeCompare(b.until))[0];
}
