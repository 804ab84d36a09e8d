import { folderWith } from '../../cli/run';
import { cluster, nodeClass, nodeGroup, pins } from '../repo';

const like = (pattern) => expect.stringMatching(pattern);
const find = (files, options = {}) => pins(files, { offline: true, ...options });
const MODULE = `variable "v" {\n  default = "1.30"\n}\n${cluster('var.v')}`;

test.each([
  ['jsondecode(file("v.json")).v', { 'v.json': '{\n"v": "1.34" }' }, ['v.json:2']],
  ['trimspace(file("${path.module}/VERSION"))', { VERSION: '1.34\n' }, ['VERSION:1']],
  [
    'yamldecode(file("${path.root}/env/${terraform.workspace == "a" ? "a" : "b"}.yaml")).v',
    { 'env/a.yaml': 'v: "1.34"', 'env/b.yaml': 'v: "1.34"' },
    ['env/a.yaml:1', 'env/b.yaml:1'],
  ],
  [
    'yamldecode(templatefile("v.tftpl", { v = "1.34" })).v',
    { 'v.tftpl': '%{ if true ~}\nv: ${v}\nw: [${v}]\n%{ endif ~}' },
    ['main.tf:2'],
  ],
  [
    '[for f in fileset(path.module, "c/*.yaml") : yamldecode(file(f))][terraform.workspace].v',
    { 'c/a.yaml': 'v: "1.34"', 'c/b.yaml': 'v: "1.34"' },
    ['c/a.yaml:1', 'c/b.yaml:1'],
  ],
])('%s is followed into its file', async (expression, files, places) => {
  const found = await find({ 'main.tf': cluster(expression), ...files });
  expect([found.pins, found.unchecked]).toEqual([places.map((place) => `${place} eks-version 1.34`), []]);
});

test.each([
  ['does not parse', () => 'v.yaml', /at v.yaml:1, the file does not parse/],
  [
    'is outside the repository',
    () => `${folderWith({ 'v.yaml': 'v: secret' })}/v.yaml`,
    /v.yaml is outside the repository$/,
  ],
])('a file that %s is unchecked', async (_, path, reason) => {
  const found = await find({ 'main.tf': cluster(`yamldecode(file("${path()}")).v`), 'v.yaml': 'v: [' });
  expect([found.pins, found.unchecked]).toEqual([[], [like(reason)]]);
});

test('an alias whose release alone is a variable is edited where that is set', async () => {
  const body = `resource "kubectl_manifest" "a" {\n yaml_body = <<-E\n${nodeClass('alias: "al2023@${var.release}"')}E\n}`;
  const found = await pins(
    { 'main.tf': `variable "release" {}\n${body}`, 'a.tfvars': 'release = "v20260610"' },
    { write: true },
  );
  expect([found.read('a.tfvars'), found.pins]).toEqual([
    'release = "v20260714"',
    ['a.tfvars:1 eks-ami-release al2023@v20260714'],
  ]);
});

test('an image that is looked up by name moves to the name of the new release', async () => {
  const text = (
    release,
  ) => `data "aws_ami" "a" {\n filter {\n name = "name"\n values = ["amazon-eks-node-al2023-x86_64-standard-1.35-${release}"]\n }\n}
    resource "aws_launch_template" "t" { image_id = data.aws_ami.a.id }
    ${cluster('"1.35"')}${nodeGroup('launch_template { id = aws_launch_template.t.id }')}`;
  expect((await pins({ 'main.tf': text('v20260610') }, { write: true })).read('main.tf')).toBe(text('v20260714'));
});

test("a pattern of names that takes the cluster's version is no pin", async () => {
  const term = 'name: amazon-eks-node-al2023-x86_64-standard-${aws_eks_cluster.this.version}-*';
  const found = await find(
    { 'main.tf': `${cluster('"1.34"')}resource "kubectl_manifest" "a" {\n yaml_body = <<E\n${nodeClass(term)}E\n}` },
    { minor: true },
  );
  expect([found.values, found.unchecked, found.bumps]).toEqual([['1.34'], [], ['1.34 > 1.35']]);
});

test("a Cloud Posse node group goes with its cluster's module", async () => {
  const found = await find({
    'main.tf': `module "k" {\n source = "cloudposse/eks-cluster/aws"\n kubernetes_version = "1.35"\n}
      module "g" {\n source = "cloudposse/eks-node-group/aws"\n cluster_name = module.k.eks_cluster_id\n ami_release_version = ["1.34.9-20260714"]\n}`,
  });
  expect(found.findings).toEqual(['main.tf:8 pin-invalid critical']);
});

test.each([
  ['example.com/platform/base', 'eks_version', '', ['eks-version']],
  ['example.com/platform/gke', 'kubernetes_version', '', ['gke-version']],
  ['example.com/platform/aks', 'kubernetes_cluster_version', 'provider "azurerm" {}', ['aks-version']],
  ['example.com/platform/aks', 'kubernetes_cluster_version', '', []],
  ['example.com/v3//kubernetes_cluster', 'kubernetes_version', 'provider "azurerm" {}', ['aks-version']],
  ['example.com/platform/eks-addons', 'cluster_version', '', []],
])('the remote module %s with %s and %j has the pins %j, or is unchecked', async (source, input, more, kinds) => {
  const { report } = await find({ 'main.tf': `module "k" {\n source = "${source}"\n ${input} = "1.35"\n}\n${more}` });
  expect([report.pins.map(({ kind }) => kind), report.unchecked.length]).toEqual([kinds, 1 - kinds.length]);
});

describe('a Terragrunt unit', () => {
  const SOURCE = 'terraform {\n  source = "${get_repo_root()}/modules//eks"\n}\n';
  const INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';
  const generate = (path, contents) => `generate "g" {\n path = "${path}"\n contents = <<E\n${contents}\nE\n}\n`;

  test.each([
    ['an included file', INCLUDE, { 'root.hcl': `${SOURCE}inputs = { v = "1.34" }` }, 'root.hcl:4'],
    [
      'its own inputs first',
      `${INCLUDE}inputs = { v = "1.34" }`,
      { 'root.hcl': `${SOURCE}inputs = { v = "1.31" }` },
      'live/a/terragrunt.hcl:4',
    ],
    [
      'an exposed include',
      `${INCLUDE}inputs = { v = include.root.locals.v }`,
      { 'root.hcl': `${SOURCE}locals { v = "1.34" }` },
      'root.hcl:4',
    ],
    [
      'a file that it reads',
      `${SOURCE}locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }\ninputs = merge(local.env.locals, {})`,
      { 'live/env.hcl': 'locals { v = "1.34" }' },
      'live/env.hcl:1',
    ],
    [
      'YAML',
      `${SOURCE}inputs = yamldecode(file("\${get_terragrunt_dir()}/v.yaml"))`,
      { 'live/a/v.yaml': 'v: "1.34"' },
      'live/a/v.yaml:1',
    ],
    [
      'a var file beside it',
      `${SOURCE}inputs = { v = "1.31" }`,
      { 'live/a/terraform.tfvars': 'v = "1.34"' },
      'live/a/terraform.tfvars:1',
    ],
    [
      'a var file that it passes',
      SOURCE.replace(/}\n$/, 'extra_arguments "a" { required_var_files = ["../a.tfvars"] }\n}'),
      { 'live/a.tfvars': 'v = "1.34"' },
      'live/a.tfvars:1',
    ],
    [
      'a variable that it generates',
      SOURCE + generate('v.tf', 'variable "v" { default = "1.34" }'),
      {},
      'live/a/terragrunt.hcl:7',
    ],
    [
      'a var file that it generates',
      `${SOURCE}locals { v = "1.34" }\n${generate('a.auto.tfvars', 'v = "${local.v}"')}`,
      {},
      'live/a/terragrunt.hcl:4',
    ],
  ])('takes a version from %s', async (_, unit, files, place) => {
    const found = await find(
      { 'modules/eks/main.tf': MODULE, 'live/a/terragrunt.hcl': unit, ...files },
      { write: true, minor: true },
    );
    expect([found.pins, found.unchecked, found.read('modules/eks/main.tf')]).toEqual([
      [`${place} eks-version 1.35`],
      [],
      MODULE,
    ]);
  });

  test('does not edit what the environment may replace', async () => {
    const found = await find(
      { 'modules/eks/main.tf': MODULE, 'a/terragrunt.hcl': `${SOURCE}inputs = { v = get_env("V", "1.34") }` },
      { minor: true },
    );
    expect(found.held).toEqual(['a/terragrunt.hcl:4 it is used only while V is not in the environment']);
  });

  test.each([
    [
      "takes another unit's output",
      `${SOURCE}inputs = { v = dependency.a.outputs.v }`,
      /known only when Terragrunt runs/,
    ],
    [
      'includes itself',
      `${SOURCE}locals { a = read_terragrunt_config("terragrunt.hcl") }\ninputs = local.a.inputs`,
      /too many/,
    ],
    ['includes a file that is missing', SOURCE + INCLUDE, /no folder above has root.hcl/],
    ['does not parse', 'inputs = {', /does not parse/],
  ])('that %s is unchecked', async (_, unit, reason) => {
    expect((await find({ 'modules/eks/main.tf': MODULE, 'a/terragrunt.hcl': unit })).unchecked).toContainEqual(
      like(reason),
    );
  });
});
