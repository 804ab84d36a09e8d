import { HOUR } from '../../../lib/model/time';
import { cluster, deployed, gap, group, overdue, timeline } from './timeline';

const NEWER = { current: '1.35.6-20260714' };
const changes = (news) => news.filter((item) => !item.startsWith('open '));
const days = (line, count, fleet) =>
  Array.from({ length: count }, () => changes(line.news(fleet, { hours: 24 }))).flat();

describe.each(['karpenter', 'self-managed', 'auto-mode'])('a %s pool with no nodes', (kind) => {
  const pool = overdue('', { resource: `${kind}/gpu`, nodes: 1 });

  test('is idle, and its next node is no news', () => {
    const line = deployed([pool]);
    expect([...days(line, 13, []), ...days(line, 1, [pool]), ...days(line, 13, [])]).toEqual([]);
  });

  test('is removed after 14 days', () => {
    const line = deployed([pool]);
    expect([days(line, 14, []), days(line, 1, [])]).toEqual([[], ['removed gpu']]);
  });

  test('is removed after 48 hours if its cluster is gone too', () => {
    expect(days(deployed([{ ...pool, cluster: 'ci' }]), 3, [])).toEqual(['removed gpu']);
  });
});

test('an Auto Mode pool is idle while EKS lists it with no nodes, and patched when it has fresh ones', () => {
  const pool = (findings, nodes) => [group('', findings, { resource: 'auto-mode/system', current: undefined, nodes })];
  const line = deployed(pool({ 'ami-age': 'warning' }, 1));
  expect([line.news(pool({}, undefined)), line.news(pool({}, 2))]).toEqual([[], ['patched system']]);
});

test('a digest says that an idle pool is idle', () => {
  const [{ items }] = deployed([overdue('', { resource: 'karpenter/gpu' })]).scan([], { hours: 168 });
  expect(items[0].findings[0].notes).toEqual(['Idle: it has had no nodes since 2026-07-27.']);
});

describe('a deleted group', () => {
  const system = group('system', {}, NEWER);
  const blue = group('web-blue', { 'ami-behind': 'warning', 'version-support': 'warning' });
  const green = group('web-green', {}, NEWER);

  test.each([
    ['before', [[blue, green], [green]]],
    ['as', [[green]]],
    ['soon after', [[], [green]]],
  ])('is replaced by a current one that comes %s it goes', (_, fleets) => {
    const line = deployed([system, blue]);
    const alerts = fleets.flatMap((fleet) => line.scan([system, ...fleet]));
    expect(alerts).toMatchObject([{ title: '1 replaced', items: [{ count: 2 }] }]);
    expect(alerts[0].items[0].findings[0]).toMatchObject({
      change: 'removed',
      replacedBy: 'nodegroup/web-green',
      resolvedTo: NEWER.current,
    });
    expect(days(line, 3, [system, green])).toEqual([]);
  });

  test.each([
    ['2026-07-19T09:00:00.000Z', '1 replaced'],
    ['2026-07-10T09:20:00.000Z', '1 removed'],
  ])('beside one that the first scan saw, made at %s, is %s', (createdAt, title) => {
    const fleet = [{ ...green, createdAt }];
    const line = deployed([{ ...blue, createdAt: '2026-07-10T09:00:00.000Z' }, ...fleet]);
    expect([...line.scan(fleet), ...line.scan(fleet, { hours: 48 })]).toMatchObject([{ title }]);
  });

  test.each([
    ['is overdue too', overdue('web-green', NEWER), []],
    ['runs the same release', group('web-green'), []],
    ['has no nodes', { ...green, nodes: 0 }, []],
    ['never comes up', { ...green, status: 'CREATING' }, []],
    ['is in another cluster', { ...green, cluster: 'staging' }, []],
    ['cannot be judged', green, [gap({ cluster: 'prod', resource: 'nodegroup/web-green' })]],
  ])('is only removed if the new one %s', (_, other, unchecked) => {
    const line = deployed([system, blue]);
    line.scan([system, other], { unchecked });
    expect(line.scan([system, other], { unchecked, hours: 48 })[0].title).toMatch(/^1 removed/);
  });

  test('is only removed if the other came weeks earlier', () => {
    const line = deployed([blue]);
    days(line, 16, [blue, green]);
    line.scan([green]);
    expect(line.scan([green], { hours: 48 })).toMatchObject([{ title: '1 removed' }]);
  });
});

describe('a cluster that is hours old', () => {
  const ci = (line, hoursOld = 2) => [
    cluster('ci', { createdAt: new Date(line.now.getTime() + (6 - hoursOld) * HOUR).toISOString() }),
    group('web', { 'ami-behind': 'critical' }, { cluster: 'ci' }),
  ];

  test('raises no alert and no alarm if one scan sees it, however often it is rebuilt', () => {
    const line = deployed();
    for (let run = 0; run < 3; run++) {
      expect(line.news(ci(line))).toEqual([]);
      expect(line.state.gauges.CriticalPools).toBe(0);
      expect(line.news([])).toEqual([]);
    }
    expect(days(line, 3, [])).toEqual([]);
  });

  test('alerts at its second scan, unless that overlapped the first', () => {
    const line = deployed();
    const [fleet, startedAt] = [ci(line), new Date(line.now.getTime() + 1000)];
    line.scan(fleet, { startedAt });
    expect([line.news(fleet, { startedAt, hours: 0 }), line.news(fleet)]).toEqual([[], ['opened web']]);
  });

  test('does not hold back an older one, or the first digest', () => {
    const [line, first] = [deployed(), timeline()];
    expect([line.news(ci(line, 30)), first.news(ci(first))]).toEqual([['opened web'], ['opened web']]);
  });
});

describe.each(['CREATING', 'UPDATING'])('a group that stays %s', (status) => {
  const stuck = [overdue('web', { status })];

  test('opens after 24 hours, and says for how long', () => {
    const line = deployed();
    expect([line.news(stuck), line.news(stuck, { hours: 18 })]).toEqual([[], []]);
    const noteOf = ([{ items }]) => `${items[0].findings[0].change}: ${items[0].findings[0].notes}`;
    expect(noteOf(line.scan(stuck))).toBe(`opened: It has been ${status} for at least 24 hours.`);
    expect(noteOf(line.scan(stuck, { hours: 20 * 24 }))).toBe(`open: It has been ${status} for at least 21 days.`);
  });

  test('keeps its clock through a blind scan, and starts it again after a rest', () => {
    const line = deployed();
    line.scan(stuck);
    line.scan([group('web')]);
    line.scan(stuck);
    expect(line.news(stuck, { hours: 12 })).toEqual([]);
    line.scan([], { unchecked: [gap()] });
    expect(line.news(stuck)).toEqual(['opened web']);
  });

  test('can get worse', () => {
    const worse = [group('web', { 'ami-behind': 'critical' }, { status })];
    expect(days(deployed([overdue('web')]), 2, worse)).toEqual(['escalated web']);
  });
});

describe('a custom image whose base becomes known', () => {
  const pool = (findings, current = 'ami-0123456789abcdef0') => [group('web', findings, { current })];
  const upgraded = (findings = { 'ami-age': 'warning' }) => deployed(pool(findings)).upgrade();

  test('keeps its announcement, there and back again, until it is patched', () => {
    const line = upgraded();
    const turns = ['ami-behind', 'ami-age', 'ami-behind'];
    expect(turns.flatMap((check) => line.news(pool({ [check]: 'warning' }), { hours: 24 }))).toEqual([]);
    expect(line.scan(pool({}, 'ami-0fedcba9876543210'))[0].items).toMatchObject([
      { findings: [{ change: 'patched', check: 'ami-behind', daysOpen: 3 }] },
    ]);
  });

  test.each([
    [{ 'ami-age': 'warning' }, 'ami-behind', ['escalated web']],
    [{ 'ami-age': 'warning' }, 'ami-end-of-life', ['escalated web']],
    [{ 'ami-age': 'critical' }, 'ami-end-of-life', []],
    [{ 'ami-age': 'critical', 'ami-behind': 'warning' }, 'ami-behind', []],
  ])('announced as %j and then critical by %s, says %j', (before, check, expected) => {
    expect(upgraded(before).news(pool({ [check]: 'critical' }))).toEqual(expected);
  });

  test('is cleared, not patched, if that base is current', () => {
    expect(upgraded().news(pool({}))).toEqual(['cleared web']);
  });

  test.each([{}, { 'ami-behind': 'warning' }])('waits while its base cannot be judged: %j', (estimate) => {
    const line = upgraded();
    const unchecked = [gap({ cluster: 'prod', resource: 'nodegroup/web', check: 'ami-behind' })];
    expect([line.news(pool(estimate), { unchecked }), line.news(pool({ 'ami-behind': 'warning' }))]).toEqual([[], []]);
  });
});

test('a group is not patched by its instances going out of sight, unless it was judged without them', () => {
  const unchecked = [gap({ cluster: 'prod', resource: 'self-managed/*' })];
  const declared = [group('web', {}, NEWER)];
  expect(deployed([overdue('web')]).news(declared, { unchecked })).toEqual([]);
  const line = deployed([overdue('web')]);
  line.scan([overdue('web')], { unchecked });
  expect(line.news(declared, { unchecked })).toContain('patched web');
});

test('an announced group that comes to be judged by an older instance is no news', () => {
  expect(
    deployed([overdue('web')])
      .upgrade()
      .news([overdue('web', { current: '1.35.2-20260318' })]),
  ).toEqual([]);
});
