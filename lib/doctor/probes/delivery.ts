/** The way from the topics to people. */
import { LambdaClient, ListEventSourceMappingsCommand } from '@aws-sdk/client-lambda';
import { ListSubscriptionsByTopicCommand, SNSClient, type Subscription } from '@aws-sdk/client-sns';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { readPages } from '../../aws/paging';
import { NEEDS_CLI_V2 } from '../../config/problems';
import { parseArn } from '../../model/arn';
import type { DeploymentSummary } from '../../model/deployment';
import { failure } from '../../model/read';
import { plural } from '../../text/prose';
import { INCOMING_WEBHOOK } from '../../watch/delivery/slack/webhook-url';
import { storedReader } from '../../watch/delivery/stored-value';
import type { ProbeResult } from '../result';
import { awsCommand, calling, need, needAll, passed, RECREATE, type LiveDeployment, type Probe } from './probe';

async function webhook(
  deployment: LiveDeployment,
  { store, id }: DeploymentSummary['routes'][number],
): Promise<ProbeResult> {
  const isSecret = store === 'secret';
  const action = isSecret ? 'secretsmanager:GetSecretValue' : 'ssm:GetParameter';
  const read = await calling(
    action,
    storedReader({ region: deployment.region })({ store, name: id }, INCOMING_WEBHOOK),
  );
  if (read.ok) return passed(`${id} holds an incoming-webhook URL.`);
  // That says nothing about the notifier, which has a role of its own.
  if (read.kind === 'denied') need(failure('denied', `${action} is denied on ${id}`));
  const isNew = read.kind === 'absent' && !id.startsWith('arn:');
  const words = isSecret
    ? ['secretsmanager', ...(isNew ? ['create-secret', '--name'] : ['put-secret-value', '--secret-id']), id]
    : ['ssm', 'put-parameter', '--name', id, '--type', 'SecureString', '--overwrite'];
  const command = awsCommand(deployment, words, parseArn(id).region);
  return {
    status: 'critical',
    summary: `${read.reason}.`,
    fix: `${NEEDS_CLI_V2} Run this, then paste the URL of the channel's incoming webhook:`,
    command: `read -rs url && ${command} ${isSecret ? '--secret-string' : '--value'} "$url"`,
  };
}

async function subscriptionsTo({ home }: LiveDeployment, TopicArn: string): Promise<readonly Subscription[]> {
  return needAll(
    await readPages(home, 'sns:ListSubscriptionsByTopic', async (NextToken, options) => {
      const command = new ListSubscriptionsByTopicCommand({ TopicArn, NextToken });
      const page = await home.client(SNSClient).send(command, options);
      return [page.Subscriptions, page.NextToken];
    }),
  );
}

/** SNS puts `PendingConfirmation` or `Deleted` in place of the ARN. */
export function isLive({ SubscriptionArn }: Subscription): boolean {
  return SubscriptionArn?.startsWith('arn:') === true;
}

export function subscribeWords(topic: string, protocol: string, endpoint: string): string[] {
  return ['sns', 'subscribe', '--topic-arn', topic, '--protocol', protocol, '--notification-endpoint', endpoint];
}

async function queueSubscription(deployment: LiveDeployment, name: string, topic: string): Promise<ProbeResult> {
  const queue = deployment.outputs.DeliveriesQueueArn;
  const subscribed = (await subscriptionsTo(deployment, topic)).some(
    (entry) => entry.Endpoint === queue && isLive(entry),
  );
  if (subscribed) return passed(`The ${name} topic feeds the queue.`);
  return {
    status: 'critical',
    summary: `The queue is not subscribed to the ${name} topic, so no ${name} reach Slack.`,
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
  const subscriptions = await subscriptionsTo(deployment, outputs.AlarmsTopicArn);
  if (address === undefined) {
    const others = subscriptions.filter((entry) => isLive(entry) && entry.Endpoint !== outputs.DeliveriesQueueArn);
    if (others.length > 0) return passed(`Alarms reach ${plural(others.length, 'subscriber')} of your own.`);
    const fix = 'Set alarmEmail to an address that you read, and deploy.';
    return { status: 'warning', summary: 'Alarms reach only Slack, so nobody hears of a dead webhook.', fix };
  }
  const own = subscriptions.filter(({ Endpoint }) => Endpoint?.toLowerCase() === address.toLowerCase());
  if (own.some(isLive)) return passed(`${address} is confirmed.`);
  const isPending = own.some(({ SubscriptionArn }) => SubscriptionArn === 'PendingConfirmation');
  return {
    status: 'warning',
    summary: `${address} ${isPending ? 'has not confirmed its subscription' : 'is not subscribed'}, so it gets no alarms.`,
    fix: 'Follow the link in the e-mail from AWS Notifications. This sends a new one:',
    command: awsCommand(deployment, subscribeWords(outputs.AlarmsTopicArn, 'email', address)),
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
  const { outputs, summary } = deployment;
  return [
    ...summary.routes.map((route) => ({
      check: 'webhook',
      subject: route.name,
      run: () => webhook(deployment, route),
    })),
    { check: 'queue', subject: 'alerts', run: () => queueSubscription(deployment, 'alerts', outputs.AlertsTopicArn) },
    { check: 'queue', subject: 'alarms', run: () => queueSubscription(deployment, 'alarms', outputs.AlarmsTopicArn) },
    { check: 'queue', subject: 'notifier', run: () => notifierTrigger(deployment) },
    { check: 'email', run: () => email(deployment) },
    { check: 'dead-letters', run: () => deadLetters(deployment) },
    { check: 'failed-events', run: () => failedEvents(deployment) },
  ];
}
