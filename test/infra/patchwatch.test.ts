import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnParameter, Lazy, Stack } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import { Alias, Key } from 'aws-cdk-lib/aws-kms';
import { stringify } from 'yaml';
import { withDefaults } from '../../lib/config/config';
import { CONFIG_FILE, ENV, OUTPUTS } from '../../lib/model/deployment';
import { ACCOUNT, newApp, synthApp, synthConstruct, text } from './synth';

const settings = {
  regions: ['eu-west-1', 'us-east-1'],
  alarmEmail: 'ops@example.com',
  slack: { routes: [{ name: 'payments', match: { tags: { team: 'payments' } }, webhookSecret: 'slack/payments' }] },
};
const { app, stack, template, resources, id, props, ofType } = synthApp(settings);

test('the template is as reviewed', () => {
  const masked = stringify(template.toJSON(), { lineWidth: 0, aliasDuplicateObjects: false }).replace(
    /[0-9a-f]{64}(?=\.zip|\.html)/g,
    'HASH',
  );
  expect(masked).toMatchSnapshot();
});

test('what holds data keeps its logical id, since a new one would replace it', () => {
  expect(['State', 'Deliveries', 'DeadLetters', 'FailedEvents', 'Alerts', 'Alarms', 'Key', 'Record'].map(id)).toEqual([
    'State1C20CC9A',
    'DeliveriesBF2F7293',
    'DeadLettersBBF8BAAB',
    'FailedEventsA83487DA',
    'Alerts91F83244',
    'Alarms04B5A0BF',
    'Key961B73FD',
    'Record83264F3E',
  ]);
});

test('the table outlives a destroy, and needs no key that does not', () => {
  expect(resources[id('State')]).toMatchObject({
    DeletionPolicy: 'RetainExceptOnCreate',
    UpdateReplacePolicy: 'Retain',
  });
  expect(props('State')).toMatchObject({
    BillingMode: 'PAY_PER_REQUEST',
    PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    TimeToLiveSpecification: { AttributeName: 'expiresAt', Enabled: true },
  });
  expect(props('State').SSESpecification).toBeUndefined();
});

test('the record is private, encrypted and kept 400 days, and outlives a destroy with its demand for TLS', () => {
  for (const name of ['Record', 'RecordPolicy']) {
    expect(resources[id(name)]).toMatchObject({
      DeletionPolicy: 'RetainExceptOnCreate',
      UpdateReplacePolicy: 'Retain',
    });
  }
  expect(Object.values(props('Record').PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
  expect(props('Record')).toMatchObject({
    BucketEncryption: {
      ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' } }],
    },
    LifecycleConfiguration: { Rules: [{ ExpirationInDays: 400, Status: 'Enabled' }] },
  });
  expect(props('RecordPolicy').PolicyDocument.Statement).toMatchObject([
    { Effect: 'Deny', Action: 's3:*', Condition: { Bool: { 'aws:SecureTransport': 'false' } } },
  ]);
});

test('a deployment that is pointed at an old record makes no bucket, and cannot read the scans in that one', () => {
  const pointed = synthApp({ recordBucket: 'old-record' });
  expect([...pointed.ofType('AWS::S3::Bucket'), ...pointed.ofType('AWS::S3::BucketPolicy')]).toEqual([]);
  expect(pointed.grants('ComparatorRoleDefaultPolicy').filter((grant) => grant.startsWith('s3:'))).toEqual([
    's3:GetObject on arn:aws:s3:::old-record/feeds/*',
    's3:PutObject on arn:aws:s3:::old-record/*',
    's3:PutObject on arn:aws:s3:::old-record/feeds/*',
  ]);
  expect(() => synthApp({ recordBucket: 's3://old-record' })).toThrow(/recordBucket.*name alone/);
});

test('it deploys in a new account, in any partition, and again after a destroy', () => {
  const keys = Object.values(resources).flatMap((resource) => Object.keys(resource.Properties ?? {}));
  const fixed =
    /^(Name|(Bucket|Table|Queue|Topic|Role|LogGroup|Alarm|Dashboard)Name|VpcConfig|ReservedConcurrentExecutions)$/;
  expect(keys.filter((key) => fixed.test(key))).toEqual([]);
  expect(JSON.stringify(resources).match(/arn:aws:[^"]*/g)).toEqual([withDefaults().amiTopic.arn]);
  expect(ofType('AWS::Logs::LogGroup').map((group) => group.RetentionInDays)).toEqual([90, 90, 90, 90, 90]);
});

test.each(['Comparator', 'AmiRelease', 'Health', 'SlackNotifier'])('%s is deployed with the settings', (name) => {
  const asset = join(app.outdir, `asset.${props(name).Code.S3Key.replace('.zip', '')}`);
  expect(JSON.parse(readFileSync(join(asset, CONFIG_FILE), 'utf8'))).toEqual(withDefaults(settings));
  expect(readFileSync(join(asset, 'index.js'), 'utf8')).toContain('handler');
});

test('each signal starts its function', () => {
  const rules = ofType('AWS::Events::Rule').map((rule) => [
    rule.ScheduleExpression ?? rule.EventPattern.source[0],
    text(rule.Targets[0].Arn),
  ]);
  expect(rules).toEqual([
    ['rate(15 minutes)', '<AmiRelease>'],
    ['rate(6 hours)', '<Comparator>'],
    ['aws.health', '<Health>'],
  ]);
});

test('the tick runs even when releases are not announced, since the alarms need it', () => {
  const quiet = synthApp({ announceReleases: false, scanEveryHours: 1 });
  expect(quiet.props('Tick').State).toBe('ENABLED');
  expect(quiet.props('ScanSchedule').ScheduleExpression).toBe('rate(1 hour)');
});

test('a Health event that cannot be delivered or handled is kept apart from the deliveries', () => {
  expect(text(props('Health').DeadLetterConfig.TargetArn)).toBe('<FailedEvents>');
  expect(text(props('HealthRule').Targets[0].DeadLetterConfig.Arn)).toBe('<FailedEvents>');
  expect(text(props('Deliveries').RedrivePolicy.deadLetterTargetArn)).toBe('<DeadLetters>');
});

test('both topics reach the notifier raw, and one bad message does not fail its batch', () => {
  for (const name of ['Alerts', 'Alarms']) {
    const subscription = props(`${name}ToSlack`);
    expect([text(subscription.TopicArn), text(subscription.Endpoint)]).toEqual([`<${name}>`, '<Deliveries>']);
    expect(subscription.RawMessageDelivery).toBe(true);
  }
  expect(ofType('AWS::Lambda::EventSourceMapping')).toMatchObject([
    { BatchSize: 5, FunctionResponseTypes: ['ReportBatchItemFailures'], ScalingConfig: { MaximumConcurrency: 2 } },
  ]);
  expect(props('Deliveries').VisibilityTimeout).toBeGreaterThanOrEqual(6 * props('SlackNotifier').Timeout);
});

test.each(['ScanSchedule', 'Tick', 'HealthRule'])('%s cannot fire before both topics reach the queue', (rule) => {
  expect(resources[id(rule)].DependsOn).toEqual([id('AlarmsToSlack'), id('AlertsToSlack')]);
});

describe('the first scan', () => {
  test('waits for every other resource', () => {
    const others = Object.keys(resources).filter((key) => key !== id('FirstScan'));
    expect([...resources[id('FirstScan')].DependsOn].sort()).toEqual(others.sort());
  });

  test('runs again after a change of settings, and only then', () => {
    expect(synthApp(settings).props('FirstScan')).toEqual(props('FirstScan'));
    expect(synthApp({ ...settings, fixStyle: 'iac' }).props('FirstScan')).not.toEqual(props('FirstScan'));
  });
});

describe('the AMI topic', () => {
  const TYPE = 'Custom::AmiTopicSubscription';
  const snsPrincipal = (synthesised) =>
    synthesised.ofType('AWS::Lambda::Permission').find((found) => found.Principal !== 'events.amazonaws.com').Principal;

  test('try and require are one resource, so a switch is an update', () => {
    const required = synthApp({ amiTopic: { subscribe: 'require' } });
    expect(Object.keys(required.template.findResources(TYPE))).toEqual(Object.keys(template.findResources(TYPE)));
    expect(required.ofType(TYPE)).toMatchObject([{ Mode: 'require' }]);
  });

  test('the grant to unsubscribe outlives the subscription when the topic changes', () => {
    const policyOf = (found) =>
      Object.values(found.findResources(TYPE))[0].DependsOn.find((key) => key.includes('Policy'));
    const other = synthApp({ amiTopic: { arn: 'arn:aws:sns:us-east-1:137112412989:amazon-linux-2023-ami-updates' } });
    expect(JSON.stringify(resources[policyOf(template)])).toContain('sns:Unsubscribe');
    expect(policyOf(other.template)).not.toBe(policyOf(template));
  });

  test('off leaves no trace of the topic, and says so', () => {
    const off = synthApp({ amiTopic: { subscribe: 'off' } });
    expect(JSON.stringify(off.resources)).not.toContain('amazon-eks-ami-updates');
    expect(off.outputs.AmiTopic.Value).toBe('off');
    expect(off.props('Comparator').Environment.Variables[ENV.amiTopic]).toBe('off');
  });

  test('an opt-in region gets its own SNS principal', () => {
    expect(snsPrincipal({ ofType })).toBe('sns.amazonaws.com');
    expect(snsPrincipal(synthApp({}, 'af-south-1'))).toBe('sns.af-south-1.amazonaws.com');
    const [, optIn, usual] = snsPrincipal(synthConstruct())['Fn::If'];
    expect([text(optIn), usual]).toEqual(['sns.<AWS::Region>.amazonaws.com', 'sns.amazonaws.com']);
  });
});

describe("in a user's own stack", () => {
  test('the outputs can be found by description, and give the routes and regions', () => {
    const own = synthConstruct(() => settings);
    const output = (description) => Object.values(own.outputs).find((found) => found.Description === description).Value;
    expect(JSON.parse(output(OUTPUTS.Summary))).toMatchObject({
      regions: ['eu-west-1', 'us-east-1'],
      routes: [
        { name: 'payments', store: 'secret', id: 'slack/payments' },
        { name: 'default', store: 'parameter', id: '/patchwatch/slack-webhook' },
      ],
    });
    expect(output(OUTPUTS.AlertsTopicArn)).toEqual(own.stack.resolve(own.watch.alertsTopic.topicArn));
    expect(output(OUTPUTS.AlarmsTopicArn)).toEqual(own.stack.resolve(own.watch.alarmsTopic.topicArn));
  });

  test('a token among the settings is refused, by name', () => {
    const secret = (own) => ({ slack: { webhookSecret: new CfnParameter(own, 'Secret').valueAsString } });
    expect(() => synthConstruct(secret)).toThrow(/slack\.webhookSecret is a CDK token.*literal value/);
    expect(() => synthConstruct((own) => ({ regions: [own.region] }))).toThrow(/regions\.0 is a CDK token/);
    const scanEveryHours = Lazy.number({ produce: () => 6 });
    expect(() => synthConstruct(() => ({ scanEveryHours }))).toThrow(/scanEveryHours is a CDK token/);
  });

  test('bad props fail as a bad file does', () => {
    expect(() => synthConstruct(() => ({ scanEveryHours: 0 }))).toThrow(/scanEveryHours/);
  });

  test('a given key encrypts everything, and an imported one warns about its policy', () => {
    const arn = `arn:aws:kms:eu-west-1:${ACCOUNT}:key/1234abcd-12ab-34cd-56ef-1234567890ab`;
    const own = synthConstruct((scope) => ({ encryptionKey: Key.fromKeyArn(scope, 'Given', arn) }));
    const encrypted = [...own.ofType('AWS::SNS::Topic'), ...own.ofType('AWS::SQS::Queue')];
    expect(encrypted.map((found) => found.KmsMasterKeyId)).toEqual(Array(5).fill(arn));
    expect(own.props('State').SSESpecification.KMSMasterKeyId).toBe(arn);
    expect(JSON.stringify(own.props('Record').BucketEncryption)).toContain(arn);
    expect(own.ofType('AWS::KMS::Key')).toEqual([]);
    for (const name of ['Comparator', 'AmiRelease', 'Health', 'SlackNotifier']) {
      expect(own.grants(`${name}RoleDefaultPolicy`)).toContain(`kms:GenerateDataKey* on ${arn}`);
    }
    Annotations.fromStack(own.stack).hasWarning('*', Match.stringLikeRegexp('imported key.*cloudwatch.amazonaws.com'));
  });

  test('a key from another stack of the app makes no cycle, and gets its statement', () => {
    const shared = newApp();
    const keys = new Stack(shared, 'Keys');
    const encryptionKey = new Key(keys, 'Key');
    synthConstruct(() => ({ encryptionKey }), shared);
    expect(JSON.stringify(shared.synth().getStackByName('Keys').template)).toContain('sns.amazonaws.com');
  });

  test('an alias is refused, since a grant on it does nothing', () => {
    const aliased = (own) => ({ encryptionKey: Alias.fromAliasName(own, 'Given', 'alias/aws/sns') });
    expect(() => synthConstruct(aliased)).toThrow(/alias.*Key\.fromKeyArn/);
  });
});

test('synth warns when no address would hear of a dead webhook', () => {
  const warning = Match.stringLikeRegexp('alarmEmail is not set');
  expect(Annotations.fromStack(synthApp().stack).findWarning('*', warning)).toHaveLength(1);
  expect(Annotations.fromStack(stack).findWarning('*', Match.anyValue())).toEqual([]);
});
