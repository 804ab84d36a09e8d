import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { DAY, MINUTE } from '../../../lib/model/time';
import { encodeScan, keysOf } from '../../../lib/watch/store/record-format';
import { closeRecorders, recorder } from '../../history/recorder';
import { closeSandboxes, type Sandbox } from '../../sandbox';
import { deny } from '../../sandbox/account/faults';
import { NEWEST, OLD, quietDeployment } from '../../watch/functions/fleets';
import { folderWith, runCli } from '../run';

const FIXTURE = join(__dirname, '../../data/record-v1');
const NAME = '2026-07-20T12-00-00.000Z.json';
const SAVED = readFileSync(join(FIXTURE, `${NAME}.gz`));
const saved = () => JSON.parse(gunzipSync(SAVED).toString());
const now = '2026-07-20T18:00:00Z';

const against = (sandbox: Sandbox, ...args: string[]) =>
  runCli(['history', ...args], { endpoint: sandbox.server.url, now: sandbox.now });

afterEach(() => Promise.all([closeSandboxes(), closeRecorders()]));

test("finds the stack's record, agrees with Slack, and still answers after a destroy and a redeploy", async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  const nextDay = () => (sandbox.jump(DAY), sandbox.scan());
  const web = fallBehind('web');
  await nextDay();
  const announcedAt = JSON.parse(sandbox.sns.published.at(-1)!.Message).createdAt;
  expect((await against(sandbox)).code).toBe(1);
  await nextDay();

  const bucket = sandbox.outputs.RecordBucket;
  await sandbox.destroy();
  expect(await against(sandbox)).toMatchObject({ code: 2, stderr: expect.stringMatching(/No stack.*--bucket/) });
  expect((await against(sandbox, '--bucket', `s3://${bucket}/`)).stdout).toMatch(/open +prod nodegroup\/web/);

  await sandbox.redeploy({ checks: ['ami-behind'], recordBucket: bucket });
  web.releaseVersion = NEWEST;
  await nextDay();
  expect(alerts().at(-1)!.text).toContain('patched');
  const { code, stdout } = await against(sandbox, '--format', 'json');
  expect(JSON.parse(stdout)).toMatchObject({ episodes: [{ status: 'patched', announcedAt, days: 2 }], unchecked: [] });
  expect(code).toBe(0);
});

test('reads a record of more than one page, and says why it cannot list or read one', async () => {
  const { sandbox } = await quietDeployment();
  const scan = saved();
  for (let i = 1; i <= 1001; i++) {
    scan.finishedAt = scan.report.generatedAt = new Date(sandbox.now.getTime() - i * MINUTE).toISOString();
    sandbox.record.set(keysOf(scan.finishedAt).scan, { body: encodeScan(scan) });
  }
  const last = [...sandbox.record.keys()].at(-1)!;
  sandbox.server.hooks.push(deny({ action: 's3:GetObject', resource: last }));
  expect(JSON.parse((await against(sandbox, '--format', 'json')).stdout)).toMatchObject({
    scans: { count: 1001 },
    unchecked: [{ key: last, reason: 's3:GetObject is denied' }],
  });
  expect((await against(sandbox, '--bucket', 'misspelt')).stderr).toMatch(/bucket misspelt.*NoSuchBucket/);
  sandbox.server.hooks.push(deny({ action: 's3:ListBucket' }));
  expect(await against(sandbox)).toMatchObject({ code: 2, stderr: expect.stringContaining('s3:ListBucket is denied') });
});

test('opens a saved scan of version 1', async () => {
  const { code, stdout } = await runCli(['history', FIXTURE, '--format', 'json'], { now });
  expect(JSON.parse(stdout)).toMatchObject({
    account: '111122223333',
    episodes: [
      { resource: 'nodegroup/legacy', status: 'snoozed' },
      { resource: 'nodegroup/web', status: 'open', current: OLD, announcedAt: '2026-07-20T12:00:00.000Z' },
    ],
    exceptions: [{ kind: 'override', warnAfterDays: 45 }, { reason: 'Replaced in January' }],
    unchecked: [],
  });
  expect(code).toBe(1);
});

test('writes the audit of a period and a scope as one page, from a scan of version 1 too', async () => {
  const question = ['--since', '2026-07-20', '--until', '2026-07-20', '--account', '111122223333', '--cluster', 'pro*'];
  const { code, stdout, stderr } = await runCli(['history', FIXTURE, ...question, '--format', 'html'], { now });
  expect(stdout).toMatch(/^<!doctype html>[^]*only account=111122223333.*cluster=pro\*[^]*Replaced in January/);
  expect(stdout).not.toMatch(/ (src|href)="(?!#|data:)/);
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
});

test('names each damaged or newer object, goes on with the rest, and exits 3', async () => {
  const day = (n: number) => `2026-07-20T0${n}-00-00.000Z.json.gz`;
  const folder = folderWith({
    [`a/${NAME}`]: `\ufeff${JSON.stringify({ ...saved(), addedLater: true })}`,
    [`b/${NAME}.gz`]: SAVED,
    [`._${NAME}.gz`]: 'macOS',
    'pages/page.html': '',
    'notes.json': '{}',
    [day(1)]: SAVED.subarray(0, 200),
    [day(2)]: gzipSync('{"recordVersion":3}'),
    [day(3)]: gzipSync(JSON.stringify({ ...saved(), judged: null })),
    [day(4)]: '',
    [day(5)]: 'null',
    [day(6)]: SAVED,
    [day(8)]: JSON.stringify(saved()).replace('2027-02-01', '01/02/2027'),
    [day(7)]: JSON.stringify(saved()).replace('"nodegroup/legacy"', '7'),
  });
  const { code, stdout } = await runCli(['history', folder, '--format', 'json', '--fail-on', 'never'], { now });
  const { scans, unchecked } = JSON.parse(stdout);
  expect(unchecked.map(({ key, reason }) => `${key}: ${reason}`)).toEqual([
    "notes.json: its name does not end in a scan's time",
    `${day(1)}: it is damaged: not complete gzip or JSON`,
    `${day(2)}: it has format version 3, and this patchwatch reads 2: upgrade patchwatch`,
    `${day(3)}: it is damaged at judged`,
    `${day(4)}: it is damaged: not complete gzip or JSON`,
    `${day(5)}: it is not a saved scan`,
    `${day(6)}: it holds the scan of 2026-07-20T12:00:00.000Z`,
    `${day(7)}: it is damaged at settings.snoozes.0.match.resource`,
    `${day(8)}: it is damaged at settings.snoozes.0.until`,
  ]);
  expect([code, scans.count]).toEqual([3, 1]);
});

test('a record of which nothing can be read gives no clean bill', async () => {
  const { code, stdout } = await runCli(['history', folderWith({ [NAME]: '' })], { now });
  expect(stdout).not.toMatch(/No finding|No AMI finding/);
  expect([code, stdout.includes(NAME)]).toEqual([3, true]);
});

test("two accounts' CSV makes one sheet, and their scans in one folder are refused", async () => {
  const other = await recorder({ accountName: '=cmd' }, '444455556666');
  const key = await other.scan('07-20T13:00');
  const first = await runCli(['history', FIXTURE, '--format', 'csv'], { now });
  const second = await runCli(
    ['history', folderWith(Object.fromEntries(other.objects)), '--format', 'csv', '--no-header'],
    { now },
  );
  expect(
    (first.stdout + second.stdout)
      .trim()
      .split('\r\n')
      .map((row) => row.split(',', 3).join()),
  ).toEqual([
    'account,accountName,type',
    ...['episode', 'episode', 'policy', 'override', 'snooze'].map((type) => `111122223333,acme-prod,${type}`),
    "444455556666,'=cmd,policy",
  ]);
  const mixed = folderWith({ [NAME]: SAVED, [basename(key)]: other.objects.get(key)! });
  expect(await runCli(['history', mixed], { now })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('two accounts'),
  });
});

test.each(['table', 'json', 'csv'])('--at says in %s that the nearest scan is older', async (format) => {
  const args = ['history', FIXTURE, '--at', '2026-07-23', '--format', format, '--fail-on', 'never'];
  const { code, stdout, stderr } = await runCli(args, { now: '2026-08-01' });
  expect(stdout).toContain(OLD);
  expect(format === 'table' ? stdout : stderr).toContain('This is what ran on 2026-07-20, 3 days earlier.');
  expect(code).toBe(3);
});

test('the table fits a narrow terminal, and a reason cannot redraw it', async () => {
  const scan = saved();
  scan.settings.snoozes[0].reason = 'Later\x1b[2J';
  const folder = folderWith({ [NAME]: JSON.stringify(scan) });
  const { stdout } = await runCli(['history', folder], { now, columns: 80, env: { NO_COLOR: '1' } });
  expect(stdout).toContain('Reason: Later\ufffd[2J');
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test.each([
  [[FIXTURE, '--since', '03/04/2026'], /--since is "03\/04\/2026".*YYYY-MM-DD/],
  [[FIXTURE, '--at', '2026-02-30'], /--at is "2026-02-30"/],
  [[FIXTURE, '--at', '2027-01-01'], /in the future/],
  [[FIXTURE, '--at', '2026-07-20', '--since', '2026-07-20'], /cannot be used with/],
  [[FIXTURE, '--until', 'Q2'], /--until is "Q2".*YYYY-MM-DD/],
  [[FIXTURE, '--since', '2026-07-20', '--until', '2026-04-01'], /Swap them/],
  [[FIXTURE, '--at', '2026-07-20', '--format', 'html'], /--since 2026-07-20 --until 2026-07-20/],
  [[FIXTURE, '--tag', 'prod'], /KEY=VALUE/],
  [[FIXTURE, '--account', 'acme'], /--account.*acme/],
  [[FIXTURE, '--cluster', 'prd'], /No scan of that time has a resource with cluster=prd/],
  [[FIXTURE, '--bucket', 'other'], /Give one/],
  [[FIXTURE, '--no-header'], /--format csv/],
  [['--bucket', 'Not A Bucket'], /--bucket is "Not A Bucket"/],
  [['nowhere'], /Cannot read the folder "nowhere" \(ENOENT\)/],
  [['.'], /holds no saved scan/],
])('refuses bad usage %#', async (args, message) => {
  expect(await runCli(['history', ...args], { now })).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
