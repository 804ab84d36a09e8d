import { renderHtml } from '../../../lib/scan/report/html';
import {
  cluster,
  END_OF_LIFE,
  findingOn,
  fleetOf,
  PLACE,
  POLICY,
  pool,
  reportOf,
  reportSaying,
  SNOOZED,
} from './reports';

const sectionOf = (report, id) => new RegExp(`<section id="${id}".*?</section>`).exec(renderHtml(report))[0];
const textOf = (html) =>
  html
    .replace(/<[^>]*>/g, ' ')
    .replace(/ +/g, ' ')
    .replaceAll(' ,', ',');
const dates = { endOfStandardSupport: '2026-07-29', endOfExtendedSupport: '2027-07-29' };

test('outside text adds no tag and no attribute', () => {
  const skeleton = (text) =>
    renderHtml(reportSaying(text))
      .replace(/"[^"<>]*"/g, '""')
      .match(/<[^>]*>/g);
  expect(skeleton('"><b id=x>\'</script><!--')).toEqual(skeleton('plain'));
  expect(renderHtml(reportSaying('plain'))).not.toContain('javascript:');
});

test("each bar stands against its pool's own thresholds", () => {
  const strict = { policy: { ...POLICY, warnAfterDays: 9, criticalAfterDays: 18 } };
  const chart = sectionOf(reportOf([pool('a', 90), pool('b', 45, strict)]), 'behind');
  expect(chart.match(/--w:[^"]*|width:[^"]*/g)).toEqual([
    '--w:33.3%;--c:66.7%',
    'width:100%',
    '--w:10%;--c:20%',
    'width:50%',
  ]);
});

test('an ancient pool runs off the axis and keeps its true figure', () => {
  const chart = sectionOf(reportOf([pool('a', 2000), pool('b', 45)]), 'behind');
  expect(chart).toMatch(/class="over".*2,000 days.*width:25%/);
});

test('a pool with no figure is in the chart, with the reason', () => {
  const pools = [pool('a'), pool('b'), pool('c', undefined, { kind: 'fargate', patchedBy: 'aws' })];
  const chart = sectionOf(reportOf(pools, { findings: [findingOn(pools[0], END_OF_LIFE)] }), 'behind');
  expect(textOf(chart)).toMatch(/prod \/ a .*End of life.*prod \/ b .*Not checked.*prod \/ c .*Patched by AWS/);
});

test('a large fleet has every pool in the chart once, and every figure in a histogram', () => {
  const report = fleetOf(3000);
  const chart = sectionOf(report, 'behind');
  expect(chart.match(/<b>\w+-\d+ \/ /g)).toHaveLength(3000);
  const binned = chart.match(/(?<=days: )[\d,]+/g).reduce((sum, count) => sum + Number(count.replace(',', '')), 0);
  expect(binned).toBe(report.inventory.filter(({ daysBehind }) => daysBehind !== undefined).length);
});

test('the timeline has one lane for each version, with or without a finding', () => {
  const inventory = [cluster(dates), cluster({ ...dates, cluster: 'staging' })];
  expect(textOf(sectionOf(reportOf(inventory), 'deadlines'))).toContain(
    'Kubernetes 1.35 prod, staging Standard support ends 2026-07-29, in 9 days Extended support ends 2027-07-29, in 374 days',
  );
});

test('a deadline that only a finding knows is on the timeline, even when past', () => {
  const findings = [findingOn(cluster(), { check: 'version-support', deadline: '2026-07-19', severity: 'critical' })];
  expect(textOf(sectionOf(reportOf([cluster()], { findings }), 'deadlines'))).toContain(
    '2026-07-19, 1 day ago Critical',
  );
});

test('a blind region is announced above the figures', () => {
  const unchecked = [{ account: PLACE.account, region: 'us-east-2', reason: 'denied' }];
  expect(renderHtml(reportOf([cluster(), pool('a', 0)], { unchecked }))).toMatch(
    /This scan is incomplete.*node pools that these figures leave out.*100%/,
  );
});

test('pools that no chosen check judged are counted under what was not checked', () => {
  const report = reportOf([cluster(), pool('a')], { checks: ['ssh-access'] });
  expect(sectionOf(report, 'unchecked')).toContain('The checks that ran cannot judge the image of 1 node pool.');
});

test('odd thresholds and missing facts leave no hole in the page', () => {
  const policy = { warnAfterDays: 0, criticalAfterDays: 0, supportWarnDays: 0 };
  const bare = { policy, current: undefined, recommended: undefined, nodes: undefined };
  for (const count of [0, 1, 30]) {
    const pools = Array.from({ length: count }, (_, i) => pool(`p${i}`, i % 2 ? i : undefined, bare));
    const body = renderHtml(reportOf(pools, { findings: pools.map((item) => findingOn(item, { fix: 'x' })) })).split(
      '<body>',
    )[1];
    expect(body).not.toMatch(/NaN|undefined|Infinity|\[object/);
  }
});

test('a scan of some clusters says so', () => {
  expect(renderHtml(reportOf([cluster()], { clusterPattern: 'prod-*' }))).toContain('only clusters named prod-*');
});

test('the inventory does not point an add-on that is ahead at a downgrade', () => {
  const addon = cluster({ kind: 'addon', resource: 'addon/vpc-cni', current: 'v1.22.1', recommended: 'v1.21.1' });
  expect(textOf(sectionOf(reportOf([addon]), 'inventory'))).toContain('v1.22.1 default v1.21.1');
});

test('snoozes with one end and one reason are one exception, so that none is credited with the pools of another', () => {
  const web = pool('web', 45);
  const snoozes = ['cluster=prod', 'cluster=dev'].map((match) => ({ match, ...SNOOZED }));
  const section = sectionOf(
    reportOf([web], { findings: [findingOn(web, { snoozed: SNOOZED })], snoozes }),
    'exceptions',
  );
  expect(section.match(/cluster=prod; or cluster=dev|nodegroup\/web/g)).toEqual([
    'cluster=prod; or cluster=dev',
    'nodegroup/web',
  ]);
});
