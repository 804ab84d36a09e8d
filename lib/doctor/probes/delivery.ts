/** The way from the topics to the notifier, and from the alarms to people. */
import { LambdaClient, ListEventSourceMappingsCommand } from '@aws-sdk/client-lambda';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { plural } from '../../text/prose';
import type { ProbeResult } from '../result';
import { awsCommand, need, passed, RECREATE, type LiveDeployment, type Probe } from './probe';
import { confirmation, isLive, subscribeWords, subscriptionsTo } from './subscriptions';

async function queueSubscription(deployment: LiveDeployment, name: string, topic: string): Promise<ProbeResult> {
  const queue = deployment.outputs.DeliveriesQueueArn;
  const subscribed = (await subscriptionsTo(deployment, topic)).some(
    (entry) => entry.Endpoint === queue && isLive(entry),
  );
  if (subscribed) return passed(`The ${name} topic feeds the queue.`);
  return {
    status: 'critical',
    summary: `The queue is not subscribed to the ${name} topic, so no ${name} reach any route.`,
    command: awsCommand(deployment, [
      ...subscribeWords(topic, 'sqs', queue),
      '--attributes',
      'RawMessageDelivery=true',
    ]),
  };
}

async function notifierTrigger(deployment: LiveDeployment): Promise<ProbeResult> {
  const { home, outputs } = deployment;
  const command = new ListEventSourceMappingsCommand({ EventSourceArn: outputs.DeliveriesQueueArn });
  const { EventSourceMappings: triggers = [] } = need(
    await home.call('lambda:ListEventSourceMappings', (options) => home.client(LambdaClient).send(command, options)),
  );
  if (triggers.some(({ State }) => State === 'Enabled')) return passed('The notifier reads the queue.');
  const [{ UUID, State = 'missing' } = {}] = triggers;
  const problem = {
    status: 'critical',
    summary: `The notifier's trigger is ${State.toLowerCase()}, so nothing is posted.`,
  } as const;
  if (UUID === undefined) return { ...problem, fix: RECREATE };
  return {
    ...problem,
    command: awsCommand(deployment, ['lambda', 'update-event-source-mapping', '--uuid', UUID, '--enabled']),
  };
}

async function email(deployment: LiveDeployment): Promise<ProbeResult> {
  const { outputs, summary } = deployment;
  // CloudFormation may leave a reference to a secret unresolved in an output.
  const address = summary.alarmEmail?.includes('@') ? summary.alarmEmail : undefined;
  if (address !== undefined) {
    return confirmation(deployment, outputs.AlarmsTopicArn, address, { status: 'warning', of: 'alarms' });
  }
  const subscriptions = await subscriptionsTo(deployment, outputs.AlarmsTopicArn);
  const others = subscriptions.filter((entry) => isLive(entry) && entry.Endpoint !== outputs.DeliveriesQueueArn);
  if (others.length > 0) return passed(`Alarms reach ${plural(others.length, 'subscriber')} of your own.`);
  return {
    status: 'warning',
    summary: summary.destinations
      ? 'Alarms take the same way as alerts, so nobody hears when that way is broken.'
      : 'Alarms reach only Slack, so nobody hears of a dead webhook.',
    fix: 'Set alarmEmail to an address that you read, and deploy.',
  };
}

async function messagesIn({ home }: LiveDeployment, QueueUrl: string): Promise<number> {
  const AttributeNames = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;
  const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: [...AttributeNames] });
  const { Attributes } = need(
    await home.call('sqs:GetQueueAttributes', (options) => home.client(SQSClient).send(command, options)),
  );
  return AttributeNames.reduce((sum, name) => sum + Number(Attributes?.[name] ?? 0), 0);
}

async function deadLetters(deployment: LiveDeployment): Promise<ProbeResult> {
  const { DeadLettersQueueUrl, DeadLettersQueueArn: from, DeliveriesQueueArn: to } = deployment.outputs;
  const count = await messagesIn(deployment, DeadLettersQueueUrl);
  if (count === 0) return passed('None.');
  return {
    status: 'critical',
    summary: `${plural(count, 'alert')} could not be posted. SQS keeps each for 14 days.`,
    fix: 'Mend the cause, which docs/runbook.md#deliveriesdead helps to find, then send them again:',
    command: awsCommand(deployment, ['sqs', 'start-message-move-task', '--source-arn', from, '--destination-arn', to]),
  };
}

async function failedEvents(deployment: LiveDeployment): Promise<ProbeResult> {
  const url = deployment.outputs.FailedEventsQueueUrl;
  const count = await messagesIn(deployment, url);
  if (count === 0) return passed('None.');
  return {
    status: 'critical',
    summary: `${plural(count, 'AWS Health event')} could not be handled.`,
    fix: 'Read one with this, then see docs/runbook.md#replay-failed-events:',
    command: awsCommand(deployment, ['sqs', 'receive-message', '--queue-url', url, '--message-attribute-names', 'All']),
  };
}

export function deliveryProbes(deployment: LiveDeployment): Probe[] {
  const { outputs } = deployment;
  return [
    { check: 'queue', subject: 'alerts', run: () => queueSubscription(deployment, 'alerts', outputs.AlertsTopicArn) },
    { check: 'queue', subject: 'alarms', run: () => queueSubscription(deployment, 'alarms', outputs.AlarmsTopicArn) },
    { check: 'queue', subject: 'notifier', run: () => notifierTrigger(deployment) },
    { check: 'email', run: () => email(deployment) },
    { check: 'dead-letters', run: () => deadLetters(deployment) },
    { check: 'failed-events', run: () => failedEvents(deployment) },
  ];
}
