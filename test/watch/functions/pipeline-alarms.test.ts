import { DAY, HOUR, MINUTE } from '../../../lib/model/time';
import { closeSandboxes, deploy, healthDetail, type Sandbox } from '../../sandbox';
import { Account, SAMPLE_DATE } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';

const settings = { alarmEmail: 'ops@example.com' };

function accountOn(releaseVersion: string) {
  const account = new Account().publishUpTo(SAMPLE_DATE);
  account.region('eu-west-1').addCluster('prod').addNodegroup('web', { releaseVersion });
  return account;
}

const healthy = () => deploy({ settings, account: accountOn('1.35.6-20260714') });
const mailed = (sandbox: Sandbox) => sandbox.emails.map(({ body }) => JSON.parse(body).AlarmName).join();
const inSlack = (sandbox: Sandbox) => sandbox.slack.messages.map(({ text }) => text).join();

/** Refuses some calls of one function. */
function refuse(sandbox: Sandbox, bundle: string, action: string) {
  const { runtime } = sandbox.lambda;
  sandbox.server.hooks.push(
    deny({ action, when: (_, request) => runtime.invocationOf(request)?.fn.attributes.bundle === bundle }),
  );
}

afterEach(closeSandboxes);

test('no alarm fires in the first day of a healthy deployment', async () => {
  const sandbox = await healthy();
  await sandbox.advance(DAY);
  expect(sandbox.alarms.history.filter(({ state }) => state === 'ALARM')).toEqual([]);
  expect(sandbox.cloud.all('CloudWatch::Alarm').filter((alarm) => sandbox.alarms.stateOf(alarm) !== 'OK')).toEqual([]);
  expect(sandbox.slack.messages).toHaveLength(1);
});

test.each<[string, string[], number, (sandbox: Sandbox) => unknown]>([
  [
    'scans fail',
    ['ComparatorFailing', 'ScanOverdue'],
    13 * HOUR,
    (sandbox) => refuse(sandbox, 'comparator', 'dynamodb:*'),
  ],
  [
    'the tick fails',
    ['AmiReleaseFailing', 'TickStopped'],
    2 * HOUR,
    (sandbox) => refuse(sandbox, 'ami-release', 'dynamodb:*'),
  ],
  [
    'EKS denies two scans',
    ['Unchecked'],
    13 * HOUR,
    (sandbox) => refuse(sandbox, 'comparator', 'eks:DescribeNodegroup'),
  ],
  [
    'a Health event is malformed',
    ['HealthFailing', 'EventsFailed'],
    10 * MINUTE,
    (sandbox) => sandbox.healthEvent('eu-west-1', { service: 'EKS', eventTypeCode: 'AWS_EKS_PLANNED_LIFECYCLE_EVENT' }),
  ],
  [
    'the notifier keeps crashing',
    ['NotifierFailing'],
    20 * MINUTE,
    (sandbox) => {
      for (let crash = 0; crash < 3; crash++) sandbox.kill('slack-notifier', { before: 1 });
      return sandbox.healthEvent('eu-west-1', healthDetail());
    },
  ],
])('when %s, %j reach e-mail once, and Slack', async (_, alarms, time, harm) => {
  const sandbox = await healthy();
  await harm(sandbox);
  await sandbox.advance(time);
  for (const alarm of alarms) {
    expect(mailed(sandbox).split(alarm)).toHaveLength(2);
    expect(inSlack(sandbox)).toContain(alarm);
    expect(JSON.stringify(sandbox.slack.messages)).toMatch(
      new RegExp(`<https://[^|]+/s3/object/cdk-[^|]+\\.html#${alarm.toLowerCase()}\\|What to do: open the runbook>`),
    );
  }
});

test('a scan that succeeds slowly clears the alarm on failed scans', async () => {
  const sandbox = await healthy();
  refuse(sandbox, 'comparator', 'dynamodb:*');
  await sandbox.scan();
  await sandbox.advance(14 * MINUTE);
  expect(sandbox.firing).toEqual(['ComparatorFailing']);

  sandbox.server.hooks.pop();
  sandbox.interrupt('comparator', { before: 'dynamodb:GetItem' }, async () => sandbox.jump(12 * MINUTE));
  await sandbox.scan();
  await sandbox.advance(MINUTE);
  expect(sandbox.firing).toEqual([]);
});

test('a long Slack outage alarms by e-mail, and the alert arrives afterwards', async () => {
  const sandbox = await healthy();
  sandbox.slack.fail(503);
  await sandbox.healthEvent('eu-west-1', healthDetail());
  await sandbox.advance(HOUR);
  expect(mailed(sandbox)).toMatch(/DeliveriesAgeing.*DeliveriesRetrying/);
  sandbox.slack.recover();
  await sandbox.advance(HOUR);
  expect(inSlack(sandbox)).toContain('2026-07-29');
  expect(sandbox.firing).toEqual([]);
});

test("a revoked webhook alarms by e-mail, and the alarm's own Slack copy is not dead-lettered", async () => {
  const sandbox = await healthy();
  sandbox.slack.revoke();
  await sandbox.healthEvent('eu-west-1', healthDetail());
  await sandbox.advance(HOUR);
  expect(mailed(sandbox)).toContain('DeliveriesDead');
  expect(sandbox.deadLetters.map(({ body }) => JSON.parse(body).kind)).toEqual(['health']);
});

test('nodes past the critical age alarm by e-mail only, unless that is turned off', async () => {
  const sandbox = await deploy({ settings, account: accountOn('1.35.3-20260415') });
  await sandbox.advance(HOUR);
  expect(sandbox.firing).toEqual(['CriticalAge']);
  expect(sandbox.emails).toMatchObject([{ to: 'ops@example.com', body: expect.stringContaining('CriticalAge') }]);
  expect(inSlack(sandbox)).not.toContain('CriticalAge');

  await sandbox.redeploy({ ...settings, criticalAgeAlarm: false });
  await sandbox.advance(HOUR);
  expect(sandbox.firing).toEqual([]);
});
