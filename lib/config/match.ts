import type { Location, Snoozed, Tags } from '../model/finding';
import type { Policy } from '../model/scan';
import { isoDay } from '../model/time';
import type { Config } from './config';
import type { Match, Pattern } from './settings';

/** The name under which routes and snoozes match AWS Health notices. */
export const HEALTH_CHECK = 'aws-health';

/** A finding, an unchecked item or a resource. A key that it lacks matches no pattern. */
export interface Matchable extends Partial<Location> {
  readonly check?: string;
  readonly severity?: string;
  /** As in a finding. */
  readonly base?: string;
  readonly tags?: Tags;
}

const KEYS = ['account', 'region', 'cluster', 'resource', 'check', 'severity'] as const;
const compiled = new Map<string, RegExp>();

function toRegExp(glob: string): RegExp {
  let regExp = compiled.get(glob);
  if (!regExp) {
    const source = glob
      .replace(/[.+^${}()|[\]\\]/g, '\\$&')
      .replaceAll('?', '.')
      .replace(/\*+/g, '.*');
    compiled.set(glob, (regExp = new RegExp(`^${source}$`, 's')));
  }
  return regExp;
}

export function matchesPattern(pattern: Pattern, value: string | undefined): boolean {
  return typeof value === 'string' && [pattern].flat().some((glob) => toRegExp(glob).test(value));
}

export function matches(match: Match, item: Matchable): boolean {
  // Which of these two checks judges the user's own image depends on whether its base can be read, so a rule for it must hold either way.
  if (item.base !== undefined && item.check === 'ami-behind' && matches(match, { ...item, check: 'ami-age' }))
    return true;
  return (
    KEYS.every((key) => match[key] === undefined || matchesPattern(match[key], item[key])) &&
    Object.entries(match.tags ?? {}).every(([name, pattern]) => matchesPattern(pattern, item.tags?.[name]))
  );
}

/** `cluster=prod|staging, tag team=payments`. */
export function describeMatch({ tags = {}, ...keys }: Match): string {
  const pairs = [
    ...Object.entries(keys),
    ...Object.entries(tags).map(([tag, value]) => [`tag ${tag}`, value] as const),
  ];
  return pairs.map(([key, value]) => `${key}=${[value].flat().join('|')}`).join(', ') || 'everything';
}

/** The policy with every matching override laid over it, later ones last. */
export function policyFor(config: Pick<Config, 'policy' | 'overrides'>, item: Matchable): Policy {
  return config.overrides
    .filter(({ match }) => matches(match, item))
    .reduce<Policy>(
      (policy, override) => ({
        warnAfterDays: override.warnAfterDays ?? policy.warnAfterDays,
        criticalAfterDays: override.criticalAfterDays ?? policy.criticalAfterDays,
        supportWarnDays: override.supportWarnDays ?? policy.supportWarnDays,
      }),
      config.policy,
    );
}

/** Of the snoozes in force that match, the one that ends last. */
export function snoozeFor(config: Pick<Config, 'snoozes'>, item: Matchable, now: Date): Snoozed | undefined {
  const last = config.snoozes
    .filter(({ match, until }) => matches(match, item) && until > isoDay(now))
    .sort((a, b) => a.until.localeCompare(b.until))
    .at(-1);
  return last && { until: last.until, reason: last.reason, by: last.by, addedOn: last.addedAt && isoDay(last.addedAt) };
}

/** The names of the routes that take an item: each that matches, up to the first that does not continue. */
export function routesFor({ routes }: Pick<Config, 'routes'>, item: Matchable): string[] {
  const matching = routes.filter(({ match }) => matches(match, item));
  return matching.slice(0, matching.findIndex((route) => !route.continue) + 1).map(({ name }) => name);
}
