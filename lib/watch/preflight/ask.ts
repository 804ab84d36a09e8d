import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import pLimit from 'p-limit';
import { openClient } from '../../aws/client';
import type { Config } from '../../config/config';
import { matchesPattern } from '../../config/match';
import type { Alert } from '../../model/alert';
import { groupBy } from '../../model/collections';
import { PREFLIGHT_SECONDS } from '../../model/deployment';
import { messageOf } from '../../model/errors';
import { locationId, splitResource, worstFirst } from '../../model/finding';
import { SECOND } from '../../model/time';
import { needsDrain, type Outlooks } from '../alerts/drains';
import { environment, log } from '../environment';
import { notChecked, type PreflightAnswer, type PreflightRequest } from './request';

/** A new account may run only ten functions at once, and the notifier needs its share. */
const AT_ONCE = 5;

async function ask(
  lambda: LambdaClient,
  request: PreflightRequest,
  abortSignal: AbortSignal,
): Promise<PreflightAnswer> {
  try {
    const invoke = new InvokeCommand({ FunctionName: environment('drainPreflight'), Payload: JSON.stringify(request) });
    const { FunctionError, Payload } = await lambda.send(invoke, { abortSignal });
    const body = Payload?.transformToString() ?? '';
    if (FunctionError) throw new Error(body);
    return JSON.parse(body) as PreflightAnswer;
  } catch (error) {
    log.warn('The drain preflight failed', {
      region: request.region,
      cluster: request.cluster,
      cause: messageOf(error),
    });
    return notChecked(request, abortSignal.aborted ? 'time ran out' : 'the drain-preflight function failed');
  }
}

/** What draining would meet, for the pools that these alerts name in clusters that opt in. Never throws. */
export async function preflight(
  alerts: readonly Alert[],
  { drainClusters }: Config,
  ownAccount: string,
): Promise<Outlooks> {
  const findings = alerts
    .flatMap((alert) => (alert.source === 'comparator' ? alert.items.flatMap((item) => item.findings) : []))
    // The function signs in by name in its own account, where a member's name could mean quite another cluster.
    .filter(({ account }) => account === ownAccount)
    .filter((finding) => needsDrain(finding) && matchesPattern(drainClusters, finding.cluster))
    // Nothing in a cluster says which Auto Scaling group a self-managed node belongs to.
    .filter(({ resource }) => ['nodegroup', 'karpenter', 'auto-mode'].includes(splitResource(resource).kind))
    .sort(worstFirst);
  const deadline = Date.now() + PREFLIGHT_SECONDS * SECOND;
  const signal = AbortSignal.timeout(PREFLIGHT_SECONDS * SECOND);
  const lambda = openClient(LambdaClient, { maxAttempts: 1 }, PREFLIGHT_SECONDS * SECOND);
  const limit = pLimit(AT_ONCE);

  const clusters = [...groupBy(findings, ({ region, cluster }) => `${region}/${cluster}`).values()];
  const answers = clusters.map(async (inCluster) => {
    const [first] = inCluster;
    const pools = [...groupBy(inCluster, ({ resource }) => resource)].map(([resource, about]) => ({
      resource,
      failedNodes: about.flatMap(({ nodes = [] }) => nodes),
    }));
    const answer = await limit(ask, lambda, { region: first.region, cluster: first.cluster, pools, deadline }, signal);
    return Object.entries(answer).map(([resource, outlook]) => [locationId({ ...first, resource }), outlook] as const);
  });
  const outlooks = new Map((await Promise.all(answers)).flat());
  lambda.destroy();
  return outlooks;
}
