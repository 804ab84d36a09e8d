import { addon, cluster, nodeClass, nodeGroup, outside, pins, plans } from './repo';

const write = (text, options = {}) => pins({ 'main.tf': text }, { write: true, ...options });
const minor = (text, options = {}) => write(text, { minor: true, ...options });
const stack = (version, release, coredns) =>
  cluster(`"${version}"`) + nodeGroup(`release_version = "${release}"`) + addon('coredns', coredns);
const OLD = stack('1.34', '1.34.8-20260610', 'v1.11.4-eksbuild.2');

test('--write keeps the minor, and then reports what is left', async () => {
  const found = await write(OLD);
  expect(found.read('main.tf')).toBe(stack('1.34', '1.34.9-20260714', 'v1.12.4-eksbuild.1'));
  expect([found.report.written, found.findings, found.report.bumps[0].reasons]).toEqual([
    true,
    [],
    [expect.stringMatching(/32 days/)],
  ]);
});

test('without --write nothing is changed', async () => {
  const found = await minor(OLD, { write: false });
  expect([found.bumps.length, found.report.written, found.read('main.tf')]).toEqual([3, false, OLD]);
});

describe('--minor', () => {
  test('moves a cluster with its releases and add-ons, one minor in each run', async () => {
    const first = await minor(OLD);
    expect(first.read('main.tf')).toBe(stack('1.35', '1.35.6-20260714', 'v1.13.2-eksbuild.11'));
    expect((await pins(first.cwd, { minor: true })).bumps[0]).toBe('1.35 > 1.36');
  });

  test.each([
    [
      'its release for the next minor is not known',
      OLD,
      { offline: true },
      /it moves with main.tf:7: AMI releases come from AWS/,
    ],
    [
      'a release cannot be resolved',
      cluster('"1.34"') + nodeGroup('release_version = var.r'),
      {},
      /release of aws_eks_node_group.web cannot be resolved/,
    ],
    ['a release is invalid', stack('1.34', '1.33.1-20260714', 'v1.12.4-eksbuild.1'), {}, /the pin is invalid/],
    [
      'Amazon Linux 2 has no image for the next',
      cluster('"1.32"') + nodeGroup('ami_type = "AL2_x86_64"'),
      {},
      /no images after 1.32/,
    ],
    ['there is no next minor', cluster('"1.36"'), {}, /no EKS 1.37 yet/],
    ['the next is announced and not yet out', cluster('"1.35"'), { now: new Date('2026-05-01') }, /no EKS 1.36 yet/],
    [
      "a node group's control plane is not known",
      nodeGroup('version = "1.34"'),
      {},
      /control plane's version cannot be resolved/,
    ],
  ])('holds a version when %s', async (_, text, options, reason) => {
    const found = await minor(text, options);
    expect([found.read('main.tf'), found.held]).toEqual([text, [expect.stringMatching(reason)]]);
  });

  test('lets nodes catch up before the control plane moves', async () => {
    const found = await minor(cluster('"1.35"') + nodeGroup('version = "1.33"'));
    expect([found.bumps, found.held]).toEqual([['1.33 > 1.34'], ['main.tf:2 the pins on 1.33 catch up first']]);
  });

  test('holds a cluster whose add-on cannot move with it', async () => {
    const found = await minor(cluster('"1.34"') + addon('coredns', 'v1.12.4-eksbuild.1'), { offline: true });
    expect([found.bumps, found.held]).toEqual([
      [],
      [expect.stringMatching(/^main.tf:2 it moves with main.tf:7: add-on versions come from AWS/)],
    ]);
  });

  test.each([
    ['google_container_cluster', 'min_master_version', '1.34.1-gke.100', '1.34.9-gke.1200000', '1.35.9-gke.1200000'],
    ['google_container_cluster', 'min_master_version', '1.34.', '1.34.', '1.35.'],
    ['azurerm_kubernetes_cluster', 'kubernetes_version', '1.34.2', '1.34.2', '1.34.2'],
    ['azurerm_kubernetes_cluster', 'kubernetes_version', '1.34', '1.34', '1.35'],
    ['google_container_cluster', 'min_master_version', '1.34.2', '1.34.2', '1.35.9'],
  ])('and --write move %s %s from %s', async (type, key, from, patched, moved) => {
    const text = (version) => `resource "${type}" "a" { ${key} = "${version}" }`;
    expect([(await write(text(from))).read('main.tf'), (await minor(text(from))).read('main.tf')]).toEqual([
      text(patched),
      text(moved),
    ]);
  });
});

test('vpc-cni takes a step towards a distant default only with --minor', async () => {
  const near = cluster('"1.35"') + nodeGroup('release_version = var.r') + addon('vpc-cni', 'v1.19.6-eksbuild.7');
  expect((await write(near)).held).toEqual([expect.stringMatching(/--minor takes it to v1.20.4/)]);
  expect((await minor(near)).bumps).toEqual(['v1.19.6-eksbuild.7 > v1.20.4-eksbuild.2']);
});

test('a literal whose resources need different releases is held', async () => {
  const region = (name) => `release_version = local.r\nami_type = "${name}"`;
  const text = `locals { r = "1.35.5-20260610" }\n${cluster('"1.35"')}${nodeGroup(region('AL2023_x86_64_STANDARD'))}${nodeGroup(region('AL2099_NEW'), 'b')}`;
  const found = await write(text);
  expect([found.read('main.tf'), found.held]).toEqual([text, [expect.stringMatching(/AL2099_NEW is not known/)]]);
});

describe('server and agent Plans', () => {
  const run = async (text, options = {}) => pins({ 'plans.yaml': text }, { write: true, ...options });

  test('on different patches meet on the newest', async () => {
    expect((await run(plans('v1.35.3+k3s1', 'v1.35.1+k3s1'))).read('plans.yaml')).toBe(plans('v1.35.8+k3s1'));
  });

  test('on different minors meet with --minor', async () => {
    expect((await run(plans('v1.35.3+k3s1', 'v1.34.1+k3s1'), { minor: true })).read('plans.yaml')).toBe(
      plans('v1.35.8+k3s1'),
    );
  });

  test.each([
    ['v1.35.3+k3s1', 'v1.34.1+k3s1'],
    ['v1.35.10+k3s1', 'v1.35.1+k3s1'],
    ['${VERSION}', 'v1.35.1+k3s1'],
    ['v1.35.1+k3s1', 'channel: https://update.k3s.io/v1-release/channels/stable'],
  ])('on %s and %s stay, since they cannot move together', async (server, agent) => {
    const found = await run(plans(server, agent));
    expect(found.read('plans.yaml')).toBe(plans(server, agent));
    expect(found.held).not.toEqual([]);
  });

  test.each([false, true])('stay when only one of their files is named (--minor: %s)', async (minor) => {
    const [server, agent] = plans('v1.35.1+k3s1').split('---\n');
    expect((await pins({ 's.yaml': server, 'a.yaml': agent }, { paths: ['a.yaml'], minor })).bumps).toEqual([]);
  });
});

test("an image of the user's own is judged by its base, and is never swapped for AWS's", async () => {
  const region = outside.account.region('eu-west-1');
  const id = region.imageId({
    amiType: 'AL2023_x86_64_STANDARD',
    kubernetesVersion: '1.35',
    releaseVersion: '1.35.0-20260114',
  });
  const own = region.addImage({ name: 'golden', createdAt: '2026-07-13T00:00:00Z', source: { id } });
  const { report, bumps } = await pins({ 'class.yaml': nodeClass(`id: ${own.id}`) }, { write: true });
  expect([report.findings, bumps]).toMatchObject([
    [{ check: 'ami-behind', daysBehind: 185, fix: expect.stringMatching(/^Build a new image on the current base/) }],
    [],
  ]);
});
