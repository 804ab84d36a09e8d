import { DAY } from '../../../lib/model/time';
import { entity, event, inbox, later, names, said } from './inbox';
import { actionsOf, eventsOf, pager } from './pager';
import { ACCOUNT } from './timeline';

const MEMBER = '444455556666';
const team = (match, fields = {}) => ({ name: 'team', type: 'slack', parameter: '/team', match, ...fields });
const closed = (clusters, detail = {}) => event(clusters, { ...later(), statusCode: 'closed', ...detail });
const of = (affectedAccount) => ({ affectedAccount });

describe('routes', () => {
  test('every route that takes a notice hears it open and end', () => {
    const box = inbox({ routes: [team({ cluster: 'a' }, { continue: true })] });
    expect(said(box.take(event(['a', 'b'])))).toEqual(['team opened a', 'default opened a,b']);
    expect(said(box.take(closed(['a', 'b'])))).toEqual(['team resolved a', 'default resolved a,b']);
  });

  test('a notice opens on the route that it escalates into, and ends for both', () => {
    const box = inbox({ routes: [team({ severity: 'critical' })] });
    expect(said(box.take(event(['a'])))).toEqual(['default opened a']);
    expect(said(box.after(110 * DAY).take())).toEqual(['team opened a']);
    expect(box.take()).toEqual([]);
    expect(said(box.take(closed(['a'])))).toEqual(['team resolved a', 'default resolved a']);
  });

  test('a route that heard of a notice before it named its clusters hears it end', () => {
    const box = inbox({ routes: [team({ cluster: 'a' })] });
    box.take(event([]));
    box.take(event(['a'], { communicationId: 'next-1', lastUpdatedTime: '2026-07-21' }));
    expect(said(box.take(closed(['a'])))).toEqual(['team resolved a', 'default resolved']);
  });

  test('a notice that was stored without its severity is not repeated', () => {
    const box = inbox();
    box.after(110 * DAY).take(event(['a']));
    for (const tracked of Object.values<{ severity?: string }>(box.state)) delete tracked.severity;
    box.settings = { routes: [team({ severity: 'critical' })] };
    expect(box.take()).toEqual([]);
  });
});

test("a digest recalls a notice's snoozed clusters apart, before a tick has seen the snooze and after", () => {
  const box = inbox({ routes: [team({ cluster: 'c' })] });
  box.take(event(['a', 'b', 'c']));
  box.settings = { ...box.settings, snoozes: [{ match: { cluster: 'a' }, until: '2026-08-01', reason: 'Planned' }] };
  const recalled = (route) => box.recalled(route).map((notice) => [names({ notice }), notice.snoozed?.reason].join());
  expect(recalled('default')).toEqual(['b,', 'a,Planned']);
  box.take();
  expect([recalled('default'), recalled('team')]).toEqual([['b,', 'a,Planned'], ['c,']]);
});

describe('accounts', () => {
  test("a member's notice has that account's tags and name", () => {
    const box = inbox(
      { accounts: 'all', routes: [team({ tags: { team: 'pay' } })] },
      { [`${MEMBER}/eu-west-1/a`]: { team: 'pay' } },
    );
    box.accountNames = { [MEMBER]: 'payments', '777788889999': 'other' };
    const alerts = [MEMBER, ACCOUNT].flatMap((account) => box.take(event(['a'], of(account))));
    expect(alerts.map(({ route, account, accountNames }) => [route, account, accountNames])).toEqual([
      ['team', ACCOUNT, { [MEMBER]: 'payments' }],
      ['default', ACCOUNT, {}],
    ]);
  });

  test.each([
    [{}, [ACCOUNT, MEMBER]],
    [{ accounts: [MEMBER] }, [MEMBER]],
    [{ accounts: 'all', excludeAccounts: [MEMBER] }, [ACCOUNT]],
  ])('with %j, the notices of %j are passed on', (settings, expected) => {
    const box = inbox(settings);
    const alerts = [ACCOUNT, MEMBER].flatMap((account) => box.take(event(['a'], of(account))));
    expect(alerts.map(({ notice }) => notice.account)).toEqual(expected);
  });
});

describe('incidents', () => {
  const paging = (fields = {}, settings = {}) => inbox({ routes: [pager(fields)], ...settings });

  test("a notice pages once, and is resolved when the route's clusters are", () => {
    const box = paging({ match: { cluster: 'a' } });
    const [opened] = eventsOf(box.take(event(['a', 'b'])));
    expect(opened.summary).toBe(
      `AWS Health: EKS has a deadline on 2026-12-02 for 1 cluster (a) in eu-west-1, account ${ACCOUNT}`,
    );
    expect([...box.take(event(['a', 'b'])), ...box.after(DAY).take()]).toEqual([]);
    expect(eventsOf(box.take(event([entity('a', 'RESOLVED'), 'b'], later())))).toMatchObject([
      { action: 'resolve', key: opened.key },
    ]);
  });

  test('a snooze resolves it, and its end opens it again', () => {
    const box = paging();
    box.take(event(['a']));
    box.settings = { ...box.settings, snoozes: [{ match: { cluster: 'a' }, until: '2026-08-01', reason: 'Planned' }] };
    expect([box.take(), box.after(12 * DAY).take()].map(actionsOf)).toEqual([['resolve'], ['trigger']]);
  });

  test('it is resolved when its account leaves', () => {
    const box = paging({}, { accounts: 'all' });
    box.take(event(['a'], of(MEMBER)));
    box.settings = { ...box.settings, excludeAccounts: [MEMBER] };
    expect([actionsOf(box.take()), box.state]).toEqual([['resolve'], {}]);
  });

  test('it is resolved when a whole listing that began after it lacks its account, and not before', () => {
    const box = paging({}, { accounts: 'all' });
    const accounts = [{ id: ACCOUNT }];
    box.lastScan = { accounts, accountsListedAt: box.now.toISOString() };
    expect(actionsOf(box.after(DAY).take(event(['a'], of(MEMBER))))).toEqual(['trigger']);
    expect(box.after(DAY).take()).toEqual([]);
    box.lastScan = { accounts: [...accounts, { id: MEMBER }], accountsListedAt: box.now.toISOString() };
    expect(box.take()).toEqual([]);
    box.lastScan = { ...box.lastScan, accounts };
    expect([actionsOf(box.take()), box.recalled('default')]).toEqual([['resolve'], []]);
  });

  test('a new route pages for a deadline that is still ahead', () => {
    const box = inbox();
    box.take(event(['a']));
    box.settings = { routes: [pager()] };
    expect(actionsOf(box.take())).toEqual(['trigger']);
  });

  test.each([
    ['is only information', { eventTypeCode: 'AWS_EKS_OPERATIONAL_NOTIFICATION' }],
    ['comes closed', { eventTypeCode: 'AWS_EKS_SECURITY_NOTIFICATION', statusCode: 'closed' }],
  ])('a notice that %s pages nobody', (_, detail) => {
    expect(eventsOf(paging().take(event(['a'], detail)))).toEqual([]);
  });

  test('after the first five of forty accounts, the rest share an incident, which ends with the last', () => {
    const box = paging({}, { accounts: 'all' });
    const accounts = Array.from({ length: 40 }, (_, i) => String(100000000000 + i));
    const triggers = eventsOf(accounts.flatMap((account) => box.take(event(['a'], of(account)))));
    expect(new Set(triggers.map(({ key }) => key)).size).toBe(6);
    expect(triggers.at(-1).details.accounts).toHaveLength(40);
    const ends = accounts.map((account) => actionsOf(box.take(closed(['a'], of(account)))).join());
    expect(ends).toEqual([...Array(5).fill('resolve'), ...Array(34).fill(''), 'resolve']);
  });
});
