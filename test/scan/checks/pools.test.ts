import { autoScalingGroupOf } from '../../sandbox/account/eks';
import { deny } from '../../sandbox/account/faults';
import { AMI_CHECKS, only, REGION, start } from '../harness';

const [OLD, RECENT, NEWEST] = ['1.35.3-20260415', '1.35.6-20260625', '1.35.6-20260714'];

async function startWithCluster(begin = only(...AMI_CHECKS).start) {
  const world = await begin();
  const image = (releaseVersion, amiType = 'AL2023_x86_64_STANDARD') =>
    world.region.imageId({ amiType, kubernetesVersion: releaseVersion.slice(0, 4), releaseVersion });
  return { ...world, image, cluster: world.region.addCluster('prod', { tags: { env: 'prod' } }) };
}

const resources = ({ inventory }) => inventory.map(({ resource }) => resource).slice(1);

describe('a Karpenter pool', () => {
  test('is as old as its oldest image, and is mended through its alias', async () => {
    const { cluster, image, scan } = await startWithCluster();
    for (const release of [NEWEST, OLD, RECENT]) cluster.addKarpenterNode('spot', image(release));
    cluster.addKarpenterNode('spot', image(NEWEST, 'AL2023_ARM_64_STANDARD'));
    const { findings, inventory, listed } = await scan();
    const facts = { resource: 'karpenter/spot', current: '1.35-20260415', recommended: NEWEST, daysBehind: 88 };
    expect(findings).toMatchObject([
      { ...facts, severity: 'critical', notes: [expect.stringContaining('1 of its 4')] },
    ]);
    expect(findings[0].fix).toMatch(/EC2NodeClass default.*al2023@v20260714.*local data.*expireAfter/);
    expect(inventory[1]).toMatchObject({ ...facts, kind: 'karpenter', nodes: 4, patchedBy: 'you' });
    expect(listed).toContain(`111122223333/${REGION}/prod/karpenter`);
  });

  test('on the recommended image is judged clean, whatever its terminated instances ran', async () => {
    const { cluster, image, scan } = await startWithCluster();
    cluster.addKarpenterNode('spot', image(NEWEST));
    cluster.addKarpenterNode('spot', image(OLD)).state = 'terminated';
    const { findings, judged } = await scan();
    expect([findings, judged.length]).toEqual([[], AMI_CHECKS.length]);
  });

  test('with one image that is gone is unchecked, and claims no age', async () => {
    const { cluster, image, scan } = await startWithCluster();
    cluster.addKarpenterNode('spot', image(NEWEST));
    cluster.addKarpenterNode('spot', 'ami-0dead');
    const { unchecked, judged, inventory } = await scan();
    expect(unchecked).toMatchObject([
      { resource: 'karpenter/spot', reason: expect.stringContaining('ami-0dead is gone') },
    ]);
    expect([judged, inventory[1].daysBehind]).toEqual([[], undefined]);
  });

  test('on a FIPS image is not told to use an alias, which would drop FIPS', async () => {
    const { account, cluster, image, region, scan } = await startWithCluster();
    const line = { amiType: 'BOTTLEROCKET_x86_64_FIPS', kubernetesVersion: '1.35' };
    const [old, newest] = ['1.61.0-8ef015e0', '1.62.0-49f1c7d2'].map((releaseVersion, i) => {
      account.publish({ ...line, releaseVersion, date: `2026-0${5 + i}-01` });
      return region.imageId({ ...line, releaseVersion });
    });
    cluster.addKarpenterNode('fips', old);
    cluster.addKarpenterNode('other', image(NEWEST));
    const [{ fix }] = (await scan()).findings;
    expect(fix).toContain(`select ${newest}`);
    expect(fix).not.toContain('alias');
  });

  test('takes the tags that all its instances share', async () => {
    const { cluster, image, scan } = await startWithCluster();
    for (const Name of ['a', 'b']) cluster.addKarpenterNode('spot', image(OLD), { team: 'shop', Name });
    expect((await scan()).findings[0].tags).toEqual({ env: 'prod', team: 'shop' });
  });
});

describe('a self-managed group', () => {
  test('is mended through its launch template', async () => {
    const { cluster, image, scan } = await startWithCluster();
    cluster.addSelfManagedNode('workers', image(OLD));
    const { findings } = await scan();
    expect(findings).toMatchObject([{ resource: 'self-managed/workers', check: 'ami-behind', daysBehind: 88 }]);
    expect(findings[0].fix).toMatch(`${image(NEWEST)} in a new version of launch template lt-0a1b2c3d4e5f60718`);
  });

  test('on a custom image is judged by its age', async () => {
    const { cluster, region, scan } = await startWithCluster();
    cluster.addSelfManagedNode('workers', region.addImage({ name: 'acme', createdAt: '2026-05-01T00:00:00Z' }).id);
    expect((await scan()).findings).toMatchObject([{ check: 'ami-age', severity: 'critical', daysBehind: 80 }]);
  });

  test('is found by its owner tag alone, but a bastion with that tag is no node', async () => {
    const { cluster, image, scan } = await startWithCluster();
    delete cluster.addSelfManagedNode('workers', image(OLD)).tags['aws:eks:cluster-name'];
    delete cluster.addInstance(image(OLD)).tags['aws:eks:cluster-name'];
    cluster.addInstance(image(OLD));
    expect(resources(await scan())).toEqual([expect.stringMatching(/^self-managed\/i-0+2$/), 'self-managed/workers']);
  });
});

test('no instance of a managed group counts twice, even without its tag', async () => {
  const { cluster, image, scan } = await startWithCluster();
  cluster.addNodegroup('web', { releaseVersion: OLD });
  cluster.addSelfManagedNode(autoScalingGroupOf('prod', 'web'), image(OLD));
  expect(resources(await scan())).toEqual(['nodegroup/web']);
});

test('a pool is whole across pages of instances', async () => {
  const { cluster, image, scan, count } = await startWithCluster();
  cluster.addNodegroup('web', { releaseVersion: NEWEST, nodes: 199 });
  for (const release of [NEWEST, OLD]) cluster.addKarpenterNode('spot', image(release));
  expect((await scan()).inventory[2]).toMatchObject({ nodes: 2, daysBehind: 88 });
  expect(count('ec2:DescribeInstances')).toBe(2);
});

test('Auto Mode and Fargate are in the inventory, patched by AWS, and are no pools', async () => {
  const { cluster, scan } = await startWithCluster(start);
  Object.assign(cluster, { autoMode: ['system'], fargateProfiles: ['jobs'] });
  cluster.addKarpenterNode('system', 'ami-0a').managed = true;
  cluster.addInstance('ami-0a', { tags: { 'eks:kubernetes-node-pool-name': 'system' } });
  const { inventory, findings, unchecked } = await scan();
  expect(inventory.slice(1)).toMatchObject([
    { kind: 'auto-mode', resource: 'auto-mode/system', patchedBy: 'aws' },
    { kind: 'fargate', resource: 'fargate/jobs', patchedBy: 'aws' },
  ]);
  expect([findings, unchecked]).toEqual([[], []]);
});

test('a later page that fails judges no pool by half of its instances', async () => {
  const { cluster, image, server, scan } = await startWithCluster();
  cluster.addNodegroup('web', { releaseVersion: NEWEST, nodes: 199 });
  for (const release of [NEWEST, OLD]) cluster.addKarpenterNode('spot', image(release));
  server.hooks.push(deny({ action: 'ec2:DescribeInstances', when: (_, { body }) => body.includes('NextToken') }));
  const result = await scan();
  expect(resources(result)).toEqual(['nodegroup/web']);
  expect(result.listed).not.toContain(`111122223333/${REGION}/prod/karpenter`);
  expect(result.unchecked.map(({ resource }) => resource)).toEqual(['karpenter/*', 'self-managed/*']);
});
