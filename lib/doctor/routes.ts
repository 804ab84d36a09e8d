import type { DeploymentSummary } from '../model/deployment';
import type { RouteSummary } from '../model/route-summary';
import { sentenceList } from '../text/prose';

/** A summary without `destinations` has only Slack's routes, and the last of them takes the rest. */
export function routesIn({ destinations, routes }: DeploymentSummary): readonly RouteSummary[] {
  return destinations ?? routes.map((route) => ({ ...route, type: 'slack', alarms: route === routes.at(-1) }));
}

/** What must be said before `--send-test` sends anything. */
export function pagingNotice(summary: DeploymentSummary): string | undefined {
  const names = routesIn(summary).flatMap(({ type, name }) => (type === 'pagerduty' ? name : []));
  if (names.length === 0) return undefined;
  const routes = `${names.length > 1 ? 'routes' : 'route'} ${sentenceList(names, names.length)}`;
  return `--send-test will page whoever is on call, through the PagerDuty ${routes}. Press Ctrl-C to stop.`;
}
