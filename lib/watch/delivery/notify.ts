import { ChangeMessageVisibilityCommand, SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { Context, SQSBatchResponse, SQSRecord } from 'aws-lambda';
import { openClient } from '../../aws/client';
import type { Config } from '../../config/config';
import { groupBy } from '../../model/collections';
import { messageOf } from '../../model/errors';
import { MINUTE, SECOND } from '../../model/time';
import { deployedConfig, environment, log } from '../environment';
import { openTable, type Table } from '../store/table';
import { deliver, DELIVERY_TIME, type Delivery } from './deliver';
import { parseQueuedMessage, type QueuedMessage } from './queued-message';
import { routeOf } from './reroute';
import { webhookReader, type ReadWebhook } from './slack/webhook-store';

const FIRST_BACKOFF = 5 * SECOND;
const LONGEST_BACKOFF = 15 * MINUTE;
/** About six hours, and far short of the attempts after which the queue itself would dead-letter the copy. */
const ALARM_COPY_ATTEMPTS = 30;

export interface Notifier {
  readonly config: Config;
  readonly table: Table;
  readonly sqs: SQSClient;
  readonly readWebhook: ReadWebhook;
  readonly queueUrl: string;
  readonly deadLetterUrl: string;
}

interface Job {
  readonly record: SQSRecord;
  readonly message: QueuedMessage | undefined;
}

export function deployedNotifier(): Notifier {
  return {
    config: deployedConfig(),
    table: openTable(environment('table')),
    sqs: openClient(SQSClient, { useQueueUrlAsEndpoint: false }),
    readWebhook: webhookReader(),
    queueUrl: environment('queueUrl'),
    deadLetterUrl: environment('deadLetterUrl'),
  };
}

async function attempt(
  { config, table, readWebhook }: Notifier,
  { message }: Job,
  context: Context,
): Promise<Delivery> {
  if (!message) return { outcome: 'refused', cause: 'The message is no alarm, and no alert of schemaVersion 1' };
  if (context.getRemainingTimeInMillis() < DELIVERY_TIME) {
    return { outcome: 'retry', cause: 'Too little time was left in this batch', after: SECOND };
  }
  try {
    const route = await routeOf(message, config, table);
    if (route.type !== 'slack') return { outcome: 'refused', cause: `There is no way to deliver to ${route.type}` };
    const webhook = await readWebhook(route.stored);
    return webhook.ok ? await deliver(table, webhook.value, message) : { outcome: 'refused', cause: webhook.reason };
  } catch (error) {
    return { outcome: 'retry', cause: messageOf(error) };
  }
}

/** Whether the queue is done with the message. */
async function handle(notifier: Notifier, job: Job, context: Context): Promise<boolean> {
  const { record, message } = job;
  const tries = Number(record.attributes.ApproximateReceiveCount);
  const result = await attempt(notifier, job, context);
  const fields = { messageId: record.messageId, alertId: message?.id, route: message?.route };

  if (result.outcome === 'sent' || result.outcome === 'duplicate') {
    log.info(result.outcome === 'sent' ? 'Posted' : 'Already posted', fields);
    return true;
  }
  if (message?.isAlarmCopy && (result.outcome === 'refused' || tries >= ALARM_COPY_ATTEMPTS)) {
    log.error("Dropped an alarm's Slack copy", { ...fields, cause: result.cause });
    return true;
  }
  if (result.outcome === 'refused') {
    const copy = new SendMessageCommand({ QueueUrl: notifier.deadLetterUrl, MessageBody: record.body });
    const { MessageId } = await notifier.sqs.send(copy);
    log.error('Dead-lettered', { ...fields, deadLetterId: MessageId, cause: result.cause });
    return true;
  }
  // Waiting grows with each try even where a wait is named, or a long jam would use up the queue's attempts.
  const wait = Math.max(result.after ?? 0, Math.min(FIRST_BACKOFF * 2 ** (tries - 1), LONGEST_BACKOFF));
  log.warn('Will retry', { ...fields, cause: result.cause, waitSeconds: Math.ceil(wait / SECOND) });
  await notifier.sqs.send(
    new ChangeMessageVisibilityCommand({
      QueueUrl: notifier.queueUrl,
      ReceiptHandle: record.receiptHandle,
      VisibilityTimeout: Math.ceil(wait / SECOND),
    }),
  );
  return false;
}

/** Delivers a batch: routes side by side, so that a slow one holds up no other, and each route's oldest first. */
export async function notify(
  notifier: Notifier,
  records: readonly SQSRecord[],
  context: Context,
): Promise<SQSBatchResponse> {
  const jobs = records
    .map((record): Job => ({ record, message: parseQueuedMessage(record.body, notifier.config.accountName) }))
    .sort((a, b) => (a.message?.createdAt ?? '').localeCompare(b.message?.createdAt ?? ''));
  const batchItemFailures: SQSBatchResponse['batchItemFailures'] = [];
  await Promise.all(
    [...groupBy(jobs, ({ message }) => message?.route).values()].map(async (route) => {
      for (const job of route) {
        const { messageId } = job.record;
        const done = await handle(notifier, job, context).catch((error: unknown) => {
          log.error('Left in the queue', { messageId, cause: messageOf(error) });
          return false;
        });
        if (!done) batchItemFailures.push({ itemIdentifier: messageId });
      }
    }),
  );
  return { batchItemFailures };
}
