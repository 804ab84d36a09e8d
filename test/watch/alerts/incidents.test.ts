import { A, B, C, exposed, NEW, outage, watching } from './flaws';
import { actionsOf, eventsOf, pager } from './pager';
import { ACCOUNT, gap, group, overdue, timeline } from './timeline';

const paging = (fields = {}) => watching({ routes: [pager(fields)] });
const critical = (name) => group(name, { 'ami-behind': 'critical' });
const patched = (name) => group(name, {}, { current: NEW });
const many = (count, make, from = 0) => Array.from({ length: count }, (_, i) => make(`pool-${from + i}`));
const snoozes = [{ match: { cluster: 'prod' }, until: '2026-07-23', reason: 'Planned' }];

test('the first scan pages for each finding, saying what, where and what to run, and no digest pages again', () => {
  const line = timeline({ routes: [pager()], accountName: 'acme' });
  const fleet = [overdue('web'), group('fresh', { 'ami-behind': 'info' })];
  const alerts = line.scan(fleet);
  expect(alerts.map(({ route }) => route)).toEqual(['pager', 'default']);
  expect(alerts[1].incidents).toBeUndefined();
  expect(eventsOf(alerts)).toMatchObject([
    {
      action: 'trigger',
      severity: 'warning',
      summary: `prod nodegroup/web in eu-west-1, acme (${ACCOUNT}): 40 days, 3 releases behind`,
      details: { command: 'aws eks update-nodegroup-version --cluster-name prod', 'run in': `acme (${ACCOUNT})` },
    },
  ]);
  const weekly = line.scan(fleet, { hours: 7 * 24 });
  expect([weekly[0].kind, eventsOf(weekly)]).toEqual(['digest', []]);
});

test.each([
  ['patched', (line) => line.scan([patched('web')])],
  ['removed', (line) => [...line.scan([]), ...line.scan([], { hours: 48 })]],
  ['unwatched', (line) => Object.assign(line, { settings: { ...line.settings, checks: ['insight'] } }).scan([])],
  ['snoozed', (line) => Object.assign(line, { settings: { ...line.settings, snoozes } }).scan([overdue('web')])],
])('an incident is resolved when its finding is %s, and opens again under the same key', (_, end) => {
  const line = paging();
  const { settings } = line;
  const [opened] = eventsOf(line.scan([overdue('web')]));
  const ended = eventsOf(end(line));
  expect(ended).toMatchObject([{ action: 'resolve', key: opened.key }]);
  line.settings = settings;
  const again = eventsOf(line.scan([overdue('web')]));
  expect(again).toMatchObject([{ action: 'trigger', key: opened.key }]);
  expect(opened.order < ended[0].order && ended[0].order < again[0].order).toBe(true);
});

test('a gap in coverage neither pages nor resolves', () => {
  const line = paging();
  line.scan([exposed('web'), overdue('api')]);
  for (let i = 0; i < 3; i++) expect(eventsOf(line.scan([], { unchecked: [gap()], hours: 48 }))).toEqual([]);
  expect(eventsOf(line.scan([exposed('web', []), overdue('api')], outage()))).toEqual([]);
});

test('a finding that flaps pages once it is confirmed, even if a digest showed it first', () => {
  const line = timeline({ routes: [pager()] });
  const fleet = [group('web', { 'nodegroup-health': 'critical' })];
  expect([line.scan(fleet), line.scan(fleet)].map(actionsOf)).toEqual([[], ['trigger']]);
});

test('a finding pages when it escalates into a route, and keeps its incident below it until it ends', () => {
  const line = paging({ match: { severity: 'critical' } });
  const scans = [overdue, critical, overdue, patched].map((make) => actionsOf(line.scan([make('web')])));
  expect(scans).toEqual([[], ['trigger'], [], ['resolve']]);
});

test('an escalation and a further exploited flaw go to the open incident', () => {
  const line = paging();
  const keys = (...fleets) => fleets.map((fleet) => eventsOf(line.scan([fleet])).find((e) => e.summary)?.key);
  const [first, second] = keys(overdue('web'), critical('web'));
  expect([first, second]).toEqual([expect.any(String), first]);
  const flaws = keys(exposed('web', [A]), exposed('web', [A, C]), exposed('web', [A, B, C]));
  expect(flaws).toEqual([expect.any(String), undefined, flaws[0]]);
});

test('a finding that carries on under another check keeps its incident', () => {
  const line = paging();
  const [{ key }] = eventsOf(line.scan([group('web', { 'ami-age': 'warning' })]));
  expect(eventsOf(line.scan([overdue('web')]))).toEqual([]);
  expect(eventsOf(line.scan([patched('web')]))).toMatchObject([{ action: 'resolve', key }]);
});

test('a pool that is exposed and overdue pages once, and for its lag only if that outlives the flaw', () => {
  const line = paging();
  expect(eventsOf(line.scan([exposed('web', [A], 'critical')]))).toMatchObject([{ check: 'ami-vulnerable' }]);
  expect(eventsOf(line.scan([exposed('web', [], 'critical', { current: 'newer' })]))).toMatchObject([
    { check: 'ami-behind' },
    { action: 'resolve' },
  ]);
});

describe('one flaw on many pools', () => {
  const late = (name) => exposed(name, [A], 'critical');

  test.each([
    [5, 5],
    [6, 1],
    [300, 1],
  ])('on %i pools it is %i incidents', (pools, incidents) => {
    expect(eventsOf(paging().scan(many(pools, late)))).toHaveLength(incidents);
  });

  test('says how many and which, keeps its key as they come and go, and is resolved with the last', () => {
    const line = paging();
    const [{ key, summary, details }] = eventsOf(line.scan(many(300, late)));
    expect(summary).toBe(`300 node pools exposed to ${A} (known exploited), in account ${ACCOUNT}`);
    expect(details.pools).toHaveLength(300);
    expect(eventsOf(line.scan([...many(299, patched), late('pool-299')]))).toEqual([]);
    expect(eventsOf(line.scan([...many(300, patched), late('new')]))).toMatchObject([{ action: 'trigger', key }]);
    expect(eventsOf(line.scan([patched('new')]))).toMatchObject([{ action: 'resolve', key }]);
  });

  test('is one incident when the pools differ in their other flaws, and leaves other findings their own', () => {
    const fleet = [...many(8, (name) => exposed(name, [B, A])), ...many(8, late, 8), exposed('x', [C]), overdue('y')];
    expect(eventsOf(paging().scan(fleet)).map(({ summary }) => summary.split(' ').slice(0, 2).join(' '))).toEqual([
      '16 node',
      'prod nodegroup/x',
      'prod nodegroup/y',
    ]);
  });

  test('leaves open the incidents that its first pools had', () => {
    const line = paging();
    line.scan(many(2, late));
    expect(eventsOf(line.scan(many(50, late)))).toMatchObject([{ summary: expect.stringMatching(/^50 node pools/) }]);
    expect(actionsOf(line.scan(many(50, patched)))).toEqual(['resolve', 'resolve', 'resolve']);
  });
});

test('no event is lost when the alert is cut, and every part fits SNS', () => {
  const line = paging();
  for (const [make, action] of [
    [overdue, 'trigger'],
    [patched, 'resolve'],
  ]) {
    const alerts = line.scan(many(2500, make));
    expect(new Set(eventsOf(alerts).map(({ key }) => key)).size).toBe(2500);
    expect(new Set(actionsOf(alerts))).toEqual(new Set([action]));
    expect(new Set(alerts.map(({ id }) => id)).size).toBe(alerts.length);
    for (const alert of alerts) expect(Buffer.byteLength(JSON.stringify(alert))).toBeLessThan(255_000);
  }
});

describe('a change of routes', () => {
  const change = (...routes) => {
    const line = paging();
    const [{ key }] = eventsOf(line.scan([overdue('web')]));
    line.settings = { routes };
    return { line, key };
  };

  test('a new route pages for what is open already', () => {
    const line = watching();
    line.scan([overdue('web')]);
    line.settings = { routes: [pager()] };
    expect(actionsOf(line.scan([overdue('web')]))).toEqual(['trigger']);
  });

  test('a renamed route pages nobody again, and resolves what it opened', () => {
    const { line, key } = change(pager({ name: 'on-call', match: { cluster: 'other' } }));
    expect(eventsOf(line.scan([overdue('web')]))).toEqual([]);
    const alerts = line.scan([patched('web')]).filter(({ incidents }) => incidents);
    expect(alerts).toMatchObject([{ route: 'on-call', incidents: { events: [{ key }] } }]);
  });

  test('a route whose key has moved triggers its incidents there', () => {
    const { line, key } = change(pager({ parameter: '/moved' }));
    expect(eventsOf(line.scan([overdue('web')]))).toMatchObject([{ action: 'trigger', key }]);
    expect(Object.keys(line.state.services)).toHaveLength(1);
  });

  test('a removed route resolves what has ended if it returns', () => {
    const { line, key } = change();
    expect(eventsOf(line.scan([patched('web')]))).toEqual([]);
    line.settings = { routes: [pager()] };
    expect(eventsOf(line.scan([patched('web')]))).toMatchObject([{ action: 'resolve', key }]);
  });

  test('a second route to the same service makes no second event', () => {
    const { line } = change(pager(), pager({ name: 'also' }));
    expect(actionsOf(line.scan([overdue('web'), overdue('api')]))).toEqual(['trigger']);
  });
});
