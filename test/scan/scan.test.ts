import { UserError } from '../../lib/model/errors';
import { SAMPLE_REGIONS, sampleAccount } from '../sandbox/account';
import { deny, latency } from '../sandbox/account/faults';
import { REGION, start, startWithGroup, WEB } from './harness';

test('the sample fleet is reported worst first, with every check of every pool judged', async () => {
  const { scan } = await start(sampleAccount());
  const { account, findings, unchecked, judged, listed, images } = await scan({ regions: SAMPLE_REGIONS });
  expect(account).toBe('111122223333');
  expect(findings.map((f) => `${f.severity} ${f.check} ${f.cluster}/${f.resource}`)).toEqual([
    'critical ami-end-of-life reports/nodegroup/legacy',
    'critical ami-behind prod/nodegroup/web',
    'warning ami-age payments/nodegroup/ledger',
    'warning ami-behind payments/karpenter/spot',
    'warning ami-behind staging/nodegroup/batch',
    'warning version-support reports/cluster',
    'warning nodegroup-update-failed prod/nodegroup/web',
    'warning addon-behind reports/addon/vpc-cni',
    'warning insight reports/cluster',
    'info ami-behind staging/nodegroup/web',
    'info addon-behind prod/addon/coredns',
    'info addon-behind staging/addon/coredns',
    'info version-skew reports/nodegroup/legacy',
  ]);
  expect(unchecked).toEqual([]);
  const [groups, pools, autoPools, addons, clusters] = [7, 1, 1, 5, 4];
  // With the feeds off, ami-vulnerable is firm only where there is no newer release.
  const findingIds = judged.filter((id) => !/#|ami-vulnerable$/.test(id));
  expect(new Set(findingIds).size).toBe(groups * 9 + pools * 6 + autoPools + addons * 2 + clusters * 2);
  expect(listed).toEqual(
    expect.arrayContaining([...SAMPLE_REGIONS, 'us-east-1/payments/nodegroup'].map((list) => `111122223333/${list}`)),
  );
  expect(images).toHaveLength(5);
});

test("overrides match on the check and on the group's tags laid over its cluster's", async () => {
  const { cluster, scan } = await startWithGroup({ tags: { env: 'dev' } });
  cluster.tags = { env: 'prod', team: 'shop' };
  const tags = { env: 'dev', team: 'shop' };
  const overrides = [{ match: { tags, check: 'ami-behind' }, warnAfterDays: 90, criticalAfterDays: 180 }];
  const { findings, inventory } = await scan({ settings: { overrides } });
  expect(findings).toMatchObject([{ severity: 'info', tags }]);
  expect(inventory.map(({ policy }) => policy.warnAfterDays)).toEqual([30, 90]);
});

test('a snooze flags findings and unchecked items until its day', async () => {
  const { cluster, server, scan } = await startWithGroup();
  cluster.tags = { team: 'shop' };
  cluster.addNodegroup('secret');
  server.hooks.push(deny({ resource: 'nodegroup/prod/secret' }));
  const snoozed = { until: '2026-07-21', reason: 'Being replaced' };
  const settings = { snoozes: [{ match: { tags: { team: 'shop' } }, ...snoozed }] };
  expect(await scan({ settings })).toMatchObject({ findings: [{ snoozed }], unchecked: [{ snoozed }] });
  const later = await scan({ settings, now: new Date('2026-07-21') });
  expect([...later.findings, ...later.unchecked].map((item) => item.snoozed)).toEqual([undefined, undefined]);
});

test('a snooze covers a gap when it covers every check that the gap could hide', async () => {
  const { server, scan } = await startWithGroup();
  server.hooks.push(deny({ action: 'eks:ListAddons' }));
  const snoozed = { until: '2026-07-21', reason: 'Managed by Helm' };
  const gapsUnder = async (check) =>
    (await scan({ settings: { snoozes: [{ match: { check }, ...snoozed }] } })).unchecked;
  expect(await gapsUnder('addon-*')).toMatchObject([{ resource: 'addon/*', snoozed }]);
  expect((await gapsUnder('addon-health')).map((gap) => gap.snoozed)).toEqual([undefined]);
});

test('a cluster glob reads only those clusters, and proves nothing about the others', async () => {
  const { scan, count } = await start(sampleAccount());
  const { listed } = await scan({ cluster: 'stag*' });
  expect(listed).toEqual(
    ['nodegroup', 'karpenter', 'self-managed', 'auto-mode', 'addon', 'fargate'].map(
      (kind) => `111122223333/${REGION}/staging/${kind}`,
    ),
  );
  expect(count('eks:DescribeCluster')).toBe(1);
  await expect(scan({ cluster: 'prd' })).rejects.toThrow('No cluster in eu-west-1 matches "prd"');
});

test('several cluster globs are all scanned, and each must match', async () => {
  const { scan } = await start(sampleAccount());
  const { inventory, clusterPattern } = await scan({ cluster: ['prod', 'stag*'] });
  expect([...new Set(inventory.map(({ cluster }) => cluster)), clusterPattern]).toEqual([
    'prod',
    'staging',
    'prod,stag*',
  ]);
  await expect(scan({ cluster: ['prd', 'staging'] })).rejects.toThrow('matches "prd"');
});

test('the checks come from the options, then the configuration', async () => {
  const { scan, count } = await startWithGroup();
  const settings = { checks: ['ami-age'] };
  expect((await scan({ settings })).judged).toEqual([`${WEB}/ami-age`]);
  expect((await scan({ settings, checks: ['ami-ahead'] })).judged).toEqual([`${WEB}/ami-ahead`]);
  expect(count('eks:DescribeClusterVersions')).toBe(0);
  await expect(scan({ checks: ['ami-behnd'] })).rejects.toThrow(/no check "ami-behnd". Choose from ami-behind/);
  await expect(scan({ checks: [] })).rejects.toThrow(UserError);
});

test('`all` is every enabled region, and an empty one costs two calls', async () => {
  const { account, server, scan } = await start(sampleAccount());
  account.region('af-south-1').enabled = false;
  account.region('ca-central-1');
  expect(await scan({ regions: 'all' })).toMatchObject({ regions: ['ca-central-1', ...SAMPLE_REGIONS], unchecked: [] });
  expect(server.calls.filter(({ region }) => region === 'ca-central-1')).toHaveLength(2);
  server.hooks.push(deny({ action: 'ec2:DescribeRegions' }));
  await expect(scan({ regions: 'all' })).rejects.toThrow(/ec2:DescribeRegions is denied.*list the regions/);
});

test('listings are read past their first page', async () => {
  const { region, cluster, scan } = await startWithGroup();
  for (let i = 0; i < 101; i++) {
    region.addCluster(`cluster-${i}`);
    cluster.addNodegroup(`group-${i}`, { releaseVersion: '1.35.6-20260714' });
  }
  expect((await scan()).inventory).toHaveLength(204);
});

test('20 clusters of 10 groups take at most 260 calls, 32 at a time', async () => {
  const { region, server, scan } = await start();
  const types = ['AL2023_x86_64_STANDARD', 'AL2023_ARM_64_STANDARD', 'AL2023_x86_64_NVIDIA', 'AL2023_x86_64_NEURON'];
  for (let c = 0; c < 20; c++) {
    const version = `1.3${2 + (c % 4)}`;
    const cluster = region.addCluster(`cluster-${c}`, { version });
    for (let n = 0; n < 10; n++)
      cluster.addNodegroup(`group-${n}`, { amiType: types[n % 4], releaseVersion: `${version}.0-20260224` });
    // Each kind of further read, for every cluster.
    const base = region.imageId({
      amiType: types[0],
      kubernetesVersion: version,
      releaseVersion: `${version}-20260224`,
    });
    const own = (name, fields) =>
      region.addImage({ name: `${name}-${c}`, createdAt: '2026-07-15T00:00:00Z', ...fields }).id;
    cluster.addKarpenterNode('golden', own('golden', { source: { id: own('hardened', { source: { id: base } }) } }));
    cluster.addKarpenterNode('gone', own('gone', { withdrawn: true }));
    cluster.addSelfManagedNode('workers', base, { 'aws:ec2launchtemplate:id': `lt-${c}` });
  }
  let [inFlight, most] = [0, 0];
  server.hooks.push((_call, _request, next) => {
    most = Math.max(most, ++inFlight);
    return next().finally(() => inFlight--);
  }, latency(20));
  const progress: string[] = [];
  const { findings } = await scan({ checks: ['ami-behind'], onProgress: (text) => progress.push(text) });
  expect(findings).toHaveLength(240);
  expect(server.calls.length).toBeLessThanOrEqual(260);
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(32);
  expect(progress.at(-2)).toBe('Read 20 of 20 clusters in 1 region');
});
