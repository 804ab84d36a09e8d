import { requestedSnooze } from '../../../lib/cli/snooze/request';

const NOW = new Date('2026-07-20T23:30:00Z');
const request = (flags) => requestedSnooze({ cluster: ['prod'], until: '14d', reason: 'Freeze', ...flags }, NOW);

test('flags become a match as the file would spell it', () => {
  const flags = { check: ['ami-*', 'aws-health'], tag: ['team=a, b', 'env=prod', 'env=x=y', '__proto__=z'] };
  expect(JSON.stringify(request(flags).match)).toBe(
    '{"cluster":"prod","check":["ami-*","aws-health"],"tags":{"team":"a, b","env":["prod","x=y"],"__proto__":"z"}}',
  );
});

test.each([
  ['14d', '2026-08-03'],
  ['1d', '2026-07-21'],
  ['2026-07-21', '2026-07-21'],
  ['2028-02-29', '2028-02-29'],
])('--until %s ends on %s', (until, day) => expect(request({ until }).until).toBe(day));

test.each([
  ...['2026-07-20', '2025-01-01', '0d'].map((until) => [{ until }, 'Give 2026-07-21 or later']),
  ...['2027-02-29', '2026-13-01', '2026-09-31'].map((until) => [{ until }, 'no such day']),
  ...['', '14', '-3d', '1.5d', '12h', '03/04/2027', '99999999999d', '2027-01-01T10:00Z'].map((until) => [
    { until },
    'such as 14d',
  ]),
  [{ cluster: undefined }, 'would silence everything'],
  [{ cluster: [''] }, '--cluster is ""'],
  [{ account: ['1234'] }, '12 digits'],
  [{ region: ['eu-wst-1'] }, 'Did you mean eu-west-1?'],
  [{ resource: ['web'] }, 'Did you mean nodegroup/web?'],
  [{ check: ['ami-behnd'] }, 'ami-behind'],
  [{ severity: ['high'] }, 'critical'],
  ...['team', '=a', 'team='].map((tag) => [{ tag: [tag] }, 'KEY=VALUE']),
  [{ reason: ' ' }, '--reason is empty'],
  [{ reason: '--force' }, 'is an option'],
  [{ reason: 'x'.repeat(1001) }, '1000 or fewer'],
  [{ reason: 'see https://hooks.slack.com/services/T0/B0/secret' }, /^--reason holds a webhook URL[^/]*$/],
])('refuses %j', (flags, says) => expect(() => request(flags)).toThrow(says));
