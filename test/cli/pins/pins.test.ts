import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, nodeGroup, outside, plans } from '../../pins/repo';
import { SAMPLE_DATE } from '../../sandbox/account';
import { FEEDS_ON } from '../../sandbox/env';
import { folderWith, runCli } from '../run';

async function pins(files, flags = '', { env = {}, ...options } = {}) {
  const cwd = folderWith(files);
  const config = join(folderWith({ 'c.yaml': JSON.stringify({ feeds: outside.feeds.urls }) }), 'c.yaml');
  const args = ['pins', '--config', config, ...flags.split(' ').filter(Boolean)];
  return {
    cwd,
    ...(await runCli(args, {
      cwd,
      endpoint: outside.aws.url,
      now: SAMPLE_DATE,
      env: { ...FEEDS_ON, ...env },
      ...options,
    })),
  };
}
const BEHIND = { 'main.tf': cluster('"1.35"') + nodeGroup('release_version = "1.35.5-20260610"') };

test('the table lists pins, findings and what --write would change, and exits 1', async () => {
  const { code, stdout, stderr } = await pins(BEHIND);
  expect([code, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(
    /main.tf:2 +eks-version +1.35\n[^]*WARNING +main.tf:7 · ami-behind[^]*would change\n +main.tf:7 +1.35.5-20260610 → 1.35.6-20260714\n/,
  );
});

test('--write exits by what is left', async () => {
  const { code, stdout, cwd } = await pins(BEHIND, '--write --format json');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { schemaVersion: 1, written: true, findings: [], bumps: [{ to: '1.35.6-20260714' }] },
  ]);
  expect(readFileSync(join(cwd, 'main.tf'), 'utf8')).toContain('"1.35.6-20260714"');
});

test('without credentials a release is unchecked, the version is judged, and it exits 3', async () => {
  const { code, stdout } = await pins(BEHIND, '--format json', {
    env: { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined },
  });
  expect([code, JSON.parse(stdout).unchecked]).toEqual([
    3,
    [{ file: 'main.tf', line: 7, reason: 'AMI releases come from AWS, and no AWS credentials were found' }],
  ]);
});

test.each(['table', 'json', 'markdown', 'github'])('a run that finds no pin says so as %s', async (format) => {
  const { code, stdout, stderr } = await pins({ 'a.yaml': 'a: 1' }, `--format ${format}`);
  expect([code, stdout + stderr]).toEqual([
    0,
    expect.stringContaining('No pinned version was found in 1 Terraform or YAML file'),
  ]);
});

test.each([
  ['nowhere', 'Cannot read "nowhere": it does not exist'],
  ['notes.txt', 'is not a Terraform, tfvars or YAML file'],
  ['--wave dev', 'Add --minor'],
  ['--minor --wave dev', 'The settings have no wave "dev". Set rollout.waves'],
  ['--region eu-wset-1', 'Did you mean eu-west-1'],
])('%s exits 2 with its cause', async (flags, words) => {
  expect(await pins({ 'notes.txt': '' }, flags)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(words),
  });
});

describe('the pull request body', () => {
  test('of a k3s minor has the versions, the notes and the checklist of k3s alone', async () => {
    const { stdout } = await pins({ 'plans.yaml': plans('v1.34.1+k3s1') }, '--write --minor --format markdown');
    expect(stdout).toContain('| `plans.yaml:9` | `v1.34.1+k3s1` | `v1.35.8+k3s1` |');
    expect(stdout).toContain('(https://github.com/k3s-io/k3s/releases/tag/v1.35.8%2Bk3s1)');
    expect(stdout).toMatch(
      /replaced[^]*API removals[^]*containerd[^]*drain --by suc[^]*replica[^]*datastore[^]*GitOps[^]*Afterwards/,
    );
    expect(stdout).not.toMatch(/patchwatch scan|gcloud/);
  });

  test('of a release says which nodes are replaced, and nothing of minors or k3s', async () => {
    const { stdout } = await pins(BEHIND, '--write --format markdown');
    expect(stdout).toContain('- Every node is drained and replaced: `aws_eks_node_group.web`.');
    expect(stdout).not.toMatch(/API removals|k3s/);
  });

  test("stays within GitHub's limit, and says what it left out", async () => {
    const files = Object.fromEntries(
      Array.from({ length: 400 }, (_, i) => [`${'long-name/'.repeat(9)}${i}/plans.yaml`, plans('v1.33.1+k3s1')]),
    );
    const { stdout } = await pins(files, '--format markdown');
    expect(stdout.length).toBeLessThan(65_536);
    expect(stdout).toMatch(/And \d+ more/);
  });
});

describe("a user's text stays text", () => {
  const files = { 'a,b:c|d%0A\n::error::x/main.tf': cluster('"@team <img src=x> [a](b) | \u001b[2J"') };

  test('in Markdown', async () => {
    const row = (await pins(files, '--format markdown')).stdout
      .split('\n')
      .find((line) => line.includes('pin-invalid'))!;
    expect(row).toContain('@&#8203;team \\<img src=x\\> \\[a\\](b) \\|');
    expect(row.match(/(?<!\\)\|/g)).toHaveLength(6);
  });

  test('in annotations', async () => {
    const lines = (await pins(files, '--format github')).stdout.trimEnd().split('\n');
    expect(lines).toEqual([
      expect.stringMatching(
        /^::error file=a%2Cb%3Ac\|d%250A %3A%3Aerror%3A%3Ax\/main.tf,line=2,title=pin-invalid::"@team/,
      ),
      expect.stringMatching(/^::notice title=patchwatch pins::1 pin/),
    ]);
  });

  test('in a terminal', async () => {
    expect((await pins(files)).stdout).not.toContain('\u001b');
  });
});

test('a second run reads the cache under XDG_CACHE_HOME, and asks no feed', async () => {
  const options = { env: { XDG_CACHE_HOME: folderWith() } };
  const run = async () => (await pins({ 'main.tf': cluster('"1.35"') }, '', options)).stdout;
  expect(await run()).toBe(await run());
  expect(outside.feeds.requests).toHaveLength(1);
});
