import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SCAN_READS } from '../../lib/infra/grants';
import { ACCOUNT, synthApp, text } from './synth';

const SECRET = `arn:aws:secretsmanager:us-east-1:${ACCOUNT}:secret:shared-AbCdEf`;
const route = (name, webhook) => ({ name, match: { cluster: name }, ...webhook });
const { grants, props, ofType } = synthApp({
  regions: ['us-east-1'],
  slack: {
    routes: [
      route('plain', { webhookParameter: 'plain' }),
      route('named', { webhookSecret: 'slack/named' }),
      route('arn', { webhookSecret: SECRET }),
    ],
  },
});

const on = (resource, service, ...actions) => actions.map((action) => `${service}:${action} on ${resource}`);
const logs = (name) => on(`<${name}Logs>`, 'logs', 'CreateLogStream', 'PutLogEvents');
const STATE = on('<State>', 'dynamodb', 'GetItem', 'PutItem', 'DeleteItem');
const FEED_CACHE = ['s3:GetObject on <Record>/feeds/*', 's3:PutObject on <Record>/feeds/*'];
const PUBLISH = [...on('<Alerts>', 'sns', 'Publish'), ...on('<Key>', 'kms', 'Decrypt', 'GenerateDataKey*')];
const PARAMETERS = on('arn:aws:ssm:us-east-1::parameter/aws/service/*', 'ssm', 'GetParameters');
const SCAN_ACTIONS = SCAN_READS.flatMap((read) => read.actions);

test.each(
  Object.entries({
    Setup: [],
    AmiRelease: [...FEED_CACHE, ...STATE, ...PUBLISH, ...PARAMETERS],
    Health: [...STATE, ...PUBLISH, ...on('<FailedEvents>', 'sqs', 'SendMessage')],
    SlackNotifier: [
      ...STATE,
      ...on('<Deliveries>', 'sqs', 'ReceiveMessage', 'DeleteMessage', 'ChangeMessageVisibility'),
      ...on('<Deliveries>', 'sqs', 'GetQueueAttributes', 'GetQueueUrl'),
      ...on('<DeadLetters>', 'sqs', 'SendMessage'),
      ...on(`arn:aws:ssm:eu-west-1:${ACCOUNT}:parameter/patchwatch/slack-webhook`, 'ssm', 'GetParameter'),
      ...on(`arn:aws:ssm:eu-west-1:${ACCOUNT}:parameter/plain`, 'ssm', 'GetParameter'),
      ...[`arn:aws:secretsmanager:eu-west-1:${ACCOUNT}:secret:slack/named-??????`, SECRET, `${SECRET}-??????`].flatMap(
        (arn) => on(arn, 'secretsmanager', 'GetSecretValue'),
      ),
      ...on('*', 'kms', 'Decrypt', 'Decrypt'),
    ],
  }),
)('%s may do exactly what it needs', (name, expected) => {
  expect(grants(`${name}RoleDefaultPolicy`)).toEqual([...logs(name), ...expected].sort());
});

test('the comparator only reads the fleet, and only in the watched regions', () => {
  const granted = grants('ComparatorRoleDefaultPolicy');
  const reads = granted.filter((grant) => SCAN_ACTIONS.includes(grant.split(' ')[0]));
  expect(granted).toEqual(
    [...logs('Comparator'), ...STATE, ...PUBLISH, ...FEED_CACHE, 's3:PutObject on <Record>/*', ...reads].sort(),
  );
  expect(reads).toContain(`eks:DescribeNodegroup on arn:aws:eks:us-east-1:${ACCOUNT}:nodegroup/*`);
  for (const read of reads) expect(read).toMatch(/^\w+:(List|Describe|Get)\w+ on (\*|arn:aws:\w+:us-east-1:.*)$/);
});

test('with every region watched, the reads cover every region', () => {
  const granted = synthApp({ regions: 'all' }).grants('ComparatorRoleDefaultPolicy');
  expect(granted).toContain(`eks:DescribeCluster on arn:aws:eks:*:${ACCOUNT}:cluster/*`);
});

test("a webhook's own key can decrypt the webhooks and nothing else", () => {
  const statements = props('SlackNotifierRoleDefaultPolicy').PolicyDocument.Statement;
  const limits = statements
    .filter(({ Action }) => Action === 'kms:Decrypt')
    .map(({ Condition }) => Condition.StringLike);
  const readable = (action) => statements.find(({ Action }) => Action === action).Resource;
  expect(limits).toEqual([
    { 'kms:ViaService': 'ssm.*', 'kms:EncryptionContext:PARAMETER_ARN': readable('ssm:GetParameter') },
    {
      'kms:ViaService': 'secretsmanager.*',
      'kms:EncryptionContext:SecretARN': readable('secretsmanager:GetSecretValue'),
    },
  ]);
});

test('each function has a role of its own, with no managed policy', () => {
  expect(new Set(ofType('AWS::Lambda::Function').map((fn) => text(fn.Role))).size).toBe(5);
  expect(ofType('AWS::IAM::Role').flatMap((role) => role.ManagedPolicyArns ?? [])).toEqual([]);
});

test('docs/permissions.md names every action that is granted', () => {
  const page = readFileSync(join(__dirname, '../../docs/permissions.md'), 'utf8');
  const ofOrganization = synthApp({ regions: ['us-east-1'], accounts: 'all' }).ofType('AWS::IAM::Policy');
  const actions = [...ofType('AWS::IAM::Policy'), ...ofOrganization].flatMap((policy) =>
    policy.PolicyDocument.Statement.flatMap((s) => s.Action),
  );
  expect(actions.filter((action) => !page.includes(`\`${action}\``))).toEqual([]);
});
