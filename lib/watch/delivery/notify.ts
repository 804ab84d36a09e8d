import { ChangeMessageVisibilityCommand, SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { Context, SQSBatchResponse, SQSRecord } from 'aws-lambda';
import { openClient } from '../../aws/client';
import { matchesEverything, type Route } from '../../config/routes';
import { messageOf } from '../../model/errors';
import { objectUrl } from '../../model/partition';
import { SECOND } from '../../model/time';
import { fingerprint } from '../alerts/decision';
import { deployedConfig, environment, log } from '../environment';
import { openTable } from '../store/table';
import { isLastTryOfAlarm, waitBefore } from './backoff';
import { deliver, type Courier, type Delivery } from './deliver';
import { parseQueuedMessage, type QueuedMessage } from './queued-message';
import { routeOf } from './reroute';
import { storedReader } from './stored-value';

export interface Notifier extends Courier {
  readonly sqs: SQSClient;
  readonly queueUrl: string;
  readonly deadLetterUrl: string;
}

interface Job {
  readonly record: SQSRecord;
  readonly message: QueuedMessage | undefined;
}

type Copy = readonly [QueuedMessage, Route];

/** What became of a message on one route. */
type Outcome = Delivery & { readonly route?: string };

/** Delivers once the route's earlier messages of this batch have had their try. */
type DeliverInOrder = (copy: Copy) => Promise<Outcome>;

export function deployedNotifier(): Notifier {
  const [bucket = '', key = ''] = environment('runbook').split(/\/(.*)/);
  return {
    runbookUrl: objectUrl(process.env.AWS_REGION ?? '', bucket, key),
    config: deployedConfig(),
    table: openTable(environment('table')),
    sqs: openClient(SQSClient, { useQueueUrlAsEndpoint: false }),
    readStored: storedReader(),
    queueUrl: environment('queueUrl'),
    deadLetterUrl: environment('deadLetterUrl'),
  };
}

function retryOf(error: unknown): Delivery {
  return { outcome: 'retry', cause: messageOf(error) };
}

function inOrder(notifier: Notifier, context: Context): DeliverInOrder {
  const latest = new Map<string, Promise<unknown>>();
  return ([message, route]) => {
    const outcome = Promise.resolve(latest.get(route.name))
      .then(() => deliver(notifier, message, route, context))
      .catch(retryOf)
      .then((delivery) => ({ ...delivery, route: route.name }));
    latest.set(route.name, outcome);
    return outcome;
  };
}

/** An alert has one route. An alarm goes to each that matches everything, with an id for each. */
async function copiesOf({ config, table }: Notifier, message: QueuedMessage | undefined): Promise<Copy[] | Delivery> {
  if (!message) return { outcome: 'refused', cause: 'The message is no alarm, and no alert of schemaVersion 1' };
  if (message.alert) {
    const route = await routeOf(message.alert, config, table);
    const cause = 'Its route is gone, and only PagerDuty would take it. Add a route of that name, or of another type';
    return route ? [[message, route]] : { outcome: 'refused', cause };
  }
  // Alarms report their return to OK only so that incidents are resolved.
  const isOk = message.alarm.NewStateValue === 'OK';
  const pagers = config.routes.filter(({ type, match }) => type === 'pagerduty' && matchesEverything(match));
  return (isOk && pagers.length > 0 ? pagers : config.routes)
    .filter(({ match }) => matchesEverything(match))
    .map((route) => [route.continue ? { ...message, id: fingerprint(message.id, route.name) } : message, route]);
}

/** Whether the queue is done with the message. */
async function settle(notifier: Notifier, { record, message }: Job, outcomes: readonly Outcome[]): Promise<boolean> {
  const tries = Number(record.attributes.ApproximateReceiveCount);
  const waits: number[] = [];
  for (const result of outcomes) {
    const fields = { messageId: record.messageId, alertId: message?.id, route: result.route ?? message?.alert?.route };
    if (result.outcome === 'sent' || result.outcome === 'duplicate') {
      log.info(result.outcome === 'sent' ? 'Posted' : 'Already posted', fields);
    } else if (message?.alarm && (result.outcome === 'refused' || isLastTryOfAlarm(result, tries))) {
      // E-mail carries the original, and dead-lettering the copy would raise another alarm.
      log.error("Dropped an alarm's copy", { ...fields, cause: result.cause });
    } else if (result.outcome === 'refused') {
      const copy = new SendMessageCommand({ QueueUrl: notifier.deadLetterUrl, MessageBody: record.body });
      const { MessageId } = await notifier.sqs.send(copy);
      log.error('Dead-lettered', { ...fields, deadLetterId: MessageId, cause: result.cause });
    } else {
      const waitSeconds = Math.ceil(waitBefore(result, tries, record.messageId) / SECOND);
      // A message that only waits its turn must not hide, from a search of the log, why another one failed.
      const isFailure = result.outcome === 'retry' && !result.progressed;
      log[isFailure ? 'warn' : 'info'](isFailure ? 'Will retry' : 'Put back', {
        ...fields,
        cause: result.cause,
        waitSeconds,
      });
      waits.push(waitSeconds);
    }
  }
  if (waits.length === 0) return true;
  await notifier.sqs.send(
    new ChangeMessageVisibilityCommand({
      QueueUrl: notifier.queueUrl,
      ReceiptHandle: record.receiptHandle,
      VisibilityTimeout: Math.min(...waits),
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
    .map((record): Job => ({ record, message: parseQueuedMessage(record.body) }))
    .sort((a, b) => (a.message?.createdAt ?? '').localeCompare(b.message?.createdAt ?? ''));
  const deliverInOrder = inOrder(notifier, context);
  const routed = await Promise.all(
    jobs.map(async (job) => ({ job, copies: await copiesOf(notifier, job.message).catch(retryOf) })),
  );
  const failures = routed.map(async ({ job, copies }) => {
    const { messageId } = job.record;
    const outcomes = Array.isArray(copies) ? await Promise.all(copies.map(deliverInOrder)) : [copies];
    const done = await settle(notifier, job, outcomes).catch((error: unknown) => {
      log.error('Left in the queue', { messageId, cause: messageOf(error) });
      return false;
    });
    return done ? [] : [{ itemIdentifier: messageId }];
  });
  return { batchItemFailures: (await Promise.all(failures)).flat() };
}
