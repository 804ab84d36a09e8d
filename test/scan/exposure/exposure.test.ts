import { withDefaults } from '../../../lib/config/config';
import { openFeeds } from '../../../lib/feeds/reader';
import { EXPOSURE_NEEDS, exposureReport } from '../../../lib/scan/exposure';
import { EXPOSURE_FORMATS } from '../../../lib/scan/exposure/report/formats';
import { statusOf } from '../../../lib/scan/exposure/result';
import { readFleet } from '../../../lib/scan/fleet';
import { readFleetFlaws } from '../../../lib/scan/fleet/flaws';
import { SAMPLE_DATE } from '../../sandbox/account';
import { deny, fail } from '../../sandbox/account/faults';
import { withFeedsOn } from '../../sandbox/env';
import { serveFlawFeeds, type FlawServer } from '../../sandbox/flaw-feeds';
import { APRIL, JANUARY, NEWEST, REGION, startCurrent } from '../harness';

const ID = 'CVE-2026-1111';

let feeds: FlawServer;
beforeEach(async () => {
  feeds = (await serveFlawFeeds()).kernelFlaw(ID, '20260505');
});
afterEach(() => feeds.close());

async function ask(settings = {}, ids = [ID]) {
  const config = withDefaults({ ...settings, feeds: feeds.urls });
  const fleet = await readFleet({ regions: [REGION] }, { needs: EXPOSURE_NEEDS });
  const data = await readFleetFlaws([fleet], withFeedsOn(openFeeds), config.feeds);
  const report = exposureReport(fleet.account, [fleet], data, { ids, config, now: SAMPLE_DATE });
  const [flaw] = report.cves;
  return {
    ...{ flaw, status: statusOf(flaw, report) },
    pools: Object.fromEntries(flaw.pools.map((pool) => [pool.resource, pool])),
    as: (format) => EXPOSURE_FORMATS[format](report, { width: Infinity, colour: false }),
  };
}

test('an exposed group has its evidence and its command, even when snoozed', async () => {
  const { cluster } = await startCurrent();
  cluster.addNodegroup('old', { releaseVersion: APRIL });
  feeds.exploit(ID);
  const { flaw, status } = await ask({ snoozes: [{ match: { cluster: '*' }, until: '2027-01-01', reason: 'Freeze' }] });
  expect({ status, ...flaw }).toMatchObject({ status: 'exposed', knownExploited: true, exploitedSince: '2026-07-01' });
  expect(flaw.pools).toMatchObject([
    {
      ...{ resource: 'nodegroup/old', status: 'exposed', package: 'kernel6.12', fixedIn: '1.35.4-20260505' },
      ...{ fix: expect.stringContaining(`--release-version ${NEWEST}`), fixKind: 'command' },
    },
    { resource: 'nodegroup/web', status: 'fixed' },
  ]);
  expect((await ask({ fixStyle: 'iac' })).flaw.pools[0].fixKind).toBe('advice');
});

test('a pool with several images goes by its worst, and counts the nodes on them', async () => {
  const { cluster, image } = await startCurrent();
  for (const release of [NEWEST, APRIL, JANUARY]) cluster.addKarpenterNode('mixed', image(release));
  const { pools, as } = await ask();
  expect(pools['karpenter/mixed']).toMatchObject({
    status: 'exposed',
    current: '1.35-20260114',
    nodes: 2,
    totalNodes: 3,
  });
  expect(as('table')).toContain('2 of 3 nodes');
});

test("the fix for a group's left-over nodes names those of every exposed image", async () => {
  const { cluster, image } = await startCurrent();
  const ids = ['i-0aaa', 'i-0bbb'];
  [APRIL, JANUARY].forEach((release, i) =>
    Object.assign(cluster.addManagedNode('web', image(release)), { id: ids[i] }),
  );
  const { fix, nodes } = (await ask()).pools['nodegroup/web'];
  expect([nodes, ...ids.map((id) => fix.includes(id))]).toEqual([2, true, true]);
});

test('no fixed image yet is said in every format', async () => {
  await startCurrent();
  feeds.kernelFlaw(ID, '20261231');
  const { pools, as } = await ask();
  expect([pools['nodegroup/web'].status, pools['nodegroup/web'].fix]).toEqual(['exposed', undefined]);
  for (const format of Object.keys(EXPOSURE_FORMATS)) expect(as(format)).toMatch(/no fixed image yet/);
});

test('what no feed covers, or AWS did not describe, is unknown with its reason', async () => {
  const { cluster, bake, server } = await startCurrent();
  cluster.addNodegroup('win', { amiType: 'WINDOWS_CORE_2022_x86_64', releaseVersion: '1.35-2026.04.15' });
  cluster.addNodegroup('hidden', { releaseVersion: NEWEST });
  cluster.addSelfManagedNode('own', bake('own-image'));
  cluster.addAutoModeNode('general', '2026-07-18T00:00:00Z');
  cluster.fargateProfiles.push('jobs');
  server.hooks.push(deny({ action: 'eks:DescribeNodegroup', resource: 'hidden' }));
  const { flaw, status } = await ask();
  expect(status).toBe('unknown');
  expect(flaw.pools.map(({ resource, status, reason }) => `${resource} ${status} ${reason}`).sort()).toEqual(
    [
      /^auto-mode\/general unknown .*Auto Mode/,
      /^fargate\/jobs unknown .*Fargate/,
      /^nodegroup\/hidden unknown .*denied/,
      /^nodegroup\/web fixed/,
      /^nodegroup\/win unknown .*Windows/,
      /^self-managed\/own unknown .*traced/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a group is not called fixed while its instances could not be listed', async () => {
  const { server } = await startCurrent();
  server.hooks.push(fail({ action: 'ec2:DescribeInstances' }, { status: 400, code: 'InvalidRequest' }));
  expect((await ask()).pools['nodegroup/web'].status).toBe('unknown');
});

test("without CISA's catalog the pools are still judged, but the answer is incomplete", async () => {
  await startCurrent();
  expect((await ask()).status).toBe('fixed');
  feeds.broken.knownExploited = 403;
  const { flaw, status, as } = await ask();
  expect([flaw.pools[0].status, flaw.knownExploited, status]).toEqual(['fixed', undefined, 'unknown']);
  for (const format of ['table', 'csv', 'markdown']) expect(as(format)).toMatch(/CISA's catalog.*could not be read/);
});

test('the table folds equal answers, and ends a long one with its summary', async () => {
  const { cluster } = await startCurrent();
  for (let i = 0; i < 10; i++) cluster.addNodegroup(`old-${i}`, { releaseVersion: APRIL });
  const table = (await ask()).as('table');
  expect(table.match(/^[A-Z]{5,} .*/gm)).toEqual([
    'EXPOSED   10 node pools · first fixed in 1.35.4-20260505',
    'FIXED     1 node pool',
  ]);
  expect(table.match(/^ +aws eks update-nodegroup-version .*20260714$/gm)).toHaveLength(10);
  expect(table).toMatch(/\nCVE-2026-1111 · 11 node pools: 10 exposed, 1 fixed\.\n$/);
});

test('pools that one release fixes share a block, each with its own version', async () => {
  const { cluster } = await startCurrent();
  cluster.addNodegroup('april', { releaseVersion: APRIL });
  cluster.addNodegroup('january', { releaseVersion: JANUARY });
  cluster.addNodegroup('june', { releaseVersion: '1.35.6-20260625' });
  const { as, pools } = await ask();
  const rows = as('table').split('\n');
  expect(rows.filter((row) => /^(EXPOSED|FIXED) /.test(row))).toHaveLength(2);
  for (const { resource, version } of Object.values(pools)) {
    expect(rows.find((row) => row.includes(resource))).toContain(`has ${version}`);
  }
});

test('a note that several unknown pools share is said once', async () => {
  const { cluster } = await startCurrent();
  for (const name of ['a', 'b']) cluster.addNodegroup(name, { releaseVersion: APRIL });
  feeds.core = [{ id: 'ALAS2023-TEST-1', cves: [ID], issued: '2026-06-01', packages: { openssl: '3.0-1' } }];
  const table = (await ask()).as('table');
  expect(table).toMatch(/nodegroup\/a, prod nodegroup\/b .*\n.*may lack the fix/);
  expect(table.match(/may lack the fix/g)).toHaveLength(1);
});

test('a pool whose image is no longer built is told to upgrade, and not to wait', async () => {
  await startCurrent({ version: '1.28', releaseVersion: '1.28.15-20251112' });
  const { status, reason } = (await ask()).pools['nodegroup/web'];
  expect([status, reason]).toEqual(['exposed', expect.stringMatching(/Kubernetes 1\.28 on 2025-11-12\. Upgrade/)]);
});

describe('the first fixed release', () => {
  test('is found for Bottlerocket that is years behind', async () => {
    const line = { amiType: 'BOTTLEROCKET_x86_64', kubernetesVersion: '1.35' };
    const { account } = await startCurrent({ amiType: line.amiType, releaseVersion: '1.29.0-0a1b2c3d' });
    for (const label of feeds.bottlerocketReleases) {
      account.publish({ ...line, releaseVersion: `${label}-0a1b2c3d`, date: '2026-07-01' });
    }
    feeds.bottlerocketFlaw(ID, '1.31.0');
    expect((await ask()).pools['nodegroup/web'].fixedIn).toBe('1.31.0-0a1b2c3d');
  });

  test('is in doubt when the feeds say nothing of the one before it', async () => {
    await startCurrent({ releaseVersion: APRIL });
    Object.assign(feeds, { unlisted: ['20260505'], broken: { amiReleases: 429 } });
    expect((await ask()).pools['nodegroup/web']).toMatchObject({
      fixedIn: '1.35.5-20260610',
      notes: [expect.stringMatching(/may have come earlier.*20260505/)],
    });
  });
});

test("a feed's words stay text in every format", async () => {
  await startCurrent({ releaseVersion: APRIL });
  feeds.kernelFlaw(ID, '20260610', { id: '=1|<b>@team\u202e', severity: '[a](b)' });
  const { as } = await ask();
  expect(as('table')).not.toContain('\u202e');
  expect(as('markdown')).not.toMatch(/<b>|@team|\[a\]|\u202e/);
  expect(as('csv')).not.toMatch(/,"?=1|\u202e/);
});
