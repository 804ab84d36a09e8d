import { addon, cluster, eksctl, nodeGroup, pins, plans } from './repo';

const find = (files, options = {}) => pins(files, { offline: true, ...options });
const like = (pattern) => expect.stringMatching(pattern);

test.each([
  ['a.env', 'EKS_CLUSTER_VERSION="1.29"', 'eks-version 1.29'],
  ['Makefile', 'EKS_VERSION ?= 1.29', 'eks-version 1.29'],
  ['up.sh', 'CLUSTER_VERSION=${1:-1.29}; eksctl create cluster', 'eks-version 1.29'],
  ['up.sh', 'eksctl create cluster \\\n  --name a \\\n  --version 1.29 \\\n  --nodes 2', 'eks-version 1.29'],
  ['up.sh', 'az aks create --kubernetes-version 1.29.2 -n a', 'aks-version 1.29.2'],
  ['up.sh', 'gcloud container clusters create a --cluster-version=1.29', 'gke-version 1.29'],
  ['up.sh', 'curl -sfL https://get.k3s.io | INSTALL_K3S_VERSION=v1.29.4+k3s1 sh -', 'k3s-version v1.29.4+k3s1'],
  ['up.sh', 'echo "K3S_VERSION=v1.29.4+k3s1" >> "$GITHUB_ENV"', 'k3s-version v1.29.4+k3s1'],
  ['.k3s-version', 'v1.29.4+k3s1', 'k3s-version v1.29.4+k3s1'],
  ['hosts.ini', '[all:vars]\nrke2_version=v1.29.4+rke2r1', 'rke2-version v1.29.4+rke2r1'],
  ['common.yaml', 'rke2::version: "1.29.9~rke2r1"', 'rke2-version 1.29.9~rke2r1'],
  ['cdk.json', '{"context":{"eksVersion":"1.29","a":"1.30"}}', 'eks-version 1.29'],
  ['Pulumi.prod.yaml', 'config:\n  eks:k8sVersion: "1.29"', 'eks-version 1.29'],
  [
    'index.ts',
    'import * as eks from "@pulumi/eks";\nconst v = config.get("k8sVersion") || "1.29";',
    'eks-version 1.29',
  ],
  ['index.ts', 'const eksVersion: string = "1.29";', 'eks-version 1.29'],
  ['index.ts', 'new CfnCluster(this, "EKS", {\n  name: "a",\n  version: "1.29",\n});', 'eks-version 1.29'],
  ['main.py', 'eks_provider.Cluster("a",\n    version="1.29")', 'eks-version 1.29'],
  ['gke.yaml', 'cluster:\n  initialclusterversion: 1.29', 'gke-version 1.29'],
  ['Pulumi.dev.yaml', 'config:\n  eks:version: "1.29"', 'eks-version 1.29'],
  ['a.mustache', '{{#on}}\neks:\n  version: "1.29"', 'eks-version 1.29'],
  [
    'chart/templates/a.yaml',
    'apiVersion: eks.services.k8s.aws/v1alpha1\nkind: Cluster\nspec:\n  version: "1.29"',
    'eks-version 1.29',
  ],
  ['.github/workflows/a.yml', 'run: eksctl create cluster\nenv:\n  EKS_VERSION: "1.29"', 'eks-version 1.29'],
  ['main.py', 'version = os.getenv("EKS_VERSION", "1.29")', 'eks-version 1.29'],
  ['main.go', 'eks.NewCluster(ctx, "a", &eks.ClusterArgs{\n\tVersion: pulumi.String("1.29"),\n})', 'eks-version 1.29'],
  ['stack.py', 'eks.Cluster(self, "a",\n    version=eks.KubernetesVersion.V1_29)', 'eks-version 1.29'],
  ['stack.ts', 'const v = KubernetesVersion.of("1.29");', 'eks-version 1.29'],
  ['stack.go', 'Version: awseks.KubernetesVersion_V1_29(),', 'eks-version 1.29'],
  ['Stack.java', '.version(KubernetesVersion.V1_29)', 'eks-version 1.29'],
  ['aks.bicep', "param kubernetesVersion string = '1.29.2'", 'aks-version 1.29.2'],
  ['eks.yaml.j2', eksctl('"1.29"'), 'eks-version 1.29'],
  ['eks.yaml', 'env:\n  - name: K8S_VERSION\n    value: "1.29"', 'eks-version 1.29'],
  ['eks.yaml', 'cluster_versions:\n  prod: "1.29"', 'eks-version 1.29'],
  ['a.yaml', 'eks:\n  version: "1.29"', 'eks-version 1.29'],
  [
    'a.yaml',
    'apiVersion: example.com/v1\nkind: EKSCluster\nspec:\n  parameters:\n    version: "1.29"',
    'eks-version 1.29',
  ],
  ['a.yaml', 'pool: 1.29.4-gke.1043002', 'gke-version 1.29.4-gke.1043002'],
  ['a.yaml', 'release: 1.34.8-20260610', 'eks-ami-release 1.34.8-20260610'],
  ['a.yaml', 'amiRelease: 1.61.0-8ef015e0', 'eks-ami-release 1.61.0-8ef015e0'],
  ['a.yaml', 'amiFamily: AL2023\namiVersion: v20260610', 'eks-ami-release al2023@v20260610'],
  ['a.yaml', 'amiSelectorName: "EKS-1-29-hardened*"', 'ami-name EKS-1-29-hardened*'],
  ['a.yaml', 'karpenter:\n  ami: ami-0c099795affa953de', 'ami-id ami-0c099795affa953de'],
  ['a.yaml', 'ssm: /aws/service/bottlerocket/aws-k8s-1.29/x86_64/latest/image_id', 'eks-version 1.29'],
  [
    'main.tf',
    'resource "helm_release" "a" {\n  values = [<<-E\n    alias: al2023@v20260610\n  E\n  ]\n}',
    'eks-ami-release al2023@v20260610',
  ],
  [
    'main.tf',
    'resource "helm_release" "a" {\n  set {\n    name = "alias"\n    value = "bottlerocket@v1.61.0"\n  }\n}',
    'eks-ami-release bottlerocket@v1.61.0',
  ],
  ['chart/templates/a.yaml', '{{- if .Values.on }}\n- alias: al2023@v20260610', 'eks-ami-release al2023@v20260610'],
])('in %s, %j is a pin, and is not edited', async (name, text, pin) => {
  const found = await pins({ [name]: text, 'chart/Chart.yaml': 'name: a' }, { write: true, minor: true });
  const line =
    text.split('\n').findLastIndex((one) => one.replace('V1_', '1.').includes(pin.replace(/.*[ @]/, ''))) + 1;
  expect([found.pins, found.read(name)]).toEqual([[`${name}:${line} ${pin}`], text]);
});

test.each([
  ['a.yaml', 'kubernetes_version: "1.29"'],
  ['talconfig.yaml', 'talosVersion: v1.7.0\nkubernetesVersion: v1.29.3'],
  ['a.yaml', 'cluster:\n  version: 1.29'],
  ['a.yaml', 'apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: KubeadmControlPlane\nspec:\n  version: v1.29.1'],
  ['a.yaml', 'on: [eks, gke]\ncluster_version: "1.29"'],
  ['a.yaml', 'image: example.com/eks/coredns:v1.11.1-eksbuild.4'],
  ['a.yaml', 'amiName: hardened-eks-1.29-${DATE}'],
  ['a.yaml', 'eks_ami_release_date: "20260610"'],
  ['a.yaml', 'node_ami_version: v20260610'],
  ['.github/workflows/a.yml', 'env:\n  EKS_VERSION: "1.29"'],
  ['a.yaml', 'apiVersion: example.com/v1\nkind: CompositeK8sCluster\nspec:\n  version: "1.29"'],
  ['a.pkr.hcl', 'name = "amazon-eks-node-${var.v}-v20260610"'],
  ['eks.env', 'AMI_ID=ami-0c099795affa953de'],
  ['a.yaml', 'version:\n  description: Kubernetes version\n  default: "1.29"'],
  ['get.sh', 'wget https://example.com/download/v1.29.4%2Bk3s1/k3s'],
  ['main.tf', 'variable "eks_version" { default = "1.29" }'],
])('in %s, %j is unchecked at its line', async (name, text) => {
  const found = await find({ [name]: text });
  expect([found.pins, found.unchecked]).toEqual([
    [],
    [like(`^${name}:${text.split('\n').length} .*"patchwatch: ignore"$`)],
  ]);
});

test.each([
  ['README.md', 'eks_version: "1.29"\nv1.29.4+k3s1'],
  ['docs/a.yaml', 'eks_version: "1.29"'],
  ['prod.tfvars.example', 'eks_version = "1.29"'],
  ['.terraform.lock.hcl', 'provider "a/kubernetes" {\n  version = "1.13.4"\n}'],
  ['src/test/resources/a.yaml', 'eks_version: "1.29"'],
  ['eks.tf', 'output "k8s_version" {\n  value = "1.29"\n}'],
  ['package.json', '{ "dependencies": { "kubernetes": "1.29.0" } }'],
  ['test/stack.test.ts', 'version: KubernetesVersion.V1_29'],
  [
    'eks.tf',
    'module "eks_cluster" {\n  source = "a/b/c"\n  version = "1.29"\n}\nprovider "kubernetes" {\n  version = "1.13"\n}',
  ],
  ['eks.tf', 'terraform {\n  required_providers {\n    kubernetes = {\n      version = "1.13.4"\n    }\n  }\n}'],
  ['eks.tf', 'resource "helm_release" "cluster" {\n  chart = "a"\n  version = "1.29"\n}'],
  ['eks.tf', 'variable "a" {\n  description = "The release, as in 1.34.8-20260610"\n}'],
  ['eks.tf', 'variable "a" {\n  description = <<E\neks_version = "1.29"\nE\n}'],
  ['eks.tf', '/*\neks_version = "1.29"\n*/\n// al2023@v20260610'],
  ['eks.tf', 'locals {\n  old = var.cluster_version == "1.29"\n}'],
  ['eks.yaml', '# eks_version: "1.29"\na: b # v1.29.4+k3s1'],
  ['eks.yaml', 'kubectl_version: 1.29.0\ncluster_autoscaler_version: 1.29.0\nhelmVersion: 1.29\ngo-version: 1.22'],
  ['eks.yaml', 'min_kubernetes_version: "1.29"\nkubeVersion: 1.29.0\nk8s_version: ">= 1.29"'],
  ['eks.yaml', 'istio:\n  version: 1.22\nredis-cluster:\n  version: 1.20\ncert-manager:\n  version: v1.14.4'],
  ['eks.yaml', 'labels:\n  app.kubernetes.io/version: 1.29.0\nimage: nginx:1.25\ntag: 1.25.3-20240101'],
  ['eks.yaml', 'chart:\n  spec:\n    chart: eks-thing\n    version: 1.29'],
  ['crd.yaml', 'alias:\n  description: |-\n    Pin one:\n    "al2023@v20240625"'],
  ['Chart.yaml', 'name: eks\nversion: 1.29.0\nappVersion: "1.29"'],
  ['.github/workflows/a.yml', 'matrix:\n  k8s_version: [1.28, 1.29]'],
  ['.github/workflows/a.yml', 'uses: helm/kind-action@v1\nenv:\n  KUBERNETES_VERSION: v1.29.2'],
  ['.github/workflows/a.yml', 'uses: jupyterhub/action-k3s-helm@v4\nwith:\n  k3s-version: v1.29.4+k3s1'],
  ['Dockerfile', 'ARG KUBERNETES_VERSION=1.29.0\nRUN curl https://dl.k8s.io/release/v$KUBERNETES_VERSION/kubectl'],
  ['terragrunt.hcl', 'dependency "eks" {\n  mock_outputs = {\n    cluster_version = "1.29"\n  }\n}'],
  ['up.sh', 'echo "Now upgrading to v1.29.4+k3s1"'],
  ['a.py', '"""\neks_version = "1.29"\n"""'],
  ['a.ts', 'if (version === KubernetesVersion.V1_29) old();\nswitch (v) { case KubernetesVersion.V1_28: }'],
  ['a.yaml', 'bastion_ami: ami-0c099795affa953de'],
  ['logo', Buffer.from('\0\x01eks_version: 1.29')],
])('in %s, %j raises nothing', async (name, text) => {
  const found = await find({ [name]: text });
  expect([found.pins, found.unchecked]).toEqual([[], []]);
});

test('a settings file takes its platform from the code that reads its key', async () => {
  const files = { 'config.env': 'K8S_VERSION=1.29', 'up.sh': 'eksctl create cluster --version "$K8S_VERSION"' };
  expect((await find(files)).pins).toEqual(['config.env:1 eks-version 1.29']);
  expect((await find({ ...files, 'b.sh': 'talosctl up $K8S_VERSION' })).pins).toEqual([]);
});

test("an add-on is judged by its name and its cluster's version, and holds that cluster back", async () => {
  const files = { 'main.tf': cluster('"1.35"'), 'addons.json': '{ "coreDnsVersion": "v1.11.4-eksbuild.2" }' };
  const found = await pins(files, { write: true, minor: true });
  expect([found.findings, found.bumps]).toEqual([['addons.json:1 addon-behind warning'], []]);
  expect(found.held).toContainEqual(like(/^main.tf:2 it moves with addons.json:1: .*"patchwatch: eks-addon"/));
});

test("a table's rows for other versions are skipped, and the row in force keeps its version", async () => {
  const table = 'locals {\n  proxy = {\n    "1.33" = "v1.33.0-eksbuild.2"\n    "1.34" = "v1.34.0-eksbuild.2"\n  }\n}\n';
  const text = table + cluster('"1.34"') + addon('kube-proxy', '${local.proxy[aws_eks_cluster.this.version]}');
  const found = await pins({ 'main.tf': text }, { minor: true });
  expect([found.values, found.report.skipped.map(({ line }) => line)]).toEqual([['v1.34.0-eksbuild.2', '1.34'], [3]]);
  expect(found.held).toEqual([like(/it is a row in a table/)]);
});

test('a file too large for the sweep is skipped, unless it is named', async () => {
  const files = { 'data.json': ' '.repeat(2 ** 21 + 1) };
  expect((await find(files)).report).toMatchObject({ unchecked: [], skipped: [{ file: 'data.json' }] });
  expect((await find(files, { paths: ['data.json'] })).unchecked).toEqual([like(/larger than 2 MiB/)]);
});

test('a file of more than 1,000 versions is refused from there on', async () => {
  const found = await find({ 'a.yaml': '- eks_version: "1.35"\n'.repeat(1500) });
  expect([found.pins.length, found.unchecked]).toEqual([1000, [like(/^a.yaml:1001 .*--exclude/)]]);
});

describe('a comment', () => {
  test.each([
    ['a.yaml', 'v: "1.34" # patchwatch: eks-version'],
    ['a.yaml', '# patchwatch: eks-version\r\n# renovate: x\r\nv: "1.34"\r\n'],
    ['a.jsonnet', "{ v: '1.34' } // patchwatch: eks-version"],
    ['a.ts', 'const v = "1.34"; /* PatchWatch:EKS_VERSION */'],
    ['a.xml', '<v>1.34</v> <!-- patchwatch: eks-version -->'],
    ['a.ini', '; patchwatch: eks-version\nv = 1.34'],
    ['Dockerfile', 'ARG V=1.34 # was 1.33, patchwatch: eks-version'],
    [
      'main.tf',
      'module "k" {\n  source = "example.com/a/b/c"\n  cluster_version = "1.34" # patchwatch: eks-version\n}',
    ],
    [
      'main.tf',
      'module "k" {\n  source = "example.com/eks-base/aws"\n  cluster_version = "1.34" # patchwatch: eks-version\n}',
    ],
  ])('makes a pin that can be edited in %s: %j', async (name, text) => {
    const found = await find({ [name]: text }, { write: true, minor: true });
    expect([found.values, found.unchecked, found.read(name)]).toEqual([['1.35'], [], text.replace('1.34', '1.35')]);
  });

  test('lets a k3s version in Ansible variables, and an add-on that it names, be patched', async () => {
    const found = await pins(
      {
        'all.yml': 'k3s_version: v1.35.1+k3s1 # patchwatch: k3s-version',
        'eks.yaml': eksctl('"1.35"'),
        'dns.env': 'V=v1.12.4-eksbuild.1 # patchwatch: eks-addon coredns',
      },
      { write: true },
    );
    expect(found.values).toEqual(['v1.35.8+k3s1', 'v1.13.2-eksbuild.11', '1.35']);
  });

  test("ignores a reader's pin, a finding, a gap or a literal of the sweep, and lists it as skipped", async () => {
    const ignore = ' # patchwatch: ignore, it is retired';
    const found = await find({
      'a/main.tf': cluster(`"1.29"${ignore}`) + nodeGroup(`release_version = var.r${ignore}`),
      'b.yaml': `kubernetes_version: "1.29"${ignore}`,
    });
    expect([found.pins, found.findings, found.unchecked, found.report.skipped.length]).toEqual([[], [], [], 3]);
  });

  test('that ignores a control plane keeps its nodes from overtaking it', async () => {
    const tf = cluster('"1.34" # patchwatch: ignore') + nodeGroup('version = "1.34"');
    const found = await pins(
      {
        'main.tf': tf,
        'plans.yaml': plans('v1.35.1+k3s1 # patchwatch: ignore'.replace(/^/, 'version: '), 'v1.35.1+k3s1'),
      },
      { minor: true },
    );
    expect(found.bumps).toEqual([]);
  });

  test.each([
    ['a.yaml', 'v: "1.34" # patchwatch: eks', /is not understood: write ignore, or one of eks-version/],
    ['a.yaml', 'v: latest # patchwatch: eks-version', /holds nothing of that kind/],
    ['a.yaml', 'v: ["1.33", "1.34"] # patchwatch: eks-version', /holds several/],
    ['main.tf', cluster('"1.35" # patchwatch: gke-version'), /aws_eks_cluster.this takes this as eks-version/],
  ])('in %s that makes no sense, %j, is unchecked', async (name, text, reason) => {
    expect((await find({ [name]: text })).unchecked).toEqual([like(reason)]);
  });

  test('that only speaks of patchwatch is no instruction', async () => {
    expect((await find({ 'a.yaml': '# patchwatch: runs every week\npatchwatch: on' })).unchecked).toEqual([]);
  });
});
