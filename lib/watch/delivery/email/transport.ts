import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { openClient } from '../../../aws/client';
import { messageOf } from '../../../model/errors';
import type { Destination, PostResult } from '../destination';
import { POST_TIMEOUT } from '../http';
import { renderAlarm, renderAlert, type Email } from './render';
import { emailTopics } from './topics';

const NEEDS_A_PERSON = /NotFound|Authorization|AccessDenied|InvalidParameter|KMS(Disabled|InvalidState|OptInRequired)/;

async function publish(TopicArn: string | undefined, { subject, body }: Email): Promise<PostResult> {
  // The queue does the retrying, so that a slow SNS holds the notifier no longer than any destination.
  const sns = openClient(SNSClient, { maxAttempts: 1 }, POST_TIMEOUT);
  try {
    await sns.send(new PublishCommand({ TopicArn, Subject: subject, Message: body }));
    return { outcome: 'sent' };
  } catch (error) {
    const isLasting = error instanceof Error && NEEDS_A_PERSON.test(error.name);
    return { outcome: isLasting ? 'refused' : 'retry', cause: `SNS did not take the e-mail: ${messageOf(error)}` };
  } finally {
    sns.destroy();
  }
}

export const email: Destination<'email'> = {
  label: 'SNS',
  // More than ten mails a second would put the subscription back to pending.
  spacing: 200,
  prepare({ alert, alarm }, { name, address }, { routes, accountName, alarmEmail }) {
    // That address has the original.
    if (alarm && address.toLowerCase() === alarmEmail?.toLowerCase()) return () => Promise.resolve({ outcome: 'sent' });
    const mail = alert ? renderAlert(alert) : renderAlarm(alarm, accountName);
    const topic = emailTopics(routes).find(({ route }) => route === name);
    return () => publish(topic && process.env[topic.variable], mail);
  },
};
