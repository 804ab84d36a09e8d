/** The way from the topics to people. */
import { LambdaClient, ListEventSourceMappingsCommand } from '@aws-sdk/client-lambda';
import { ListSubscriptionsByTopicCommand, SNSClient, type Subscription } from '@aws-sdk/client-sns';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { readPages } from '../../aws/paging';
import type { DeploymentSummary } from '../../model/deployment';
import { failure } from '../../model/read';
import { plural } from '../../text/prose';
import { webhookReader } from '../../watch/delivery/slack/webhook-store';
import type { Verdict } from '../result';
import { awsCommand, calling, good, need, needAll, RECREATE, type Patient, type Probe } from './probe';

async function webhook(patient: Patient, { store, id }: DeploymentSummary['routes'][number]): Promise<Verdict> {
  const isSecret = store === 'secret';
  const action = isSecret ? 'secretsmanager:GetSecretValue' : 'ssm:GetParameter';
  const read = await calling(action, webhookReader({ region: patient.region })({ store, name: id }));
  if ('url' in read) return good(`${id} holds an incoming-webhook URL.`);
  // That says nothing about the notifier, which has a role of its own.
  if (read.problem.includes('(AccessDenied')) need(failure('denied', `${action} is denied on ${id}`));
  const isNew = read.problem.endsWith('does not exist') && !id.startsWith('arn:');
  const words = isSecret
    ? ['secretsmanager', ...(isNew ? ['create-secret', '--name'] : ['put-secret-value', '--secret-id']), id]
    : ['ssm', 'put-parameter', '--name', id, '--type', 'SecureString', '--overwrite'];
  const command = awsCommand(patient, words, id.startsWith('arn:') ? id.split(':')[3] : undefined);
  return {
    status: 'critical',
    summary: `${read.problem}.`,
    fix: "Run this, then paste the URL of the channel's incoming webhook:",
    command: `read -rs url && ${command} ${isSecret ? '--secret-string' : '--value'} "$url"`,
  };
}

async function subscriptionsTo({ home }: Patient, TopicArn: string): Promise<readonly Subscription[]> {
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

async function queueSubscription(patient: Patient, name: string, topic: string): Promise<Verdict> {
  const queue = patient.outputs.DeliveriesQueueArn;
  const subscribed = (await subscriptionsTo(patient, topic)).some((entry) => entry.Endpoint === queue && isLive(entry));
  if (subscribed) return good(`The ${name} topic feeds the queue.`);
  return {
    status: 'critical',
    summary: `The queue is not subscribed to the ${name} topic, so no ${name} reach Slack.`,
    command: awsCommand(patient, [...subscribeWords(topic, 'sqs', queue), '--attributes', 'RawMessageDelivery=true']),
  };
}

async function notifierTrigger(patient: Patient): Promise<Verdict> {
  const { home, outputs } = patient;
  const command = new ListEventSourceMappingsCommand({ EventSourceArn: outputs.DeliveriesQueueArn });
  const { EventSourceMappings: triggers = [] } = need(
    await home.call('lambda:ListEventSourceMappings', (options) => home.client(LambdaClient).send(command, options)),
  );
  if (triggers.some(({ State }) => State === 'Enabled')) return good('The notifier reads the queue.');
  const [{ UUID, State = 'missing' } = {}] = triggers;
  const problem = {
    status: 'critical',
    summary: `The notifier's trigger is ${State.toLowerCase()}, so nothing is posted.`,
  } as const;
  if (UUID === undefined) return { ...problem, fix: RECREATE };
  return {
    ...problem,
    command: awsCommand(patient, ['lambda', 'update-event-source-mapping', '--uuid', UUID, '--enabled']),
  };
}

async function email(patient: Patient): Promise<Verdict> {
  const { outputs, summary } = patient;
  const address = summary.alarmEmail;
  const subscriptions = await subscriptionsTo(patient, outputs.AlarmsTopicArn);
  if (address === undefined) {
    const others = subscriptions.filter((entry) => isLive(entry) && entry.Endpoint !== outputs.DeliveriesQueueArn);
    if (others.length > 0) return good(`Alarms reach ${plural(others.length, 'subscriber')} of your own.`);
    const fix = 'Set alarmEmail to an address that you read, and deploy.';
    return { status: 'warning', summary: 'Alarms reach only Slack, so nobody hears of a dead webhook.', fix };
  }
  const own = subscriptions.filter(({ Endpoint }) => Endpoint?.toLowerCase() === address.toLowerCase());
  if (own.some(isLive)) return good(`${address} is confirmed.`);
  const isPending = own.some(({ SubscriptionArn }) => SubscriptionArn === 'PendingConfirmation');
  return {
    status: 'warning',
    summary: `${address} ${isPending ? 'has not confirmed its subscription' : 'is not subscribed'}, so it gets no alarms.`,
    fix: 'Follow the link in the e-mail from AWS Notifications. This sends a new one:',
    command: awsCommand(patient, subscribeWords(outputs.AlarmsTopicArn, 'email', address)),
  };
}

async function messagesIn({ home }: Patient, QueueUrl: string): Promise<number> {
  const AttributeNames = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;
  const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: [...AttributeNames] });
  const { Attributes } = need(
    await home.call('sqs:GetQueueAttributes', (options) => home.client(SQSClient).send(command, options)),
  );
  return AttributeNames.reduce((sum, name) => sum + Number(Attributes?.[name] ?? 0), 0);
}

async function deadLetters(patient: Patient): Promise<Verdict> {
  const { DeadLettersQueueUrl, DeadLettersQueueArn: from, DeliveriesQueueArn: to } = patient.outputs;
  const count = await messagesIn(patient, DeadLettersQueueUrl);
  if (count === 0) return good('None.');
  return {
    status: 'critical',
    summary: `${plural(count, 'alert')} could not be posted. SQS keeps each for 14 days.`,
    fix: 'Mend the cause, which docs/runbook.md#deliveriesdead helps to find, then send them again:',
    command: awsCommand(patient, ['sqs', 'start-message-move-task', '--source-arn', from, '--destination-arn', to]),
  };
}

async function failedEvents(patient: Patient): Promise<Verdict> {
  const url = patient.outputs.FailedEventsQueueUrl;
  const count = await messagesIn(patient, url);
  if (count === 0) return good('None.');
  return {
    status: 'critical',
    summary: `${plural(count, 'AWS Health event')} could not be handled.`,
    fix: 'Read one with this, then see docs/runbook.md#replay-failed-events:',
    command: awsCommand(patient, ['sqs', 'receive-message', '--queue-url', url, '--message-attribute-names', 'All']),
  };
}

export function deliveryProbes(patient: Patient): Probe[] {
  const { outputs, summary } = patient;
  return [
    ...summary.routes.map((route) => ({ check: 'webhook', subject: route.name, run: () => webhook(patient, route) })),
    { check: 'queue', subject: 'alerts', run: () => queueSubscription(patient, 'alerts', outputs.AlertsTopicArn) },
    { check: 'queue', subject: 'alarms', run: () => queueSubscription(patient, 'alarms', outputs.AlarmsTopicArn) },
    { check: 'queue', subject: 'notifier', run: () => notifierTrigger(patient) },
    { check: 'email', run: () => email(patient) },
    { check: 'dead-letters', run: () => deadLetters(patient) },
    { check: 'failed-events', run: () => failedEvents(patient) },
  ];
}
