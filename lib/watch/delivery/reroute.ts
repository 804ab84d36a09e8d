import type { Config } from '../../config/config';
import { matches, type Matchable } from '../../config/match';
import type { Alert, HealthNotice } from '../../model/alert';
import { healthSubject } from '../alerts/health-notice';
import { clusterKey } from '../alerts/health-pages';
import { serviceOf } from '../alerts/incidents';
import { liveRoute, renamedRoutes, type Route } from '../alerts/routes';
import type { ClusterTags } from '../alerts/scan';
import { readState } from '../store/outbox';
import type { Table } from '../store/table';

function subjectsOf(alert: Alert, clusterTags: ClusterTags | undefined): Matchable[] {
  const ofNotice = (notice: HealthNotice): Matchable[] =>
    notice.clusters.map((cluster) => healthSubject(notice, clusterKey(cluster), { clusterTags }));
  if (alert.kind === 'health') return ofNotice(alert.notice);
  if (alert.kind !== 'changes' && alert.kind !== 'digest') return [];
  const own = [...alert.items.flatMap(({ findings }) => findings), ...(alert.notices ?? []).flatMap(ofNotice)];
  // A digest also lists the gaps of other routes.
  return own.length > 0 ? own : alert.coverage.items.flatMap(({ unchecked }) => unchecked);
}

/**
 * The route that posts an alert. Its own may have been renamed, deleted or changed while it waited. An alert reaches
 * PagerDuty only by its route's name, service or key, so there is no route if only PagerDuty would take it.
 */
export async function routeOf(alert: Alert, config: Config, table: Table): Promise<Route | undefined> {
  const { routes } = config;
  const named = (name: string): Route | undefined => routes.find((route) => route.name === name);
  const atService = routes.filter(
    (route) => route.type === 'pagerduty' && serviceOf(route) === alert.incidents?.service,
  );
  const own = atService.find(({ name }) => name === alert.route) ?? atService[0] ?? named(alert.route);
  if (own) return own;

  const { channels, clusterTags } = (await readState(table, 'scan', alert.account)) ?? {};
  const subjects = subjectsOf(alert, clusterTags);
  const heir = named(liveRoute({ config, channels }, alert.route, subjects));
  if (heir?.type !== 'pagerduty' || renamedRoutes({ config, channels }, [alert.route], {}).length > 0) return heir;
  return routes.findLast(
    ({ type, match }) => type !== 'pagerduty' && [{}, ...subjects].some((subject) => matches(match, subject)),
  );
}
