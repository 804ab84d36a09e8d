import { openPublicData } from '../../../lib/aws/public-data';
import { openFeeds } from '../../../lib/feeds/reader';
import { failure, ok } from '../../../lib/model/read';
import { scanAccounts } from '../../../lib/scan/accounts';
import { scanAccount } from '../../../lib/scan/accounts/scan';
import { deny } from '../../sandbox/account/faults';
import { A, B, HOME, optionsWith, REGION, startOrganization } from './world';

const PUBLIC = /^(ssm:|ec2:Describe(Images|InstanceTypes)|eks:Describe(AddonVersions|ClusterVersions))/;
const scanAll = (more = {}) => scanAccounts({ ...optionsWith(), accounts: 'all', feeds: openFeeds(), ...more });

/** Scans A and then B, so that B is offered all that A read. */
async function reportOfB() {
  const options = { ...optionsWith(), publicData: openPublicData() };
  await scanAccount({ id: A }, options);
  return (await scanAccount({ id: B }, options)).report;
}

test('three accounts read no more public data than one, and find the same', async () => {
  const { add, server } = await startOrganization();
  for (const id of [HOME, A, B]) {
    const { cluster, group } = add(id);
    cluster.addAddon('vpc-cni', 'v1.22.1-eksbuild.1');
    group.instanceTypes = ['m5.large'];
  }
  const reads = () => server.calls.splice(0).flatMap(({ action }) => (PUBLIC.test(action) ? action : []));
  const one = await scanAll({ accounts: [A], checks: undefined });
  const alone = reads();
  const { report } = await scanAll({ checks: undefined });
  expect(new Set(alone).size).toBe(5);
  expect(reads().sort()).toEqual(alone.sort());
  expect(report.findings.filter(({ account }) => account === A)).toEqual(one.report.findings);
  expect(report.notes!.filter(({ code }) => code === 'flaws-unchecked')).toHaveLength(1);
});

test.each(['ssm:*', 'ec2:DescribeImages'])("one account's denial of %s is not another's answer", async (action) => {
  const { organization, server } = await startOrganization(A, B);
  server.hooks.push(deny(organization.within(A, { action })));
  expect(await reportOfB()).toMatchObject({ findings: [{ daysBehind: 88, releasesBehind: 6 }], unchecked: [] });
});

test("one account's Allowed AMIs do not shorten another's history", async () => {
  const { organization } = await startOrganization(A, B);
  organization.member(A).account.allowsImage = ({ createdAt }) => !createdAt.startsWith('2026-05');
  expect((await reportOfB()).findings).toMatchObject([{ daysBehind: 88, releasesBehind: 6 }]);
});

test('a private image is not shown to another account', async () => {
  const { add } = await startOrganization();
  const [a, b] = [add(A), add(B)];
  const { id } = a.account.region(REGION).addImage({ name: 'secret-project', createdAt: '2026-01-01T00:00:00Z' });
  for (const { cluster } of [a, b]) cluster.addKarpenterNode('spot', id);
  const report = JSON.stringify(await reportOfB());
  expect(report).toContain(id);
  expect(report).not.toContain('secret-project');
});

test.each([
  ['fails', () => Promise.resolve(new Map([['key', failure('throttled', 'throttled')]]))],
  ['hangs', () => new Promise<never>(() => {})],
  ['throws', () => Promise.reject(new Error('boom'))],
])('an account that waits for a read that %s then reads for itself', async (_, read) => {
  jest.useFakeTimers();
  const shared = openPublicData();
  shared('topic', { keys: ['key'], read }).catch(() => {});
  const own = shared('topic', { keys: ['key'], read: async () => new Map([['key', ok('own')]]) });
  await jest.advanceTimersByTimeAsync(2000);
  jest.useRealTimers();
  expect((await own).get('key')).toEqual(ok('own'));
});

test('a cluster is refused only if no account can have it', async () => {
  const { add, organization } = await startOrganization(HOME);
  add(A).account.region(REGION).addCluster('rare');
  expect((await scanAll({ cluster: ['rare'] })).report.inventory).toMatchObject([{ account: A, cluster: 'rare' }]);
  await expect(scanAll({ cluster: ['rare', 'typo'] })).rejects.toThrow('of 2 accounts matches "typo"');
  organization.add(B, { role: undefined });
  expect((await scanAll({ cluster: ['typo'] })).report.unchecked).toMatchObject([{ account: B }]);
});

test('a stop keeps the accounts that were read, and leaves the rest unchecked', async () => {
  const { server } = await startOrganization(HOME, A);
  server.hooks.push((call, _request, next) => (call.action === 'sts:AssumeRole' ? new Promise(() => {}) : next()));
  const stop = new AbortController();
  const onProgress = (text) => text === 'Read 1 of 2 accounts' && stop.abort();
  expect((await scanAll({ signal: stop.signal, onProgress })).report).toMatchObject({
    findings: [{ account: HOME }],
    unchecked: [{ account: A, region: '*', reason: 'the scan stopped before this was read' }],
  });
});
