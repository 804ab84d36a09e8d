import { ListSubscriptionsByTopicCommand, SNSClient, type Subscription } from '@aws-sdk/client-sns';
import { readPages } from '../../aws/paging';
import type { ProbeResult } from '../result';
import { awsCommand, needAll, passed, type LiveDeployment } from './probe';

export async function subscriptionsTo({ home }: LiveDeployment, TopicArn: string): Promise<readonly Subscription[]> {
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

/** Whether an address gets a topic's mail. `loss` is what it means if not. */
export async function confirmation(
  deployment: LiveDeployment,
  topic: string,
  address: string,
  loss: { readonly status: ProbeResult['status']; readonly of: string },
): Promise<ProbeResult> {
  const subscriptions = await subscriptionsTo(deployment, topic);
  const own = subscriptions.filter(({ Endpoint }) => Endpoint?.toLowerCase() === address.toLowerCase());
  if (own.some(isLive)) return passed(`${address} is confirmed.`);
  const isPending = own.some(({ SubscriptionArn }) => SubscriptionArn === 'PendingConfirmation');
  return {
    status: loss.status,
    summary: `${address} ${isPending ? 'has not confirmed its subscription' : 'is not subscribed'}, so it gets no ${loss.of}.`,
    fix: 'Follow the link in the e-mail from AWS Notifications. This sends a new one:',
    command: awsCommand(deployment, subscribeWords(topic, 'email', address)),
  };
}
