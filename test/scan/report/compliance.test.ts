import { shareOf, complianceOf } from '../../../lib/scan/report/compliance';
import { cluster, END_OF_LIFE, findingOn, PLACE, POLICY, pool, reportOf, SNOOZED } from './reports';

const states = (inventory, more?) => complianceOf(reportOf([cluster(), ...inventory], more)).map(({ state }) => state);
const share = (inventory, more?) => shareOf(complianceOf(reportOf(inventory, more)));

test('a pool leaves policy on the day of its own warning threshold', () => {
  const relaxed = { policy: { ...POLICY, warnAfterDays: 90, criticalAfterDays: 180 } };
  const pools = [pool('a', 29), pool('b', 30), pool('c', 60), pool('d', 60, relaxed)];
  expect(states(pools)).toEqual(['within', 'warning', 'critical', 'within']);
});

test.each([
  ['its region', { cluster: undefined }, 'unchecked'],
  ['its cluster', {}, 'unchecked'],
  ['the pool', { resource: 'nodegroup/a' }, 'unchecked'],
  ['its end of life', { resource: 'nodegroup/a', check: 'ami-end-of-life' }, 'unchecked'],
  ['the pool, though snoozed', { resource: 'nodegroup/a', snoozed: SNOOZED }, 'unchecked'],
  ['the listing of its kind', { resource: 'nodegroup/*' }, 'unchecked'],
  ['the listing of add-ons', { resource: 'addon/*' }, 'within'],
  ['another pool', { resource: 'nodegroup/b' }, 'within'],
  ['a namesake in another region', { region: 'us-east-1' }, 'within'],
  ['something other than its image', { check: 'insight' }, 'within'],
])('a current pool with a gap on %s', (_, gap, state) => {
  expect(states([pool('a', 0)], { unchecked: [{ ...PLACE, reason: 'denied', ...gap }] })).toEqual([state]);
});

test('a pool with no figure, or whose check did not run, is not within policy', () => {
  expect(states([pool('a')])).toEqual(['unchecked']);
  const pools = [pool('aws', 0), pool('custom', 3, { recommended: undefined })];
  expect(states(pools, { checks: ['ami-age'], findings: [] })).toEqual(['unchecked', 'within']);
  expect(states(pools, { checks: ['ami-behind', 'ami-end-of-life'], findings: [] })).toEqual(['within', 'unchecked']);
  expect(states(pools, { checks: ['ami-behind'], findings: [] })).toEqual(['unchecked', 'unchecked']);
});

test('a snooze sets apart only a pool that would be out of policy', () => {
  const pools = [pool('a', 5), pool('b', 70)];
  const findings = pools.map((item) => findingOn(item, { snoozed: SNOOZED }));
  expect(states(pools, { findings })).toEqual(['within', 'snoozed']);
  expect(share(pools, { findings })).toMatchObject({ percent: 50 });
});

test('only findings about the image decide the state', () => {
  const pools = [pool('a'), pool('b', 0)];
  const health = findingOn(pools[1], { check: 'nodegroup-health', severity: 'warning' });
  expect(states(pools, { findings: [findingOn(pools[0], END_OF_LIFE), health] })).toEqual(['ended', 'within']);
});

test('the share counts unchecked pools against it, and leaves out those that AWS patches', () => {
  const fargate = pool('c', undefined, { kind: 'fargate', patchedBy: 'aws' });
  expect(share([pool('a', 0), pool('b'), fargate])).toEqual({
    percent: 50,
    within: 1,
    total: 2,
    sentence: '1 of 2 node pools is within patch policy.',
  });
  expect(share([fargate])).toEqual({ within: 0, total: 0, sentence: 'AWS patches every node pool that was seen.' });
});

test('one late pool in a thousand is not 100%', () => {
  expect(share(Array.from({ length: 1000 }, (_, i) => pool(`p${i}`, i ? 0 : 31))).percent).toBe(99);
});

test('there is no share when nothing was judged', () => {
  expect(share([])).toEqual({ within: 0, total: 0, sentence: 'No node pool was seen.' });
  expect(share([pool('a')])).toEqual({
    within: 0,
    total: 1,
    sentence: '1 node pool could not be judged against policy.',
  });
});
