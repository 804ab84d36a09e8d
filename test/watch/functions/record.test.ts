import { gunzipSync } from 'node:zlib';
import { decodeScan } from '../../../lib/history/record/decode';
import { HOUR, MINUTE } from '../../../lib/model/time';
import type { SavedScan } from '../../../lib/watch/store/record-format';
import { closeSandboxes, type Sandbox } from '../../sandbox';
import { deny } from '../../sandbox/account/faults';
import { quietDeployment } from './fleets';

const ID = '111122223333/eu-west-1/prod/nodegroup/web/ami-behind';
const scansIn = ({ record }: Sandbox) =>
  [...record].filter(([key]) => key.startsWith('scans/')).map(([, { body }]) => decodeScan(body) as SavedScan);

afterEach(closeSandboxes);

test('every scan is saved, clean ones too, with the settings in force and the time of each announcement', async () => {
  const snooze = { match: { cluster: 'legacy' }, until: '2027-01-01', reason: 'Replaced in January' };
  const overrides = [{ match: { cluster: 'dev' }, warnAfterDays: 50 }];
  const { sandbox, fallBehind } = await quietDeployment({
    overrides,
    snoozes: [snooze, { ...snooze, until: '2026-01-01' }],
  });
  fallBehind('web');
  await sandbox.advance(7 * HOUR);

  const [clean, behind] = scansIn(sandbox);
  expect(clean).toMatchObject({
    recordVersion: 1,
    settings: { policy: { warnAfterDays: 30 }, overrides, snoozes: [snooze] },
    report: { findings: [] },
  });
  const [, first] = [...sandbox.record].find(([key]) => key.startsWith('scans/'))!;
  expect(JSON.parse(gunzipSync(first.body).toString()).listed).toContain('eu-west-1/prod/nodegroup');
  expect(behind.judged).toContain(ID);
  expect(behind.announced).toEqual({ [ID]: JSON.parse(sandbox.sns.published.at(-1)!.Message).createdAt });
});

test('a digest links to its saved page through the console', async () => {
  const { sandbox } = await quietDeployment();
  const url = new URL(JSON.parse(sandbox.sns.published[0].Message).reportUrl);
  expect(url.origin + url.pathname).toBe(
    `https://eu-west-1.console.aws.amazon.com/s3/object/${sandbox.outputs.RecordBucket}`,
  );
  const page = sandbox.record.get(url.searchParams.get('prefix')!)!;
  expect(page.type).toBe('text/html; charset=utf-8');
  expect(page.body.toString()).toMatch(/^<!doctype html>.*111122223333/is);
});

test.each(['refuses', 'hangs'])(
  'when S3 %s, the alert goes out with no link, and an alarm holds until a save',
  async (how) => {
    const { sandbox, fallBehind, alerts } = await quietDeployment();
    sandbox.server.hooks.push(
      how === 'refuses'
        ? deny({ action: 's3:*' })
        : (_, request, next) => (request.service === 's3' ? sandbox.hang(request) : next()),
    );
    fallBehind('web');
    await sandbox.scan();
    await sandbox.advance(HOUR);
    const [alert, ...others] = alerts();
    expect([alert.text.includes('web'), alert.text.includes('full report'), others]).toEqual([true, false, []]);
    expect(sandbox.firing).toEqual(['RecordFailing']);
    expect(sandbox.emails).toHaveLength(1);

    sandbox.server.hooks.pop();
    await sandbox.scan();
    await sandbox.advance(MINUTE);
    expect(sandbox.firing).toEqual([]);
  },
);

test.each(['sns:Publish', 'dynamodb:*'])('a scan is saved even when %s is refused', async (action) => {
  const { sandbox, fallBehind } = await quietDeployment();
  sandbox.server.hooks.push(deny({ action }));
  fallBehind('web');
  expect((await sandbox.invoke('comparator')).error).toBeDefined();
  const saved = scansIn(sandbox)[1];
  expect([saved.report.findings.map(({ id }) => id), saved.announced]).toEqual([[ID], undefined]);
});

test('a destroy keeps the record, and a redeploy starts another or is pointed at the old one', async () => {
  const { sandbox } = await quietDeployment();
  const old = sandbox.outputs.RecordBucket;
  await sandbox.destroy();
  await sandbox.redeploy({ checks: ['ami-behind'] });
  expect(sandbox.outputs.RecordBucket).not.toBe(old);
  expect(scansIn(sandbox)).toHaveLength(1);

  await sandbox.redeploy({ checks: ['ami-behind'], recordBucket: old });
  expect(sandbox.outputs.RecordBucket).toBe(old);
  expect(scansIn(sandbox)).toHaveLength(2);
  expect(sandbox.iam.denied).toEqual([]);
});
