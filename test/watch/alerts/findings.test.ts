import { deployed, gap, group, overdue } from './timeline';

const NEWER = { current: '1.35.5-20260610' };

describe('announcing', () => {
  test('a finding is announced once, when it reaches warning', () => {
    const line = deployed();
    expect(line.news([group('web', { 'ami-behind': 'info' })])).toEqual([]);
    expect(line.news([overdue('web')])).toEqual(['opened web']);
    expect(line.news([overdue('web')])).toEqual([]);
  });

  test('a newer AMI does not alert again', () => {
    const line = deployed([overdue('web')]);
    const finding = { severity: 'warning', recommended: '1.35.7-20260721', releasesBehind: 4 };
    expect(line.news([group('web', { 'ami-behind': finding })])).toEqual([]);
  });

  test('getting more severe is news, and getting less severe is not', () => {
    const line = deployed([overdue('web')]);
    expect(line.news([group('web', { 'ami-behind': 'critical' })])).toEqual(['escalated web']);
    expect(line.news([overdue('web', NEWER)])).toEqual([]);
    expect(line.news([group('web', { 'ami-behind': 'critical' }, NEWER)])).toEqual(['escalated web']);
  });

  test('everything that changed on a route is one alert', () => {
    const line = deployed([overdue('a')]);
    const alerts = line.scan([group('a', {}, NEWER), overdue('b'), group('c', { 'ami-behind': 'critical' })]);
    expect(alerts).toMatchObject([
      { kind: 'changes', severity: 'critical', title: '2 node groups overdue, 1 patched' },
    ]);
    expect(alerts[0].items.map(({ findings }) => findings[0].resource)).toEqual([
      'nodegroup/c',
      'nodegroup/b',
      'nodegroup/a',
    ]);
  });

  test('an estimate made during an outage opens nothing', () => {
    const unchecked = [gap({ cluster: 'prod', resource: 'nodegroup/web', check: 'ami-behind' })];
    expect(deployed().news([overdue('web')], { unchecked })).toEqual([]);
  });
});

describe('resolving', () => {
  test('moving to a release short of the newest is patched, and falling behind again is a new episode', () => {
    const line = deployed([overdue('web')]);
    const [alert] = line.scan([group('web', { 'ami-behind': 'info' }, NEWER)], { hours: 72 });
    expect(alert.items[0].findings).toMatchObject([{ change: 'patched', resolvedTo: NEWER.current, daysOpen: 3 }]);
    expect(line.news([overdue('web', NEWER)])).toEqual(['opened web']);
  });

  test('a drop with the same release running is never called patched', () => {
    expect(deployed([overdue('web')]).news([group('web')])).toEqual(['cleared web']);
  });

  test('an earlier update that was not enough does not make an SSM rollback a patch', () => {
    const line = deployed([overdue('web')]);
    line.scan([overdue('web', NEWER)]);
    expect(line.news([group('web', {}, NEWER)])).toEqual(['cleared web']);
  });

  test('ami-behind turning into ami-end-of-life is only the new finding', () => {
    const line = deployed([overdue('web')]);
    expect(line.news([group('web', { 'ami-end-of-life': 'critical' })])).toEqual(['opened web']);
  });

  test.each([
    ['region', gap()],
    ['cluster', gap({ cluster: 'prod' })],
    ['node group', gap({ cluster: 'prod', resource: 'nodegroup/web' })],
  ])('a %s that cannot be read resolves nothing, however long it lasts', (_, unchecked) => {
    const line = deployed([overdue('web')]);
    const news = [1, 2, 3, 4, 5].flatMap(() => line.news([group('web')], { unchecked: [unchecked], hours: 24 }));
    expect(news).toEqual([expect.stringMatching(/^lost /)]);
    expect(line.state.gauges.OverduePools).toBe(1);
  });

  test('nothing is resolved that was never announced', () => {
    expect(deployed([group('web', { 'ami-behind': 'info' })]).news([group('web', {}, NEWER)])).toEqual([]);
  });

  test('a deleted group is removed after 48 hours', () => {
    const line = deployed([overdue('web')]);
    expect(line.news([])).toEqual([]);
    expect(line.news([], { hours: 47 })).toEqual([]);
    expect(line.news([], { hours: 1 })).toEqual(['removed web']);
  });

  test('a cluster that is rebuilt every night stays quiet', () => {
    const fleet = [overdue('web', { cluster: 'nightly' })];
    const line = deployed(fleet);
    expect([[], fleet, [], fleet, [], fleet].flatMap((seen) => line.news(seen, { hours: 24 }))).toEqual([]);
  });

  test.each(['CREATING', 'UPDATING'])('a group that is %s keeps its last verdict', (status) => {
    const line = deployed([overdue('web')]);
    expect(line.news([group('web', {}, { ...NEWER, status }), overdue('new', { status })])).toEqual([]);
    expect(line.news([overdue('web')])).toEqual([]);
  });

  test.each([{ regions: ['us-east-1'] }, { checks: ['insight'] }])('%j ends a finding as unwatched', (settings) => {
    const line = deployed([overdue('web')]);
    line.settings = settings;
    expect(line.news([overdue('web')])).toEqual(['unwatched web']);
  });
});

describe('a health finding', () => {
  const sick = [group('web', { 'nodegroup-health': 'warning' })];
  const well = [group('web')];

  test('needs two scans in a row to open, and two to end', () => {
    const line = deployed();
    const news = [sick, well, sick, sick, well, sick, well, well].map((fleet) => line.news(fleet).join());
    expect(news).toEqual(['', '', '', 'opened web', '', '', '', 'fixed web']);
  });

  test('is not confirmed by an overlapping scan', () => {
    const line = deployed();
    const startedAt = new Date(line.now.getTime() + 1000);
    line.scan(sick, { startedAt });
    expect(line.news(sick, { startedAt, hours: 0 })).toEqual([]);
  });

  test('that the first digest showed is not announced again', () => {
    const line = deployed(sick);
    expect([sick, well, well].flatMap((fleet) => line.news(fleet))).toEqual(['fixed web']);
  });
});

test('a slow scan that finishes after a later one cannot undo it', () => {
  const line = deployed([overdue('web')]);
  const startedAt = line.now;
  expect(line.news([group('web', {}, NEWER)])).toEqual(['patched web']);
  expect(line.news([overdue('web')], { startedAt, hours: 0 })).toEqual([]);
});

describe('a snooze', () => {
  const snoozes = [{ match: { resource: 'nodegroup/web' }, until: '2026-07-23', reason: 'Replaced soon' }];

  test('silences a finding and its gauges, and the finding returns when it ends', () => {
    const line = deployed([overdue('web')]);
    line.settings = { snoozes };
    expect(line.news([group('web', { 'ami-behind': 'critical' })])).toEqual([]);
    expect(line.state.gauges).toMatchObject({ CriticalPools: 0, OverduePools: 0 });
    expect(line.news([overdue('web')], { hours: 54 })).toEqual(['opened web']);
  });
});

describe('routes', () => {
  const slack = { routes: [{ name: 'pay', match: { tags: { team: 'pay' } }, webhookParameter: '/pay' }] };
  const tags = { team: 'pay' };

  test('each hears only of its own findings', () => {
    const alerts = deployed([], { slack }).scan([overdue('cards', { tags }), overdue('web')]);
    expect(alerts.map(({ route, items }) => [route, items.map(({ findings }) => findings[0].resource)])).toEqual([
      ['pay', ['nodegroup/cards']],
      ['default', ['nodegroup/web']],
    ]);
    expect(alerts[0].id).not.toBe(alerts[1].id);
  });

  test('a resolution goes where the finding was announced, even after its tags change', () => {
    const line = deployed([overdue('cards', { tags })], { slack });
    expect(line.scan([group('cards', {}, NEWER)]).map(({ route }) => route)).toEqual(['pay']);
  });

  test('the default route takes over from one that was deleted', () => {
    const line = deployed([overdue('cards', { tags })], { slack });
    line.settings = {};
    expect(line.scan([group('cards', {}, NEWER)])).toMatchObject([{ route: 'default', title: '1 patched' }]);
  });
});

test('an insight that turns UNKNOWN is not fixed, but another that is UNKNOWN holds nothing up', () => {
  const failing = group('', { insight: { severity: 'warning', insights: ['Add-ons'] } }, { resource: 'cluster' });
  const line = deployed([failing]);
  const quiet = { ...failing, findings: {} };
  const unknown = (name) => ({ notes: [{ ...quiet, check: 'insight', code: 'insight-unknown', names: [name] }] });
  expect(line.news([quiet], unknown('Add-ons'))).toEqual([]);
  expect(line.news([quiet], unknown('Skew'))).toEqual(['fixed cluster']);
});
