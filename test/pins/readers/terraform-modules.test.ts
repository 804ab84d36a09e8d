import { cluster, eksModule, pins } from '../repo';

const find = (files, options = {}) =>
  pins(typeof files === 'string' ? { 'main.tf': files } : files, { offline: true, ...options });
const variable = (name, body = '') => `variable "${name}" {\n  ${body}\n}\n`;

describe('modules', () => {
  const inner =
    variable('v', 'default = "1.29"') + cluster('var.v') + 'output "name" { value = aws_eks_cluster.this.name }';

  test('pass their arguments down, so that an overridden default is no pin', async () => {
    const found = await find({ 'prod/main.tf': 'module "k" {\n source = "../m"\n v = "1.35"\n}', 'm/main.tf': inner });
    expect(found.report.pins).toEqual([
      { file: 'prod/main.tf', line: 3, kind: 'eks-version', value: '1.35', usedBy: ['module.k.aws_eks_cluster.this'] },
    ]);
  });

  test('outside the paths given are read, and not edited', async () => {
    const found = await find(
      { 'prod/main.tf': 'module "k" { source = "../m" }', 'm/main.tf': inner },
      { paths: ['prod'], minor: true },
    );
    expect(found.held).toEqual(['m/main.tf:2 its file is not under the paths given']);
  });

  test("tie a node group to another module's cluster through its output", async () => {
    const group =
      'resource "aws_eks_node_group" "g" {\n release_version = "1.34.9-20260714"\n cluster_name = module.k.name\n}';
    const found = await find({
      'main.tf': `${group}\nmodule "k" {\n source = "./m"\n v = "1.35"\n}`,
      'm/main.tf': inner,
    });
    expect(found.findings).toEqual(['main.tf:2 pin-invalid critical']);
  });

  test('that call themselves are refused', async () => {
    const found = await find(`module "a" { source = "./" }\nmodule "b" { source = "./" }\n${cluster('"1.35"')}`);
    expect(found.values).toEqual(['1.35']);
    expect(found.unchecked).toContainEqual(expect.stringMatching(/too many combinations or levels/));
  });

  test('that cannot be read are unchecked when they take a Kubernetes version', async () => {
    const found = await find(
      'module "k" {\n source = "git::https://me:secret@example.com/k.git?ref=v1"\n cluster_version = "1.30"\n}',
    );
    expect(found.unchecked).toEqual([
      'main.tf:3 cluster_version goes to the module git::https://example.com/k.git, which is not understood',
    ]);
  });

  test.each([
    'terraform-aws-modules/eks/aws',
    'registry.opentofu.org/terraform-aws-modules/eks/aws',
    'git::https://github.com/terraform-aws-modules/terraform-aws-eks.git?ref=v20.8.5',
    'git@github.com:terraform-aws-modules/terraform-aws-eks',
  ])('from %s are the EKS module', async (source) => {
    expect((await find(`module "k" {\n source = "${source}"\n cluster_version = "1.35"\n}`)).values).toEqual(['1.35']);
  });

  test.each([
    ['17.24.0', 'cluster_version', 'node_groups', 'node_groups_defaults', 'cluster_addons'],
    ['~> 20.31', 'cluster_version', 'eks_managed_node_groups', 'eks_managed_node_group_defaults', 'cluster_addons'],
  ])('of version %s give their groups, defaults and add-ons', async (version, input, groups, defaults, addons) => {
    const found = await find(
      eksModule(
        version,
        `${input} = "1.35"
        ${defaults} = { ami_release_version = "1.35.5-20260610" }
        ${groups} = { a = {}, b = {}, c = { ami_release_version = "1.35.6-20260714" } }
        ${addons} = { coredns = { addon_version = "v1.13.2-eksbuild.9" }, vpc-cni = { most_recent = true } }`,
      ),
    );
    expect(found.report.pins.map(({ value, usedBy }) => [value, usedBy.length])).toEqual([
      ['1.35', 1],
      ['1.35.5-20260610', 2],
      ['1.35.6-20260714', 1],
      ['v1.13.2-eksbuild.9', 1],
    ]);
    expect(found.findings).toEqual([]);
  });
});
