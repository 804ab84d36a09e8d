/** Why a route's digest may be empty although the fleet is not well. */
import type { Config } from '../../config/config';
import { describeMatch, HEALTH_CHECK, matches, routesFor, type Matchable } from '../../config/match';
import type { RouteReach } from '../../model/alert';
import { findingId } from '../../model/finding';
import { atLeast } from '../../model/severity';
import { truncate } from '../../text/prose';
import { ALERTING, gapSubject } from './audience';
import type { Route } from './routes';
import type { Sight } from './sight';

const LONGEST_MATCH = 300;
const MOST_ROUTES = 50;

/** Everything in this scan about which an alert could be raised. */
function* subjectsOf({ report, judged }: Sight): Generator<Matchable> {
  yield* report.findings;
  yield* report.unchecked.map(gapSubject);
  for (const item of report.inventory) {
    for (const check of [...report.checks, HEALTH_CHECK]) {
      const isJudged = check === HEALTH_CHECK ? item.kind === 'cluster' : judged.has(findingId(item, check));
      if (isJudged) yield* ['info', ...ALERTING].map((severity) => ({ ...item, check, severity }));
    }
  }
}

/** Nothing for a route that gets all that it matches. `own` is what its digest lists. */
export function reachOf(
  name: string,
  own: readonly (Matchable & { readonly id?: string })[],
  sight: Sight,
  config: Config,
): RouteReach | undefined {
  const { routes } = config;
  const { match = {} } = routes.find((route) => route.name === name) ?? {};
  const { findings, inventory } = sight.report;
  if (inventory.length === 0 || routes.length === 1) return undefined;
  const reach = (reached: boolean, takenBy: readonly string[]): RouteReach => ({
    reached,
    match: truncate(describeMatch(match), LONGEST_MATCH),
    takenBy: takenBy.slice(0, MOST_ROUTES),
  });
  /** This route if it gets the subject, and else the one that stops it. */
  const takerOf = (subject: Matchable): string[] => {
    const takers = matches(match, subject) ? routesFor(config, subject) : [];
    return takers.includes(name) ? [name] : takers.slice(-1);
  };

  if (own.length === 0) {
    const all = new Set<string>();
    for (const subject of subjectsOf(sight)) {
      for (const taker of takerOf(subject)) all.add(taker);
      if (all.has(name)) break;
    }
    if (!all.has(name)) return reach(false, [...all]);
  }
  const listed = new Set(own.map(({ id }) => id));
  const serious = findings.filter(
    ({ id, severity, snoozed }) => atLeast(severity, 'warning') && !snoozed && !listed.has(id),
  );
  const takers = new Set(serious.flatMap(takerOf));
  // The last route is meant to get only what the others leave, but its own worst findings may be among those.
  const matters = (route: Route): boolean =>
    name !== routes.at(-1)?.name || route.match.severity !== undefined || route.type === 'pagerduty';
  const takenBy = routes.filter((route) => route.name !== name && takers.has(route.name) && matters(route));
  return takenBy.length > 0
    ? reach(
        true,
        takenBy.map((route) => route.name),
      )
    : undefined;
}
