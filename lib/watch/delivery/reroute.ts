import type { Config } from '../../config/config';
import type { Matchable } from '../../config/match';
import type { Alert, HealthNotice } from '../../model/alert';
import { healthSubject } from '../alerts/health-notice';
import { clusterKey } from '../alerts/health-pages';
import { isLive, liveRoute, type Route } from '../alerts/routes';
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

/** The route that posts an alert. Its own may have been renamed or deleted while it waited. */
export async function routeOf(alert: Alert, config: Config, table: Table): Promise<Route> {
  let name = alert.route;
  if (!isLive(config, name)) {
    const { channels, clusterTags } = (await readState(table, 'scan', alert.account)) ?? {};
    name = liveRoute({ config, channels }, name, subjectsOf(alert, clusterTags));
  }
  // The last route takes the rest.
  return config.routes.reduce((found, next) => (found.name === name ? found : next));
}
