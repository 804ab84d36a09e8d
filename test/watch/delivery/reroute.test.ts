import { withDefaults } from '../../../lib/config/config';
import { serviceOf } from '../../../lib/watch/alerts/incidents';
import { rememberChannels } from '../../../lib/watch/alerts/routes';
import { routeOf } from '../../../lib/watch/delivery/reroute';
import { testAlert } from './receiver';

const match = { cluster: 'prod' };
const pager = (name, parameter = '/key', more = {}) => {
  return { name, type: 'pagerduty', parameter, endpoint: 'http://127.0.0.1:1/', ...more };
};
const teams = (name, more = {}) => ({ name, type: 'teams', parameter: '/key', ...more });

test.each([
  [
    'a renamed PagerDuty route keeps its incidents',
    pager('old'),
    [pager('other', '/2', { match }), pager('new')],
    'new',
  ],
  ['incidents follow their service, not the name', pager('old'), [pager('old', '/2', { match }), pager('new')], 'new'],
  [
    "a deleted route's incidents page no other service",
    pager('old'),
    [teams('a', { continue: true }), pager('b', '/2')],
    'a',
  ],
  ['a route that no longer pages posts them as a message', pager('old'), [teams('old')], 'old'],
  ['a renamed Teams route keeps its messages', teams('old'), [teams('new', { match })], 'new'],
  ['the same parameter under another type is no heir', teams('old'), [pager('new', '/key', { match })], 'default'],
  [
    'what only PagerDuty would take has no route',
    teams('old'),
    [teams('a', { match, parameter: '/2' }), pager('b')],
    undefined,
  ],
])('%s', async (_, before, routes, expected) => {
  const earlier = withDefaults({ routes: [before] });
  const incidents = before.type === 'pagerduty' ? { service: serviceOf(earlier.routes[0]), events: [] } : undefined;
  const state = { channels: rememberChannels({ config: earlier }), clusterTags: {}, open: [], gaps: [] };
  const table = { read: async () => ({ value: { state }, version: 2 }) };
  const route = await routeOf({ ...testAlert, route: 'old', incidents }, withDefaults({ routes }), table);
  expect(route?.name).toBe(expected);
});
