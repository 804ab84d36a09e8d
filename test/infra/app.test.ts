import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stack } from 'aws-cdk-lib';
import { Key } from 'aws-cdk-lib/aws-kms';
import { AwsSolutionsChecks } from 'cdk-nag';
import { PatchWatch } from '../../lib';
import { addStacks } from '../../lib/infra/app';
import { loopbackEnv } from '../sandbox/env';
import { ACCOUNT, newApp } from './synth';

const ROOT = join(__dirname, '../..');

describe('cdk-nag', () => {
  const findings = (app) =>
    new AwsSolutionsChecks(app).validateScope(app).violations.map((violation) => violation.ruleName);

  test.each([undefined, 'all', ['eu-west-1', 'af-south-1']])('finds nothing with regions %j', (regions) => {
    const app = newApp();
    addStacks(app, { regions, slack: { webhookSecret: 'slack' } }, { account: ACCOUNT, region: 'eu-west-1' });
    expect(findings(app)).toEqual([]);
  });

  test('finds nothing with an old record', () => {
    const app = newApp();
    addStacks(app, { recordBucket: 'old-record' }, { account: ACCOUNT, region: 'eu-west-1' });
    expect(findings(app)).toEqual([]);
  });

  test("finds nothing in a user's stack, and still judges the user's own resources", () => {
    const app = newApp();
    const stack = new Stack(app, 'Platform');
    new PatchWatch(stack, 'Watch', { encryptionKey: new Key(stack, 'NeverRotated') });
    expect(findings(app)).toEqual(['AwsSolutions-KMS5']);
  });
});

test("a stack with no account or region meets CloudFormation's schemas", () => {
  const validate = (change) => {
    const app = newApp({ '@aws-cdk/core:validateAgainstDefaultRules': true });
    const watch = new PatchWatch(new Stack(app, 'Platform'), 'Watch', { alarmEmail: 'ops@example.com' });
    watch.node.findChild('Deliveries').node.defaultChild.addOverride('Properties', change);
    app.synth();
  };
  const environment = jest.replaceProperty(process, 'env', { ...process.env, CDK_VALIDATION: undefined });
  const warnings = jest.spyOn(console, 'error').mockImplementation(() => {});
  try {
    validate({});
    expect(warnings).not.toHaveBeenCalled();
    expect(() => validate({ VisibilityTimeout: 'long' })).toThrow(/VisibilityTimeout/);
  } finally {
    environment.restore();
    warnings.mockRestore();
  }
});

describe('cdk synth, with no credentials', () => {
  /** Runs the command of cdk.json without its build, which would pull the bundles from under other tests. */
  function synth(...args: string[]) {
    const { app } = JSON.parse(readFileSync(join(ROOT, 'cdk.json'), 'utf8'));
    const [build, command] = app.split(' && ');
    expect(build).toBe('npm run -s build');
    const env = Object.fromEntries(Object.entries(loopbackEnv()).filter(([name]) => !name.includes('ACCESS_KEY')));
    // Schema validation takes seconds, and only a strict run fails on its warnings.
    if (!args.includes('--strict')) env.CDK_VALIDATION = 'false';
    const { outdir } = newApp();
    const cdk = [require.resolve('aws-cdk/bin/cdk'), 'synth', '-q', '--no-notices', '--app', command, '-o', outdir];
    const { status, stderr } = spawnSync(process.execPath, [...cdk, ...args], { cwd: ROOT, env, encoding: 'utf8' });
    return { status, stderr, templates: readdirSync(outdir).filter((file) => file.endsWith('.template.json')) };
  }

  function configFile(content: string) {
    const path = join(newApp().outdir, 'team.yaml');
    writeFileSync(path, content);
    return `config=${path}`;
  }

  test('needs no configuration file', () => {
    const { status, stderr, templates } = synth();
    expect(stderr).toContain('alarmEmail is not set');
    expect([status, templates]).toEqual([0, ['PatchWatch.template.json']]);
  });

  test("takes a file, and its templates meet CloudFormation's schemas without a warning", () => {
    const file = configFile('regions: [eu-west-1, us-east-1]\nalarmEmail: ops@example.com\n');
    const { status, stderr, templates } = synth('--strict', '-c', file);
    expect(stderr).not.toMatch(/^(WARNING|ERROR)/m);
    expect([status, templates]).toEqual([0, ['PatchWatch.template.json', 'PatchWatchHealth-us-east-1.template.json']]);
  });

  test('names the line of a bad setting, with no stack trace', () => {
    const { status, stderr } = synth('-c', configFile('fixStyle: cli\nscanEveryHours: often\n'));
    expect(status).not.toBe(0);
    expect(stderr).toMatch(/team\.yaml.*2.*scanEveryHours/s);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
