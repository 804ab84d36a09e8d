/** Why a route's digest may be empty although the fleet is not well. */
import type { Config } from '../../config/config';
import { DEFAULT_ROUTE } from '../../config/routes';
import { describeMatch, HEALTH_CHECK, matches, routeFor, type Matchable } from '../../config/match';
import type { RouteReach } from '../../model/alert';
import { unique } from '../../model/collections';
import { findingId } from '../../model/finding';
import { atLeast } from '../../model/severity';
import { truncate } from '../../text/prose';
import type { Sight } from './sight';

const LONGEST_MATCH = 300;
const MOST_ROUTES = 50;

/** Everything in this scan about which an alert could be raised. */
function subjectsOf({ report, judged }: Sight): Matchable[] {
  return report.inventory.flatMap((item) =>
    [...report.checks, HEALTH_CHECK]
      .filter((check) => (check === HEALTH_CHECK ? item.kind === 'cluster' : judged.has(findingId(item, check))))
      .map((check) => ({ ...item, check })),
  );
}

/** Nothing for a route that gets all that it matches. `own` is what its digest lists. */
export function reachOf(name: string, own: readonly Matchable[], sight: Sight, config: Config): RouteReach | undefined {
  const { match = {} } = config.routes.find((route) => route.name === name) ?? {};
  const words = truncate(describeMatch(match), LONGEST_MATCH);
  const { findings, unchecked, inventory } = sight.report;
  if (inventory.length === 0 || config.routes.length === 1) return undefined;
  const takers = (subjects: readonly Matchable[]): string[] =>
    unique(subjects.filter((subject) => matches(match, subject)).map((subject) => routeFor(config, subject)));

  const all = takers([...subjectsOf(sight), ...findings, ...unchecked]);
  if (own.length === 0 && !all.includes(name))
    return { reached: false, match: words, takenBy: all.slice(0, MOST_ROUTES) };
  // The default route is meant to get only what the others leave.
  if (name === DEFAULT_ROUTE) return undefined;
  const serious = findings.filter(({ severity, snoozed }) => atLeast(severity, 'warning') && !snoozed);
  const takenBy = takers(serious).filter((route) => route !== name);
  return takenBy.length > 0 ? { reached: true, match: words, takenBy: takenBy.slice(0, MOST_ROUTES) } : undefined;
}
