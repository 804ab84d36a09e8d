/** Trees that are reduced from patterns in real repositories, each with its right answer. */
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { exitCodeFor } from '../../lib/cli/exit';
import { folderWith } from '../cli/run';
import { pins } from './repo';

const CASES = join(__dirname, '../data/pin-cases');
const OFFLINE = { offline: true };
const BUMP = { offline: true, write: true, minor: true };
const WITH_AWS = { write: true, minor: true };
const like = (pattern) => expect.stringMatching(pattern);

async function run(tree, options) {
  const cwd = folderWith();
  cpSync(join(CASES, tree), cwd, { recursive: true });
  const found = await pins(cwd, options);
  return { ...found, exit: exitCodeFor(found.report, 'warning') };
}

const ANSWERS = [
  ['aks-patch-dropped', BUMP, { bumps: [], held: [like(/^main.tf:3 .*no feed lists those of AKS 1.35/)] }],
  ['alias-missing-for-next-minor', BUMP, { bumps: [], held: [like(/^cluster.yaml:6 it moves with nodeclass.yaml:7/)] }],
  [
    'alias-missing-for-next-minor',
    {},
    { findings: expect.arrayContaining(['nodeclass.yaml:7 pin-unpublished critical']), exit: 1 },
  ],
  [
    'alias-missing-for-next-minor',
    WITH_AWS,
    { bumps: ['1.35 > 1.36', 'al2023@v20251029 > al2023@v20260714'], exit: 0 },
  ],
  [
    'all-environments-at-once',
    BUMP,
    {
      pins: [
        'dev.tfvars:1 eks-version 1.35',
        'examples/old/main.tf:3 eks-version 1.25',
        'prod.tfvars:1 eks-version 1.34',
      ],
      held: [
        like(/^examples.* it is in an example: give its path/),
        like(/^prod.tfvars:1 .*dev goes first: give this one's path/),
      ],
    },
  ],
  ['all-environments-at-once', { ...BUMP, paths: ['prod.tfvars'] }, { pins: ['prod.tfvars:1 eks-version 1.35'] }],
  ['all-environments-at-once', { ...BUMP, paths: ['examples/old'] }, { bumps: ['1.25 > 1.26'] }],
  ['bare-channel', OFFLINE, { findings: ['plan.yaml:7 pin-invalid critical'], unchecked: [], exit: 1 }],
  [
    'block-off-by-default',
    BUMP,
    {
      pins: ['main.tf:6 eks-version 1.34', 'main.tf:14 eks-ami-release al2023@v20251029'],
      unchecked: [like(/^main.tf:14 /)],
      held: [like(/^main.tf:6 it moves with main.tf:14/)],
    },
  ],
  [
    'cloudposse',
    OFFLINE,
    {
      pins: ['main.tf:4 eks-version 1.29', 'main.tf:5 eks-addon v1.11.1-eksbuild.4'],
      findings: ['main.tf:4 version-support critical'],
    },
  ],
  [
    'default-bumped-real-value-elsewhere',
    WITH_AWS,
    {
      unchecked: [like(/^clusters.yaml:2 this sets eks_version, and may replace its default at infra\/main.tf:2/)],
      values: ['1.33', like(/^v1\.33\./)],
      held: [like(/^infra\/main.tf:2 it is only the default of eks_version, which clusters.yaml:2 sets too/)],
    },
  ],
  ['default-bumped-real-value-elsewhere', { ...WITH_AWS, paths: ['infra'] }, { values: ['1.33', like(/^v1\.33\./)] }],
  [
    'flux-substitute',
    OFFLINE,
    {
      pins: ['ks.yaml:9 k3s-version v1.29.4+k3s1'],
      findings: ['ks.yaml:9 version-support critical'],
      unchecked: [like(/^ks.yaml:9 k3s releases/)],
    },
  ],
  ['fork-of-eks-module', OFFLINE, { findings: ['main.tf:3 version-support critical'], unchecked: [] }],
  ['judged-pin-also-unchecked', OFFLINE, { pins: ['main.tf:2 eks-version 1.36'], unchecked: [], exit: 0 }],
  [
    'karpenter-name-term',
    BUMP,
    {
      bumps: [],
      unchecked: [like(/^nodeclass.yaml:7 /)],
      held: [like(/^cluster.yaml:6 it moves with nodeclass.yaml:7/)],
    },
  ],
  [
    'karpenter-name-term',
    WITH_AWS,
    { values: ['1.35', 'amazon-eks-node-al2023-x86_64-standard-1.35-v20260714'], exit: 0 },
  ],
  ['kube-proxy-unpublished', {}, { findings: ['main.tf:8 pin-unpublished critical'], bumps: [], exit: 1 }],
  ['kube-proxy-unpublished', BUMP, { bumps: [], held: [like(/^main.tf:3 it moves with main.tf:8/)] }],
  ['minor-with-unresolved-addon', BUMP, { bumps: [], held: [like(/^main.tf:6 it moves with versions.yaml:1/)] }],
  [
    'minor-with-unresolved-addon',
    WITH_AWS,
    { pins: ['main.tf:6 eks-version 1.35', like(/^versions.yaml:1 eks-addon v1\.35\./)] },
  ],
  ['noise', OFFLINE, { pins: ['cluster.yaml:6 eks-version 1.36'], unchecked: [], exit: 0 }],
  [
    'remote-module-other-input-name',
    BUMP,
    { unchecked: [like(/^prod.tfvars:2 .*git.example.com\/platform\/aks.git/)], bumps: [], exit: 3 },
  ],
  [
    'templatefile-nodeclass',
    BUMP,
    {
      values: ['1.34', 'al2023@v20251029'],
      unchecked: [like(/^main.tf:6 /)],
      held: [like(/^main.tf:3 it moves with main.tf:6/)],
    },
  ],
  ['templatefile-nodeclass', WITH_AWS, { values: ['1.35', 'al2023@v20260714'] }],
  [
    'terragrunt-input-hidden-by-default',
    { write: true },
    {
      pins: ['live/prod/terragrunt.hcl:5 eks-version 1.29', like(/^modules\/eks\/main.tf:11 eks-addon v1\.29\./)],
      findings: expect.arrayContaining(['live/prod/terragrunt.hcl:5 version-support critical']),
      report: { skipped: [{ file: 'modules/eks/main.tf', line: 2 }] },
    },
  ],
  ['terragrunt-input-hidden-by-default', { ...WITH_AWS, paths: ['modules'] }, { values: ['1.35', like(/^v1\.29\./)] }],
  ['tfvars-shared-by-two-roots', OFFLINE, { findings: ['vars/prod.tfvars:2 version-support critical'], unchecked: [] }],
  [
    'undeclared-variable',
    BUMP,
    { unchecked: [like(/^env\/prod.tfvars:1 /), like(/^modules\/eks\/main.tf:3 .*not declared/)], bumps: [], exit: 3 },
  ],
  [
    'unread-formats-exit-0',
    OFFLINE,
    {
      pins: [
        'capi.yaml:6 eks-version 1.28',
        'cdk/stack.ts:1 eks-version 1.28',
        'cloudformation.yaml:5 eks-version 1.28',
        'crossplane.yaml:7 eks-version 1.28',
        'current/cluster.yaml:6 eks-version 1.36',
        'eksctl/shop.jsonnet:1 eks-version 1.28',
        'group_vars/all.yml:1 k3s-version v1.28.5+k3s1',
        'helm/values.yaml:3 eks-ami-release al2023@v20240807',
        'node.pkr.hcl:3 ami-name amazon-eks-node-al2023-x86_64-standard-1.28-*',
        'pulumi/index.ts:1 eks-version 1.28',
        'rke2-plan.yaml:7 rke2-version v1.28.5+rke2r1',
        'stacks/prod.yaml:5 eks-version 1.28',
        'terragrunt/terragrunt.hcl:5 eks-version 1.28',
      ],
      findings: Array(11).fill(like(/critical$/)),
      unchecked: [like(/^group_vars\/all.yml:1 k3s releases/), like(/^helm\/values.yaml:3 AMI releases come from AWS/)],
      exit: 1,
    },
  ],
  ['yamldecode', OFFLINE, { findings: ['versions.yaml:1 version-support critical'], unchecked: [] }],
];

test.each(ANSWERS)('%s with %j', async (tree, options, answer) => {
  expect(await run(tree, options)).toMatchObject(answer as object);
});

test('every tree has an answer', () => {
  expect(new Set(ANSWERS.map(([tree]) => tree))).toEqual(new Set(readdirSync(CASES)));
});
