/** What a drainer makes of a pod, budgets and volumes aside. */
import { MINUTE, SECOND } from '../../model/time';
import { formatDuration, parseDuration } from '../../text/durations';
import { sentenceList } from '../../text/prose';
import { isActive, isFinished, keyOf } from '../cluster-index';
import { kubectl, missingData, patch, type DrainContext } from '../context';
import type { Pod } from '../kube/objects';
import { CORDON, DISRUPTED, DO_NOT_DISRUPT, forcedAfter } from '../nodes';
import type { Cause, DrainFix } from '../result';
import { tolerates } from '../selectors';

/** Past the end of the grace period. */
const STUCK = 5 * MINUTE;
/** EKS's limit for a node, and the Job deadline in system-upgrade-controller's manifest. */
const DRAIN_LIMIT = 15 * MINUTE;

/** It belongs to its node, and needs no other. */
export function isDaemon({ owner }: Pod): boolean {
  return owner?.kind.includes('DaemonSet') ?? false;
}

/** kubectl leaves only the pods of Kubernetes' own DaemonSets in place, and not those of OpenKruise, say. */
export function isNativeDaemon({ owner }: Pod): boolean {
  return owner?.kind === 'DaemonSet' && !owner.group.includes('.');
}

/** Whether the drainer asks this pod to leave, and waits until it has. */
export function isEvicted({ by, now }: DrainContext, pod: Pod): boolean {
  if (pod.mirror) return false;
  if (by !== 'karpenter') return by === 'eks' ? !isDaemon(pod) : !isNativeDaemon(pod);
  return !isFinished(pod) && !tolerates(pod, DISRUPTED) && now - (pod.deleted ?? now) <= MINUTE;
}

/** It needs another node, whether or not the drainer evicts it. */
export function needsNode(pod: Pod): boolean {
  return !isFinished(pod) && !pod.mirror && !isDaemon(pod);
}

function unstick(context: DrainContext, pod: Pod): { why: string; fix: DrainFix } {
  const node = pod.node ?? '';
  if (context.index.nodes.get(node)?.ready === false) {
    const text =
      'Bring the node back or terminate its instance. Force-deleting a pod that may still run can corrupt its data.';
    return { why: `node ${node} is not Ready`, fix: { text } };
  }
  if (pod.finalizers.length === 0) {
    const text = `Look in the kubelet's log on ${node} for a container that will not stop or a volume that will not unmount.`;
    return { why: 'the kubelet has not stopped it', fix: { text } };
  }
  return {
    why: `finalizer ${sentenceList(pod.finalizers)} holds it`,
    fix: {
      text: 'Repair the controller that owns the finalizer. Only if that is gone for good, skip its clean-up.',
      command: patch(context, 'pod', pod, { metadata: { finalizers: null } }),
    },
  };
}

export function stuckTerminating(context: DrainContext, pod: Pod): Cause[] {
  const overdue = context.now - (pod.deleted ?? Infinity);
  if (overdue < STUCK) return [];
  const { why, fix } = unstick(context, pod);
  return [
    {
      cause: 'stuck-terminating',
      brief: `stuck terminating: ${why}`,
      summary: `${pod.name} should have gone ${formatDuration(overdue)} ago, but ${why}. The drain waits for it.`,
      fixes: [fix],
    },
  ];
}

export function doNotDisrupt(context: DrainContext, pod: Pod): Cause[] {
  if (context.by !== 'karpenter' || !isActive(pod) || pod.doNotDisrupt === undefined) return [];
  const period = parseDuration(pod.doNotDisrupt);
  const left =
    pod.doNotDisrupt === 'true' ? Infinity : period ? (pod.started ?? context.now) + period - context.now : 0;
  if (left <= 0) return [];
  const limit = context.index.lifetimeOf(pod.node ?? '')?.terminationGracePeriod;
  const until = limit ? `, or until the node's terminationGracePeriod of ${limit} runs out` : '';
  return [
    {
      cause: 'do-not-disrupt',
      verdict: left < (forcedAfter(context, pod) ?? 0) ? 'slow' : 'blocked',
      brief: `annotated ${DO_NOT_DISRUPT}`,
      summary: `${DO_NOT_DISRUPT} holds Karpenter off ${period ? `for ${formatDuration(left)} more` : 'while the pod runs'}${until}.`,
      fixes: [
        {
          text: 'Once it is safe to interrupt, remove the annotation, from the pod template too.',
          command: kubectl(context, pod.namespace, 'annotate', 'pod', pod.name, `${DO_NOT_DISRUPT}-`),
        },
      ],
    },
  ];
}

function needsForce({ by }: DrainContext, what: string): Cause {
  const flag = by === 'suc' ? "force: true in the Plan's drain" : '--force';
  return {
    cause: 'needs-flag',
    brief: `${what}, needs ${by === 'suc' ? 'force' : '--force'}`,
    summary: `The drain stops before it evicts anything on the node, because of a pod with ${what}.`,
    fixes: [
      { text: `Save what you need from the pod, which will not come back, then use ${flag}. That bypasses no budget.` },
    ],
  };
}

/** kubectl's filters, which system-upgrade-controller runs with the DaemonSet and emptyDir flags set. */
export function filterCauses(context: DrainContext, pod: Pod): Cause[] {
  const { by, index } = context;
  if ((by !== 'kubectl' && by !== 'suc') || isFinished(pod) || pod.mirror) return [];
  if (isNativeDaemon(pod)) {
    if (index.daemonSets.has(keyOf(pod.namespace, pod.owner?.name ?? ''))) return [];
    const known = index.cluster.complete && !('daemonsets' in index.cluster.missing);
    return [known ? needsForce(context, 'no DaemonSet any more') : missingData(context, 'daemonsets')];
  }
  const causes = pod.owner ? [] : [needsForce(context, 'no controller')];
  if (by === 'kubectl' && pod.emptyDirs.length > 0) {
    causes.push({
      cause: 'needs-flag',
      brief: 'emptyDir, needs --delete-emptydir-data',
      summary: 'The drain stops before it evicts anything on the node, because of a pod with an emptyDir volume.',
      fixes: [{ text: 'Copy out whatever in the emptyDir is not scratch, then use --delete-emptydir-data.' }],
    });
  }
  return causes;
}

export function barePod(context: DrainContext, pod: Pod): Cause[] {
  if (pod.owner || !isActive(pod)) return [];
  return [
    {
      cause: 'bare-pod',
      brief: 'no controller would recreate it',
      summary: 'The pod has no controller, so nothing recreates it after the drain.',
      fixes: [
        {
          text: 'Let it finish, or run it from a Deployment or Job. At least keep its manifest and any files that it holds.',
          command: kubectl(context, pod.namespace, 'get', 'pod', pod.name, '-o', 'yaml'),
        },
      ],
    },
  ];
}

const COMES_BACK: Cause = {
  cause: 'tolerates-drain',
  brief: 'tolerates the cordon',
  summary: `It tolerates ${CORDON.key}:NoSchedule, so its replacement may land on the node being drained, and EKS then fails the update.`,
  fixes: [
    {
      text: 'In the pod template, replace the toleration that matches this taint with ones that name only the taints it needs.',
    },
  ],
};

export function toleratesDrain({ by }: DrainContext, pod: Pod): Cause[] {
  return by === 'eks' && pod.owner && isActive(pod) && tolerates(pod, CORDON) ? [COMES_BACK] : [];
}

export function longGracePeriod(context: DrainContext, pod: Pod): Cause[] {
  const { by, now } = context;
  if (by === 'kubectl' || isFinished(pod) || (pod.deleted ?? Infinity) < now) return [];
  const limit = by === 'karpenter' ? forcedAfter(context, pod) : DRAIN_LIMIT;
  const grace = pod.graceSeconds * SECOND;
  if (limit === undefined || grace <= limit) return [];
  const outcome = {
    eks: 'EKS fails the update',
    suc: "the upgrade Job's default deadline passes",
    karpenter: 'Karpenter kills it',
  }[by];
  return [
    {
      cause: 'long-grace-period',
      brief: `may take ${formatDuration(grace)} to stop`,
      summary: `terminationGracePeriodSeconds is ${pod.graceSeconds}. If the pod takes over ${formatDuration(limit)} to stop, ${outcome}.`,
      fixes: [
        {
          text: `Empty the node first with kubectl drain, which waits, or bring the grace period below ${limit / SECOND} seconds.`,
        },
      ],
    },
  ];
}
