import { Duration, Stack } from 'aws-cdk-lib/core';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import type { Construct } from 'constructs';
import type { Config } from '../config/config';
import { ENV, NOTIFIER_TIMEOUT_SECONDS } from '../model/deployment';
import { addAccountScan, type AccountScan } from './accounts';
import { addDestinations, type EmailTopics } from './destinations';
import { bundledFunction, publishRunbook } from './functions';
import {
  grantDeadLetter,
  grantFeedCache,
  grantPublish,
  grantReads,
  grantRecord,
  grantState,
  PUBLIC_PARAMETERS,
  SCAN_READS,
} from './grants';
import { HEALTH_PATTERN } from './health';
import { addDrainPreflight } from './preflight';
import { subscribeToAmiTopic } from './setup';
import type { Storage } from './storage';

export const TICK = Duration.minutes(15);

interface PipelineProps {
  readonly config: Config;
  readonly storage: Storage;
  /** The value of the metrics' dimension. */
  readonly deployment: string;
  readonly setup: lambda.IFunction;
}

/** The four functions and what starts them. */
export interface Pipeline {
  readonly amiRelease: lambda.Function;
  readonly comparator: lambda.Function;
  readonly health: lambda.Function;
  readonly notifier: lambda.Function;
  /** Only with `accounts`. */
  readonly accountScan?: AccountScan;
  readonly healthRule: Rule;
  readonly scanRule: Rule;
  readonly tickRule: Rule;
  readonly amiTopicStatus: string;
  readonly emailTopics: EmailTopics;
}

export function addPipeline(scope: Construct, { config, storage, deployment, setup }: PipelineProps): Pipeline {
  const { table, alertsTopic, deliveries, deadLetters, failedEvents } = storage;
  const publisherEnv = { [ENV.table]: table.tableName, [ENV.alertsTopic]: alertsTopic.topicArn };
  const readerEnv = {
    ...publisherEnv,
    [ENV.deployment]: deployment,
    [ENV.recordBucket]: storage.record.bucketName,
    [ENV.account]: Stack.of(scope).account,
  };

  const amiRelease = bundledFunction(scope, 'AmiRelease', {
    bundle: 'ami-release',
    description: 'PatchWatch: announces AMI releases, sends what is pending and emits the gauges',
    config,
    timeout: Duration.minutes(5),
    // Parsing 27 MB of advisories for an announcement takes it to about 240 MB.
    memorySize: 384,
    environment: readerEnv,
  });
  grantReads(amiRelease, [PUBLIC_PARAMETERS], config);
  const tickRule = new Rule(scope, 'Tick', {
    description: 'PatchWatch: the tick, on which most alarms depend',
    schedule: Schedule.rate(TICK),
    targets: [new LambdaFunction(amiRelease)],
  });
  const amiTopicStatus = subscribeToAmiTopic(scope, setup, amiRelease, config);

  const comparator = bundledFunction(scope, 'Comparator', {
    bundle: 'comparator',
    description: 'PatchWatch: scans the fleet',
    config,
    timeout: Duration.minutes(15),
    // With accounts it holds all their findings at once. A new AWS account allows no more than this.
    memorySize: config.accounts ? 3008 : 1024,
    environment: { ...readerEnv, [ENV.amiTopic]: amiTopicStatus },
  });
  const accountScan = addAccountScan(scope, comparator, storage, config);
  grantReads(accountScan?.scanner ?? comparator, SCAN_READS, config);
  grantRecord(comparator, storage);
  for (const reader of [amiRelease, comparator]) grantFeedCache(reader, storage);
  addDrainPreflight(scope, comparator, config);
  const scanRule = new Rule(scope, 'ScanSchedule', {
    description: 'PatchWatch: the scheduled scan',
    schedule: Schedule.rate(Duration.hours(config.scanEveryHours)),
    targets: [new LambdaFunction(comparator)],
  });
  if (accountScan) scanRule.node.addDependency(accountScan.machine);

  // Only a Health event cannot be had again. Both dead-letter settings keep it as it came, so one recipe replays it.
  const health = bundledFunction(scope, 'Health', {
    bundle: 'health',
    description: 'PatchWatch: passes on AWS Health notices about EKS',
    config,
    timeout: Duration.minutes(1),
    environment: publisherEnv,
    deadLetterQueue: failedEvents,
  });
  const healthRule = new Rule(scope, 'HealthRule', {
    description: 'PatchWatch: AWS Health events about EKS',
    eventPattern: HEALTH_PATTERN,
    targets: [new LambdaFunction(health, { deadLetterQueue: failedEvents })],
  });

  for (const publisher of [amiRelease, comparator, health]) {
    grantState(publisher, storage);
    grantPublish(publisher, storage);
  }

  const notifier = bundledFunction(scope, 'SlackNotifier', {
    bundle: 'slack-notifier',
    description: 'PatchWatch: delivers alerts and alarms to each route',
    config,
    timeout: Duration.seconds(NOTIFIER_TIMEOUT_SECONDS),
    environment: {
      [ENV.table]: table.tableName,
      [ENV.queueUrl]: deliveries.queueUrl,
      [ENV.deadLetterUrl]: deadLetters.queueUrl,
      [ENV.runbook]: publishRunbook(scope),
    },
    events: [new SqsEventSource(deliveries, { batchSize: 5, maxConcurrency: 2, reportBatchItemFailures: true })],
  });
  grantState(notifier, storage);
  grantDeadLetter(notifier, storage);
  const emailTopics = addDestinations(scope, notifier, storage, config);

  return {
    amiRelease,
    comparator,
    health,
    notifier,
    accountScan,
    healthRule,
    scanRule,
    tickRule,
    amiTopicStatus,
    emailTopics,
  };
}
