import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { folderWith } from '../cli/run';
import { accountServices, sampleAccount } from '../sandbox/account';
import { loopbackEnv } from '../sandbox/env';
import { serve } from '../sandbox/server';

jest.setTimeout(900_000);

const ROOT = join(__dirname, '../..');
const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const exec = (cwd, command, args, env = undefined) => promisify(execFile)(command, args, { cwd, env, maxBuffer: 1e8 });
/** Runs what was installed, on loopback. Gives the output whatever the exit code. */
const run = (cwd, [command, ...args], env = {}) =>
  exec(cwd, command, args, { ...loopbackEnv(), ...env }).then(
    (result) => ({ code: 0, ...result }),
    ({ code, stdout, stderr }) => ({ code, stdout, stderr }),
  );
const patchwatch = (cwd, args, env = {}) => run(cwd, ['npx', '--offline', '--no', '--', 'patchwatch', ...args], env);

const APP = `
const app = new App();
const stack = new Stack(app, 'Platform', { env: { account: '111122223333', region: 'eu-west-1' } });
const watch = new PatchWatch(stack, 'PatchWatch', {
  regions: ['eu-west-1'],
  alarmEmail: 'ops@example.com',
  encryptionKey: new aws_kms.Key(stack, 'OurKey'),
});
new CfnOutput(stack, 'Alerts', { value: watch.alertsTopic.topicArn });
new CfnOutput(stack, 'Alarms', { value: watch.alarmsTopic.topicArn });
new MemberRoleStack(app, 'Roles', { targets: ['r-ab12'], hubAccount: '111122223333' });
app.synth();
`;
const IMPORTS =
  "import { App, aws_kms, CfnOutput, Stack } from 'aws-cdk-lib'; import { MemberRoleStack, PatchWatch } from 'eks-patchwatch';";
const REQUIRES = IMPORTS.replace(/import (.*?) from (.*?);/g, 'const $1 = require($2);');
// Checking the types of every AWS service would take longer than all the rest.
const TYPED_IMPORTS = `import * as aws_kms from 'aws-cdk-lib/aws-kms'; ${IMPORTS.replace('aws_kms, ', '').replace('aws-cdk-lib', '$&/core')}`;
const TYPO = "// @ts-expect-error: the props are typed\nnew PatchWatch(stack, 'Other', { regoins: [] });";

const USER_FILES = {
  'package.json': '{ "private": true }',
  'app.mjs': IMPORTS + APP,
  'app.cjs': REQUIRES + APP,
  'app.mts': TYPED_IMPORTS + APP + TYPO,
  'app.cts': TYPED_IMPORTS + APP + TYPO,
  'infra/main.tf': 'resource "aws_eks_cluster" "old" {\n  version = "1.24"\n}\n',
};

let server;
beforeAll(async () => (server = await serve(accountServices(sampleAccount()))));
afterAll(() => server.close());

async function packed() {
  const folder = folderWith();
  await exec(ROOT, 'npm', ['pack', '--pack-destination', folder]);
  return join(folder, readdirSync(folder)[0]);
}

/** A repository of the working tree's own files, with nothing built. */
async function gitUrl() {
  const folder = folderWith();
  const { stdout } = await exec(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(folder, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'test']]) await exec(folder, 'git', args);
  return `git+${pathToFileURL(folder)}`;
}

async function install(...packages) {
  const project = folderWith(USER_FILES);
  await exec(project, 'npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...packages]);
  return { project, installed: join(project, 'node_modules/eks-patchwatch') };
}

/** The hash of each file in a folder, by its path. */
function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, hash('sha256', readFileSync(join(folder, name)))]));
}

describe('installed from npm pack', () => {
  let project, installed;

  beforeAll(async () => {
    const peers = ['aws-cdk-lib', 'constructs'].map((name) => `${name}@${devDependencies[name]}`);
    ({ project, installed } = await install(await packed(), ...peers));
  });

  test('it is byte for byte what a git URL installs, whose command runs too', async () => {
    const fromGit = await install(await gitUrl());
    expect(filesIn(fromGit.installed)).toEqual(filesIn(installed));
    expect(readdirSync(join(fromGit.project, 'node_modules'))).not.toContain('esbuild');
    expect(await patchwatch(fromGit.project, ['--help'])).toMatchObject({ code: 0 });
  });

  test('it brings no other package, no test code and no copyleft library', () => {
    expect(existsSync(join(installed, 'node_modules'))).toBe(false);
    expect(readdirSync(join(project, 'node_modules'))).not.toContain('esbuild');
    expect(readdirSync(installed)).not.toContain('test');
    const licences = readFileSync(join(installed, 'dist/NOTICES.md'), 'utf8').match(/^## .*/gm);
    expect(licences).toContainEqual(expect.stringContaining('@aws-sdk/client-eks'));
    expect(licences.filter((line) => /GPL|MPL|EPL|CDDL/.test(line))).toEqual([]);
  });

  test('it exports the construct and two stacks, and ships what they and snooze refer to', async () => {
    const { stdout } = await run(project, ['node', '-p', "Object.keys(require('eks-patchwatch')).sort().join()"]);
    expect(stdout.trim()).toBe('HealthForwarderStack,MemberRoleStack,PatchWatch');
    expect(readdirSync(join(installed, 'examples'))).toEqual(
      expect.arrayContaining(['member-role.yaml', 'snooze-policy.json']),
    );
  });

  test('scan runs', async () => {
    const { code, stdout } = await patchwatch(project, ['scan', '--format', 'json'], { AWS_ENDPOINT_URL: server.url });
    expect(JSON.parse(stdout).findings).toContainEqual(
      expect.objectContaining({ cluster: 'prod', check: 'ami-behind' }),
    );
    expect(code).toBe(1);
  });

  test('drain runs, on a dump and as far as a kubeconfig', async () => {
    const metadata = { name: 'stray', namespace: 'shop' };
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec: { nodeName: 'a' }, status: { phase: 'Running' } };
    const items = [{ apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } }, pod];
    writeFileSync(join(project, 'dump.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    const { stdout } = await patchwatch(project, [
      'drain',
      '--from',
      'dump.json',
      '--assume-complete',
      '--format',
      'json',
    ]);
    expect(JSON.parse(stdout).pods).toMatchObject([
      { name: 'stray', verdict: 'at-risk', causes: [{ cause: 'bare-pod' }] },
    ]);

    const KUBECONFIG = join(project, 'kubeconfig');
    const contexts = [{ name: 'only', context: { cluster: 'c', user: 'u' } }];
    const clusters = [{ name: 'c', cluster: { server: 'https://127.0.0.1:1' } }];
    writeFileSync(
      KUBECONFIG,
      JSON.stringify({ 'current-context': 'only', contexts, clusters, users: [{ name: 'u', user: { token: 't' } }] }),
    );
    expect(await patchwatch(project, ['drain'], { KUBECONFIG })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('127.0.0.1:1'),
    });
  });

  test('pins runs', async () => {
    const { code, stdout } = await patchwatch(project, ['pins', 'infra', '--offline', '--format', 'json']);
    expect(JSON.parse(stdout).pins).toMatchObject([
      { file: 'infra/main.tf', line: 2, kind: 'eks-version', value: '1.24' },
    ]);
    expect(code).toBe(1);
  });

  test('--help loads no AWS, Kubernetes or HCL code', async () => {
    const loadedBy = async (args) => {
      const NODE_V8_COVERAGE = mkdtempSync(join(project, 'loaded-'));
      await run(project, ['node', join(project, 'node_modules/.bin/patchwatch'), ...args], {
        NODE_V8_COVERAGE,
        AWS_ENDPOINT_URL: server.url,
      });
      const { result } = JSON.parse(readFileSync(join(NODE_V8_COVERAGE, readdirSync(NODE_V8_COVERAGE)[0]), 'utf8'));
      return result
        .flatMap(({ url }) => (url.startsWith('file:') ? readFileSync(fileURLToPath(url), 'utf8') : []))
        .join('\n');
    };
    const markers = { aws: 'AWS4-HMAC-SHA256', kubernetes: 'loadFromString', hcl: 'tree-sitter' };
    const found = (code) => Object.keys(markers).filter((name) => code.includes(markers[name]));
    const cli = join(installed, 'dist/cli');
    const everything = readdirSync(cli).map((file) => readFileSync(join(cli, file), 'utf8'));
    expect(found(everything.join())).toEqual(['aws', 'kubernetes', 'hcl']);
    expect(found(await loadedBy(['scan']))).toEqual(['aws']);
    expect(found(await loadedBy(['--help']))).toEqual([]);
  });

  test.each(['app.mjs', 'app.cjs'])('%s synthesises the construct, with the key that it is given', async (app) => {
    const CDK_OUTDIR = join(project, `${app}.out`);
    // With nothing on PATH but Node, neither Docker nor esbuild can be at work.
    const PATH = folderWith();
    expect(await run(project, [process.execPath, app], { CDK_OUTDIR, PATH })).toMatchObject({ code: 0 });
    const { Resources, Outputs } = JSON.parse(readFileSync(join(CDK_OUTDIR, 'Platform.template.json'), 'utf8'));
    const ofType = (type) => Object.entries(Resources).filter(([, { Type }]) => Type === `AWS::${type}`);
    expect(ofType('KMS::Key').map(([id]) => id)).toEqual([expect.stringMatching(/^OurKey/)]);
    expect(
      ofType('SNS::Topic')
        .map(([id]) => id)
        .sort(),
    ).toEqual([Outputs.Alerts.Value.Ref, Outputs.Alarms.Value.Ref].sort());
    const bundles = ofType('Lambda::Function').map(([, { Properties }]) =>
      existsSync(join(CDK_OUTDIR, `asset.${Properties.Code.S3Key.replace('.zip', '')}`, 'index.js')),
    );
    expect(bundles).toEqual([true, true, true, true, true]);
  });

  test('its types hold from ESM and CommonJS', async () => {
    const tsc = join(dirname(require.resolve('typescript')), 'tsc.js');
    const options = [
      '--noEmit',
      '--strict',
      '--module',
      'node16',
      '--types',
      'node',
      '--typeRoots',
      join(ROOT, 'node_modules/@types'),
    ];
    expect(await run(project, ['node', tsc, ...options, 'app.mts', 'app.cts'])).toMatchObject({ code: 0, stdout: '' });
  });
});
