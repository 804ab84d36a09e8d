import { withDefaults } from '../../lib/config/config';
import { routesFor } from '../../lib/config/match';
import { load, refusal } from './file';

const PAGER =
  '{ name: pager, type: pagerduty, parameter: /pd, match: { severity: critical, tags: { env: prod } }, continue: true }';
const TEAM = '{ name: team, type: teams, parameter: /teams }';
const SLACK = 'slack: { routes: [{ name: pay, match: { cluster: pay }, webhookParameter: /pay }] }';
const routes = (...some: string[]) => `routes:\n${some.map((route) => `  - ${route}\n`).join('')}`;
const configOf = (text: string) => withDefaults(load(text));
const urgent = { cluster: 'pay', severity: 'critical', tags: { env: 'prod' } };

test('the first match wins, unless it continues', () => {
  const config = configOf(routes(PAGER, TEAM));
  expect([urgent, { ...urgent, severity: 'warning' }, {}].map((item) => routesFor(config, item))).toEqual([
    ['pager', 'team'],
    ['team'],
    ['team'],
  ]);
  expect(routesFor(configOf(routes(PAGER.replace(', continue: true', ''), TEAM)), urgent)).toEqual(['pager']);
});

test.each([
  [routes(PAGER), ['pager', 'default']],
  [routes(PAGER, TEAM), ['pager', 'team']],
  [routes(TEAM.replace(' }', ', match: {} }')), ['team']],
  [routes(TEAM.replace(' }', ', continue: yes }')), ['team', 'default']],
  [routes(PAGER, TEAM) + SLACK, ['pager', 'pay', 'team']],
  [SLACK, ['pay', 'default']],
])("Slack's default webhook takes the rest only if no route does (%#)", (text, names) => {
  expect(configOf(text).routes.map(({ name }) => name)).toEqual(names);
});

test.each([
  [routes('{ name: a, type: pagerduty }'), 'routes[0] has no integration key. Add parameter or secret.'],
  [routes('{ name: a, type: webhook, secret: a }'), 'has no signing secret. Add signingParameter or signingSecret.'],
  [routes('{ name: a, type: email }'), 'has no recipient. Add address.'],
  [routes('{ name: a, type: teams, parameter: /a, secret: a }'), 'has both parameter and secret'],
  [
    routes('{ name: a, type: teams, parameter: /a, address: a@example.com }'),
    'address means nothing to a route of the type teams',
  ],
  [routes('{ name: a, type: pagerdty, parameter: /a }'), 'Did you mean pagerduty?'],
  [routes('{ name: a, type: pagerduty, parameter: /a, endpoint: "http://example.com" }'), 'Use the https URL'],
  [routes(PAGER.replace('critical', 'critcal')), 'Did you mean critical?'],
  [routes(PAGER.replace('severity: critical', 'check: ami-vulnerabel')), 'Did you mean ami-vulnerable?'],
  [routes(TEAM, PAGER), 'Nothing reaches routes[1], since routes[0] has no match'],
  [routes(PAGER.replace('pager,', 'pay,')) + SLACK, 'An earlier route has that name'],
  [routes(PAGER.replace('pager,', 'default,')), 'reserved for the route that takes the rest'],
  ['overrides: [{ match: { severity: info }, warnAfterDays: 1 }]', 'An override decides the severity'],
])('a route that cannot work is refused (%#)', (text, message) => {
  expect(refusal(text)).toContain(message);
});

test.each([
  ['type: pagerduty, parameter: sEcReT0123456789abcdef0123456789', 'seems to hold a key'],
  ['type: webhook, parameter: /a, signingSecret: whsec_sEcReTsEcReT+/=', 'seems to hold a key'],
  ['type: webhook, parameter: /a, signingParameter: whsec_sEcReTsEcReT+/=', 'seems to hold a key'],
  ['type: webhook, parameter: "https://example.com/sEcReT"', 'holds a webhook URL'],
  [
    'type: teams, parameter: /a } # https://example.com/triggers/manual/paths/invoke?sp=1&sig=sEcReTsEcReT {',
    'holds a webhook URL',
  ],
])('a pasted secret is refused and not repeated (%#)', (keys, message) => {
  const said = refusal(routes(`{ name: a, ${keys} }`));
  expect(said).toContain(message);
  expect(said).not.toContain('sEcReT');
});
