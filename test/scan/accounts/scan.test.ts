import { listAccounts } from '../../../lib/scan/accounts/list';
import { mergeScans } from '../../../lib/scan/accounts/merge';
import { scanAccount } from '../../../lib/scan/accounts/scan';
import { ACCOUNTS_LISTING, EMPTY_UPDATE_CACHE } from '../../../lib/model/scan';
import { mergeNotes } from '../../../lib/scan/accounts/notes';
import { deny, fail, intercept } from '../../sandbox/account/faults';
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

const scanA = (more = {}) => scanAccount({ id: A }, { ...optionsWith(), ...more });

describe('an account that cannot be read is one gap, and resolves nothing', () => {
  test.each([
    ['denied', (at) => deny(at), 'eks:ListClusters is denied', 'service control policy'],
    ['expired', (at) => fail(at, { status: 403, code: 'ExpiredTokenException' }), 'was assumed, but', 'revoked'],
    ['rejected', (at) => fail(at, { status: 403, code: 'UnrecognizedClientException' }), 'does not accept', 'active'],
  ])('%s', async (_, fault, reason, fix) => {
    const { server, organization, count } = await startOrganization(A);
    server.hooks.push(fault(organization.within(A)));
    const scan = await scanA({ regions: [REGION, 'us-east-1'] });
    expect(scan.report.unchecked).toEqual([
      { account: A, region: '*', reason: expect.stringContaining(reason), fix: expect.stringContaining(fix) },
    ]);
    expect([scan.listed, scan.judged, count('sts:AssumeRole')]).toEqual([[], [], 1]);
  });

  test('STS gives no credentials', async () => {
    const { server } = await startOrganization(A);
    const user = '<AssumedRoleUser><Arn>arn</Arn></AssumedRoleUser>';
    server.hooks.push(
      intercept(`<AssumeRoleResponse><AssumeRoleResult>${user}</AssumeRoleResult></AssumeRoleResponse>`),
    );
    expect((await scanA()).report.unchecked).toMatchObject([{ reason: expect.stringContaining("not AWS's") }]);
  });

  test('an exception', async () => {
    await startOrganization(A);
    const feeds = { read: () => Promise.reject(new Error('boom')) };
    const { report } = await scanA({ feeds, checks: ['ami-vulnerable'] });
    expect(report.unchecked).toMatchObject([{ region: '*', reason: 'the scan of the account failed: boom' }]);
  });

  test('no scan of it reaches the merge', () => {
    const { report } = mergeScans({ caller: HOME, accounts: [{ id: A }], notes: [] }, [], optionsWith());
    expect(report.unchecked).toMatchObject([{ account: A, region: '*' }]);
  });

  test('a snooze of the account covers the gap', async () => {
    await startOrganization();
    const snoozes = [{ match: { account: A }, until: '2026-08-01', reason: 'being set up' }];
    expect((await scanA(optionsWith({ snoozes }))).report.unchecked).toMatchObject([
      { snoozed: { reason: 'being set up' } },
    ]);
  });
});

describe('the role', () => {
  test.each([
    ['an opt-in region', 'af-south-1', [], 'us-east-1', 'aws'],
    ['a region where STS is off', REGION, [REGION], 'us-east-1', 'aws'],
    ['China', 'cn-north-1', [], 'cn-north-1', 'aws-cn'],
    ['GovCloud', 'us-gov-west-1', [], 'us-gov-west-1', 'aws-us-gov'],
  ])('is assumed for %s', async (_, scanned, stsOff, region, partition) => {
    const { organization } = await startOrganization();
    organization.add(A, { stsOff, role: 'audit/Read' });
    const { report } = await scanA({ ...optionsWith({ accountRole: 'audit/Read' }), regions: [scanned] });
    expect(report.unchecked).toEqual([]);
    const roleArn = `arn:${partition}:iam::${A}:role/audit/Read`;
    expect([...organization.sessions.values()]).toMatchObject([{ region, roleArn }]);
  });

  test.each([
    ['is renewed once when the scan outlasts it', true],
    ['that cannot be renewed leaves the account unchecked', false],
  ])('%s', async (_, renewable) => {
    const { organization, server, count } = await startOrganization(A);
    server.hooks.push((call, _request, next) => {
      if (call.action === 'eks:DescribeCluster') {
        [...organization.sessions.values()][0].expiresAt = 0;
        organization.member(A).trusts = () => renewable;
      }
      return next();
    });
    const { findings, unchecked } = (await scanA()).report;
    expect([findings.length, count('sts:AssumeRole')]).toEqual([renewable ? 1 : 0, 2]);
    expect(unchecked.map(({ region }) => region)).toEqual(renewable ? [] : ['*']);
  });

  test('is assumed once when the clocks disagree', async () => {
    const { organization, count } = await startOrganization(A);
    organization.now = () => 0;
    expect([(await scanA()).report.findings.length, count('sts:AssumeRole')]).toEqual([1, 1]);
  });
});

describe('regions', () => {
  test('all means those of the member', async () => {
    const { add } = await startOrganization(HOME);
    add(A).account.region('ap-south-1');
    expect((await scanA({ regions: 'all' })).report.regions).toEqual(['ap-south-1', REGION]);
  });

  test('one that is not enabled is a note if EC2 confirms it, and otherwise a gap', async () => {
    const { add, server } = await startOrganization();
    add(A).account.region('af-south-1').enabled = false;
    const regions = ['af-south-1', REGION];
    const { report } = await scanA({ regions });
    expect(report).toMatchObject({ regions: [REGION], unchecked: [], notes: [{ code: 'region-not-enabled' }] });
    server.hooks.push(deny({ action: 'ec2:DescribeRegions' }));
    expect((await scanA({ regions })).report).toMatchObject({ unchecked: [{ region: 'af-south-1' }], notes: [] });
  });
});

test("the update cache holds the account's own groups", async () => {
  await startOrganization(A);
  const { updateCache } = await scanA({ checks: undefined, updateCache: EMPTY_UPDATE_CACHE });
  expect(Object.keys(updateCache!.updates)).toEqual([`${REGION}/prod/web`]);
});

describe('notes', () => {
  const from = (count, fields) =>
    Array.from({ length: count }, (_, i) => ({ account: `${i}`, region: REGION, ...fields }));
  const grant = { code: 'missing-grant', text: 'It is denied.' };

  test("that many accounts repeat become one, and a few or a cluster's stay apart", () => {
    expect(mergeNotes(from(5, grant))).toMatchObject([
      { text: expect.stringContaining('in 5 accounts'), names: ['0', '1', '2', '3', '4'] },
    ]);
    expect(mergeNotes(from(3, grant))).toHaveLength(3);
    expect(mergeNotes(from(5, { ...grant, cluster: 'prod' }))).toHaveLength(5);
  });

  test('on the feeds become one, which names every failure', () => {
    const feeds = [
      { feed: 'amazonLinux', failure: 'HTTP 500' },
      { feed: 'knownExploited', failure: 'HTTP 403' },
    ] as const;
    expect(mergeNotes(from(2, { code: 'flaws-unchecked', text: 'One failed.' }), feeds)).toMatchObject([
      { text: expect.stringMatching(/HTTP 500.*HTTP 403/) },
    ]);
  });
});
