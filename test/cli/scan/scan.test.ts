import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { version } from '../../../package.json';
import { accountServices, SAMPLE_DATE, sampleAccount } from '../../sandbox/account';
import { deny, fail, hang } from '../../sandbox/account/faults';
import { serve } from '../../sandbox/server';
import { CLI, folderWith, runCli, startCli } from '../run';

let account, server;
beforeEach(async () => {
  account = sampleAccount();
  server = await serve(accountServices(account));
  // The SDK compares this header with its own clock.
  server.hooks.push(async (_call, _request, next) => {
    const reply = await next();
    return { ...reply, headers: { ...reply.headers, date: SAMPLE_DATE.toUTCString() } };
  });
});
afterEach(() => server.close());

const start = (flags = '', options = {}) =>
  startCli(['scan', ...flags.split(' ').filter(Boolean)], { endpoint: server.url, now: SAMPLE_DATE, ...options });
const scan = (flags?, options?) => start(flags, options).done;
const report = async (flags = '', options?) => JSON.parse((await scan(`--format json ${flags}`, options)).stdout);
const configured = (yaml) => ({ cwd: folderWith({ 'patchwatch.yaml': yaml }) });
const oneLine = (words) => ({ code: 2, stdout: '', stderr: expect.stringMatching(`^error: .*${words}.*\n$`) });

describe('the result', () => {
  test('is a plain table, worst first, and exits 1', async () => {
    const { code, stdout, stderr } = await scan();
    expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
    expect(stdout).toMatch(/CRITICAL +prod nodegroup\/web[^]*88 days[^]*WARNING +staging nodegroup\/batch/);
    expect(stdout).toMatch(/\nChecked 2 of 2 clusters.*\nNext, plan the patch round:\n {2}patchwatch plan\n$/);
    expect(stdout).not.toContain('\x1b');
  });

  test('is JSON on request', async () => {
    const { schemaVersion, generatedAt, findings } = await report();
    expect([schemaVersion, generatedAt.slice(0, 10)]).toEqual([1, '2026-07-20']);
    expect(findings).toContainEqual(expect.objectContaining({ resource: 'nodegroup/batch', daysBehind: 32 }));
  });

  test('narrows to --cluster and --checks, and exits 0 below --fail-on', async () => {
    const { code, stdout } = await scan('--cluster stag* --checks ami-behind,ami-age --fail-on critical --format json');
    const { checks, inventory } = JSON.parse(stdout);
    expect({ code, checks }).toEqual({ code: 0, checks: ['ami-behind', 'ami-age'] });
    expect(new Set(inventory.map(({ cluster }) => cluster))).toEqual(new Set(['staging']));
  });

  test('states each fix in JSON by fix and fixKind alone', async () => {
    const keys = (await report()).findings.flatMap((finding) => Object.keys(finding).filter((key) => /^fix/.test(key)));
    expect(new Set(keys)).toEqual(new Set(['fix', 'fixKind']));
  });

  test('lists a denied region beside the rest, and exits 3', async () => {
    server.hooks.push(deny({ action: 'eks:*', region: 'us-east-1' }));
    const { code, stdout } = await scan('--region eu-west-1 --region us-east-1 --fail-on never');
    expect(code).toBe(3);
    expect(stdout).toMatch(/nodegroup\/web[^]*UNCHECKED eks:ListClusters is denied\n.*us-east-1/);
  });

  test('flags what is snoozed, which counts for no exit code', async () => {
    server.hooks.push(deny({ action: 'eks:*', region: 'us-east-1' }));
    const yaml =
      'regions: eu-west-1, us-east-1\nsnoozes: [{ match: { region: "*" }, until: 2026-08-01, reason: Freeze }]';
    const { code, stdout } = await scan('', configured(yaml));
    expect(code).toBe(0);
    expect(stdout).toMatch(/SNOOZED[^]*Snoozed until 2026-08-01: Freeze/);
  });

  test('says when there is no cluster, beside JSON too', async () => {
    const { code, stdout, stderr } = await scan('--region eu-north-1 --format json');
    expect([code, JSON.parse(stdout).inventory]).toEqual([0, []]);
    expect(stderr).toContain('No EKS cluster was found in eu-north-1');
  });

  test('is what was read so far after Ctrl-C', async () => {
    const { child, done } = start('--fail-on never');
    server.hooks.push((call, request, next) => {
      if (call.action === 'eks:ListClusters') child.kill('SIGINT');
      return hang({ action: 'eks:*' })(call, request, next);
    });
    expect(await done).toMatchObject({ code: 3, stdout: expect.stringContaining('the scan stopped'), stderr: '' });
  });
});

describe('regions and credentials', () => {
  const profiles = () => {
    const config = '[profile prod]\nregion = us-east-1\naws_access_key_id = prod\naws_secret_access_key = sandbox\n';
    return { AWS_CONFIG_FILE: join(folderWith({ config }), 'config'), AWS_REGION: undefined };
  };

  test('--region wins over the file, and all means every enabled one', async () => {
    const { regions } = await report('--region all', configured('regions: eu-west-1'));
    expect(regions).toEqual(expect.arrayContaining(['eu-west-1', 'us-east-1']));
  });

  test('AWS_DEFAULT_REGION is the current region too', async () => {
    const env = { AWS_REGION: undefined, AWS_DEFAULT_REGION: 'us-east-1' };
    expect((await report('', { env })).regions).toEqual(['us-east-1']);
  });

  test('--profile gives the region, and wins over keys in the environment', async () => {
    const { stdout, stderr } = await scan('--profile prod --format json', { env: profiles() });
    expect([JSON.parse(stdout).regions, stderr]).toEqual([['us-east-1'], '']);
    expect(new Set(server.calls.map(({ caller }) => caller))).toEqual(new Set(['prod']));
  });

  test('a misspelt profile is refused', async () => {
    expect(await scan('--profile prdo', { env: profiles() })).toEqual(oneLine('Did you mean prod'));
  });

  test('no region is one line', async () => {
    expect(await scan('', { env: { AWS_REGION: undefined } })).toEqual(oneLine('No AWS region'));
  });

  test('missing credentials are one line', async () => {
    const env = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
    expect(await scan('', { env })).toEqual(oneLine('no AWS credentials'));
  });

  test('expired credentials are one line', async () => {
    server.hooks.push(fail({}, { status: 403, code: 'ExpiredToken' }));
    expect(await scan()).toEqual(oneLine('expired'));
  });
});

describe('usage', () => {
  test.each([
    ['--regoin x', 'Did you mean --region'],
    ['--format xml', 'table, json'],
    ['--region eu-west1', 'Did you mean eu-west-1'],
    ['--region=', '--region is ""'],
    ['--checks ami-behnd', 'Did you mean ami-behind'],
    ['--cluster prdo', 'matches "prdo"'],
    ['--config nope.yaml', 'does not exist'],
  ])('%s exits 2', async (flags, words) => {
    expect(await scan(flags)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(words) });
  });

  test('a bad file stops the scan before any call', async () => {
    expect(await scan('', configured('\nfixStyle: x'))).toEqual(oneLine('patchwatch.yaml:2'));
    expect(server.calls).toEqual([]);
  });

  test('--version exits 0, and no command exits 2 with the help', async () => {
    expect(await runCli(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
    expect(await runCli([])).toMatchObject({ code: 2, stderr: expect.stringContaining('Usage: patchwatch') });
  });

  test('--help loads no AWS code', () => {
    const loadedBy = (file) => {
      const code = readFileSync(file, 'utf8');
      const imports = [...code.matchAll(/(?:from|import) ?"(\.\/[^"]+)"/g)];
      return code + imports.map(([, chunk]) => loadedBy(join(dirname(file), chunk))).join('');
    };
    expect(loadedBy(CLI)).toContain('Exit codes');
    expect(loadedBy(CLI).match(/x-amz-|smithy/i)).toBeNull();
  });
});

describe('output', () => {
  const growFleet = () => {
    const tags = { note: 'x'.repeat(250) };
    const cluster = account.region('eu-west-1').addCluster('big', { version: '1.35', tags });
    for (let i = 0; i < 150; i++) cluster.addNodegroup(`g${i}`, { releaseVersion: '1.35.3-20260415' });
  };

  test('a terminal gets colour and progress', async () => {
    const { stdout, stderr } = await scan('', { columns: 80 });
    expect(stdout).toContain('\x1b[1;31mCRITICAL');
    expect(stderr).toContain('Read 2 of 2 clusters');
    expect(stderr.endsWith('\r\x1b[K')).toBe(true);
  });

  test('NO_COLOR turns colour off', async () => {
    const { stdout } = await scan('', { columns: 80, env: { NO_COLOR: '1' } });
    expect(stdout).toContain('CRITICAL');
    expect(stdout).not.toContain('\x1b');
  });

  test('a large result is whole in a pipe', async () => {
    growFleet();
    const { stdout } = await scan('--format json --cluster big --checks ami-behind');
    expect(stdout.length).toBeGreaterThan(256 * 1024);
    expect(JSON.parse(stdout).findings).toHaveLength(150);
  });

  test('a reader that leaves early causes no error and keeps the exit code', async () => {
    const { child, done } = start();
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 1, stderr: '' });
  });
});
