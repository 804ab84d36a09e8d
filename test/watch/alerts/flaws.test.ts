import fc from 'fast-check';
import { A, B, C, exposed, flaw, NEW, note, outage, shown, watching } from './flaws';
import { cluster, group } from './timeline';

const WEEK = { hours: 168 };
const patched = (name = 'web') => group(name, {}, { current: NEW });
const times = (text, part) => text.split(part).length - 1;
const snooze = (check) => ({ snoozes: [{ match: { check }, until: '2027-01-01', reason: 'freeze' }] });
const routed = (match, name = 'security') => ({ slack: { routes: [{ name, match, webhookParameter: '/security' }] } });

describe('a further flaw on an open finding', () => {
  test.each([
    ['is news if it is exploited', flaw(B), true],
    ['is news if it is watched', flaw(B, 'watched'), true],
    ['is no news if it is only rated Critical', flaw(B, 'critical'), false],
  ])('%s', (_, further, isNews) => {
    const line = watching();
    expect(line.titles([exposed('web')])).toEqual([`1 node group exposed to ${A} (known exploited)`]);
    const next = () => line.scan([exposed('web', [A, B])], { flaws: [flaw(A), further] });
    const findings = next().flatMap(({ items }) => items[0].findings);
    expect(findings).toMatchObject(isNews ? [{ change: 'escalated', cves: [A, B], newCves: [B] }] : []);
    expect(next()).toEqual([]);
  });

  test('is the one that the message names', () => {
    const line = watching();
    line.scan([exposed('web')]);
    const text = line.slack([exposed('web', [A, B])]);
    expect(text).toMatch(new RegExp(`exposed to ${B}.*\n.*${B}.*new since the last alert`));
    expect(text).not.toContain(A);
  });

  test.each(['critical', 'watched'])('that was announced as %s is news again when it enters the catalog', (reason) => {
    const line = watching();
    line.scan([exposed('web')], { flaws: [flaw(A, reason)] });
    expect(line.news([exposed('web')])).toEqual(['escalated web']);
  });

  test('that was announced is no news when the user starts to watch it, but one that was not is', () => {
    const line = watching();
    line.scan([exposed('web', [A])], { flaws: [flaw(A, 'critical')] });
    line.scan([exposed('web', [A, B])], { flaws: [flaw(A, 'critical'), flaw(B, 'critical')] });
    const [alert] = line.scan([exposed('web', [A, B])], { flaws: [flaw(A, 'watched'), flaw(B, 'watched')] });
    expect(alert.items[0].findings[0].newCves).toEqual([B]);
  });

  test('that a failed feed hid for a while is no news when it returns', () => {
    const line = watching();
    line.scan([exposed('web', [A, B])]);
    expect(line.news([exposed('web', [A])], { ...outage(), flaws: [flaw(A, 'watched')] })).toEqual([]);
    expect(line.news([exposed('web', [])], outage())).toEqual([]);
    expect(line.news([exposed('web', [A, B])])).toEqual([]);
  });

  test("goes to the pool's new route with all that this route has not heard, and both routes hear the end", () => {
    const line = watching(routed({ tags: { team: 'a' } }));
    const tags = { team: 'a' };
    line.scan([exposed('web')]);
    expect(line.scan([exposed('web', [A], 'info', { tags })])).toEqual([]);
    const alerts = line.scan([exposed('web', [A, B], 'info', { tags })]);
    expect(alerts).toMatchObject([
      { route: 'security', flawCount: 2, totals: [{ change: 'opened' }] },
      { route: 'default', flawCount: 1, totals: [{ change: 'escalated' }] },
    ]);
    expect(line.titles([patched()])).toEqual(['1 patched', '1 patched']);
  });

  test('waits while its group is updating, as the end does', () => {
    const line = watching();
    const status = 'UPDATING';
    line.scan([exposed('web')]);
    expect(line.news([exposed('web', [A, B], 'info', { status })])).toEqual([]);
    expect(line.news([group('web', {}, { current: NEW, status })])).toEqual([]);
    expect(line.news([exposed('web', [A, B])])).toEqual(['escalated web']);
  });

  test('is news in a young cluster whose first flaw only a digest has shown', () => {
    const line = watching();
    const young = cluster('ci', { createdAt: new Date(line.now.getTime() + 167 * 3_600_000).toISOString() });
    const fleet = (cves) => [
      young,
      exposed('web', cves, 'info', { cluster: 'ci' }),
      exposed('api', [A], 'info', { cluster: 'ci' }),
    ];
    expect(line.titles(fleet([A]), WEEK)[0]).toContain(`2 node groups exposed to ${A}`);
    expect(line.titles(fleet([A, B]))).toEqual([`1 node group exposed to ${B} (known exploited), 2 exposed in all`]);
  });
});

describe('a flaw ends', () => {
  let line;
  beforeEach(() => (line = watching()).scan([exposed('web')]));

  test('as patched when its pool moved, but not before a feed can say so', () => {
    expect(line.news([patched()], outage())).toEqual([]);
    expect(line.slack([patched()])).toContain(`patched after 4 days · now ${NEW} · was exposed to ${A}`);
  });

  test('as cleared when its pool did not move', () => {
    const [alert] = line.scan([exposed('web', [])]);
    expect(alert).toMatchObject({ title: '1 no longer urgent', totals: [{ change: 'cleared' }] });
    expect(shown(alert)).not.toContain('overdue');
  });

  test('as replaced only by a pool that is seen not to have one', () => {
    const green = (cves) => exposed('green', cves, 'info', { current: NEW });
    expect(line.titles([green([])], outage())).toEqual([]);
    expect(line.news([green([B])])).toEqual(['opened green']);
    expect(line.titles([green([])])).toEqual(['1 replaced, 1 no longer urgent']);
  });
});

describe('a pool that is overdue and exposed', () => {
  const both = (lag = 'warning') => [exposed('web', [A], lag)];

  test('is told once in a message, in a digest and at its end, while subscribers get both findings', () => {
    const line = watching();
    const alerts = [line.scan(both()), line.scan(both(), WEEK), line.scan([patched()])].flat();
    const emergency = `1 node group exposed to ${A} (known exploited)`;
    expect(alerts.map(({ title }) => title)).toEqual([emergency, `Weekly digest: ${emergency}`, '1 patched']);
    for (const alert of alerts) {
      expect(times(shown(alert), 'prod / web')).toBe(1);
      expect(shown(alert)).not.toContain('more finding');
      expect(alert.items.map(({ findings }) => findings[0].check)).toEqual(['ami-vulnerable', 'ami-behind']);
    }
    expect(shown(alerts[0])).toMatch(/also overdue: 40 days.*fixes 41 CVEs, 1 known exploited/s);
  });

  test('is not told again when it falls overdue or turns critical, and still counts in the gauges', () => {
    const line = watching();
    line.scan(both('info'));
    expect(line.state.gauges).toMatchObject({ OverduePools: 0, CriticalPools: 0 });
    expect([line.scan(both()), line.scan(both()), line.scan(both('critical'))].flat()).toEqual([]);
    expect(line.state.gauges).toMatchObject({ OverduePools: 1, CriticalPools: 1 });
    expect(line.news([patched()])).toEqual(['patched web']);
  });

  test.each([
    ['info', 'warning', 'opened web'],
    ['warning', 'critical', 'escalated web'],
  ])('that went from %s to %s unheard is told so when its flaw ends', (first, then, news) => {
    const line = watching();
    line.scan(both(first));
    line.scan(both(then));
    expect(line.news([exposed('web', [], then)])).toEqual([news, 'cleared web']);
    expect(line.news([exposed('web', [], then)])).toEqual([]);
    expect(line.news([patched()])).toEqual(['patched web']);
  });

  test('is told that it is overdue when its flaw is snoozed, or when it moves while no feed answers', () => {
    const [snoozing, moving] = [watching(), watching()];
    for (const line of [snoozing, moving]) for (const lag of ['info', 'warning']) line.scan(both(lag));
    snoozing.settings = snooze('ami-vulnerable');
    expect(snoozing.news(both())).toEqual(['opened web']);
    expect(moving.news([exposed('web', [], 'warning')], outage())).toEqual([]);
    expect(moving.news([exposed('web', [], 'warning', { current: 'newer' })], outage())).toEqual(['opened web']);
  });

  test.each([
    ['flaw', exposed('web', [], 'warning', { current: 'newer' }), 'still overdue: 40 days'],
    ['lag', exposed('web', [A], 'info', { current: 'newer' }), `still exposed to ${A}`],
  ])('hears that its %s has ended, and what is left', (_, after, rest) => {
    const line = watching();
    line.scan(both());
    expect(line.slack([after])).toMatch(new RegExp(`prod / web.*patched.*${rest}`));
  });

  test('is told on each route when the two go to different ones', () => {
    const line = watching(routed({ check: 'ami-vulnerable' }));
    expect(line.scan(both('info'))).toMatchObject([{ route: 'security' }]);
    expect(line.scan(both())).toMatchObject([{ route: 'default', title: '1 node group overdue' }]);
    expect(line.titles([patched()])).toEqual(['1 patched', '1 patched']);
  });

  test('stays quiet about its lag on a renamed route', () => {
    const line = watching(routed({ cluster: 'prod' }));
    line.scan(both('info'));
    line.settings = routed({ cluster: 'prod' }, 'renamed');
    expect(line.scan(both())).toEqual([]);
  });

  test('is not silenced by a snooze of its lag', () => {
    expect(watching(snooze('ami-behind')).titles(both())).toEqual([`1 node group exposed to ${A} (known exploited)`]);
  });

  test('takes one line in a digest when all is snoozed', () => {
    const text = watching(snooze('ami-*')).slack([...both(), exposed('api')], WEEK);
    expect(text.match(/💤.*/gu)).toEqual([
      expect.stringContaining(`prod / api, prod / web · eu-west-1 · exposed to ${A}`),
    ]);
  });
});

test('through any outages, each exploited flaw is told once, and a patch is told only when it is made', () => {
  const day = fc.record({ flaws: fc.nat(3), down: fc.boolean() });
  fc.assert(
    fc.property(fc.array(day, { maxLength: 12 }), (days) => {
      const [line, ids] = [watching(), [A, B, C]];
      const flaws = ids.map((id) => flaw(id));
      let known = 1;
      const alerts = [{ flaws: 1, down: false }, ...days].flatMap(({ down, ...today }, index) => {
        const lag = ['info', 'warning', 'critical'][Math.min(2, Math.floor(index / 3))];
        if (down)
          return line.scan([exposed('web', ids.slice(0, Math.min(known, today.flaws)), lag)], { flaws, ...outage() });
        known = Math.max(known, today.flaws);
        return line.scan([exposed('web', ids.slice(0, known), lag)], { flaws });
      });
      expect(alerts.flatMap(({ exposures }) => exposures[0].flaws.map(({ id }) => id))).toEqual(ids.slice(0, known));
      expect(line.titles([patched()])).toEqual(['1 patched']);
    }),
    { seed: 13, numRuns: 60 },
  );
});

describe('the digest', () => {
  const fleet = [group('web')];

  test('admits a stale feed, which no scan posts and no alarm counts', () => {
    const line = watching();
    expect([6, 24, 24].flatMap((hours) => line.scan(fleet, { ...outage(), hours }))).toEqual([]);
    const text = line.slack(fleet, { ...outage(), ...WEEK });
    expect(text).toMatch(/^🔵 \*Weekly digest: flaws could not be checked/u);
    expect(text).toContain("Amazon Linux's advisories could not be read since 2026-07-20 (the feed answered HTTP 503)");
    expect(line.state.gauges.UncheckedScans).toBe(0);
    expect(line.slack(fleet, { ...outage({ readAt: '2026-07-01T00:00:00Z' }), ...WEEK })).toContain('since 2026-07-01');
    expect(line.titles(fleet, WEEK)).toEqual(['Weekly digest: all is well']);
  });

  test('describes an open flaw that no feed can confirm as it was last seen', () => {
    const line = watching();
    line.scan([exposed('web', [A, C])]);
    const text = line.slack([exposed('web', [])], { ...outage(), ...WEEK, flaws: undefined });
    expect(text).toMatch(/known exploited.*rated Critical.*As last seen/s);
  });

  test.each([
    [{}, undefined],
    [{ feeds: { offline: true } }, outage({ readAt: '2026-07-01T00:00:00Z' }).feeds],
  ])('says in one calm line that the feeds are off', (settings, feeds) => {
    const text = watching(settings).slack(fleet, { ...outage(), ...WEEK, feeds });
    expect(text.match(/.*flaws.*/gi)).toEqual(['Flaws are not checked, because the feeds are switched off.']);
  });

  test('names the pools for which no feed can speak', () => {
    const text = 'Flaws were not checked on prod/nodegroup/win, since Windows is not covered.';
    expect(watching().slack(fleet, { notes: [note('flaws-unknown', { text })], ...WEEK })).toContain(text);
  });

  test('names an urgent flaw that no image fixes, on the routes that get flaws', () => {
    const line = watching(routed({ check: 'ami-vulnerable' }));
    const [security, rest] = line.scan(fleet, { notes: [note('flaw-unfixed', { names: [A] })], ...WEEK });
    expect(security.title).toBe('Weekly digest: 1 urgent flaw with no known fixed image');
    expect(shown(security)).toContain(`patchwatch cve ${A}`);
    expect(rest.advisories).toBeUndefined();
  });
});
