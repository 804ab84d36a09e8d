import { withDefaults } from '../../lib/config/config';
import type { Settings } from '../../lib/config/settings';
import { readUpgrade } from '../../lib/rollout/read/upgrade';
import { renderUpgradeMarkdown } from '../../lib/rollout/report/upgrade';
import { parseMinor } from '../../lib/rollout/upgrade';
import { SAMPLE_DATE } from '../sandbox/account';
import { deny } from '../sandbox/account/faults';
import { A, B, HOME, startOrganization } from '../scan/accounts/world';
import { NEWEST, REGION, start } from '../scan/harness';

async function pathTo(to: string, settings?: Settings) {
  const upgrade = await readUpgrade({ config: withDefaults(settings), regions: [REGION], now: SAMPLE_DATE }, to);
  const steps = upgrade.clusters[0]!.stages.flatMap((stage) => stage.steps);
  const said = steps.map(({ action, resource, to, release }) =>
    [action, resource, release ?? to].filter(Boolean).join(' '),
  );
  return { upgrade, steps, said, moves: said.filter((step) => !step.startsWith('check')) };
}

async function startOn(version: string) {
  const world = await start();
  return { ...world, cluster: world.region.addCluster('prod', { version }) };
}

test('the path goes one minor at a time: insights, what trails, control plane, nodes, add-ons', async () => {
  const { cluster } = await startOn('1.34');
  cluster.addNodegroup('web', { version: '1.32', releaseVersion: '1.32.9-20251209' });
  cluster.addInsight('Deprecated APIs', 'ERROR', { recommendation: 'Move to v1.' });
  cluster.addAddon('vpc-cni', 'v1.19.6-eksbuild.7');
  cluster.addAddon('kube-proxy', 'v1.33.0-eksbuild.2');
  cluster.addAddon('coredns', 'v1.12.4-eksbuild.1');
  const { said, steps, upgrade } = await pathTo('1.36');
  expect(said).toEqual([
    'clear-insight cluster',
    'nodes nodegroup/web 1.34.9-20260714',
    'addon addon/kube-proxy v1.34.0-eksbuild.2',
    'addon addon/vpc-cni v1.20.4-eksbuild.2',
    'addon addon/vpc-cni v1.21.1-eksbuild.3',
    'control-plane cluster 1.35',
    `nodes nodegroup/web ${NEWEST}`,
    'addon addon/coredns v1.13.2-eksbuild.11',
    'addon addon/kube-proxy v1.35.0-eksbuild.2',
    'check cluster',
    'control-plane cluster 1.36',
    'nodes nodegroup/web 1.36.2-20260714',
    'addon addon/kube-proxy v1.36.0-eksbuild.2',
  ]);
  expect(steps[1]).toMatchObject({
    advice: expect.stringContaining('none in between'),
    command: expect.stringMatching(/--kubernetes-version 1.34 --release-version 1.34.9-20260714$/),
  });
  expect(renderUpgradeMarkdown(upgrade)).toContain(
    '- [ ] **Control plane 1.34 → 1.35**\n  ```sh\n  aws eks update-cluster-version --region eu-west-1 --name prod --kubernetes-version 1.35\n  ```',
  );
});

test('Amazon Linux 2 is left before the control plane moves, if the path goes past 1.32', async () => {
  const { cluster } = await startOn('1.31');
  cluster.addNodegroup('old', { amiType: 'AL2_x86_64', releaseVersion: '1.31.13-20251209' });
  const { steps, moves } = await pathTo('1.33');
  expect(moves.slice(0, 2)).toEqual(['nodes nodegroup/old 1.31', 'control-plane cluster 1.32']);
  expect(steps[0]?.advice).toMatch(/no image after 1.32.*AL2023_x86_64_STANDARD/);
  expect(steps.filter(({ command }) => command?.includes('nodegroup'))).toEqual([]);
  expect((await pathTo('1.32')).moves.at(-1)).toBe('nodes nodegroup/old 1.32.9-20251209');
});

test('an add-on or an image that cannot follow is a stop before the control plane', async () => {
  const { account, cluster } = await startOn('1.35');
  const rocket = { amiType: 'BOTTLEROCKET_x86_64', releaseVersion: '1.62.0-49f1c7d2' };
  account.publish({ ...rocket, kubernetesVersion: '1.35', date: '2026-07-08' });
  cluster.addNodegroup('rocket', rocket);
  const only = (version: string, minor: string) => ({ version, compatible: [minor], defaultFor: [minor] });
  account.addonCatalogue
    .set('late', [only('v1.0.0', '1.35')])
    .set('strict', [only('v1.0.0', '1.35'), only('v2.0.0', '1.36')]);
  for (const name of ['late', 'strict']) cluster.addAddon(name, 'v1.0.0');
  expect((await pathTo('1.36')).moves).toEqual([
    'stop addon/late',
    'stop nodegroup/rocket 1.36',
    'control-plane cluster 1.36',
    'addon addon/strict v2.0.0',
  ]);
});

test("what would block a group's update is cleared before the control plane moves", async () => {
  const { cluster } = await startOn('1.35');
  cluster.addNodegroup('web', { releaseVersion: NEWEST, labels: { 'node-role.kubernetes.io/worker': '' } });
  const { said, steps } = await pathTo('1.36');
  expect(said[0]).toBe('unblock nodegroup/web');
  expect(steps[0]?.command).toContain('removeLabels=node-role.kubernetes.io/worker');
});

test('Karpenter, self-managed nodes, Auto Mode, Fargate and owners each get their own advice', async () => {
  const { cluster, region } = await startOn('1.35');
  const image = (releaseVersion: string) =>
    region.imageId({
      amiType: 'AL2023_x86_64_STANDARD',
      kubernetesVersion: releaseVersion.slice(0, 4),
      releaseVersion,
    });
  Object.assign(cluster, { autoMode: ['system'], fargateProfiles: ['jobs'] });
  cluster.addKarpenterNode('spot', image(NEWEST));
  cluster.addSelfManagedNode('asg', image(NEWEST));
  cluster.addNodegroup('cfn', { releaseVersion: NEWEST, tags: { 'aws:cloudformation:stack-name': 'nodes' } });
  const { steps } = await pathTo('1.36');
  const after = steps.slice(steps.findIndex(({ action }) => action === 'control-plane') + 1);
  expect(Object.fromEntries(after.map(({ resource, advice }) => [resource, advice]))).toEqual({
    'nodegroup/cfn': expect.stringContaining('ReleaseVersion to 1.36.2-20260714'),
    'karpenter/spot': expect.stringContaining('An alias follows'),
    'self-managed/asg': expect.stringContaining(image('1.36.2-20260714')),
    'auto-mode/*': expect.stringContaining('Wait until all run 1.36'),
    'fargate/*': expect.stringContaining('not on 1.36'),
  });
  expect((await pathTo('1.36', { fixStyle: 'iac' })).steps.filter(({ command }) => command)).toEqual([]);
});

test('clusters come in the order of their waves, and one that is there has at most nodes to catch up', async () => {
  const { cluster, region } = await startOn('1.35');
  cluster.addNodegroup('web', { releaseVersion: NEWEST });
  region.addCluster('next', { version: '1.36' });
  region.addCluster('test').addNodegroup('web', { version: '1.34', releaseVersion: '1.34.9-20260714' });
  const { upgrade, said } = await pathTo('1.35', {
    rollout: { waves: [{ name: 'first', match: { cluster: 'test' } }] },
  });
  expect(upgrade.clusters.map(({ cluster, status }) => `${cluster} ${status}`)).toEqual([
    'test catch-up',
    'next past',
    'prod there',
  ]);
  expect(said).toEqual([`nodes nodegroup/web ${NEWEST}`]);
});

test.each([
  'eks:DescribeAddonVersions',
  'eks:ListInsights',
  'eks:DescribeClusterVersions',
  'ssm:GetParameters',
  'eks:ListNodegroups',
])('without %s the path is incomplete', async (action) => {
  const { cluster, server } = await startOn('1.35');
  cluster.addNodegroup('web', { releaseVersion: NEWEST });
  cluster.addAddon('coredns', 'v1.12.4-eksbuild.1');
  server.hooks.push(deny({ action }));
  expect((await pathTo('1.36')).upgrade.unchecked).toMatchObject([{ reason: expect.stringContaining(action) }]);
});

test('every account gets its paths, and one that cannot be read is unchecked', async () => {
  const { organization } = await startOrganization(HOME, A, B);
  organization.member(B).role = undefined;
  const options = { config: withDefaults(), regions: [REGION], now: SAMPLE_DATE };
  expect(await readUpgrade({ ...options, watched: { accounts: 'all' } }, '1.36')).toMatchObject({
    clusters: [HOME, A].map((account) => ({ account, status: 'upgrade' })),
    unchecked: [{ account: B }],
  });
});

test('a version that EKS does not offer is refused', async () => {
  await startOn('1.35');
  await expect(pathTo('1.37')).rejects.toThrow(/does not offer Kubernetes 1.37 in eu-west-1. It offers 1.\d+ to 1.36/);
  expect(parseMinor('v1.36')).toBe('1.36');
  expect(() => parseMinor('1.36.2')).toThrow('so use 1.36');
  for (const typed of ['', '36', '1.4', 'latest', '1.360']) expect(() => parseMinor(typed)).toThrow('such as 1.36');
});
