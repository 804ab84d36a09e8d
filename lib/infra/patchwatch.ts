import { Names } from 'aws-cdk-lib/core';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { Settings } from '../config/settings';
import { addAlarms, addTestAlarm } from './alarms';
import { addDashboard } from './dashboard';
import { warnOfUnusedWebhook } from './destinations';
import { warnOfMissingForwarders } from './health';
import { addOutputs } from './outputs';
import { addPipeline } from './pipeline';
import { resolveProps } from './props';
import { addSetupFunction, startFirstScan } from './setup';
import { addStorage } from './storage';
import { subscribeEmail, subscribeNotifier } from './subscriptions';

export interface PatchWatchProps extends Settings {
  /**
   * Encrypts the topics, the queues, the table and the record. Keep it for as long as the last two, which outlive the
   * stack. An imported key needs the policy statement in docs/permissions.md.
   *
   * @default - a new key for the topics, and AWS's own keys for the rest
   */
  readonly encryptionKey?: IKey;
}

/**
 * Watches the account's EKS nodes, and tells you when they fall behind on patches. It hears AWS Health in its own
 * region: add a `HealthForwarderStack` for each other region that it watches.
 */
export class PatchWatch extends Construct {
  /** Carries each `Alert` as JSON, with `severity`, `source` and `route` as message attributes. */
  readonly alertsTopic: ITopic;
  /** Carries the CloudWatch alarms. */
  readonly alarmsTopic: ITopic;

  constructor(scope: Construct, id: string, props: PatchWatchProps = {}) {
    super(scope, id);
    const { config, encryptionKey, alarmEmail } = resolveProps(props);
    const deployment = Names.uniqueResourceName(this, {});

    const storage = addStorage(this, config, encryptionKey);
    const setup = addSetupFunction(this);
    const pipeline = addPipeline(this, { config, storage, deployment, setup });
    const monitored = { config, storage, pipeline, deployment };
    const alarms = addAlarms(this, monitored);
    // The routes already have the findings behind this alarm.
    const queued = subscribeNotifier(this, storage, alarms.CriticalAge);
    subscribeEmail(this, storage, alarmEmail);
    // A rule may fire as soon as it exists, and a topic drops what it is sent before it has a subscriber.
    for (const rule of [pipeline.scanRule, pipeline.tickRule, pipeline.healthRule]) rule.node.addDependency(...queued);
    const testAlarm = addTestAlarm(this, monitored);
    const dashboard = addDashboard(this, monitored, [...Object.values(alarms), testAlarm]);
    addOutputs(this, { ...monitored, dashboard, testAlarm, alarmEmail });
    startFirstScan(this, setup, pipeline.comparator, config);
    warnOfMissingForwarders(this, config.regions);
    warnOfUnusedWebhook(this, props, config);

    this.alertsTopic = storage.alertsTopic;
    this.alarmsTopic = storage.alarmsTopic;
  }
}
