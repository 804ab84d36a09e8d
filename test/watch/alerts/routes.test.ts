import { withDefaults } from '../../../lib/config/config';
import { parseQueuedMessage } from '../../../lib/watch/delivery/queued-message';
import { routeOf } from '../../../lib/watch/delivery/reroute';
import { renderAlert } from '../../../lib/watch/delivery/slack/render';
import { ACCOUNT, cluster, deployed, gap, group, overdue, timeline } from './timeline';

const tags = { team: 'payments' };
const route = (name, match = { tags }, webhookParameter = '/pay') => ({ name, match, webhookParameter });
const routes = (...list) => ({ slack: { routes: list } });
const prod = [cluster('prod', { tags }), overdue('web', { tags })];
const digestOf = (name, settings, fleet = prod, options = {}) =>
  timeline(settings)
    .scan(fleet, options)
    .find((alert) => alert.route === name);
const shown = (alert) => JSON.stringify(renderAlert(alert).blocks);

describe('a route that gets nothing', () => {
  const everything = route('all', { cluster: '*' }, '/all');

  test.each([
    ['pay', [everything, route('pay')], 'the earlier route all takes all that it matches'],
    ['default', [everything], 'the earlier route all takes all that it matches'],
    ['pay', [route('pay', { tags: { team: 'paymnets' } })], 'its match (tag team=paymnets) fits nothing'],
    ['pay', [route('pay', { region: 'us-east-1' })], 'its match (region=us-east-1) fits nothing'],
    ['pay', [route('pay', { check: 'ssh-access' })], 'its match (check=ssh-access) fits nothing'],
  ])('is told why: %s of %j', (name, list, why) => {
    const digest = digestOf(name, routes(...list));
    expect(renderAlert(digest).text).toContain('🔵 First scan: nothing reached this route');
    expect(shown(digest)).toContain(`Nothing reached the route ${name}: ${why}`);
  });

  test('is told when an earlier route takes the findings that are open', () => {
    const digest = digestOf('pay', routes(route('images', { check: 'ami-*' }, '/images'), route('pay')));
    expect(digest.title).toBe('First scan: an earlier route takes what is open');
    expect(shown(digest)).toContain('the earlier route images takes open findings');
  });

  test('still admits first that the scan was blind', () => {
    const digest = digestOf('pay', routes(route('pay')), [], { unchecked: [gap({ cluster: 'prod' })] });
    expect(digest.title).toBe('First scan: not everything could be checked');
    expect(shown(digest)).toContain('fits nothing that this scan could read');
  });

  test.each([{ tags }, { check: 'aws-health' }, { check: 'ami-behind' }])(
    'is well if %j fits what is well',
    (match) => {
      expect(digestOf('pay', routes(route('pay', match)), [group('web', {}, { tags })]).title).toBe(
        'First scan: all is well',
      );
    },
  );
});

test('a digest names nodes that nobody judged to their own route, and no note is an alert', () => {
  const note = (code, name) => ({ account: ACCOUNT, region: 'eu-west-1', cluster: name, code, text: code });
  const notes = [note('hybrid-nodes', 'prod'), note('deleted-cluster', 'ci'), note('self-managed-addons', 'dev')];
  const fleet = [cluster('prod', { tags }), cluster('dev')];
  const line = timeline(routes(route('pay')));
  const digests = line.scan(fleet, { notes });
  expect(digests.map((digest) => [digest.severity, /Not judged[^"]*/.exec(shown(digest))[0]])).toEqual([
    ['info', 'Not judged: hybrid nodes (prod).'],
    ['info', 'Not judged: nodes that outlived their cluster (ci).'],
  ]);
  expect(line.scan(fleet, { notes: [...notes, note('hybrid-nodes', 'dev')] })).toEqual([]);
});

describe('a renamed route', () => {
  const patched = (fields) => [prod[0], group('web', {}, { current: 'new', ...fields })];
  const said = (alerts) => alerts.map((alert) => `${alert.route}: ${alert.title}`);

  test('hears nothing again, keeps its week, and is told of the end even if the tags have changed', () => {
    const line = deployed(prod, routes(route('payments')));
    line.settings = routes(route('pay'));
    expect(line.scan(prod)).toEqual([]);
    line.settings = routes(route('billing'));
    expect(said(line.scan(patched({})))).toEqual(['billing: 1 patched']);
    expect(said(line.scan(patched({}), { hours: 156 }))[0]).toBe('billing: Weekly digest: all is well');
  });

  test('is told when its coverage is regained', () => {
    const line = deployed([prod[0]], routes(route('payments')));
    const unchecked = [gap({ cluster: 'prod' })];
    expect(said([1, 2].flatMap(() => line.scan([prod[0]], { unchecked })))).toEqual(['payments: Coverage lost']);
    line.settings = routes(route('pay'));
    expect(said(line.scan([prod[0]]))).toEqual(['pay: Coverage regained']);
  });

  test('with another webhook is a new channel, whose findings are matched again', () => {
    const line = deployed(prod, routes(route('payments')));
    line.settings = routes(route('pay', { tags }, '/elsewhere'));
    expect(said(line.scan(patched({ tags })))).toEqual(['pay: First scan: all is well, 1 patched']);
  });

  test.each([
    ['a digest with no findings', [prod[0]], false, routes(route('pay')), 'pay'],
    ["the first release's finding", prod, true, routes(route('pay')), 'pay'],
    ['what a deleted route left', prod, false, {}, 'default'],
  ])('or else the default one posts what was queued: %s', async (_, fleet, upgraded, settings, expected) => {
    const line = timeline(routes(route('payments')));
    const queued = parseQueuedMessage(JSON.stringify(line.scan(fleet)[0])).alert;
    if (upgraded) line.upgrade();
    const table = { read: async () => ({ value: { state: line.state } }) };
    expect((await routeOf(queued, withDefaults(settings), table)).name).toBe(expected);
  });
});
