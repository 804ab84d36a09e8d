import { accountResults } from '../../lib/doctor/probes/accounts';

const accounts = Array.from({ length: 1000 }, (_, i) => ({ id: String(100_000_000_000 + i), regions: [] }));
const dark = ({ id }, reason = `The role in ${id} cannot be assumed`) => ({
  account: id,
  region: '*',
  reason,
  fix: 'Add it.',
});

test('accounts that fail alike share one short line', () => {
  const results = accountResults({ accounts, unchecked: accounts.slice(1).map((account) => dark(account)) });
  expect(results.map(({ status }) => status)).toEqual(['ok', 'warning']);
  expect(results[0].summary).toContain('1 of 1,000 accounts');
  expect(results[1].summary.length).toBeLessThan(500);
});

test('a failed listing is a problem, and a snoozed account is not', () => {
  const unchecked = [dark({ id: '*' }, 'Denied'), { ...dark(accounts[0]), snoozed: { until: '2027-01-01' } }];
  expect(accountResults({ accounts: accounts.slice(0, 1), unchecked })).toMatchObject([
    { status: 'warning', summary: 'The last scan could not list the accounts: Denied.', fix: 'Add it.' },
    { status: 'info', summary: expect.stringContaining('snoozed until 2027-01-01') },
  ]);
});
