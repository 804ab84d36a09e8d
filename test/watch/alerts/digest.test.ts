import { ACCOUNT, deployed, gap, group, overdue, timeline } from './timeline';

test('the first scan posts a digest that says whether the public topic was subscribed', () => {
  expect(timeline().scan([group('web')])).toMatchObject([
    { kind: 'digest', amiTopic: 'unavailable', severity: 'info', title: 'First scan: all is well' },
  ]);
});

test('an unchanged fleet gets one digest a week and nothing else', () => {
  const line = timeline();
  const titles = Array.from({ length: 57 }, () => line.scan([overdue('web')])).flatMap((alerts) =>
    alerts.map((a) => a.title),
  );
  expect(titles).toEqual([
    'First scan: 1 node group overdue',
    'Weekly digest: 1 node group overdue',
    'Weekly digest: 1 node group overdue',
  ]);
});

test('a digest lists everything open, info and snoozed included, along with the news', () => {
  const snoozes = [{ match: { resource: 'nodegroup/old' }, until: '2027-01-01', reason: 'Going away' }];
  const line = deployed([overdue('web'), overdue('api')], { snoozes });
  const fleet = [
    overdue('web'),
    group('api', {}, { current: 'new' }),
    overdue('old'),
    group('ok', { 'ami-behind': 'info' }),
    overdue('db'),
  ];
  expect(line.news(fleet, { hours: 168 })).toEqual(['opened db', 'open web', 'open ok', 'snoozed old', 'patched api']);
});

test('a blind digest keeps what was open and never says that all is well', () => {
  const [digest] = deployed([overdue('web')]).scan([], { unchecked: [gap()], hours: 168 });
  expect(digest.items[0].findings[0]).toMatchObject({
    change: 'open',
    notes: [expect.stringContaining('As last seen')],
  });
  expect(timeline().scan([], { unchecked: [gap()] })).toMatchObject([
    { severity: 'warning', title: 'First scan: nothing could be checked' },
  ]);
});

test.each([{}, { resource: 'karpenter/*', check: 'ami-behind' }])(
  "a team's digest admits a gap that could be hiding its pools: %j",
  (scope) => {
    const slack = { routes: [{ name: 'pay', match: { tags: { team: 'pay' } }, webhookParameter: '/pay' }] };
    const [pay] = timeline({ slack }).scan([], { unchecked: [gap({ cluster: 'prod', ...scope })] });
    expect(pay).toMatchObject({ route: 'pay', title: 'First scan: not everything could be checked' });
  },
);

test('a scan that finds no cluster says so', () => {
  expect(timeline({ regions: ['us-east-1'] }).scan()[0].title).toBe('First scan: no clusters found');
});

describe('one cause is one item', () => {
  const support = { severity: 'warning', cause: 'support/1.33', deadline: '2026-07-29' };
  const cluster = (name) =>
    group(
      '',
      { 'version-support': support, insight: { severity: 'warning', cause: 'support/1.33' } },
      { cluster: name, resource: 'cluster' },
    );
  const notice = (...names) => ({
    account: ACCOUNT,
    deadline: '2026-07-28',
    clusters: names.map((name) => ({ region: 'eu-west-1', cluster: name })),
  });

  test('for a Health notice, an insight and version-support about one deadline', () => {
    const line = timeline();
    line.notices = [notice('prod')];
    const [{ items, notices, title }] = line.scan([cluster('prod')]);
    expect({ title, notices, items: items.length }).toEqual({
      title: 'First scan: 1 cluster due for an upgrade',
      notices: [],
      items: 1,
    });
    expect(items[0].findings[0]).toMatchObject({
      check: 'version-support',
      notes: [expect.stringContaining('AWS Health')],
    });
  });

  test('and a snoozed notice counts among the snoozed, and not as open', () => {
    const line = timeline();
    line.notices = [{ ...notice('prod'), snoozed: { until: '2027-01-01', reason: 'Planned' } }];
    expect(line.scan([group('web')])).toMatchObject([
      { title: 'First scan: all is well but for 1 snoozed', notices: [{ snoozed: { reason: 'Planned' } }] },
    ]);
  });

  test('but a notice about a further cluster keeps its own line', () => {
    const line = timeline();
    line.notices = [notice('prod', 'elsewhere')];
    expect(line.scan([cluster('prod')])[0].notices).toHaveLength(1);
  });

  test('for 40 clusters with the same old add-on', () => {
    const finding = { 'addon-behind': { severity: 'warning', cause: 'addon/vpc-cni/v1.9.0' } };
    const fleet = Array.from({ length: 40 }, (_, i) =>
      group('', finding, { cluster: `c${i}`, resource: 'addon/vpc-cni' }),
    );
    expect(timeline().scan(fleet)[0].items).toMatchObject([{ count: 40 }]);
  });
});
