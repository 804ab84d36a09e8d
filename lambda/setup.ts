import { Logger } from '@aws-lambda-powertools/logger';
import { FIRST_SCAN_RESOURCE } from '../lib/model/deployment';
import { MINUTE } from '../lib/model/time';
import { firstScan } from '../lib/watch/setup/first-scan';
import { answerRequest, type ResourceEvent } from '../lib/watch/setup/resource';
import { amiTopicSubscription } from '../lib/watch/setup/subscription';

const logger = new Logger({ serviceName: 'setup' });

export async function handler(event: ResourceEvent): Promise<void> {
  const resource = event.ResourceType === FIRST_SCAN_RESOURCE ? firstScan : amiTopicSubscription;
  // Half of the function's time, which leaves the rest for the answer.
  const answer = await answerRequest(event, resource, AbortSignal.timeout(MINUTE));
  logger.info('Answered CloudFormation', { request: event.RequestType, resource: event.ResourceType, answer });
}
