/** Times the built CLI, offline, over generated repositories of 500 and 5,000 files. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { loopbackEnv } from '../test/sandbox/env';
import { figure, timed } from './measure';

const CLI = join(__dirname, '../dist/cli/patchwatch.mjs');
const PLANS = readFileSync(join(__dirname, '../examples/k3s-plans.yaml'), 'utf8');

const MODULE = `variable "name" {}
variable "cluster_version" {}
variable "groups" { default = { web = {}, batch = {} } }
resource "aws_eks_cluster" "this" {
  name    = var.name
  version = var.cluster_version
}
resource "aws_eks_node_group" "this" {
  for_each        = var.groups
  cluster_name    = aws_eks_cluster.this.name
  release_version = try(each.value.release, null)
}
`;
const root = (name: string, source: string) => `variable "cluster_version" {}
module "eks" {
  source          = "${source}"
  name            = "${name}"
  cluster_version = var.cluster_version
}
`;
const BUCKETS = Array.from(
  { length: 20 },
  (_, i) => `resource "aws_s3_bucket" "b${i}" {\n  bucket = "b-\${var.cluster_version}"\n}\n`,
).join('');
const CODE = 'call({ name: "a", ratio: 1.25 });\nother(1, 2);\n'.repeat(10);

/** Each shape adds files by fives or ones, and says how many pins it added. */
const SHAPES: Record<string, (i: number) => [Record<string, string>, number]> = {
  'many stacks': (i) => [
    {
      [`stacks/${i}/main.tf`]: root(`c${i}`, '../../module'),
      [`stacks/${i}/buckets.tf`]: BUCKETS,
      [`stacks/${i}/env/prod.tfvars`]: 'cluster_version = "1.33"\n',
      [`stacks/${i}/k3s/plans.yaml`]: PLANS,
      [`stacks/${i}/app.yaml`]: 'apiVersion: apps/v1\nkind: Deployment\n',
    },
    3,
  ],
  'files that only the sweep reads': (i) => [
    { [`apps/${i}/stack.ts`]: `${CODE}const eksVersion = '1.33';\n`, [`apps/${i}/app.py`]: CODE },
    1,
  ],
  'one stack, many tfvars': (i) => [
    { 'main.tf': root('c', './module'), [`env/${i}.tfvars`]: 'cluster_version = "1.33"\n' },
    1,
  ],
};

async function milliseconds(shape: (typeof SHAPES)[string], size: number) {
  const cwd = mkdtempSync(join(tmpdir(), 'patchwatch-bench-'));
  try {
    const files = new Map([['module/main.tf', MODULE]]);
    let expected = 0;
    for (let i = 0; files.size < size; i++) {
      const [more, pins] = shape(i);
      for (const [name, text] of Object.entries(more)) files.set(name, text);
      expected += pins;
    }
    for (const [name, text] of files) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
    return await timed(() => {
      const { stdout } = spawnSync(process.execPath, [CLI, 'pins', '--offline', '--format', 'json'], {
        cwd,
        env: loopbackEnv(),
        maxBuffer: 2 ** 28,
      });
      const found = JSON.parse(String(stdout)).pins.length;
      if (found !== expected) throw new Error(`Found ${found} pins of ${expected}`);
    }, 3);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

async function main() {
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [start, small, large] = [
      await milliseconds(shape, 5),
      await milliseconds(shape, 500),
      await milliseconds(shape, 5000),
    ];
    // Start-up is taken off, since it would flatter the ratio.
    const ratio = (large - start) / (small - start);
    const times = [start, small, large].map((time) => (time / 1000).toFixed(2)).join(', ');
    figure(
      `${name}, 5, 500 and 5,000 files`,
      `${times} s; ${ratio.toFixed(1)} times for 10 times the files`,
      'at most 12 times',
      ratio <= 12,
    );
  }
}

void main();
