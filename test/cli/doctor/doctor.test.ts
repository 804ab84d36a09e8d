import { setTimeout as sleep } from 'node:timers/promises';
import type { DiagnosisItem } from '../../../lib/doctor/result';
import { TEST_ALARM_REASON } from '../../../lib/model/deployment';
import { DAY, HOUR, MINUTE } from '../../../lib/model/time';
import { closeSandboxes, healthDetail, type Sandbox } from '../../sandbox';
import { Account, Organization, SAMPLE_DATE } from '../../sandbox/account';
import { deny, intercept, PROXY_PAGE } from '../../sandbox/account/faults';
import { OLD, PAYMENTS, quietDeployment } from '../../watch/functions/fleets';
import { runCli } from '../run';

const settings = {
  regions: ['eu-west-1', 'us-east-1'],
  slack: { routes: [{ name: 'payments', match: PAYMENTS.match, webhookSecret: 'slack/payments' }] },
};
const deployed = async (more = {}, options = {}) => (await quietDeployment({ ...settings, ...more }, options)).sandbox;
const run = (sandbox: Sandbox, ...args: string[]) =>
  runCli(['doctor', ...args], { endpoint: sandbox.server.url, now: sandbox.now });
const resource = ({ cloud }: Sandbox, type: string, id = '', region = 'eu-west-1') =>
  cloud.all(type).find((found) => found.id.startsWith(id) && found.region === region)!;
const remove = ({ cloud }: Sandbox, gone: unknown) =>
  (cloud.resources = cloud.resources.filter((other) => other !== gone));

/** With --send-test, the pipeline runs meanwhile. `trouble` is what is not ok, as text by check and subject. */
async function doctor(sandbox: Sandbox, ...args: string[]) {
  let running = args.includes('--send-test');
  const done = run(sandbox, '--format', 'json', ...args).finally(() => (running = false));
  while (running) await sandbox.settle().then(() => sleep(50));
  const { code, stdout, stderr } = await done;
  expect(stdout + stderr).not.toContain('s3cr3tT0ken');
  const results: DiagnosisItem[] = JSON.parse(stdout).results;
  const trouble: Record<string, string> = {};
  for (const { check, subject, status, summary, fix, command } of results.filter(({ status }) => status !== 'ok')) {
    expect(fix ?? command).toBeDefined();
    const name = [check, subject].join(' ').trim();
    trouble[name] = `${trouble[name] ?? ''}${status} ${summary} ${fix ?? ''} ${command ?? ''}\n`;
  }
  return { code, results, trouble, stderr };
}

const like = (patterns: Record<string, RegExp>) =>
  Object.fromEntries(Object.entries(patterns).map(([name, pattern]) => [name, expect.stringMatching(pattern)]));

afterEach(closeSandboxes);

test('a healthy deployment passes every check, nothing is written, and a proxy’s page is no answer', async () => {
  const sandbox = await deployed();
  const { code, results, trouble } = await doctor(sandbox);
  expect([code, trouble]).toEqual([0, {}]);
  expect(results.map(({ check, subject }) => [check, subject].join(' ').trim())).toEqual(
    expect.arrayContaining([
      'webhook payments',
      'webhook default',
      'health-rule eu-west-1',
      'health-rule us-east-1',
      'record',
    ]),
  );
  const actions = sandbox.server.calls.filter(({ caller }) => caller === 'user').map(({ action }) => action);
  expect(actions.filter((action) => !/:(Get|List|Describe)/.test(action))).toEqual([]);
  expect((await run(sandbox)).stdout).toMatch(/OK +email · ops@example.com is confirmed.*No problem found\./s);

  sandbox.server.hooks.push(intercept(PROXY_PAGE, 200, { action: 'cloudformation:*' }));
  expect(await run(sandbox)).toMatchObject({ code: 3, stderr: expect.stringContaining('check for a proxy') });
});

test('each part that was switched off by hand is named, with its fix', async () => {
  const sandbox = await deployed();
  sandbox.storeWebhook('default', 'xoxb-secret-token');
  sandbox.secrets.clear();
  sandbox.sns.subscribed = [];
  resource(sandbox, 'Events::Rule', 'Tick').props.State = 'DISABLED';
  resource(sandbox, 'Events::Rule', 'HealthRule').props.Targets = [];
  resource(sandbox, 'Events::Rule', '', 'us-east-1').props.State = 'DISABLED';
  resource(sandbox, 'Lambda::EventSourceMapping').props.Enabled = false;
  resource(sandbox, 'SNS::Subscription', 'AlarmsToEmail').props.SubscriptionArn = 'PendingConfirmation';
  resource(sandbox, 'CloudWatch::Alarm', 'ScanOverdue').props.ActionsEnabled = false;
  remove(sandbox, resource(sandbox, 'SNS::Subscription', 'AlertsToSlack'));
  const { code, trouble } = await doctor(sandbox);
  expect(trouble).toEqual(
    like({
      'webhook default':
        /critical.*Slack API token.*version 2 of the AWS CLI.*aws ssm put-parameter --name \/patchwatch\/slack-webhook/,
      'webhook payments': /does not exist.*create-secret --name slack\/payments/,
      'ami-topic': /warning.*sns subscribe.*--region us-east-1/,
      'schedule tick': /enable-rule --name PatchWatch-Tick/,
      'health-rule eu-west-1': /does not target.*put-targets/,
      'health-rule us-east-1': /enable-rule.*--region us-east-1/,
      'queue notifier': /disabled.*update-event-source-mapping/,
      'queue alerts': /RawMessageDelivery=true/,
      email: /has not confirmed.*--notification-endpoint ops@example.com/,
      alarms: /enable-alarm-actions --alarm-names PatchWatch-ScanOverdue/,
    }),
  );
  expect([code, JSON.stringify(trouble).includes('xoxb')]).toEqual([1, false]);
});

test('dead letters, failed events, alarms, a missing forwarder and a stale scan are found', async () => {
  const sandbox = await deployed({ alarmEmail: undefined }, { prepare: ({ sns }) => (sns.publicTopic = 'missing') });
  sandbox.slack.revoke();
  await sandbox.healthEvent('eu-west-1', healthDetail());
  await sandbox.healthEvent('eu-west-1', { service: 'EKS', eventTypeCode: 'AWS_EKS_PLANNED_LIFECYCLE_EVENT' });
  await sandbox.advance(10 * MINUTE);
  sandbox.jump(3 * DAY);
  remove(sandbox, resource(sandbox, 'Events::Rule', '', 'us-east-1'));
  remove(sandbox, resource(sandbox, 'Events::Rule', 'ScanSchedule'));
  expect((await doctor(sandbox)).trouble).toEqual(
    like({
      'function health': /^critical Its last error, 3 days ago: .*#eventsfailed/,
      'function slack-notifier': /^critical Its last "Dead-lettered", 3 days ago: .*Slack/,
      'ami-topic': /^info .*Nothing is lost/,
      'schedule scan': /^critical It no longer exists/,
      'health-rule us-east-1': /No rule forwards.*cdk deploy --all/,
      'last-scan': /3 days ago.*aws lambda invoke/,
      record: /no scan from the last 12 hours/,
      email: /Set alarmEmail/,
      'dead-letters': /1 alert could not be posted.*start-message-move-task/,
      'failed-events': /1 AWS Health event/,
      alarms: /DeliveriesDead.* is firing.*runbook.md#deliveriesdead/,
    }),
  );
});

test('a last scan that was blind, and was not saved, is a problem', async () => {
  const sandbox = await deployed();
  sandbox.server.hooks.push(deny({ action: 's3:PutObject' }), deny({ action: 'eks:DescribeNodegroup' }));
  await sandbox.scan();
  sandbox.jump(2 * MINUTE);
  expect((await doctor(sandbox)).trouble).toEqual(
    like({
      'function comparator': /Could not save.*Allow s3:PutObject/,
      'last-scan': /eks:DescribeNodegroup is denied/,
      record: /lacks the last scan/,
      alarms: /RecordFailing/,
    }),
  );
});

test("a function's last error comes first, with its fix and its effects, if its log may be read", async () => {
  const denial = deny({ action: 'dynamodb:PutItem', when: (_, { body }) => body.includes('"scan"') });
  const sandbox = await deployed({}, { prepare: ({ server }) => server.hooks.push(denial) });
  await sandbox.tick();
  await sandbox.advance(5 * MINUTE);
  sandbox.jump(13 * HOUR);
  await Promise.all([sandbox.invoke('comparator'), sandbox.invoke('ami-release')]);
  sandbox.jump(2 * MINUTE);
  const { code, stdout } = await run(sandbox);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    new RegExp(
      'PatchWatch CRITICAL function comparator · Its last error, 2 minutes ago: AccessDeniedException.*' +
        'Fix: Allow dynamodb:PutItem.* effect last-scan · No scan .* 13 hours ago. Fix.*' +
        'effect alarms · \\S+ComparatorFailing.* effect alarms · \\S+ScanOverdue.* 1 problem\\.',
    ),
  );
  expect(code).toBe(1);

  sandbox.server.hooks.push(deny({ action: 'logs:*' }));
  expect((await doctor(sandbox)).trouble).toEqual(
    like({
      'last-scan': /^critical No scan/,
      alarms: /ComparatorFailing/,
      logs: /^info [^\n]*logs:FilterLogEvents is denied[^\n]*\n$/,
    }),
  );
});

test('nodes past the critical age are no fault of the deployment, and no log is needed to say so', async () => {
  const prepare = ({ account }) =>
    account.region('eu-west-1').clusters.get('prod').addNodegroup('web', { releaseVersion: OLD });
  const sandbox = await deployed({ criticalAgeAlarm: true }, { prepare });
  sandbox.server.hooks.push(deny({ action: 'logs:*' }));
  await sandbox.advance(17 * MINUTE);
  const { code, trouble } = await doctor(sandbox);
  expect([code, trouble]).toEqual([0, like({ alarms: /^info \S+CriticalAge\S* is firing/ })]);
});

test('with accounts, it names them, the unread ones and the runs, and needs no new grant', async () => {
  const organization = new Organization(new Account().publishUpTo(SAMPLE_DATE));
  organization.home.region('eu-west-1').addCluster('prod');
  organization.add('222233334444', { name: 'shop', role: undefined });
  const { sandbox } = await quietDeployment({ accounts: 'all' }, { organization });
  const blind = await doctor(sandbox);
  expect(blind.trouble).toEqual(
    like({
      accounts: /^warning The last scan did not check shop \(222233334444\): .*PatchWatchRead/,
      'last-scan': /such as account 222233334444: /,
    }),
  );
  expect(JSON.stringify(blind.results)).toMatch(/reached 1 of 2 accounts: home \(111122223333\).*runs succeeded/);

  organization.member('222233334444').role = 'PatchWatchRead';
  await sandbox.scan();
  sandbox.stepFunctions.executions.at(-1).status = 'TIMED_OUT';
  expect((await doctor(sandbox)).trouble).toEqual(like({ runs: /^warning .*timed out.*describe-execution/ }));

  sandbox.server.hooks.push(deny({ action: 'states:ListExecutions' }), deny({ action: 's3:GetObject' }));
  const { code, trouble } = await doctor(sandbox);
  const notes = { accounts: /^info It watches every account/, runs: /^info .*is denied/, feeds: /^info/ };
  expect([code, trouble]).toEqual([0, like(notes)]);
});

test('a misspelt recordBucket is named', async () => {
  const { trouble } = await doctor(await deployed({ recordBucket: 'misspelt' }));
  expect(trouble.record).toMatch(/misspelt does not exist.*Set recordBucket/);
});

test('a check that is denied is unchecked, and hides no other', async () => {
  const sandbox = await deployed();
  const denials = [{ action: 'ssm:*' }, { action: 'dynamodb:*' }, { action: 'cloudwatch:*' }, { region: 'us-east-1' }];
  sandbox.server.hooks.push(...denials.map(deny));
  const { code, trouble } = await doctor(sandbox);
  expect(trouble).toEqual(
    like({
      'webhook default': /^unchecked ssm:GetParameter is denied/,
      'last-scan': /^unchecked dynamodb:GetItem is denied/,
      alarms: /^unchecked cloudwatch:DescribeAlarms is denied/,
      'ami-topic': /^unchecked sns:ListSubscriptions is denied/,
      'health-rule us-east-1': /^unchecked events:ListRuleNamesByTarget is denied/,
    }),
  );
  expect(code).toBe(3);
});

describe('--send-test', () => {
  test('reaches every route and the e-mail, says that it is a test, and leaves no alarm on', async () => {
    const sandbox = await deployed();
    const { code, trouble } = await doctor(sandbox, '--send-test');
    expect([code, trouble]).toEqual([0, {}]);
    await sandbox.advance(MINUTE);
    const tests = sandbox.slack.messages.filter(({ text }) => text.includes('A test from patchwatch doctor'));
    expect(tests.map(({ route }) => route).sort()).toEqual(['default', 'payments']);
    expect(sandbox.slack.messages.filter(({ text }) => text.includes(TEST_ALARM_REASON))).toHaveLength(1);
    expect(sandbox.emails).toMatchObject([{ subject: expect.stringContaining('OnlyATest') }]);
    expect(sandbox.firing).toEqual([]);
  });

  test('tries every kind of route, says beforehand that it pages, and asks for no Slack webhook', async () => {
    const match = { cluster: 'none' };
    const routes = [
      { name: 'pager', type: 'pagerduty', parameter: '/pager', match },
      { name: 'hook', type: 'webhook', parameter: '/hook', signingSecret: 'signing', match },
      { name: 'mail', type: 'email', address: 'team@example.com', match },
      { name: 'team', type: 'teams', parameter: '/teams' },
    ];
    const { sandbox } = await quietDeployment({ routes });
    const { code, trouble, results, stderr } = await doctor(sandbox, '--send-test');
    expect([code, trouble]).toEqual([0, {}]);
    expect(stderr).toMatch(/will page.*route pager\./);
    expect(JSON.stringify(results)).not.toMatch(/slack/i);
    const tests = results.filter(({ check }) => check === 'test-message').map(({ summary }) => summary);
    expect(tests.join('\n')).toMatch(/^PagerDuty.*proves only.*\nThe receiver.*\nSNS.*\nTeams.*proves only/);

    sandbox.storeWebhook('pager', 's3cr3tT0ken');
    sandbox.storeWebhook('hook', 'http://example.com/s3cr3tT0ken', 's3cr3tT0ken');
    sandbox.storeWebhook('team', 'https://acme.webhook.office.com/s3cr3tT0ken');
    resource(sandbox, 'SNS::Subscription', 'Mail').props.SubscriptionArn = 'PendingConfirmation';
    const broken = await doctor(sandbox);
    expect(broken.stderr).toBe('');
    expect(broken.trouble).toEqual(
      like({
        'integration-key pager': /^critical.*read -rs key.*--name \/pager/,
        'webhook hook': /not HTTPS/,
        'signing-secret hook': /whsec_.*put-secret-value --secret-id signing/,
        'email mail': /^critical team@example.com has not confirmed.*--topic-arn \S+Mail/,
        'webhook team': /retired/,
      }),
    );
  });

  test('finds a revoked webhook, and an alarm that cannot use the key', async () => {
    const editTemplate = ({ Resources }) => Resources.Key961B73FD?.Properties.KeyPolicy.Statement.splice(1);
    const sandbox = await deployed({}, { editTemplate });
    sandbox.slack.revoke('payments');
    const { code, trouble } = await doctor(sandbox, '--send-test', '--wait', '4');
    expect(trouble).toEqual(
      like({
        'test-message payments': /^critical.*after 4 seconds/,
        'test-alarm': /^critical.*Failed to execute action/,
      }),
    );
    expect(code).toBe(1);
  });
});

test('the stack is found under any name and output keys, and none or several is an error that says what to pass', async () => {
  const sandbox = await deployed();
  const refusal = async (...args: string[]) => {
    const { code, stdout, stderr } = await run(sandbox, ...args);
    expect([code, stdout]).toEqual([2, '']);
    return stderr;
  };
  const [main] = sandbox.stacks.described;
  const Outputs = main.Outputs.map((output) => ({ ...output, OutputKey: `Watch${output.OutputKey}1A2B3C4D` }));
  sandbox.stacks.described.unshift(
    { ...main, StackName: 'Network', Outputs: [] },
    { ...main, StackName: 'Platform', Outputs },
  );

  expect(await refusal()).toMatch(/Several stacks.*Platform, PatchWatch.*--stack/);
  expect((await run(sandbox, '--stack', 'Platform')).stdout).toMatch(/stack Platform.*OK +last-scan/s);
  expect(await refusal('--stack', 'Network')).toContain('has no PatchWatch outputs');
  expect(await refusal('--stack', 'Gone')).toContain('There is no stack "Gone" in eu-west-1');
  expect(await refusal('--region', 'us-east-1')).toMatch(/No stack in us-east-1.*--region/);
  expect(await refusal('--region', 'eu-west1')).toContain('Did you mean eu-west-1?');
  expect(await refusal('--wait', 'soon')).toContain('--wait is "soon"');
  Outputs.pop();
  expect(await refusal('--stack', 'Platform')).toContain('another version');
  sandbox.server.hooks.push(deny({ action: 'cloudformation:*' }));
  expect(await refusal()).toMatch(/DescribeStacks is denied.*--stack/);
});

test("--region finds a stack that is not in the profile's region, and all its parts", async () => {
  const sandbox = await deployed();
  const options = { endpoint: sandbox.server.url, now: sandbox.now, env: { AWS_REGION: 'ap-south-1' } };
  expect((await runCli(['doctor', '--region', 'eu-west-1'], options)).code).toBe(0);
  expect(sandbox.server.calls.filter(({ region }) => region === 'ap-south-1')).toEqual([]);
});
