/** Where a route's whole share of the fleet stands, beside which its news can be read. */
import { isFlawFinding, type PoolTotals, type RouteShare } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { locationId, type Finding } from '../../model/finding';
import type { ScanReport } from '../../model/scan';
import { isAmiFinding } from '../../scan/checks';
import { amiBehind } from '../../scan/checks/ami-behind';
import { complianceOf, shareOf } from '../../scan/report/compliance';
import { digestRoutes, possibleRoutes } from './audience';
import type { OpenFinding } from './findings';
import type { Routing } from './routes';

/** The share that each route's last digest gave. */
export type LastShares = Readonly<Record<string, NonNullable<RouteShare['before']>>>;

/** The shares of the routes that have pools which could be judged. */
export function sharesOf(report: ScanReport, before: LastShares, { config }: Routing): Map<string, RouteShare> {
  const pairs = complianceOf(report).flatMap((pool) =>
    possibleRoutes(config, { ...pool.item, check: amiBehind.id }).map((route) => ({ route, pool })),
  );
  return new Map(
    [...groupBy(pairs, ({ route }) => route)].flatMap(([route, own]) => {
      const { percent, within, total } = shareOf(own.map(({ pool }) => pool));
      const last = Object.hasOwn(before, route) ? before[route] : undefined;
      return percent === undefined ? [] : [[route, { percent, within, total, before: last }]];
    }),
  );
}

/** The findings that a route has been told of, and that have not ended. */
export function standingOn(route: string, open: readonly OpenFinding[], routing: Routing): Finding[] {
  return open.flatMap((item) => (item.announced && digestRoutes(item, routing).includes(route) ? item.finding : []));
}

export function poolTotals(standing: readonly Finding[]): PoolTotals {
  const count = (test: (finding: Finding) => boolean): number => unique(standing.filter(test).map(locationId)).length;
  return { overdue: count(isAmiFinding), exposed: count(isFlawFinding) };
}
