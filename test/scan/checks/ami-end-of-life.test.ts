import { releasesOf } from '../../sandbox/account';
import { deny, fail } from '../../sandbox/account/faults';
import { AMI_CHECKS, only, WEB } from '../harness';

const { startWithGroup } = only(...AMI_CHECKS);

const CALENDAR = { action: 'eks:DescribeClusterVersions' };
const [OLD_1_29] = releasesOf('AL2023_x86_64_STANDARD', '1.29');
const ON_1_29 = { version: '1.29', releaseVersion: OLD_1_29.releaseVersion };

test('a Kubernetes version out of support replaces ami-behind, which is judged clean', async () => {
  const { findings, judged } = await (await startWithGroup(ON_1_29)).scan();
  expect(findings).toMatchObject([
    {
      check: 'ami-end-of-life',
      summary: 'Kubernetes 1.29 gets no more images: EKS support ended on 2026-03-23',
      fix: expect.stringContaining("the control plane's version (1.35)"),
    },
  ]);
  expect(judged).toContain(`${WEB}/ami-behind`);
});

test.each([
  ['a version in extended support', ON_1_29, '2026-03-22'],
  [
    'Amazon Linux 2 before its end',
    { amiType: 'AL2_x86_64', version: '1.32', releaseVersion: '1.32.3-20250519' },
    '2025-11-25',
  ],
])('%s is only behind', async (_, fields, day) => {
  const { account, scan } = await startWithGroup(fields);
  account.publishUpTo(day);
  expect((await scan({ now: new Date(day) })).findings).toMatchObject([{ check: 'ami-behind' }]);
});

test.each([
  ['2026-03-22T23:59:00Z', false],
  ['2026-03-23T00:00:00Z', true],
])('at %s, the images and the cluster agree on whether support has ended', async (moment, ended) => {
  const { account, cluster, scan } = await startWithGroup(ON_1_29);
  cluster.version = '1.29';
  // EKS may take hours to mark the version as unsupported, so the date alone must decide.
  account.publishUpTo('2026-03-22');
  const { findings } = await scan({ checks: ['ami-end-of-life', 'version-support'], now: new Date(moment) });
  const over = findings.filter(({ summary }) => summary.includes('ended on 2026-03-23')).map(({ check }) => check);
  expect(over.sort()).toEqual(ended ? ['ami-end-of-life', 'version-support'] : []);
});

test('a version older than the whole calendar has ended', async () => {
  const { scan } = await startWithGroup({ version: '1.9', releaseVersion: '1.9.1-20190101' });
  expect(await scan()).toMatchObject({ findings: [{ check: 'ami-end-of-life' }], unchecked: [] });
});

test('with the calendar denied, ami-behind is still judged', async () => {
  const { server, scan } = await startWithGroup();
  server.hooks.push(deny(CALENDAR));
  const { unchecked, judged } = await scan();
  expect(unchecked).toMatchObject([{ check: 'ami-end-of-life', reason: 'eks:DescribeClusterVersions is denied' }]);
  expect(judged).toContain(`${WEB}/ami-behind`);
  expect(judged).not.toContain(`${WEB}/ami-end-of-life`);
});

test('an outage of the calendar cannot turn end of life into a firm ami-behind', async () => {
  const { server, scan } = await startWithGroup(ON_1_29);
  server.hooks.push(fail(CALENDAR));
  expect((await scan()).judged).toEqual([`${WEB}/ami-ahead`, `${WEB}/ami-age`]);
});

test('without this check, the last Amazon Linux 2 release does not pass as current', async () => {
  const { scan } = await startWithGroup({ amiType: 'AL2_x86_64', version: '1.32', releaseVersion: '1.32.9-20251209' });
  const { unchecked } = await scan({ checks: ['ami-behind'] });
  expect(unchecked).toMatchObject([{ reason: 'its images are no longer built: run ami-end-of-life' }]);
});

test('groups that need the same migration share a cause', async () => {
  const al2 = { amiType: 'AL2_x86_64', version: '1.32', releaseVersion: '1.32.9-20251209' };
  const { cluster, scan } = await startWithGroup(al2);
  cluster.addNodegroup('api', { ...al2, releaseVersion: '1.32.3-20250519' });
  cluster.addNodegroup('old', ON_1_29);
  const [api, old, web] = (await scan()).findings.map(({ cause }) => cause);
  expect([api, web]).toEqual(['ami-end-of-life/AL2_x86_64', 'ami-end-of-life/AL2_x86_64']);
  expect(old).toBe('ami-end-of-life/1.29');
});
