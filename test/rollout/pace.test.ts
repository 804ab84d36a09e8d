import { tallyOf } from '../../lib/rollout/report/phrases';
import { planOf, stepFor } from './apply/fleet';

test.each([
  [{ 'a/web': 30, 'a/batch': 45 }, '2 steps, about 1h15m'],
  [{ 'a/web': 30, 'a/batch': 45, 'b/web': 30 }, '3 steps in 2 clusters, about 1h15m with 2 side by side'],
  [
    { 'a/web': 60, 'b/web': 30, 'c/web': 50, 'd/web': 40, 'e/web': 5 },
    '5 steps in 5 clusters, about 1h10m with 3 side by side',
  ],
  [{ 'a/web': 30, 'b/web': undefined }, '2 steps in 2 clusters'],
])('a wave of %j is told as "%s"', (groups, told) => {
  const steps = Object.entries(groups).map(([name, minutes]) => stepFor(name, {}, { minutes }));
  expect(tallyOf(planOf(steps).waves[0])).toBe(told);
});
