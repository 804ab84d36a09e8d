import { cluster, eksctl, pins } from './repo';

const like = (pattern) => expect.stringMatching(pattern);
const bump = (files, options = {}) => pins(files, { offline: true, minor: true, ...options });
const stack = (more = '') => `variable "eks_version" {\n  default = "1.34"\n${more}\n}\n${cluster('var.eks_version')}`;
const CIPHERTEXT = Buffer.from('\0GITCRYPT\0\xff\x80', 'latin1');

test('a default that nothing overrides is edited', async () => {
  expect((await bump({ 'main.tf': stack(), 'ci.sh': '# TF_VAR_eks_version=1.33\nterraform apply' })).bumps).toEqual([
    '1.34 > 1.35',
  ]);
});

test.each([
  ['the environment', { 'ci.yaml': 'env:\n  TF_VAR_eks_version: ${{ inputs.v }}' }, /which ci.yaml:2 sets too/],
  ['a flag', { Makefile: 'up:\n\tterraform apply -var="eks_version=$(V)"' }, /which Makefile:2 sets too/],
  ['a key of the same name', { 'a.json': '{ "eksVersion": "1.33" }' }, /which a.json:1 sets too/],
  ['an ignored var file', { '.gitignore': '*.tfvars', 'terraform.tfvars': 'a = 1' }, /terraform.tfvars may set/],
  ['an encrypted var file', { 'env/secret.tfvars': CIPHERTEXT }, /env\/secret.tfvars may set/],
  [
    'each var file',
    { 'prod.tfvars': 'eks_version = "1.36"', 'tags.tfvars': 'a = 1' },
    /each environment's tfvars file sets/,
  ],
])('a default that %s may override is held', async (_, files, reason) => {
  const found = await bump({ 'main.tf': stack(), ...files });
  expect([found.bumps, found.held.find((one) => one.startsWith('main.tf:2'))]).toEqual([[], like(reason)]);
});

test('an encrypted var file is unchecked where a version could come from it, and nowhere else', async () => {
  const unchecked = async (main) => (await bump({ 'main.tf': main, 'secret.tfvars': CIPHERTEXT })).unchecked;
  expect([await unchecked(stack()), await unchecked(cluster('"1.35"'))]).toEqual([
    ['secret.tfvars:1 the file is encrypted: run git-crypt unlock'],
    [],
  ]);
});

test('a version that a flag passes is a pin of the kind of its variable', async () => {
  const found = await bump({
    'main.tf': stack().replaceAll('eks_version', 'v'),
    'up.sh': 'terraform apply -var v=1.29',
  });
  expect([found.pins[1], found.bumps]).toEqual(['up.sh:1 eks-version 1.29', []]);
});

test.each([
  ['the default of a module without a caller', { 'modules/eks/main.tf': stack() }, /has no caller/],
  [
    'a version under ignore_changes',
    { 'main.tf': cluster('"1.34"', 'lifecycle { ignore_changes = [version] }') },
    /ignore_changes/,
  ],
  [
    'a version that a validation would refuse',
    { 'main.tf': stack('validation { condition = contains(["1.33", "1.34"], var.eks_version) }') },
    /validation of var.eks_version/,
  ],
  [
    "an unknown module's input",
    { 'main.tf': 'module "k" {\n source = "example.com/eks-base/aws"\n cluster_version = "1.34"\n}' },
    /not understood/,
  ],
  ['a CDK version', { 'a.ts': 'version: KubernetesVersion.of("1.34") // patchwatch: eks-version' }, /kubectl layer/],
])('%s is held', async (_, files, reason) => {
  const found = await bump(files);
  expect([found.values, found.bumps, found.held]).toEqual([['1.34'], [], [like(reason)]]);
});

test('a validation that lists the next minor lets it move', async () => {
  const found = await bump({
    'main.tf': stack('validation { condition = contains(["1.34", "1.35"], var.eks_version) }'),
  });
  expect([found.bumps, found.unchecked]).toEqual([['1.34 > 1.35'], []]);
});

test("eksctl's short add-on version stays as short", async () => {
  const found = await pins({ 'a.yaml': eksctl('"1.35"', 'addons:\n  - { name: coredns, version: 1.12.4 }') });
  expect(found.bumps).toEqual(['1.12.4 > 1.13.2']);
});

test('a finding does not offer --write for a pin that is held', async () => {
  const { report } = await bump({ 'main.tf': cluster('"1.29"', 'lifecycle { ignore_changes = all }') });
  expect(report.findings[0].fix).toBe('Move to 1.30, one minor at a time.');
});

test.each([
  ['eks-addon kube-proxy', /^v1\.35\./],
  ['eks-addon because it is ours', /^v1\.13\./],
])('the comment "%s" decides which add-on it is, if it names one', async (comment, value) => {
  const files = {
    'a.yaml': eksctl('"1.35"'),
    'b.yaml': `coredns:\n  version: v1.11.4-eksbuild.2 # patchwatch: ${comment}`,
  };
  expect((await pins(files, { write: true })).values[1]).toMatch(value);
});
