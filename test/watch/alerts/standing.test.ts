/** What a message says of the whole fleet, beside its news. */
import { renderAlert } from '../../../lib/watch/delivery/slack/render';
import { POLICY } from '../../scan/report/reports';
import { deployed, gap, group, timeline } from './timeline';

const textsOf = (alert) =>
  renderAlert(alert).blocks.flatMap((block) => (block.elements ?? [block.text]).map(({ text }) => text));
const shown = (alert) => textsOf(alert).join('\n');
const headline = (alert) => /\*(.*?)\*/.exec(textsOf(alert)[0])[1];

function pool(name, daysBehind, finding = {}, fields = {}) {
  const severity = daysBehind >= 60 ? 'critical' : daysBehind >= 30 ? 'warning' : 'info';
  const findings =
    daysBehind > 0 ? { 'ami-behind': { severity, summary: `${daysBehind} days behind`, ...finding } } : {};
  const runs = { current: `release-${daysBehind === 0}`, recommended: 'release-true' };
  return group(name, findings, { ...runs, daysBehind, patchedBy: 'you', policy: POLICY, ...fields });
}
const fleet = (...days) => days.map((behind, i) => pool(`p${i}`, behind));

describe('a digest', () => {
  test('leads with the share within policy, and its change since the last one', () => {
    const line = timeline();
    const weeks = [fleet(40, 40, 0, 0), fleet(47, 0, 0, 0), fleet(54, 0, 0, 0), fleet(61, 30, 30, 0)];
    expect(weeks.map((pools) => headline(line.scan(pools, { hours: 168 })[0]).split(' · ')[0])).toEqual([
      'First scan: 50% within policy',
      'Weekly digest: 75% within policy, up 25 points since last week',
      'Weekly digest: 75% within policy, as last week',
      'Weekly digest: 25% within policy, down 50 points since last week',
    ]);
  });

  test('has no change to give after an upgrade, and dates one that is not from last week', () => {
    const line = deployed(fleet(40, 0)).upgrade();
    expect(headline(line.scan(fleet(47, 0), { hours: 168 })[0])).toMatch(/^Weekly digest: 50% within policy · /);
    expect(headline(line.scan(fleet(0, 0), { hours: 3 * 168 })[0])).toContain('up 50 points since 2026-07-27');
  });

  test('gives each route its own share, and says when that is of only what was read', () => {
    const routes = [{ name: 'dev', match: { cluster: 'dev' }, slackWebhookParameter: '/dev' }];
    const alerts = timeline({ routes }).scan([pool('a', 0), pool('b', 40, {}, { cluster: 'dev' })]);
    expect(Object.fromEntries(alerts.map(({ route, share }) => [route, share.percent]))).toEqual({
      default: 100,
      dev: 0,
    });
    const [blind] = timeline().scan(fleet(0), { unchecked: [gap({ cluster: 'other' })] });
    expect(headline(blind)).toContain('100% of what was read is within policy');
  });

  test('does not say that all is well beside a low share, when the overdue pools go to another route', () => {
    const routes = [{ name: 'urgent', match: { severity: 'critical' }, slackWebhookParameter: '/urgent' }];
    const digest = timeline({ routes })
      .scan(fleet(40, 45, 0))
      .find(({ route }) => route === 'urgent');
    expect(textsOf(digest)[0]).toMatch(/^🔵 \*First scan: 33% within policy · nothing is open on this route/u);
  });

  test('of a fleet in order is a few lines, however much is only info', () => {
    const [digest] = timeline().scan(fleet(...Array.from({ length: 80 }, (_, i) => 1 + (i % 25))));
    expect(headline(digest)).toBe('First scan: 100% within policy · all is well');
    expect(shown(digest).split('\n').length).toBeLessThan(6);
    expect(shown(digest)).toContain('80');
  });
});

test('a count of changes comes with the total', () => {
  const line = deployed(fleet(40, 40, 40, 0, 0));
  const titles = [fleet(40, 40, 40, 30, 30), fleet(60, 40, 40, 30, 30), fleet(0, 40, 40, 30, 30)].map(
    (pools) => line.scan(pools)[0].title,
  );
  expect(titles).toEqual([
    '2 more node groups overdue (5 in all)',
    '1 node group now critical (5 overdue in all)',
    '1 patched, 4 still overdue',
  ]);
});

test('a title says which problem it is, and how many of its kind are open', () => {
  const addons = ['vpc-cni', 'coredns'].map((name) =>
    group('', { 'addon-behind': 'warning' }, { resource: `addon/${name}` }),
  );
  const line = deployed([]);
  expect([1, 2].map((count) => line.scan(addons.slice(0, count))[0].title)).toEqual([
    '1 add-on behind',
    '1 add-on behind (2 in all)',
  ]);
  expect(line.scan([addons[0], { ...addons[1], findings: {} }])[0].title).toBe('1 fixed, 1 still to fix');
});

test('the end of one exposure does not hide another', () => {
  const flawed = (name) => group(name, { 'ami-vulnerable': { severity: 'critical', cves: ['CVE-2026-99001'] } });
  const [alert] = deployed([flawed('a'), flawed('b')]).scan([flawed('a'), pool('b', 0)]);
  expect(alert.title).toBe('1 patched, 1 still exposed');
});

test('advice that several items share is given once', () => {
  const advice = 'Check the launch template first.';
  const [alert] = deployed([]).scan([40, 41, 42].map((days) => pool(`p${days}`, days, { notes: [advice] })));
  expect(shown(alert).split(advice)).toHaveLength(2);
  expect(shown(alert)).toContain(`For each of these: ${advice}`);
  expect(shown(alert).match(/patchwatch drain/g)).toHaveLength(1);
});

test('a pool that is known by its image has its releases spelt in one way', () => {
  const versions = { current: '1.35-20260505', recommended: '1.35.6-20260714' };
  const [alert] = deployed([]).scan([pool('spot', 40, {}, { ...versions, resource: 'karpenter/spot' })]);
  expect(shown(alert)).toContain('v20260505 → v20260714');
  expect(alert.items[0].findings[0]).toMatchObject(versions);
});
