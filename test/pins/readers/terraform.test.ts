import { addon, cluster, eksModule, nodeClass, nodeGroup, pins } from '../repo';

const find = (files, options = {}) =>
  pins(typeof files === 'string' ? { 'main.tf': files } : files, { offline: true, ...options });
const variable = (name, body = '') => `variable "${name}" {\n  ${body}\n}\n`;
const MAPS = 'locals {\n  v = { dev = "1.35", prod = "1.34" }\n  one = "1.33"\n  none = null\n}\n';

describe('an expression', () => {
  test.each([
    ['local.one', ['1.33']],
    ['"${local.one}"', ['1.33']],
    ['local.v["prod"]', ['1.34']],
    ['local.v[terraform.workspace]', ['1.35', '1.34']],
    ['lookup(local.v, terraform.workspace, "1.32")', ['1.35', '1.34', '1.32']],
    ['lookup(local.v, "dev", "1.32")', ['1.35']],
    ['lookup(local.v, "qa", local.one)', ['1.33']],
    ['try(local.v.qa, local.v.prod, "1.32")', ['1.34']],
    ['try(local.v[terraform.workspace], local.one)', ['1.35', '1.34', '1.33']],
    ['coalesce(local.none, "", local.one)', ['1.33']],
    ['merge(local.v, { prod = "1.36" }).prod', ['1.36']],
    ['merge([local.v, { qa = "1.36" }]...)["dev"]', ['1.35']],
    ['terraform.workspace == "prod" ? local.v.prod : local.one', ['1.34', '1.33']],
    ['local.none != null && !false ? "1.31" : (local.one)', ['1.33']],
    ['{ for k, v in local.v : upper(k) => v if k != "dev" }[terraform.workspace]', ['1.34']],
    ['one([{ v = "1.36" }][*].v)', ['1.36']],
    ['values(local.v).1', ['1.34']],
    ['element(values(local.v), 1)', ['1.34']],
    ['trimspace(<<-EOT\n    1.36\n  EOT\n  )', ['1.36']],
    ['/* was "1.29" */ tostring(1.36) # not "1.28"', ['1.36']],
  ])('%s is followed to its literals', async (expression, values) => {
    const found = await find(MAPS + cluster(expression));
    expect([found.values, found.unchecked]).toEqual([values, []]);
  });

  test.each([
    ['var.version', /var.version is not declared/],
    ['data.terraform_remote_state.x.outputs.version', /known only when Terraform runs/],
    ['yamldecode(file("v.yaml")).version', /yamldecode\(\) is not evaluated/],
    ['local.v.qa', /there is no "qa"/],
    ['local.a', /refers to itself/],
    ['local.v', /it is a map/],
    ['lookup(var.versions, "prod", "1.30")', /not declared/],
  ])('%s is unchecked, and not guessed', async (expression, reason) => {
    const found = await find(`${MAPS}locals {\n a = local.b\n b = local.a\n}\n${cluster(expression)}`);
    expect([found.pins, found.unchecked]).toEqual([[], [expect.stringMatching(reason)]]);
  });

  test('that is put together from parts is judged, and not edited', async () => {
    const found = await find(`locals { m = 32 }\n${cluster('"1.${local.m}"')}`, { minor: true });
    expect([found.findings, found.bumps]).toEqual([['main.tf:3 version-support warning'], []]);
    expect(found.held).toEqual([expect.stringMatching(/put together from parts/)]);
  });

  test('that asks AWS for the newest release is neither a pin nor a gap', async () => {
    const name =
      '/aws/service/eks/optimized-ami/${aws_eks_cluster.this.version}/amazon-linux-2023/x86_64/standard/recommended/release_version';
    const data = `data "aws_ssm_parameter" "r" { name = "${name}" }\n`;
    const found = await find(
      cluster('"1.35"') + data + nodeGroup('release_version = nonsensitive(data.aws_ssm_parameter.r.value)'),
    );
    expect([found.values, found.findings, found.unchecked]).toEqual([['1.35'], [], []]);
  });
});

describe('variables', () => {
  const main = variable('v', 'default = "1.33"') + cluster('var.v');

  test('are read from the default and from tfvars files anywhere in the tree', async () => {
    const files = {
      'infra/main.tf': main,
      'env/prod.tfvars': '\nv = "1.34"',
      'infra/vars/dev.tfvars.json': '{\n\t"v": "1.35"\n}',
    };
    expect((await find(files)).pins).toEqual([
      'env/prod.tfvars:2 eks-version 1.34',
      'infra/main.tf:2 eks-version 1.33',
      'infra/vars/dev.tfvars.json:2 eks-version 1.35',
    ]);
  });

  test('lose their default to the files that Terraform always loads', async () => {
    const found = await find({ 'main.tf': main, 'terraform.tfvars': 'v = "1.34"', 'a.auto.tfvars': 'v = "1.35"' });
    expect(found.values).toEqual(['1.35']);
  });

  test("of a database's stack are not taken for the cluster's", async () => {
    const found = await find({
      'eks/main.tf': main,
      'rds/main.tf': variable('v'),
      'rds/env/prod.tfvars': 'v = "15.4"',
    });
    expect(found.values).toEqual(['1.33']);
  });

  test("keep each environment's release with its own version, also across layered files", async () => {
    const found = await find({
      'main.tf':
        variable('v') +
        variable('r') +
        variable('t') +
        cluster('var.v') +
        nodeGroup('release_version = var.r\nami_type = var.t'),
      'common.tfvars': 't = "AL2023_ARM_64_STANDARD"',
      'dev.tfvars': 'v = "1.35"\nr = "1.35.6-20260714"',
      'prod.tfvars': 'v = "1.34"\nr = "1.35.5-20260610"',
    });
    expect(found.findings).toEqual(['prod.tfvars:2 pin-invalid critical']);
    expect(found.unchecked).toEqual([expect.stringMatching(/^dev.tfvars:2 AMI releases come from AWS/)]);
  });

  test("keep each workspace's release with its own version", async () => {
    const releases = 'locals { r = { prod = "1.34.9-20260714", dev = "1.35.6-20260714" } }\n';
    const group = nodeGroup('release_version = local.r[terraform.workspace]');
    const found = await find(MAPS + releases + cluster('local.v[terraform.workspace]') + group);
    expect([found.values.length, found.findings]).toEqual([4, []]);
  });

  test('take the defaults of optional attributes', async () => {
    const declared = variable(
      'c',
      'type = map(object({ v = optional(string, "1.34") }))\ndefault = { a = {}, b = { v = "1.35" } }',
    );
    expect((await find(declared + cluster('each.value.v', 'for_each = var.c'))).values).toEqual(['1.34', '1.35']);
  });

  test('without a value are unchecked, as is a version that no module declares', async () => {
    const found = await find({
      'main.tf': variable('v') + cluster('var.v'),
      'x/prod.tfvars': 'cluster_version = "1.30"',
    });
    expect(found.unchecked).toEqual([
      expect.stringMatching(/^main.tf:5 .*var.v has no default/),
      expect.stringMatching(/^x\/prod.tfvars:1 no module/),
    ]);
  });

  test('are resolved when only the tfvars file is named', async () => {
    const files = { 'infra/main.tf': main, 'env/prod.tfvars': 'v = "1.34"', 'env/dev.tfvars': 'v = "1.35"' };
    expect((await find(files, { paths: ['env/prod.tfvars'] })).values).toEqual(['1.34']);
  });
});

test('for_each over a comprehension gives each add-on its own pin', async () => {
  const found =
    await find(`${variable('addons', 'default = [{ name = "coredns", version = "v1.1.1-eksbuild.1" }, { name = "vpc-cni", version = "v1.2.2-eksbuild.1" }]')}
    resource "aws_eks_addon" "all" {
      for_each      = { for addon in var.addons : addon.name => addon }
      addon_name    = each.key
      addon_version = each.value.version
    }`);
  expect(found.report.pins.map(({ usedBy }) => usedBy)).toEqual([
    ['aws_eks_addon.all["coredns"]'],
    ['aws_eks_addon.all["vpc-cni"]'],
  ]);
});

test('one literal that feeds several resources is one pin and one finding', async () => {
  const found = await find(
    `locals { v = "1.32" }\n${cluster('local.v')}${nodeGroup('version = local.v')}${nodeGroup('version = aws_eks_cluster.this.version', 'b')}`,
  );
  expect(found.report.pins).toMatchObject([{ line: 1, usedBy: { length: 3 } }]);
  expect(found.findings.filter((text) => text.includes('support'))).toEqual(['main.tf:1 version-support warning']);
});

test('a resource that is switched off has no pin', async () => {
  expect(
    (await find(cluster('"1.30"', 'count = 0') + eksModule('20.0.0', 'create = false\ncluster_version = "1.30"'))).pins,
  ).toEqual([]);
});

test('comments, and module, provider, chart and database versions, are not pins', async () => {
  const found = await find(`# cluster_version = "1.29"
    terraform {
      required_providers { aws = { version = "1.30" } }
    }
    /* ${cluster('"1.28"')} */
    module "db" {
      source          = "terraform-aws-modules/rds-aurora/aws"
      version         = "1.31"
      cluster_version = "15.4"
    }
    resource "helm_release" "x" { version = "1.32" }`);
  expect([found.pins, found.unchecked]).toEqual([[], []]);
});

test("a launch template's image is its node group's pin, through a dynamic block too", async () => {
  const template = 'resource "aws_launch_template" "t" { image_id = "ami-0c099795affa953de" }\n';
  const block =
    'dynamic "launch_template" {\n for_each = [aws_launch_template.t]\n content { id = launch_template.value.id }\n}';
  const found = await find(template + cluster('"1.35"') + nodeGroup(block));
  expect([found.pins[0], found.findings]).toEqual(['main.tf:1 ami-id ami-0c099795affa953de', []]);
});

test('.tofu replaces .tf of the same name, and an override file wins', async () => {
  const files = {
    'a/main.tf': cluster('"1.30"'),
    'a/main.tofu': cluster('"1.35"'),
    'b/main.tf': cluster('"1.31"'),
    'b/a_override.tf': cluster('"1.36"'),
  };
  expect((await find(files)).values).toEqual(['1.35', '1.36']);
});

test('.tf.json is read, with its interpolations, and edited in place', async () => {
  const json = JSON.stringify(
    {
      locals: { v: { a: '1.34' } },
      resource: { aws_eks_cluster: { a: { version: '${local.v["a"]}' }, b: [{ version: '1.35' }] } },
    },
    null,
    2,
  );
  const found = await find({ 'main.tf.json': json }, { write: true, minor: true });
  expect(found.read('main.tf.json')).toBe(json.replace('1.35', '1.36').replace('1.34', '1.35'));
});

test('manifests inside Terraform are read', async () => {
  const found =
    await find(`resource "kubectl_manifest" "a" {\n yaml_body = <<-YAML\n${nodeClass('alias: al2023@v20260610')}  role: \${var.role}\nYAML\n}
    resource "kubernetes_manifest" "b" {
      manifest = { apiVersion = "upgrade.cattle.io/v1", kind = "Plan", spec = { version = "v1.35.1+k3s1" } }
    }`);
  expect(found.pins).toEqual(['main.tf:8 eks-ami-release al2023@v20260610', 'main.tf:13 k3s-version v1.35.1+k3s1']);
});

test('GKE and AKS give their clusters and pools, as resources and as modules', async () => {
  const found = await find(`data "google_container_engine_versions" "v" { version_prefix = "1.35." }
    resource "google_container_cluster" "a" { min_master_version = data.google_container_engine_versions.v.latest_master_version }
    resource "google_container_cluster" "b" { min_master_version = "latest" }
    resource "google_container_node_pool" "a" { version = "1.34.1-gke.100" }
    resource "azurerm_kubernetes_cluster" "a" {
      kubernetes_version = "1.35.2"
      default_node_pool { orchestrator_version = "1.34" }
    }
    resource "azurerm_kubernetes_cluster_node_pool" "a" {
      orchestrator_version  = "1.36"
      kubernetes_cluster_id = azurerm_kubernetes_cluster.a.id
    }
    module "g" {
      source     = "terraform-google-modules/kubernetes-engine/google//modules/private-cluster"
      version    = "1.30"
      node_pools = [{ version = "1.36" }]
    }`);
  expect(found.report.pins.map(({ kind, value }) => `${kind.slice(0, 3)} ${value}`)).toEqual([
    'gke 1.35.',
    'gke 1.34.1-gke.100',
    'aks 1.35.2',
    'aks 1.34',
    'aks 1.36',
    'gke 1.36',
  ]);
  expect(found.findings).toContain('main.tf:10 pin-invalid critical');
});

test('an add-on in another stack finds its cluster by name', async () => {
  const apart = addon('coredns', 'v1.12.4-eksbuild.1').replace('aws_eks_cluster.this.id', '"prod"');
  expect((await pins({ 'a/main.tf': cluster('"1.35"'), 'b/main.tf': apart })).findings).toEqual([
    'b/main.tf:2 addon-behind info',
  ]);
});
