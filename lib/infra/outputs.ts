import { CfnOutput, Stack } from 'aws-cdk-lib/core';
import type { Dashboard, IAlarm } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import type { Config } from '../config/config';
import { matchesEverything, type Route, type WebhookLocation } from '../config/routes';
import { OUTPUTS, type DeploymentSummary } from '../model/deployment';
import type { RouteSummary, StoredAt } from '../model/route-summary';
import type { Monitored } from './alarms';
import type { EmailTopics } from './destinations';
import { forwarderRegions } from './health';

interface Described extends Monitored {
  readonly dashboard: Dashboard;
  readonly testAlarm: IAlarm;
  readonly alarmEmail?: string;
}

const at = ({ store, name }: WebhookLocation): StoredAt => ({ store, id: name });

function isPlainSlack({ routes }: Config): boolean {
  return routes.every((route) => route.type === 'slack' && !route.continue);
}

function summaryOf(route: Route, topics: EmailTopics): RouteSummary {
  const { name, type } = route;
  const alarms = matchesEverything(route.match) || undefined;
  if (type === 'email') return { name, type, alarms, address: route.address, topicArn: topics.get(name) ?? '' };
  return { name, type, alarms, ...at(route.stored), signing: type === 'webhook' ? at(route.signing) : undefined };
}

export function addOutputs(scope: Construct, described: Described): void {
  const { config, storage, pipeline, deployment, dashboard, testAlarm, alarmEmail } = described;
  const summary: DeploymentSummary = {
    schemaVersion: 1,
    deployment,
    regions: config.regions,
    routes: config.routes.flatMap((route) => (route.type === 'slack' ? { name: route.name, ...at(route.stored) } : [])),
    destinations: isPlainSlack(config)
      ? undefined
      : config.routes.map((route) => summaryOf(route, pipeline.emailTopics)),
    scanEveryHours: config.scanEveryHours,
    healthRegions: forwarderRegions(config.regions, Stack.of(scope).region),
    amiTopicArn: config.amiTopic.arn,
    accountName: config.accountName,
    alarmEmail,
    ...(pipeline.accountScan && {
      accounts: config.accounts,
      excludeAccounts: config.excludeAccounts,
      accountRole: config.accountRole,
      stateMachineArn: pipeline.accountScan.machine.stateMachineArn,
    }),
  };
  const values: Record<keyof typeof OUTPUTS, string> = {
    Summary: JSON.stringify(summary),
    AmiTopic: pipeline.amiTopicStatus,
    AlertsTopicArn: storage.alertsTopic.topicArn,
    AlarmsTopicArn: storage.alarmsTopic.topicArn,
    TableName: storage.table.tableName,
    DeliveriesQueueArn: storage.deliveries.queueArn,
    DeadLettersQueueArn: storage.deadLetters.queueArn,
    DeadLettersQueueUrl: storage.deadLetters.queueUrl,
    FailedEventsQueueUrl: storage.failedEvents.queueUrl,
    ComparatorFunction: pipeline.comparator.functionName,
    HealthFunction: pipeline.health.functionName,
    HealthRuleName: pipeline.healthRule.ruleName,
    ScanRuleName: pipeline.scanRule.ruleName,
    TickRuleName: pipeline.tickRule.ruleName,
    AmiReleaseFunction: pipeline.amiRelease.functionName,
    TestAlarmName: testAlarm.alarmName,
    RecordBucket: storage.record.bucketName,
    DashboardName: dashboard.dashboardName,
  };
  for (const id of Object.keys(OUTPUTS) as (keyof typeof OUTPUTS)[]) {
    new CfnOutput(scope, id, { description: OUTPUTS[id], value: values[id] });
  }
}
