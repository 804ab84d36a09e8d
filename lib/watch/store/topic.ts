import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { openClient } from '../../aws/client';
import type { Alert } from '../../model/alert';
import { truncate } from '../../text/prose';

export type Publish = (alert: Alert) => Promise<void>;

/** SNS refuses a subject of 100 characters, or with a control character. */
function subjectOf({ title }: Alert): string {
  return truncate(`patchwatch: ${title}`, 99).replace(/[^ -~]/g, '.');
}

export function alertsTopic(TopicArn: string, client = openClient(SNSClient)): Publish {
  return async (alert) => {
    const attributes = (['severity', 'source', 'route'] as const).map(
      (name) => [name, { DataType: 'String', StringValue: alert[name] }] as const,
    );
    await client.send(
      new PublishCommand({
        TopicArn,
        Subject: subjectOf(alert),
        Message: JSON.stringify(alert),
        MessageAttributes: Object.fromEntries(attributes),
      }),
    );
  };
}
