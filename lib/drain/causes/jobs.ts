/** A Job counts an evicted pod as a failed one, unless its `podFailurePolicy` says otherwise. */
import { plural } from '../../text/prose';
import { isActive, keyOf, type LinkedPod, type Workload } from '../cluster-index';
import { missingData, once, type DrainContext } from '../context';
import type { Job } from '../kube/objects';
import { forcedAfter } from '../nodes';
import type { Cause } from '../result';
import { isLeftToFinish } from './budgets';

export function isJobPod({ owner }: LinkedPod): boolean {
  return owner?.kind === 'Job' && !owner.group.includes('.');
}

function isInterrupted(context: DrainContext, pod: LinkedPod): boolean {
  const spared = context.by === 'karpenter' && pod.doNotDisrupt === 'true' && forcedAfter(context, pod) === undefined;
  return isActive(pod) && context.chosen.has(pod.node ?? '') && !spared && !isLeftToFinish(context, pod);
}

const evictions = once((context, { pods }: Workload) => pods.filter((pod) => isInterrupted(context, pod)).length);

function whyItFails(context: DrainContext, job: Job, pod: LinkedPod): string | undefined {
  const { onEviction, backoffLimit, backoffLimitPerIndex = Infinity, failed } = job;
  if (onEviction === 'Ignore') return undefined;
  if (onEviction !== 'Count') return `podFailurePolicy ${onEviction}`;
  if ((pod.indexFailures ?? 0) >= backoffLimitPerIndex) return `backoffLimitPerIndex ${backoffLimitPerIndex}`;
  const evicted = evictions(context, pod.workload);
  if (failed + evicted <= backoffLimit) return undefined;
  const spent = [failed > 0 && `${plural(failed, 'failure')} so far`, evicted > 1 && `${evicted} pods to evict`];
  return [`backoffLimit ${backoffLimit}`, ...spent].filter(Boolean).join(', ');
}

export function jobCauses(context: DrainContext, pod: LinkedPod): Cause[] {
  if (!isJobPod(pod) || !isInterrupted(context, pod)) return [];
  const { jobs, cluster } = context.index;
  const job = jobs.get(keyOf(pod.namespace, pod.workload.name));
  if (!job) return 'jobs' in cluster.missing || !cluster.complete ? [missingData(context, 'jobs')] : [];
  const why = whyItFails(context, job, pod);
  if (why === undefined) return [];
  return [
    {
      cause: 'job-fails',
      brief: `the eviction fails the Job (${why})`,
      summary: `An evicted pod counts as a failure, and that fails Job ${job.name} for good (${why}).`,
      fixes: [
        { text: 'Let the Job finish before the drain.' },
        { text: 'In the next Job, put a podFailurePolicy rule first that ignores the pod condition DisruptionTarget.' },
      ],
    },
  ];
}
