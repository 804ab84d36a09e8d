import { execFileSync } from 'node:child_process';
import { AMITypes } from '@aws-sdk/client-eks';
import { deny, fail } from '../../sandbox/account/faults';
import { loopbackEnv } from '../../sandbox/env';
import { AMI_CHECKS, only, WEB } from '../harness';

const { start, startWithGroup } = only(...AMI_CHECKS);

const TEMPLATE = { id: 'lt-0abc', version: '7' };
const AL2023 = { amiType: 'AL2023_x86_64_STANDARD', kubernetesVersion: '1.35' };
const HISTORY = {
  action: 'ec2:DescribeImages',
  when: (_: unknown, { body }: { body: Buffer }) => body.includes('Owner.1'),
};
const UPDATE = 'aws eks update-nodegroup-version --region eu-west-1 --cluster-name prod --nodegroup-name web';

test('a group that is behind gets its lag from the real history, and the command to update it', async () => {
  const { findings, inventory } = await (await startWithGroup()).scan();
  const versions = { current: '1.35.3-20260415', recommended: '1.35.6-20260714', daysBehind: 88 };
  expect(findings).toMatchObject([
    {
      id: `${WEB}/ami-behind`,
      severity: 'critical',
      summary: '88 days, 6 releases behind',
      fix: `${UPDATE} --kubernetes-version 1.35 --release-version 1.35.6-20260714`,
      links: [{ label: 'release notes' }, { label: 'console' }],
      ...versions,
    },
  ]);
  expect(inventory).toMatchObject([{ kind: 'cluster' }, { kind: 'nodegroup', nodes: 3, ...versions }]);
});

test('every AMI type is found behind on an old release, and clean on the recommended one', async () => {
  const { account, region, scan } = await start();
  const cluster = region.addCluster('prod');
  const types = Object.values(AMITypes).filter((type) => type !== 'CUSTOM');
  // Each type gets a release of its own, so that reading another type's parameter cannot pass.
  const expected = types.map((amiType, i) => {
    const spell = (month: string) => {
      if (amiType.startsWith('WINDOWS')) return `1.40-2025.${month}.0${(i % 9) + 1}`;
      return amiType.startsWith('AL2') ? `1.40.${i}-2025${month}01` : `1.${Number(month)}.${i}-0ab4fab4`;
    };
    for (const month of ['05', '06']) {
      account.publish({ amiType, kubernetesVersion: '1.40', releaseVersion: spell(month), date: `2025-${month}-10` });
      cluster.addNodegroup(`${amiType}-${month}`, { amiType, version: '1.40', releaseVersion: spell(month) });
    }
    return [`nodegroup/${amiType}-05`, 'ami-behind', spell('06'), 10];
  });
  const { findings, unchecked } = await scan({ now: new Date('2025-06-20') });
  expect(findings.map((f) => [f.resource, f.check, f.recommended, f.daysBehind]).sort()).toEqual(expected.sort());
  expect(unchecked).toEqual([]);
});

test.each([
  ['2026-05-22T23:59:59Z', 29, 'info'],
  ['2026-05-23T00:00:00Z', 30, 'warning'],
  ['2026-06-21T00:00:00Z', 59, 'warning'],
  ['2026-06-22T00:00:00Z', 60, 'critical'],
])('on %s it is %d days behind, which is %s', async (now, daysBehind, severity) => {
  const { account, scan } = await startWithGroup();
  account.publishUpTo(now);
  expect((await scan({ now: new Date(now) })).findings).toMatchObject([{ daysBehind, severity }]);
});

test('a look-alike image from another owner is not part of the history', async () => {
  const { region, scan } = await startWithGroup();
  const name = 'amazon-eks-node-al2023-x86_64-standard-1.35-v20260416';
  region.addImage({ name, owner: '999988887777', createdAt: '2026-04-16T00:00:00.000Z' });
  expect((await scan()).findings).toMatchObject([{ daysBehind: 88, releasesBehind: 6 }]);
});

test('deprecated images are part of the history', async () => {
  const { region, scan } = await startWithGroup();
  for (const image of region.images.values()) image.deprecated = true;
  expect((await scan()).findings).toMatchObject([{ daysBehind: 88, releasesBehind: 6 }]);
});

test.each(['denied', 'hidden'])('with the history %s, the estimate stands and is judged', async (how) => {
  const { region, server, scan } = await startWithGroup();
  if (how === 'denied') server.hooks.push(deny({ action: 'ec2:DescribeImages' }));
  else region.images.clear();
  const { findings, unchecked, judged } = await scan();
  expect(findings).toMatchObject([
    { summary: 'up to 96 days behind', estimated: true, notes: [expect.stringContaining(how)] },
  ]);
  expect(unchecked).toEqual([]);
  expect(judged).toContain(`${WEB}/ami-behind`);
});

test.each([
  ['the history', HISTORY],
  ['the recommended image', { action: 'ec2:DescribeImages' }],
])('an outage while reading %s shows the estimate, unchecked and not judged', async (_, target) => {
  const { server, scan } = await startWithGroup();
  server.hooks.push(fail(target));
  const { findings, unchecked, judged } = await scan();
  expect(findings).toMatchObject([{ daysBehind: 96, estimated: true }]);
  expect(unchecked).toMatchObject([
    { resource: 'nodegroup/web', reason: 'ec2:DescribeImages failed with a server error' },
  ]);
  expect(judged).not.toContain(`${WEB}/ami-behind`);
});

test('the fix keeps a launch template that sets no image', async () => {
  const { findings } = await (await startWithGroup({ launchTemplate: TEMPLATE })).scan();
  expect(findings[0].fix).toMatch(/--release-version 1.35.6-20260714 --launch-template id=lt-0abc,version=7$/);
});

test('fixStyle iac gives the value to pin and no command', async () => {
  const { findings } = await (await startWithGroup()).scan({ settings: { fixStyle: 'iac' } });
  expect(findings).toMatchObject([{ fixKind: 'advice', fix: expect.stringMatching(/^Pin .* 1.35.6-20260714/) }]);
});

describe('an image that a launch template sets', () => {
  async function startPinned(releaseVersion: string) {
    const world = await startWithGroup({ amiType: 'CUSTOM', launchTemplate: TEMPLATE });
    world.group.releaseVersion = world.region.imageId({ ...AL2023, releaseVersion });
    return { ...world, newest: world.region.imageId({ ...AL2023, releaseVersion: '1.35.6-20260714' }) };
  }

  test("is behind, not aged, when it is AWS's, and its fix runs in a shell", async () => {
    const { scan, group, newest } = await startPinned('1.35.3-20260415');
    const { findings, images } = await scan();
    expect(findings).toMatchObject([
      { check: 'ami-behind', daysBehind: 88, current: group.releaseVersion, recommended: newest },
    ]);
    expect(images).toMatchObject([AL2023]);
    const fakeAws = 'exec 3>&1; aws() { echo "aws $*" >&3; if [ "$1" = ec2 ]; then echo 8; fi; }';
    const ran = execFileSync('sh', ['-c', `${fakeAws}; ${findings[0].fix}`], { encoding: 'utf8', env: loopbackEnv() });
    expect(ran.trim().split('\n')).toEqual([
      expect.stringContaining(`lt-0abc --source-version 7 --launch-template-data ImageId=${newest} `),
      `${UPDATE} --launch-template id=lt-0abc,version=8`,
    ]);
  });

  test('is clean when it is the recommended one, however old', async () => {
    const { scan } = await startPinned('1.35.6-20260714');
    expect(await scan({ now: new Date('2026-10-01') })).toMatchObject({ findings: [], unchecked: [] });
  });

  test("is AWS's by its owner where EC2 gives no alias", async () => {
    const { scan, region } = await startPinned('1.35.3-20260415');
    for (const image of region.images.values()) delete image.ownerAlias;
    expect((await scan()).findings).toMatchObject([{ check: 'ami-behind' }]);
  });

  test("is custom when it only has the name of AWS's", async () => {
    const { scan, region, group } = await startPinned('1.35.3-20260415');
    const name = 'amazon-eks-node-al2023-x86_64-standard-1.35-v20260714';
    group.releaseVersion = region.addImage({ name, createdAt: '2026-06-15T00:00:00.000Z' }).id;
    expect((await scan()).findings).toMatchObject([{ check: 'ami-age', severity: 'warning', daysBehind: 35 }]);
    expect((await scan({ now: new Date('2026-07-14') })).findings).toEqual([]);
  });
});

test.each([
  [{ amiType: 'AL2027_x86_64' }, 'unknown AMI type AL2027_x86_64: upgrade patchwatch'],
  [{ releaseVersion: undefined, status: 'CREATING' }, 'EKS does not say which image the group runs'],
  [{ releaseVersion: 'latest' }, 'latest is not a release of Amazon Linux 2023 for Kubernetes 1.35'],
  [{ releaseVersion: '1.34.8-20260610' }, '1.34.8-20260610 is not a release of Amazon Linux 2023 for Kubernetes 1.35'],
  [
    { version: '1.37', releaseVersion: '1.37.0-20260714' },
    'SSM has no parameter /aws/service/eks/optimized-ami/1.37/amazon-linux-2023/x86_64/standard/recommended/release_version',
  ],
])('a group with %j is one unchecked item and hides no other', async (fields, reason) => {
  const { cluster, scan } = await startWithGroup(fields);
  cluster.addNodegroup('other', { releaseVersion: '1.35.3-20260415' });
  const { findings, unchecked, judged } = await scan();
  expect(unchecked).toMatchObject([{ resource: 'nodegroup/web', reason }]);
  expect(findings).toMatchObject([{ resource: 'nodegroup/other' }]);
  expect(judged).not.toContain(`${WEB}/ami-behind`);
});
