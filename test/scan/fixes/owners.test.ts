import { deny } from '../../sandbox/account/faults';
import { APRIL, NEWEST, startCurrent } from '../harness';

const STACK = { 'aws:cloudformation:stack-name': 'prod-nodes' };
const EKSCTL = {
  'aws:cloudformation:stack-name': 'eksctl-prod-nodegroup-web',
  'alpha.eksctl.io/nodegroup-name': 'web',
};
const CLUSTER_API = { 'sigs.k8s.io/cluster-api-provider-aws/cluster/prod': 'owned' };
const ON_1_33 = { version: '1.33', releaseVersion: '1.33.13-20260714' };
const RECOMMENDED = '/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard/recommended/image_id';

async function fixOf({ scan }, settings = {}) {
  const { findings } = await scan({ settings });
  expect(findings).toHaveLength(1);
  return findings[0].fix;
}

describe('a group that another tool owns', () => {
  test.each([
    [STACK, { releaseVersion: APRIL }, `stack prod-nodes .* ReleaseVersion to ${NEWEST}`],
    [STACK, ON_1_33, 'stack prod-nodes .* Version to 1.35'],
    [
      EKSCTL,
      { releaseVersion: APRIL },
      `^eksctl upgrade nodegroup --region eu-west-1 --cluster prod --name web --release-version ${NEWEST}$`,
    ],
    [EKSCTL, ON_1_33, '^eksctl upgrade nodegroup .* web --kubernetes-version 1.35$'],
    [CLUSTER_API, { releaseVersion: APRIL }, `Cluster API .* machine pool .* ${NEWEST}`],
    [CLUSTER_API, ON_1_33, 'Cluster API .* MachinePool to v1.35'],
  ])('by its tags %j, with %j, is changed through that tool', async (tags, fields, advice) => {
    const fix = await fixOf(await startCurrent({ tags, ...fields }));
    expect(fix).toMatch(new RegExp(advice));
    expect(fix).not.toContain('aws eks');
  });

  test.each([
    [STACK, /stack prod-nodes/],
    [EKSCTL, /eksctl create nodegroup/],
    [CLUSTER_API, /Cluster API .* machine pool/],
  ])('by the tags %j gets no command or edit for its launch template', async (tags, advice) => {
    const { bake, cluster, image, pin, scan } = await startCurrent({ tags });
    pin(image(APRIL));
    cluster.addNodegroup('golden', { amiType: 'CUSTOM', releaseVersion: bake('golden', image(APRIL)), tags });
    cluster.addSelfManagedNode('workers', image(APRIL), tags);
    const { findings } = await scan();
    expect(findings.map(({ fix }) => fix)).toEqual(Array(3).fill(expect.stringMatching(advice)));
    for (const { fix } of findings) expect(fix).not.toMatch(/aws (eks|ec2)|new version of launch template/);
  });

  test('may show that only on its instances', async () => {
    const world = await startCurrent({ releaseVersion: APRIL, nodes: 0 });
    world.cluster.addManagedNode('web', world.image(APRIL), CLUSTER_API);
    expect(await fixOf(world)).toContain('Cluster API');
  });

  test("is not every group of that tool's cluster, whose own upgrade and add-ons go through it", async () => {
    const { cluster, scan } = await startCurrent({ version: '1.33', releaseVersion: '1.33.8-20260415' });
    Object.assign(cluster, { tags: STACK, version: '1.33' });
    cluster.addAddon('vpc-cni', 'v1.18.6-eksbuild.1', { tags: STACK });
    expect(Object.fromEntries((await scan()).findings.map(({ check, fix }) => [check, fix]))).toEqual({
      'ami-behind': expect.stringMatching(/^aws eks update-nodegroup-version/),
      'version-support': expect.stringMatching(/stack prod-nodes .* Version to 1.34/),
      'addon-behind': expect.stringMatching(/stack prod-nodes .* AddonVersion to .* PRESERVE/),
    });
  });
});

describe("a self-managed group's launch template", () => {
  async function startWithTemplate(imageOf, release = APRIL) {
    const world = await startCurrent();
    world.cluster.addSelfManagedNode('workers', world.image(release), {
      'aws:ec2launchtemplate:id': 'lt-1',
      'aws:ec2launchtemplate:version': '2',
    }).id = 'i-0old';
    world.region.launchTemplates.set('lt-1', { 1: { imageId: 'ami-0a' }, 2: { imageId: imageOf(world) } });
    return world;
  }

  test.each([
    ['resolves the recommended image', () => `resolve:ssm:${RECOMMENDED}`],
    ['sets it already', ({ image }) => image(NEWEST)],
  ])('is left alone if it %s, and the nodes are replaced', async (_, imageOf) => {
    const fix = await fixOf(await startWithTemplate(imageOf));
    expect(fix).toMatch(/^Leave launch template lt-1 as it is.*drain and replace.*i-0old/);
    expect(fix).not.toContain('ami-');
  });

  test("that resolves a parameter of the user's is mended there", async () => {
    const world = await startWithTemplate(() => 'resolve:ssm:/acme/node-image');
    expect(await fixOf(world)).toMatch(`/acme/node-image, name ${world.image(NEWEST)}`);
  });

  test("that resolves an older minor's image is pointed at the control plane's", async () => {
    const world = await startWithTemplate(
      () => `resolve:ssm:${RECOMMENDED.replace('1.35', '1.33')}`,
      ON_1_33.releaseVersion,
    );
    expect(await fixOf(world)).toMatch(`Set the image to resolve:ssm:${RECOMMENDED} in a new version`);
  });

  test('that may not be read costs a note, and makes no gap', async () => {
    const { scan, server } = await startWithTemplate(() => `resolve:ssm:${RECOMMENDED}`);
    server.hooks.push(deny({ action: 'ec2:DescribeLaunchTemplateVersions' }));
    expect(await scan({ checks: ['ami-behind'] })).toMatchObject({
      findings: [{ daysBehind: 88 }],
      unchecked: [],
      notes: [{ code: 'missing-grant' }],
    });
  });
});

describe("Canonical's Ubuntu image", () => {
  const PARAMETER = '/aws/service/canonical/ubuntu/eks/24.04/1.35/stable/current/amd64/hvm/ebs-gp3/ami-id';
  const NOBLE = 'ubuntu-eks/k8s_1.35/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server';

  async function startUbuntu(name = NOBLE, owner = '099720109477') {
    const world = await startCurrent();
    const old = world.bake(`${name}-20260415`, undefined, { owner, createdAt: '2026-04-15T00:00:00Z' });
    const recommend = (value) => world.region.parameters.set(PARAMETER, { value, type: 'String' });
    world.pin(old);
    return { ...world, old, recommend };
  }

  test("moves to Canonical's current one, in any kind of pool", async () => {
    const { cluster, old, recommend, scan } = await startUbuntu();
    recommend('ami-0c0ffee');
    cluster.addKarpenterNode('spot', old);
    cluster.addSelfManagedNode('workers', old);
    const { findings, notes } = await scan({ checks: ['ami-behind', 'ami-age', 'version-skew'] });
    const found = {
      check: 'ami-age',
      summary: 'Ubuntu image is 96 days old',
      fix: expect.stringContaining("Canonical's current Ubuntu image (ami-0c0ffee)"),
    };
    expect([findings, notes]).toMatchObject([[found, found, found], []]);
    expect(findings.find(({ resource }) => resource === 'nodegroup/web')?.fixParts?.command).toContain(
      'ImageId=ami-0c0ffee',
    );
  });

  test.each([
    [NOBLE, PARAMETER],
    [
      'ubuntu-eks-pro/k8s_1.35/images/hvm-ssd/ubuntu-jammy-22.04-arm64-server',
      '/eks-pro/22.04/1.35/stable/current/arm64/hvm/ebs-gp2/ami-id',
    ],
  ])('%s is told where to find that id when SSM does not give it', async (name, parameter) => {
    expect(await fixOf(await startUbuntu(name))).toContain(parameter);
  });

  test('is quiet while it is the current one, until its line seems to have ended', async () => {
    const { old, recommend, scan } = await startUbuntu();
    recommend(old);
    expect((await scan()).findings).toEqual([]);
    expect((await scan({ checks: ['ami-age'], now: new Date('2026-10-13') })).findings).toMatchObject([
      { severity: 'critical', fix: expect.stringContaining('no newer image') },
    ]);
  });

  test('dates an image that was built from it', async () => {
    const world = await startUbuntu();
    world.pin(world.bake('golden', world.old));
    world.recommend('ami-0c0ffee');
    expect(await fixOf(world)).toMatch(/^Rebuild your image on the current base image \(ami-0c0ffee\)/);
  });

  test("is not anyone else's image of the same name", async () => {
    expect(await fixOf(await startUbuntu(NOBLE, '999999999999'))).toMatch(/^Build a new image/);
  });
});
