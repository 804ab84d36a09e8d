import fc from 'fast-check';
import { withDefaults } from '../../../lib/config/config';
import { DAY, MINUTE } from '../../../lib/model/time';
import { parseHealthEvent } from '../../../lib/watch/alerts/health-event';
import { rememberChannels } from '../../../lib/watch/alerts/routes';
import offSchema from '../../data/health/off-schema-open.json';
import offSchemaResolved from '../../data/health/off-schema-resolved.json';
import { entity, event, inbox, later, names, paged, said } from './inbox';
import { ACCOUNT } from './timeline';

test('a notice says which clusters, which deadline and how many days are left', () => {
  expect(inbox().take(event(['b', 'a', entity('done', 'RESOLVED')]))).toMatchObject([
    {
      title: 'AWS Health: EKS deadline in 135 days for 2 clusters',
      severity: 'warning',
      notice: { deadline: '2026-12-02', daysLeft: 135, clusters: [{ cluster: 'a' }, { cluster: 'b' }] },
    },
  ]);
});

test('N2: twice, from a backup region, in pages in any order and as a reminder is one message', () => {
  const pages = [event(['a'], paged(1)), event(['b'], paged(2))];
  const backups = [1, 2].map((n) => ({ ...pages[n - 1], region: 'us-west-2' }));
  const reminder = [event(['b'], { ...paged(1), ...later(1) }), event(['a'], { ...paged(2), ...later(2) })];
  const all = [...pages, ...pages, ...backups, ...reminder];
  fc.assert(
    fc.property(fc.shuffledSubarray(all, { minLength: all.length }), (events) => {
      const box = inbox();
      const alerts = [...events.flatMap((item) => box.take(item)), ...box.after(DAY).take()];
      expect(alerts.map((alert) => [names(alert), alert.notice.region])).toEqual([['a,b', 'eu-west-1']]);
    }),
  );
});

test('N2: one event ARN in two accounts is two notices', () => {
  const box = inbox();
  box.take(event(['a']));
  expect(box.take(event(['a'], { affectedAccount: '444455556666' }))).toMatchObject([
    { notice: { account: '444455556666' } },
  ]);
});

test.each([
  ['deadline', event(['a', 'b'], { ...later(), startTime: 'Mon, 4 Jan 2027 00:00:00 GMT' }), 'updated'],
  ['status', event(['a', 'b'], { ...later(), statusCode: 'open' }), 'updated'],
  ['clusters, by one more', event(['a', 'b', 'c'], later()), 'updated'],
  ['clusters, by one fewer', event(['a', entity('b', 'RESOLVED')], later()), 'updated'],
  ['clusters, to none', event([entity('a', 'RESOLVED'), entity('b', 'RESOLVED')], later()), 'resolved'],
  ['status, to closed', event(['a', 'b'], { ...later(), statusCode: 'closed' }), 'resolved'],
])('a change of %s posts once, and a late copy of the old notice does not undo it', (_, changed, change) => {
  const box = inbox();
  const [first] = box.take(event(['a', 'b']));
  const alerts = [changed, event(['a', 'b']), changed].flatMap((item) => box.take(item));
  expect(alerts).toMatchObject([{ change }]);
  expect(alerts[0].id).not.toBe(first.id);
});

test('a page that never comes does not hold back the rest, and is still welcome later', () => {
  const box = inbox();
  expect(box.take(event(['b'], paged(2)))).toEqual([]);
  expect(box.after(15 * MINUTE).take()).toMatchObject([{ notice: { incomplete: true, clusterCount: 1 } }]);
  expect(box.take(event(['b'], paged(2)))).toEqual([]);
  expect(box.take(event(['a'], paged(1))).map(names)).toEqual(['a,b']);
});

test('a reminder that lacks a page resolves none of its clusters', () => {
  const box = inbox();
  box.take(event(['a', 'b']));
  box.take(event(['a'], { ...paged(1), ...later() }));
  expect(box.after(DAY).take()).toEqual([]);
});

test('a lifecycle notice that is over before we hear of it posts nothing', () => {
  expect(inbox().take(event(['a'], { statusCode: 'closed' }))).toEqual([]);
});

test.each([
  ['SECURITY', 'warning'],
  ['OPERATIONAL', 'info'],
])('a %s notification is passed on once, with no deadline, even closed and naming no cluster', (kind, severity) => {
  const box = inbox();
  const notification = event([{ entityValue: 'AWS_ACCOUNT' }], {
    eventTypeCode: `AWS_EKS_${kind}_NOTIFICATION`,
    statusCode: 'closed',
  });
  const alerts = [notification, notification].flatMap((item) => box.take(item));
  expect(alerts).toMatchObject([{ severity, change: 'opened', title: `AWS Health: EKS ${kind.toLowerCase()} notice` }]);
  expect(alerts[0].notice.deadline).toBeUndefined();
});

test("a notice that departs from the schema, as AWS's samples do, opens and resolves", () => {
  const box = inbox({ regions: 'all' });
  const [opened] = box.take({ detail: offSchema });
  expect([names(opened), opened.notice.versions]).toEqual(['billing', 'EKS versions up to 1.3x']);
  expect(box.take({ detail: offSchemaResolved })).toMatchObject([{ change: 'resolved' }]);
});

test('clusters are routed by the tags that the last scan saw, and a change of tags is no resolution', () => {
  const slack = { routes: [{ name: 'pay', match: { tags: { team: 'pay' } }, webhookParameter: '/pay' }] };
  const box = inbox({ slack }, { [`${ACCOUNT}/eu-west-1/cards`]: { team: 'pay' } });
  expect(box.take(event(['cards', 'web'])).map((alert) => [alert.route, names(alert)])).toEqual([
    ['pay', 'cards'],
    ['default', 'web'],
  ]);
  box.clusterTags = {};
  expect(box.take()).toEqual([]);
});

const routed = (name, match = { tags: { team: 'pay' } }) => ({
  slack: { routes: [{ name, match, webhookParameter: '/pay' }] },
});
const TAGS = { [`${ACCOUNT}/eu-west-1/cards`]: { team: 'pay' } };

describe('a notice whose route is gone', () => {
  const closed = event(['cards', 'web'], { ...later(), statusCode: 'closed' });

  test('is matched again, in digests and for its closing, and is not repeated', () => {
    const box = inbox(routed('payments'), TAGS);
    box.take(event(['cards', 'web']));
    box.settings = routed('pay');
    expect(['pay', 'default'].map((route) => box.recalled(route).map((notice) => names({ notice })))).toEqual([
      ['cards'],
      ['web'],
    ]);
    expect(box.take()).toEqual([]);
    expect(said(box.take(closed))).toEqual(['pay resolved cards', 'default resolved web']);
  });

  test('stays in its channel when the route was renamed, even if it matches no more', () => {
    const box = inbox(routed('payments'), TAGS);
    box.take(event(['cards', 'web']));
    box.channels = rememberChannels({ config: withDefaults(box.settings) });
    Object.assign(box, { settings: routed('pay'), clusterTags: {} });
    expect(said(box.take(closed))).toEqual(['pay resolved cards', 'default resolved web']);
  });

  test('joins what the default route heard when the route was deleted', () => {
    const box = inbox(routed('payments'), TAGS);
    box.take(event(['cards', 'web']));
    box.settings = {};
    expect(box.take()).toEqual([]);
    expect(said(box.take(closed))).toEqual(['default resolved cards,web']);
  });
});

describe('an update that names no resources', () => {
  test.each([[[]], [undefined], [[{ entityValue: 'UNKNOWN' }]]])('keeps the known clusters: %j', (affectedEntities) => {
    const box = inbox(routed('pay'), TAGS);
    box.take(event(['cards']));
    expect(box.take(event([], { ...later(), affectedEntities, startTime: undefined }, { resources: [] }))).toEqual([]);
    expect(box.recalled('pay')).toMatchObject([{ clusterCount: 1, deadline: '2026-12-02' }]);
  });

  test.each([
    [{ statusCode: 'closed' }, 'pay resolved cards'],
    [{ startTime: 'Mon, 4 Jan 2027 00:00:00 GMT' }, 'pay updated cards'],
  ])('brings its other news, %j, to those who heard of the clusters', (change, expected) => {
    const box = inbox(routed('pay'), TAGS);
    box.take(event(['cards']));
    expect(said(box.take(event([], { ...later(), ...change })))).toEqual([expected]);
  });

  test('does not reopen a notice whose clusters were all resolved', () => {
    const box = inbox();
    box.take(event(['a']));
    box.take(event([entity('a', 'RESOLVED')], later()));
    expect(box.take(event([], { communicationId: 'third-1', lastUpdatedTime: '2026-08-01' }))).toEqual([]);
  });

  test('is not closed by a later one that names them', () => {
    const box = inbox(routed('pay'), TAGS);
    box.take(event([]));
    expect(said(box.take(event(['cards'], later())))).toEqual(['pay opened cards']);
  });
});

test.each([
  [['eu-west-1', 'us-west-2'], 'ap-south-1', 0],
  [['us-east-1'], 'us-west-2', 0],
  [['eu-west-1', 'us-west-2'], 'eu-west-1', 1],
  [['us-east-1'], 'global', 1],
  ['all', 'ap-south-1', 1],
])('with the regions %j, a backup copy from %s makes %i alerts', (regions, eventRegion, count) => {
  const copy = event([], { eventRegion, backupEvent: 'true' }, { region: 'us-west-2' });
  expect(inbox({ regions }).take(copy)).toHaveLength(count);
});

test('a notice with huge names is shortened to fit SNS, and still counts every cluster', () => {
  const clusters = Array.from({ length: 400 }, (_, i) => ({
    entityValue: `arn:aws:eks:${'r'.repeat(900)}:1:cluster/${i}`,
  }));
  const [alert] = inbox().take(event(clusters));
  expect(alert.title).toContain('for 400 clusters');
  expect(Buffer.byteLength(JSON.stringify(alert))).toBeLessThan(250_000);
});

test('a snoozed cluster leaves quietly and returns when the snooze ends', () => {
  const box = inbox();
  box.take(event(['a']));
  box.settings = { snoozes: [{ match: { check: 'aws-health' }, until: '2026-08-01', reason: 'Planned' }] };
  expect(box.take()).toEqual([]);
  expect(
    box
      .after(12 * DAY)
      .take()
      .map(names),
  ).toEqual(['a']);
});

test('digests recall a notice until its deadline', () => {
  const box = inbox();
  box.take(event(['a']));
  expect(box.recalled('default', new Date('2026-12-01'))).toMatchObject([{ daysLeft: 1 }]);
  expect(box.recalled('default', new Date('2026-12-03'))).toEqual([]);
});

test.each([
  [null, 'the event itself'],
  [{ detail: 'text' }, 'detail'],
  [{ detail: { eventTypeCode: 'X' } }, 'detail.eventArn'],
  [event(['a'], { page: 'one' }), 'detail.page'],
])('a malformed event is refused by naming its fault: %#', (malformed, field) => {
  expect(() => parseHealthEvent(malformed, ACCOUNT)).toThrow(`Missing or of the wrong type: ${field}`);
});
