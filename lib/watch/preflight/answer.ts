import { indexCluster } from '../../drain/cluster-index';
import { signIn } from '../../drain/kube/eks-sign-in';
import { readCluster } from '../../drain/kube/live';
import { outlookOf } from '../../drain/report/outlook';
import { messageOf, UserError } from '../../model/errors';
import { SECOND } from '../../model/time';
import { log } from '../environment';
import { notChecked, type PreflightAnswer, type PreflightRequest } from './request';

/** Kept back from reading, to analyse and answer. */
const RESERVE = 2 * SECOND;
/** No pool is begun with less time left, so that the answers for the others arrive. */
const LAST_POOL = SECOND;

/** Short enough for a phone. The log has the whole error. */
function reasonOf(error: unknown, signedIn: boolean, signal: AbortSignal): string {
  if (signal.aborted) return 'the cluster did not answer in time';
  if (!signedIn) return error instanceof UserError ? error.message : 'the cluster could not be described';
  const unreachable = error instanceof Error && error.cause !== undefined;
  return unreachable
    ? 'the cluster could not be reached'
    : 'the cluster refused us. Check its access entry and ClusterRole';
}

/** Reads the cluster once, and judges each pool. A cluster that cannot be read is an answer too. */
export async function answerPreflight(request: PreflightRequest): Promise<PreflightAnswer> {
  const { region, cluster, pools, deadline } = request;
  const signal = AbortSignal.timeout(Math.max(0, deadline - Date.now() - RESERVE));
  let signedIn = false;
  try {
    const access = await signIn(region, cluster, signal);
    signedIn = true;
    const index = indexCluster(await readCluster(access, signal));
    // One moment for all lets the pools share what is worked out about the cluster.
    const now = new Date();
    const answers = { ...notChecked(request, 'time ran out') };
    for (const pool of pools) {
      if (Date.now() < deadline - LAST_POOL) answers[pool.resource] = outlookOf(index, pool, now);
    }
    return answers;
  } catch (error) {
    log.warn('Could not read the cluster', { region, cluster, cause: messageOf(error) });
    return notChecked(request, reasonOf(error, signedIn, signal));
  }
}
