import { withDefaults } from '../../../lib/config/config';
import { decideReleases } from '../../../lib/watch/alerts/releases';
import { A, exposed, watching } from './flaws';
import { ACCOUNT, deployed, gap, group, START, timeline } from './timeline';

const route = (name, match = undefined, fields = {}) => ({
  name,
  type: 'teams',
  parameter: `/${name}`,
  match,
  ...fields,
});
const urgent = route('urgent', { severity: 'critical' });
const web = (severity) => [group('web', { 'ami-behind': severity })];
const patched = [group('web', {}, { current: 'new' })];
const WEEK = { hours: 168 };
const through = (line, ...fleets) => fleets.map((fleet) => line.heard(fleet).join(', ').replaceAll(' 1 web', ''));
const said = (alerts) => alerts.map(({ route, title }) => `${route}: ${title}`);

describe.each([true, false])('with a route for critical findings, where continue is %s', (goesOn) => {
  const settings = { routes: [{ ...urgent, continue: goesOn }] };

  test('a finding opens there as it escalates, and both routes hear it end from any severity', () => {
    expect(through(deployed([], settings), web('warning'), web('critical'), web('warning'), patched)).toEqual([
      'default: opened',
      'urgent: opened, default: escalated',
      '',
      'urgent: patched, default: patched',
    ]);
  });

  test('a finding that falls opens on the route that had not heard of it', () => {
    expect(through(deployed([], settings), web('critical'), web('warning'), web('critical'))).toEqual([
      ...(goesOn ? ['urgent: opened, default: opened', ''] : ['urgent: opened', 'default: opened']),
      'urgent: escalated, default: escalated',
    ]);
  });

  test('a digest lists what its route heard open, at any severity', () => {
    const line = deployed(web('warning'), settings);
    line.scan(web('critical'));
    for (const severity of ['critical', 'warning'])
      expect(line.heard(web(severity), WEEK)).toEqual(['urgent: open 1 web', 'default: open 1 web']);
  });

  test('that route is well while the fleet has only warnings', () => {
    expect(said(timeline(settings).scan(web('warning')))[0]).toBe('urgent: First scan: all is well');
  });
});

test('the last route is not well while another takes the worst findings', () => {
  expect(timeline({ routes: [urgent] }).scan(web('critical'))[1]).toMatchObject({
    title: 'First scan: an earlier route takes what is open',
    reach: { reached: true, takenBy: ['urgent'] },
  });
});

test('a route that continues takes nothing from a later one', () => {
  const routes = [route('copy', undefined, { continue: true }), route('prod', { cluster: 'prod' }), route('rest')];
  expect(
    timeline({ routes })
      .scan(web('warning'))
      .map(({ reach }) => reach?.takenBy),
  ).toEqual([undefined, undefined, ['prod']]);
});

test('a gap is a warning, and every route that heard of it hears its end', () => {
  const line = deployed([], { routes: [urgent, route('mild', { severity: 'warning' }, { continue: true })] });
  const blind = { unchecked: [gap()] };
  expect([1, 2].flatMap(() => said(line.scan([], blind)))).toEqual(['mild: Coverage lost', 'default: Coverage lost']);
  line.settings = { routes: [route('mild', { cluster: 'other' })] };
  expect(said(line.scan([]))).toEqual(['mild: Coverage regained', 'default: Coverage regained']);
});

describe('a route that is added later', () => {
  const added = { routes: [route('copy', undefined, { continue: true })] };

  test('learns of findings and gaps by its first digest, and hears them end', () => {
    const line = deployed(web('warning'));
    const blind = { unchecked: [gap({ cluster: 'ci' })] };
    line.scan(web('warning'), blind);
    line.scan(web('warning'), blind);
    line.settings = added;
    expect(line.heard(web('warning'), blind)).toEqual(['copy: open 1 web', 'copy: open 1 ci']);
    expect(line.heard(patched)).toEqual(
      ['copy', 'default'].flatMap((to) => [`${to}: patched 1 web`, `${to}: removed 1 ci`]),
    );
  });

  test('does not keep from the others what its digest showed before a second scan', () => {
    const line = deployed();
    line.settings = added;
    const scan = () =>
      line.heard([group('web', { 'nodegroup-health': 'warning' })], { unchecked: [gap({ cluster: 'ci' })] });
    expect([scan(), scan()]).toEqual([
      ['copy: open 1 web', 'copy: open 1 ci'],
      ['default: opened 1 web', 'default: lost 1 ci'],
    ]);
  });
});

describe('the default route', () => {
  const after = (rest) => {
    const line = deployed(web('warning'));
    line.settings = { routes: [rest] };
    return [web('warning'), patched].flatMap((fleet) => said(line.scan(fleet)));
  };
  const webhook = { parameter: '/patchwatch/slack-webhook' };

  test('can be renamed', () => {
    expect(after(route('ops', undefined, { ...webhook, type: 'slack' }))).toEqual(['ops: 1 patched']);
  });

  test.each([{}, webhook])('can give way to another kind of channel, stored at %j', (stored) => {
    expect(after(route('ops', undefined, stored))).toEqual(['ops: First scan: 1 node group overdue', 'ops: 1 patched']);
  });

  test('is stored as every release has stored it', () => {
    expect(deployed().state.channels).toEqual({ default: '76586d8b8f1cdfcc4c82609dbd82ea1f' });
  });
});

test.each([
  [{ type: 'slack', parameter: '/moved' }, []],
  [{ type: 'teams' }, ['ops: First scan: all is well']],
])('a Slack route that keeps its name and becomes %j hears %j', (fields, expected) => {
  const line = deployed([], { routes: [route('ops', undefined, { type: 'slack' })] });
  line.settings = { routes: [route('ops', undefined, fields)] };
  expect(said([...line.scan(), ...line.scan()])).toEqual(expected);
});

test("a pool's lag is held back only from the routes that heard of its flaw, and let out once", () => {
  const line = watching({ routes: [route('lag', { check: 'ami-behind' }, { continue: true })] });
  const pool = (cves, lag) => [exposed('web', cves, lag)];
  expect(through(line, pool([A], 'info'), pool([A], 'warning'), pool([A], 'critical'), pool([A], 'critical'))).toEqual([
    'default: opened',
    'lag: opened',
    'lag: escalated',
    '',
  ]);
  expect(through(line, pool([], 'critical'), pool([], 'critical'))).toEqual(['default: opened, default: cleared', '']);
});

describe('a snooze at warning', () => {
  const snoozes = [{ match: { severity: 'warning' }, until: '2027-01-01', reason: 'Later' }];

  test('lets the finding return as news at critical', () => {
    expect(through(deployed([], { snoozes }), web('warning'), web('critical'))).toEqual(['', 'default: opened']);
  });

  test('does not take a critical finding on the word of a scan that could not judge it', () => {
    const line = deployed(web('critical'), { snoozes });
    line.scan(web('warning'), { unchecked: [gap({ cluster: 'prod', resource: 'nodegroup/web' })] });
    expect(line.heard(web('critical'))).toEqual([]);
  });
});

test('a digest keeps the findings of one cause apart by who snoozed them', () => {
  const names = ['ana', 'bo'];
  const snoozes = names.map((by) => ({ match: { resource: `*/${by}` }, until: '2027-01-01', reason: 'Later', by }));
  const [{ items }] = timeline({ snoozes }).scan(
    names.map((name) => group(name, { insight: { severity: 'warning', cause: 'x' } })),
  );
  expect(items.map(({ findings }) => findings[0].snoozed.by)).toEqual(names);
});

test('a release is told to the routes that match everything, and pages nobody', () => {
  const pager = route('pager', undefined, { type: 'pagerduty', endpoint: 'http://127.0.0.1:1', continue: true });
  const routes = [urgent, pager, route('copy', undefined, { continue: true }), route('rest')];
  const context = { config: withDefaults({ routes, accounts: 'all' }), account: ACCOUNT, now: START };
  const image = (release) => [{ region: 'eu-west-1', amiType: 'X', kubernetesVersion: '1.35', family: 'F', release }];
  const { alerts } = decideReleases(decideReleases(undefined, image('1'), context).state, image('2'), context);
  expect(alerts).toMatchObject([{ route: 'copy', accountNames: {} }, { route: 'rest' }]);
  expect(alerts[0].id).not.toBe(alerts[1].id);
});
