import { Annotations } from 'aws-cdk-lib/core';
import type { IAlarm } from 'aws-cdk-lib/aws-cloudwatch';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as sns from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import type { Storage } from './storage';

/** The CDK's `SqsSubscription` would name the topic in its own key's policy, which is a cycle. */
function subscribeQueue(
  scope: Construct,
  id: string,
  { deliveries }: Storage,
  props: Omit<sns.SubscriptionProps, 'protocol' | 'endpoint'>,
): sns.Subscription {
  const { policyDependable } = deliveries.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('sns.amazonaws.com')],
      actions: ['sqs:SendMessage'],
      resources: [deliveries.queueArn],
      conditions: { ArnEquals: { 'aws:SourceArn': props.topic.topicArn } },
    }),
  );
  const subscription = new sns.Subscription(scope, id, {
    protocol: sns.SubscriptionProtocol.SQS,
    endpoint: deliveries.queueArn,
    rawMessageDelivery: true,
    ...props,
  });
  if (policyDependable) subscription.node.addDependency(policyDependable);
  return subscription;
}

/** Sends alerts to the notifier, and alarms too, but for `emailOnly`. The ids are a contract, whatever the routes. */
export function subscribeNotifier(scope: Construct, storage: Storage, emailOnly?: IAlarm): sns.Subscription[] {
  const { alertsTopic, alarmsTopic, deadLetters } = storage;
  return [
    subscribeQueue(scope, 'AlertsToSlack', storage, { topic: alertsTopic, deadLetterQueue: deadLetters }),
    subscribeQueue(scope, 'AlarmsToSlack', storage, {
      topic: alarmsTopic,
      filterPolicyWithMessageBody: emailOnly && {
        AlarmName: sns.FilterOrPolicy.filter(sns.SubscriptionFilter.stringFilter({ denylist: [emailOnly.alarmName] })),
      },
    }),
  ];
}

export function subscribeEmail(scope: Construct, { alarmsTopic }: Storage, address: string | undefined): void {
  if (address === undefined) {
    Annotations.of(scope).addWarningV2(
      'patchwatch:noAlarmEmail',
      'alarmEmail is not set, so nobody is told when a route stops working. Set it to an address you read.',
    );
    return;
  }
  new sns.Subscription(scope, 'AlarmsToEmail', {
    topic: alarmsTopic,
    protocol: sns.SubscriptionProtocol.EMAIL,
    endpoint: address,
  });
}
