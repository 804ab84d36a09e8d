import { MINUTE } from '../../../lib/model/time';
import { closeSandboxes, deploy, healthDetail, type DeployOptions } from '../../sandbox';
import { SAMPLE_REGIONS } from '../../sandbox/account';
import type { Json } from '../../sandbox/cloud/state';
import { eveOfRelease, RELEASE_DAY } from '../../sandbox/eve';

const payments = { name: 'payments', match: { tags: { team: 'payments' } }, webhookSecret: 'slack/payments' };
const settings = { regions: SAMPLE_REGIONS, alarmEmail: 'ops@example.com', slack: { routes: [payments] } };

/** Sends something down each path, and names those on which nothing arrived. */
async function exercise(editTemplate?: DeployOptions['editTemplate']) {
  const sandbox = await deploy({ settings, ...eveOfRelease(), editTemplate });
  const broken: string[] = [];
  const check = (path: string, arrived: boolean) => arrived || broken.push(path);
  const posted = (text: string) => sandbox.slack.take().some((message) => message.text.includes(text));
  const ran = (name: string) => sandbox.lambda.invocations.filter((entry) => entry.function === name).length;

  check('digest', posted('1.35.3-20260415'));
  await sandbox.scan();
  check('scan', ran('comparator') === 3);
  await sandbox.tick();
  check('tick', ran('ami-release') === 1);

  sandbox.account.publishUpTo(RELEASE_DAY);
  await sandbox.publishAmiTopic('New release');
  check('release', posted('New EKS node image'));

  for (const region of SAMPLE_REGIONS) {
    await sandbox.healthEvent(region, healthDetail({ region, clusters: ['reports'] }));
    check(`health ${region}`, posted(`reports · ${region}`));
  }

  sandbox.emails.length = 0;
  await sandbox.healthEvent('eu-west-1', { service: 'EKS', eventTypeCode: 'AWS_EKS_PLANNED_LIFECYCLE_EVENT' });
  await sandbox.advance(4 * MINUTE);
  check('failed event', sandbox.deadLetters.length === 1);
  check('alarm by e-mail', sandbox.emails.length > 0);
  check('alarm in Slack', posted('needs attention'));
  return { sandbox, broken };
}

afterEach(closeSandboxes);

test('every path works with no call refused, and every grant is needed by one of them', async () => {
  const { sandbox, broken } = await exercise();
  expect(broken).toEqual([]);

  sandbox.slack.fail(500, { times: 1 });
  sandbox.slack.archive();
  await sandbox.healthEvent('eu-west-1', healthDetail({ version: '1.34' }));
  await sandbox.advance(MINUTE);
  expect(sandbox.deadLetters).toHaveLength(2);
  const { statements, needed, denied } = sandbox.iam;
  await sandbox.destroy();

  expect(denied).toEqual([]);
  const spare = statements.filter(({ body, label }) => body.Effect === 'Allow' && !needed.has(label));
  expect(spare.map(({ label }) => label.replace(/[0-9A-F]{8}\b/, '')).sort()).toEqual([
    // These two serve only when something else is broken, and have their own tests below.
    'DeadLettersPolicy Allow sns.amazonaws.com sqs:SendMessage',
    'FailedEventsPolicy Allow events.amazonaws.com sqs:SendMessage',
    // The account's own control of its key.
    'Key Allow kms:*',
    // For a parameter and a secret under a customer's key, which the sandbox does not model.
    'SlackNotifierRoleDefaultPolicy Allow kms:Decrypt',
    'SlackNotifierRoleDefaultPolicy Allow kms:Decrypt',
  ]);
});

const without =
  (type: string, id: string, stack = 'PatchWatch') =>
  (template: Json, name: string) => {
    if (name !== stack) return;
    const ids = Object.keys(template.Resources).filter(
      (key) => key.startsWith(id) && template.Resources[key].Type === type,
    );
    expect(ids).toHaveLength(1);
    delete template.Resources[ids[0]];
  };

const withoutGrant = (id: string, text: string) => (template: Json) => {
  for (const [key, { Properties }] of Object.entries<Json>(template.Resources)) {
    const policy = key.startsWith(id) && (Properties.PolicyDocument ?? Properties.KeyPolicy);
    if (policy) policy.Statement = policy.Statement.filter((entry: Json) => !JSON.stringify(entry).includes(text));
  }
};

test.each([
  ['the subscription to alerts', 'digest', without('AWS::SNS::Subscription', 'AlertsToSlack')],
  ['the subscription to alarms', 'alarm in Slack', without('AWS::SNS::Subscription', 'AlarmsToSlack')],
  ['the e-mail subscription', 'alarm by e-mail', without('AWS::SNS::Subscription', 'AlarmsToEmail')],
  ["the notifier's event source", 'digest', without('AWS::Lambda::EventSourceMapping', '')],
  ["the public topic's permission", 'release', without('AWS::Lambda::Permission', 'AmiTopic')],
  ["the forwarder's policy", 'health us-east-1', without('AWS::IAM::Policy', '', 'PatchWatchHealth-us-east-1')],
  ["CloudWatch's use of the key", 'alarm by e-mail', withoutGrant('Key', 'cloudwatch.amazonaws.com')],
  ["the comparator's read of node groups", 'digest', withoutGrant('Comparator', 'eks:DescribeNodegroup')],
])('without %s, the path "%s" breaks', async (_, path, edit) => {
  expect((await exercise(edit)).broken).toContain(path);
});

test('an alert that the queue refuses is kept as a dead letter', async () => {
  const sandbox = await deploy({ settings, editTemplate: withoutGrant('DeliveriesPolicy', 'sns.amazonaws.com') });
  expect(sandbox.slack.messages).toEqual([]);
  expect(sandbox.deadLetters.map(({ body }) => JSON.parse(body).route).sort()).toEqual(['default', 'payments']);
});

test('a Health event that cannot reach its function is kept', async () => {
  const sandbox = await deploy({ settings, editTemplate: without('AWS::Lambda::Permission', 'HealthRule') });
  await sandbox.healthEvent('eu-west-1', healthDetail());
  expect(sandbox.deadLetters.map(({ body }) => JSON.parse(body).detail)).toEqual([healthDetail()]);
});
