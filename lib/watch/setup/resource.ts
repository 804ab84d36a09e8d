import { setTimeout as sleep } from 'node:timers/promises';
import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { messageOf } from '../../model/errors';
import { SECOND } from '../../model/time';
import { truncate } from '../../text/prose';

export type ResourceEvent = CloudFormationCustomResourceEvent;

export interface ResourceOutcome {
  /** On an update, a new id makes CloudFormation delete the old one afterwards. */
  readonly id: string;
  readonly data?: Readonly<Record<string, string>>;
  /** What went wrong without failing the deploy. */
  readonly warning?: string;
}

/** Does a resource's work, giving up when the signal says so. A throw fails the deploy. */
export type CustomResource = (event: ResourceEvent, signal: AbortSignal) => Promise<ResourceOutcome>;

const ANSWER_ATTEMPTS = 4;

async function put(url: string, answer: object): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      // Bytes, since a string would add a Content-Type that the URL's signature does not cover.
      const body = Buffer.from(JSON.stringify(answer));
      const response = await fetch(url, { method: 'PUT', body, signal: AbortSignal.timeout(10 * SECOND) });
      if (!response.ok) throw new Error(`CloudFormation's response URL returned HTTP ${response.status}`);
      return;
    } catch (error) {
      if (attempt === ANSWER_ATTEMPTS) throw error;
      await sleep((attempt * SECOND) / 2);
    }
  }
}

/** Runs a resource and answers CloudFormation whatever happens, since an unanswered request hangs the deploy. */
export async function answerRequest(
  event: ResourceEvent,
  resource: CustomResource,
  signal: AbortSignal,
): Promise<object> {
  const result = await resource(event, signal).then(
    ({ id, data, warning }) => ({ Status: 'SUCCESS', PhysicalResourceId: id, Data: data, Reason: warning }),
    (error: unknown) => ({
      Status: 'FAILED',
      PhysicalResourceId: event.RequestType === 'Create' ? 'failed' : event.PhysicalResourceId,
      Reason: messageOf(error),
    }),
  );
  const { StackId, RequestId, LogicalResourceId } = event;
  // The whole answer may be 4,096 bytes.
  const Reason = result.Reason && truncate(result.Reason, 800);
  await put(event.ResponseURL, { ...result, Reason, StackId, RequestId, LogicalResourceId });
  return result;
}
