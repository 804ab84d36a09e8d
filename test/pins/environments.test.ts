import { addon, cluster, eksctl, nodeClass, nodeGroup, pins } from './repo';

const like = (pattern) => expect.stringMatching(pattern);
const bump = (files, options = {}) => pins(files, { write: true, minor: true, ...options });
const moved = ({ report }) => report.bumps.filter(({ minor }) => minor).map(({ file, line }) => `${file}:${line}`);
const named = (name, version = '1.34', more = '') => eksctl(`"${version}"`, more).replace('prod', name);
const ROOT = `variable "v" {}\n${cluster('var.v')}`;

test('each run takes one environment forward, and production last, before any goes further', async () => {
  const v = 'v = "1.33"';
  const first = await bump({ 'main.tf': ROOT, 'prod.tfvars': v, 'staging.tfvars': v, 'dev.tfvars': v });
  const runs = [first, await bump(first.cwd), await bump(first.cwd), await bump(first.cwd)];
  expect(runs.map(moved)).toEqual([['dev.tfvars:1'], ['staging.tfvars:1'], ['prod.tfvars:1'], ['dev.tfvars:1']]);
});

test.each([
  ['folders', { 'prod/main.tf': cluster('"1.34"'), 'qa/main.tf': cluster('"1.34"') }, ['qa/main.tf:2']],
  ['cluster names', { 'a.yaml': named('shop-prod'), 'b.yaml': named('shop-nonprod') }, ['b.yaml:5']],
  [
    'tags',
    { 'a.yaml': named('a', '1.34', '  tags: { env: prod }'), 'b.yaml': named('b', '1.34', '  tags: { Env: dev }') },
    ['b.yaml:5'],
  ],
  [
    'workspaces',
    { 'main.tf': `locals {\n v = {\n prod = "1.34"\n dev = "1.34"\n }\n}\n${cluster('local.v[terraform.workspace]')}` },
    ['main.tf:4'],
  ],
  ['regions of one stage', { 'prod-us.yaml': named('a'), 'prod-eu.yaml': named('b') }, ['prod-eu.yaml:5']],
  [
    'one folder of clusters',
    { 'dev/a.yaml': named('a'), 'dev/b.yaml': named('b'), 'prod/a.yaml': named('c') },
    ['dev/a.yaml:5', 'dev/b.yaml:5'],
  ],
])('environments are told apart by %s', async (_, files, places) => {
  expect(moved(await bump(files))).toEqual(places);
});

test('where no name tells which is production, none moves until a path is given', async () => {
  const files = { 'blue.yaml': named('a'), 'green.yaml': named('b') };
  expect((await bump(files)).held).toEqual(Array(2).fill(like(/no name says which of these is production/)));
  expect(moved(await bump(files, { paths: ['green.yaml'] }))).toEqual(['green.yaml:5']);
});

test.each([
  [
    'a module',
    {
      'm/main.tf': cluster('"1.34"'),
      'dev/main.tf': 'module "k" { source = "../m" }',
      'prod/main.tf': 'module "k" { source = "../m" }',
    },
  ],
  [
    'one root',
    {
      'main.tf': `variable "a" {}\n${cluster('"1.34"').replace('"prod"', '"shop"')}`,
      'dev.tfvars': 'a = 1',
      'prod.tfvars': 'a = 2',
    },
  ],
])('a version that dev and production share through %s is held', async (_, files) => {
  expect((await bump(files)).held).toEqual([like(/dev and prod share it/)]);
});

test.each([
  ['is stuck', { 'dev/main.tf': cluster('"1.34"') + nodeGroup('release_version = var.r') }],
  ['must be moved by hand', { 'dev/stack.ts': 'version: KubernetesVersion.V1_34' }],
])('production waits while dev %s', async (_, dev) => {
  const found = await bump({ ...dev, 'prod/main.tf': cluster('"1.34"') });
  expect([moved(found), found.held[1]]).toEqual([[], like(/^prod\/main.tf:2 .*dev goes first/)]);
});

describe('with rollout waves', () => {
  const waves = [{ name: 'canary', match: { cluster: 'z*' } }, { name: 'rest' }];
  const files = { 'a.yaml': named('a'), 'b.yaml': named('b'), 'y.yaml': named('z1'), 'z.yaml': named('z2') };
  const settings = { rollout: { waves } };

  test('the first wave moves as one, or else the wave that is named', async () => {
    expect(moved(await bump(files, { settings }))).toEqual(['y.yaml:5', 'z.yaml:5']);
    expect(moved(await bump(files, { settings, wave: 'rest' }))).toEqual(['a.yaml:5', 'b.yaml:5']);
  });

  test('a wave that holds production and dev moves dev alone', async () => {
    expect(moved(await bump({ 'a.yaml': named('z-prod'), 'b.yaml': named('z-dev') }, { settings }))).toEqual([
      'b.yaml:5',
    ]);
  });

  test('that match by account place no cluster, since files name none', async () => {
    const byAccount = { rollout: { waves: [{ name: 'first', match: { account: '111122223333' } }, { name: 'rest' }] } };
    expect(moved(await bump(files, { settings: byAccount, wave: 'rest' }))).toEqual([]);
  });
});

describe('what is declared apart from its cluster', () => {
  const image = (minor) => nodeClass(`name: amazon-eks-node-al2023-x86_64-standard-${minor}-*`);

  test("moves with its own environment's", async () => {
    const found = await bump({
      'clusters/dev.yaml': named('a'),
      'clusters/prod.yaml': named('b'),
      'k8s/dev/class.yaml': nodeClass('alias: al2023@v20251029'),
      'k8s/prod/class.yaml': image('1.34'),
    });
    expect(moved(found)).toEqual(['clusters/dev.yaml:5', 'k8s/dev/class.yaml:6']);
  });

  test('holds the cluster when it lies outside the paths given', async () => {
    const found = await bump({ 'infra/eks.yaml': named('a'), 'k8s/class.yaml': image('1.34') }, { paths: ['infra'] });
    expect([found.bumps, found.held]).toEqual([
      [],
      [like(/moves with k8s\/class.yaml:6: its file is not under the paths/)],
    ]);
  });

  test('as a pattern of names moves to the pattern of the next minor', async () => {
    expect((await bump({ 'eks.yaml': named('a'), 'class.yaml': image('1.34') })).read('class.yaml')).toBe(
      image('1.35'),
    );
  });

  test('and only may be its add-on holds it, and is not edited', async () => {
    const apart = addon('coredns', 'v1.11.4-eksbuild.2').replace('aws_eks_cluster.this.id', 'var.name');
    const found = await bump({ 'a/main.tf': cluster('"1.34"'), 'b/main.tf': apart });
    expect([found.bumps, found.held]).toEqual([[], [like(/^a\/main.tf:2 b\/main.tf:2 may belong to it/)]]);
  });

  test.each([
    ['an alias', { 'class.yaml': nodeClass('alias: ${ALIAS}') }],
    ['an image of its own', { 'build.json': '{ "source_ami": "hardened-eks-1.34-*" }' }],
  ])('holds it while %s is unchecked', async (_, files) => {
    expect(moved(await bump({ 'eks.yaml': named('a'), ...files }))).toEqual([]);
  });
});
