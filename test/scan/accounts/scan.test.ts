import { listAccounts } from '../../../lib/scan/accounts/list';
import { mergeScans } from '../../../lib/scan/accounts/merge';
import { scanAccount } from '../../../lib/scan/accounts/scan';
import { ACCOUNTS_LISTING } from '../../../lib/model/scan';
import { A, B, HOME, optionsWith, REGION, startOrganization } from './world';

test('scans that have travelled as JSON merge into one, in which a missing role costs one account', async () => {
  const { organization, add } = await startOrganization(HOME, A);
  add(B, { role: undefined });
  const options = { ...optionsWith(), checks: undefined };
  const list = await listAccounts({ ...options, accounts: 'all' });
  const scans = await Promise.all(list.accounts.map((account) => scanAccount(account, options)));
  const merged = mergeScans(list, JSON.parse(JSON.stringify(scans.toReversed())), options);

  expect(merged).toEqual(mergeScans(list, scans, options));
  expect(merged.report.findings.filter(({ check }) => check === 'ami-behind')).toMatchObject([
    { account: HOME, daysBehind: 88 },
    { account: A, daysBehind: 88 },
  ]);
  expect(merged.report.accounts).toEqual([
    { id: HOME, name: 'home', regions: [REGION] },
    { id: A, name: `account-${A}`, regions: [REGION] },
    { id: B, name: `account-${B}`, regions: [] },
  ]);
  expect(merged.report.unchecked).toEqual([
    {
      ...{ account: B, region: '*' },
      reason: 'the role PatchWatchRead could not be assumed: sts:AssumeRole is denied',
      fix: expect.stringContaining('Create the role PatchWatchRead'),
    },
  ]);
  expect(merged.listed).toContain(ACCOUNTS_LISTING);
  expect([...organization.sessions.values()]).toMatchObject([{ name: `patchwatch-${HOME}`, region: REGION }]);
});
