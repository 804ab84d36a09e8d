import { AMI_CHECKS, only, REGION, WEB } from '../harness';

const { start, startWithGroup } = only(...AMI_CHECKS);

const TEMPLATE = { id: 'lt-0abc', version: '7' };

test('A1: a group newer than SSM is ahead, never stale, and gets no downgrade', async () => {
  const { account, scan } = await startWithGroup({
    amiType: 'AL2_x86_64',
    version: '1.18',
    releaseVersion: '1.18.9-20201112',
  });
  account.publish({
    amiType: 'AL2_x86_64',
    kubernetesVersion: '1.18',
    releaseVersion: '1.18.8-20201007',
    date: '2020-10-07',
  });
  const { findings } = await scan({ now: new Date('2020-11-17'), checks: ['ami-behind', 'ami-ahead'] });
  expect(findings).toMatchObject([
    { check: 'ami-ahead', severity: 'info', fixKind: 'advice', recommended: '1.18.8-20201007' },
  ]);
  expect(findings[0].fix).not.toMatch(/20201007|update-nodegroup/);
});

test('A2: when SSM moves back past the running release, it is possibly withdrawn', async () => {
  const { account, scan } = await startWithGroup({ releaseVersion: '1.35.6-20260714' });
  expect((await scan()).findings).toEqual([]);
  account.rollBackTo('2026-07-01');
  const { findings } = await scan();
  expect(findings).toMatchObject([{ check: 'ami-ahead', summary: expect.stringContaining('possibly withdrawn') }]);
  expect(findings[0].links?.[0].url).toMatch(/v20260714$/);
});

describe('Bottlerocket', () => {
  async function startBottlerocket(releaseVersion: string) {
    const amiType = 'BOTTLEROCKET_x86_64';
    const world = await startWithGroup({ amiType, version: '1.31', releaseVersion });
    world.account.publish({
      amiType,
      kubernetesVersion: '1.31',
      releaseVersion: '1.28.0-0ab4fab4',
      date: '2026-05-01',
    });
    world.account.publish({
      amiType,
      kubernetesVersion: '1.31',
      releaseVersion: '1.34.0-18d04e52',
      date: '2026-06-10',
    });
    return world;
  }

  test('A3: its version is the OS version, and the fix carries the hash', async () => {
    const { scan, server } = await startBottlerocket('1.28.0-0ab4fab4');
    const { findings, unchecked } = await scan();
    expect(findings).toMatchObject([{ check: 'ami-behind', daysBehind: 40, releasesBehind: 1 }]);
    expect(findings[0].fix).toMatch(/--kubernetes-version 1.31 --release-version 1.34.0-18d04e52$/);
    expect(unchecked).toEqual([]);
    expect(server.calls.flatMap((call) => call.resources)).toContain(
      `arn:aws:ssm:${REGION}::parameter/aws/service/bottlerocket/aws-k8s-1.31/x86_64/latest/image_version`,
    );
  });

  test('A3: with no date it is behind, unchecked and not judged', async () => {
    const { findings, unchecked, judged } = await (await startBottlerocket('1.20.0-20240101')).scan();
    expect(findings).toMatchObject([{ check: 'ami-behind', severity: 'info', summary: 'behind for an unknown time' }]);
    expect(findings[0].daysBehind).toBeUndefined();
    expect(unchecked).toMatchObject([{ check: 'ami-behind', reason: expect.stringContaining('no date') }]);
    expect(judged).not.toContain(`${WEB}/ami-behind`);
  });

  test('A4: only the launch image is called old, and one group can be excepted', async () => {
    const { scan } = await startBottlerocket('1.28.0-0ab4fab4');
    expect((await scan()).findings).toMatchObject([
      { severity: 'warning', notes: [expect.stringMatching(/launch image is old.*override/)] },
    ]);
    const overrides = [{ match: { resource: 'nodegroup/web' }, warnAfterDays: 365, criticalAfterDays: 730 }];
    expect((await scan({ settings: { overrides } })).findings).toMatchObject([{ severity: 'info' }]);
  });
});

describe('Windows', () => {
  const PARAMETER = '/aws/service/ami-windows-latest/Windows_Server-2022-English-Core-EKS_Optimized-1.31';

  async function startWindows() {
    const amiType = 'WINDOWS_CORE_2022_x86_64';
    const world = await startWithGroup({ amiType, version: '1.31', releaseVersion: '1.31-2024.11.12' });
    const release = { kubernetesVersion: '1.31', date: '2026-06-16' };
    world.account.publish({ ...release, amiType, releaseVersion: '1.31-2026.06.16' });
    world.account.publish({ ...release, amiType: 'WINDOWS_FULL_2022_x86_64', releaseVersion: '1.31-2026.06.17' });
    return world;
  }

  test('A5: Core is compared with Core, by the release in the JSON value', async () => {
    const { scan, server } = await startWindows();
    const { findings, judged } = await scan();
    expect(findings).toMatchObject([{ recommended: '1.31-2026.06.16', daysBehind: 615, estimated: true }]);
    expect(judged).toContain(`${WEB}/ami-behind`);
    expect(server.calls.flatMap((call) => call.resources)).toContain(`arn:aws:ssm:${REGION}::parameter${PARAMETER}`);
  });

  test("A5: without that value, the recommended image's name gives the release", async () => {
    const { scan, region } = await startWindows();
    region.parameters.delete(PARAMETER);
    expect((await scan()).findings).toMatchObject([{ recommended: '1.31-2026.06.16' }]);
  });
});

test('A6: a custom image is as old as its creation date, and needs a new launch template version', async () => {
  const id = 'ami-0c099795affa953de';
  const { region, scan } = await startWithGroup({ amiType: 'CUSTOM', releaseVersion: id, launchTemplate: TEMPLATE });
  region.addImage({ id, name: 'golden', createdAt: '2026-05-01T00:00:00.000Z' });
  const { findings } = await scan();
  expect(findings).toMatchObject([{ check: 'ami-age', severity: 'critical', daysBehind: 80, current: id }]);
  expect(findings[0].fix).toContain('--launch-template id=lt-0abc,version=NEW');
  expect(findings[0].fix).not.toMatch(/--release-version|--kubernetes-version/);
});

test('A6: an image that is gone is unchecked, and hides no other image', async () => {
  const { region, cluster, scan } = await startWithGroup({
    amiType: 'CUSTOM',
    releaseVersion: 'ami-0c099795affa953de',
  });
  const { id } = region.addImage({ name: 'golden', createdAt: '2026-05-01T00:00:00.000Z' });
  cluster.addNodegroup('other', { amiType: 'CUSTOM', releaseVersion: id });
  const { findings, unchecked, judged } = await scan();
  expect(unchecked).toMatchObject([{ resource: 'nodegroup/web', reason: expect.stringContaining('is gone') }]);
  expect(findings).toMatchObject([{ resource: 'nodegroup/other' }]);
  expect(judged.filter((one) => one.startsWith(WEB))).toEqual([]);
});

test.each([
  ['with no parameter', '1.33', '1.33.0-20250519'],
  ['at its final release', '1.32', '1.32.9-20251209'],
  ['short of its final release', '1.32', '1.32.3-20250519'],
])('A7: Amazon Linux 2 %s must migrate', async (_, version, releaseVersion) => {
  const { scan } = await startWithGroup({ amiType: 'AL2_x86_64', version, releaseVersion });
  const { findings, unchecked, judged, inventory } = await scan();
  expect(findings).toMatchObject([
    { check: 'ami-end-of-life', severity: 'critical', fix: expect.stringContaining('AL2023_x86_64_STANDARD') },
  ]);
  expect(unchecked).toEqual([]);
  expect(judged).toContain(`${WEB}/ami-behind`);
  expect(inventory[1].daysBehind).toBeUndefined();
});

test("A8: the target comes from the node group's own version and region", async () => {
  const { account, region, scan } = await start();
  const release = { amiType: 'AL2023_x86_64_STANDARD', kubernetesVersion: '1.30' };
  account.publishUpTo('2025-01-10');
  account.region('us-east-1').publish({ ...release, releaseVersion: '1.30.8-20250109', date: '2025-01-09' });
  region
    .addCluster('prod', { version: '1.31' })
    .addNodegroup('web', { version: '1.30', releaseVersion: '1.30.6-20241121' });
  const { findings } = await scan({ regions: ['us-east-1', REGION], now: new Date('2025-01-10') });
  expect(findings).toHaveLength(1);
  expect(findings[0].fix).toMatch(/--kubernetes-version 1.30 --release-version 1.30.\d+-20250103$/);
});
