import { NotFoundException, SNSClient, SubscribeCommand, UnsubscribeCommand } from '@aws-sdk/client-sns';
import { openClient } from '../../aws/client';
import { parseArn } from '../../model/arn';
import type { AmiTopicStatus } from '../../model/deployment';
import { messageOf } from '../../model/errors';
import type { CustomResource, ResourceEvent, ResourceOutcome } from './resource';

interface Properties {
  readonly TopicArn: string;
  readonly FunctionArn: string;
  readonly Mode: 'try' | 'require';
}

/** The physical id is the subscription's ARN, or this when there is none. */
const NO_SUBSCRIPTION = 'unavailable';

const isArn = (id: string): boolean => id.startsWith('arn:');
const clientFor = (arn: string): SNSClient => openClient(SNSClient, { region: parseArn(arn).region });

function outcome(id: string, warning?: string): ResourceOutcome {
  const Status: AmiTopicStatus = isArn(id) ? 'subscribed' : 'unavailable';
  return { id, data: { Status }, warning };
}

/** Asking again for a subscription that exists returns its ARN. */
async function subscribe({ TopicArn, FunctionArn }: Properties, abortSignal: AbortSignal): Promise<string> {
  if (parseArn(TopicArn).partition !== parseArn(FunctionArn).partition)
    throw new Error('it is in another AWS partition');
  const command = new SubscribeCommand({ TopicArn, Protocol: 'lambda', Endpoint: FunctionArn });
  const { SubscriptionArn = 'no subscription' } = await clientFor(TopicArn).send(command, { abortSignal });
  if (!isArn(SubscriptionArn)) throw new Error(`SNS answered "${SubscriptionArn}"`);
  return SubscriptionArn;
}

/** Never fails, in either mode: a topic that we do not own must not block a destroy. */
async function unsubscribe(id: string, abortSignal: AbortSignal): Promise<ResourceOutcome> {
  try {
    if (isArn(id)) await clientFor(id).send(new UnsubscribeCommand({ SubscriptionArn: id }), { abortSignal });
    return { id };
  } catch (error) {
    return { id, warning: `Could not remove the subscription ${id}: ${messageOf(error)}` };
  }
}

/** The id from before an update that changes neither end. A new id would delete a subscription that works. */
function idToKeep(event: ResourceEvent): string | undefined {
  if (event.RequestType !== 'Update') return undefined;
  const same = ['TopicArn', 'FunctionArn'].every(
    (name) => event.OldResourceProperties[name] === event.ResourceProperties[name],
  );
  return same ? event.PhysicalResourceId : undefined;
}

export const amiTopicSubscription: CustomResource = async (event, signal) => {
  if (event.RequestType === 'Delete') return unsubscribe(event.PhysicalResourceId, signal);
  const properties = event.ResourceProperties as unknown as Properties;
  try {
    return outcome(await subscribe(properties, signal));
  } catch (error) {
    const cause = signal.aborted ? 'SNS did not answer in time' : messageOf(error);
    const problem = `Could not subscribe to ${properties.TopicArn}: ${cause}`;
    if (properties.Mode === 'require') {
      throw new Error(`${problem}. Set amiTopic.subscribe to try to deploy without it.`, { cause: error });
    }
    const kept = error instanceof NotFoundException ? undefined : idToKeep(event);
    return outcome(kept ?? NO_SUBSCRIPTION, problem);
  }
};
