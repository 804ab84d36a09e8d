import { Annotations, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib/core';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Key, type IKey } from 'aws-cdk-lib/aws-kms';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Queue, QueueEncryption, type QueueProps } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { Config } from '../config/config';
import { MAX_DELIVERY_ATTEMPTS, NOTIFIER_TIMEOUT_SECONDS, TABLE_EXPIRY, TABLE_KEY } from '../model/deployment';
import { UserError } from '../model/errors';
import { addRecord } from './record';

/** What a publisher to an encrypted topic or queue needs on its key. */
export const KEY_USE = ['kms:Decrypt', 'kms:GenerateDataKey*'];

/** Everything that holds state or messages. The ids here are a contract: a new one replaces the resource. */
export interface Storage {
  readonly topicKey: IKey;
  readonly table: Table;
  readonly alertsTopic: Topic;
  readonly alarmsTopic: Topic;
  readonly deliveries: Queue;
  readonly deadLetters: Queue;
  readonly failedEvents: Queue;
  readonly record: IBucket;
}

function letServicesUse(scope: Construct, key: IKey, services: readonly string[]): void {
  // No source condition: KMS does not get one from EventBridge. The topics' and queues' policies say who may send.
  const principals = services.map((service) => new ServicePrincipal(service));
  const statement = new PolicyStatement({ principals, actions: KEY_USE, resources: ['*'] });
  if (key.addToResourcePolicy(statement).statementAdded) return;
  Annotations.of(scope).addWarningV2(
    'patchwatch:importedKey',
    `The policy of an imported key cannot be changed from here. Unless it allows ${KEY_USE.join(' and ')} to ` +
      `${services.join(', ')}, alerts and alarms reach nobody. docs/permissions.md has the statement.`,
  );
}

/** CloudWatch cannot publish through the AWS-managed `aws/sns` key, so the topics always need a customer's. */
function topicKeyFor(scope: Construct, givenKey?: IKey): IKey {
  if (givenKey && 'aliasName' in givenKey) {
    throw new UserError('PatchWatch: encryptionKey is an alias, which IAM cannot grant on. Use Key.fromKeyArn.');
  }
  const key =
    givenKey ??
    new Key(scope, 'Key', {
      description: 'Encrypts the PatchWatch topics',
      enableKeyRotation: true,
      // Nothing that outlives the stack is encrypted with it, and a key left behind is billed for ever.
      removalPolicy: RemovalPolicy.DESTROY,
    });
  const services = ['cloudwatch.amazonaws.com', 'events.amazonaws.com'];
  letServicesUse(scope, key, givenKey ? [...services, 'sns.amazonaws.com'] : services);
  return key;
}

/** A given key encrypts all of it. Without one, all but the topics use AWS's own keys, which are free. */
export function addStorage(scope: Construct, config: Config, givenKey?: IKey): Storage {
  const topicKey = topicKeyFor(scope, givenKey);
  const topic = (id: string, displayName: string): Topic =>
    new Topic(scope, id, { displayName, masterKey: topicKey, enforceSSL: true });
  const queue = (id: string, props?: QueueProps): Queue =>
    new Queue(scope, id, {
      encryption: givenKey ? QueueEncryption.KMS : QueueEncryption.SQS_MANAGED,
      encryptionMasterKey: givenKey,
      enforceSSL: true,
      retentionPeriod: Duration.days(14),
      ...props,
    });

  const alarmsTopic = topic('Alarms', 'PatchWatch alarms');
  // `enforceSSL` replaces the default topic policy, which is what let CloudWatch publish.
  alarmsTopic.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
      actions: ['sns:Publish'],
      resources: [alarmsTopic.topicArn],
      conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } },
    }),
  );
  const deadLetters = queue('DeadLetters');
  return {
    topicKey,
    table: new Table(scope, 'State', {
      partitionKey: { name: TABLE_KEY, type: AttributeType.STRING },
      timeToLiveAttribute: TABLE_EXPIRY,
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      encryptionKey: givenKey,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    }),
    alertsTopic: topic('Alerts', 'PatchWatch alerts'),
    alarmsTopic,
    deliveries: queue('Deliveries', {
      visibilityTimeout: Duration.seconds(6 * NOTIFIER_TIMEOUT_SECONDS),
      deadLetterQueue: { queue: deadLetters, maxReceiveCount: MAX_DELIVERY_ATTEMPTS },
    }),
    deadLetters,
    failedEvents: queue('FailedEvents'),
    record: addRecord(scope, config, givenKey),
  };
}
