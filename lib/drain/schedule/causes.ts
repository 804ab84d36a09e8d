/** Puts what a play found into words, for the pods on the chosen nodes. */
import { groupBy, unique } from '../../model/collections';
import { sentenceList } from '../../text/prose';
import { holdsLocalData } from '../causes/volumes';
import { keyOf, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import { awaitsKarpenter, forcedAfter } from '../nodes';
import type { Cause, DrainVerdict } from '../result';
import type { Diagnosis } from './diagnose';
import type { Hang, Outcome, Stranding } from './play';

function fitsNowhere({ reasons }: Diagnosis): string {
  return `fits on no node: ${reasons.join(', ') || 'none is left'}.`;
}

function noNode(pod: LinkedPod, diagnosis: Diagnosis, verdict: DrainVerdict, then: string): Cause {
  const { reasons, fixes } = diagnosis;
  return {
    cause: 'no-node-fits',
    verdict,
    strands: true,
    brief: `a replacement fits on no node (${reasons[0] ?? 'none is left'})`,
    summary: `${pod.name} ${fitsNowhere(diagnosis)} ${then}`,
    fixes: (fixes.length > 0 ? fixes : ['Add a node that it may use.']).map((text) => ({ text })),
  };
}

function hangCause(context: DrainContext, { pod, diagnosis, budget, held }: Hang): Cause {
  const forced = held.every((one) => forcedAfter(context, one) !== undefined);
  const verdict = forced ? 'at-risk' : 'blocked';
  const end = forced ? "waits for the node's terminationGracePeriod" : 'stops';
  const then = `Budget ${budget.name} then never recovers, and the drain ${end} at ${held[0].name}.`;
  if (diagnosis) return noNode(pod, diagnosis, verdict, then);
  return {
    cause: 'bare-pod',
    verdict,
    strands: true,
    brief: `nothing recreates the pods of budget ${budget.name}`,
    summary: `Nothing recreates ${pod.name}. ${then}`,
    fixes: [
      { text: 'Run these pods from a Deployment or StatefulSet, or start a copy of each on another node first.' },
    ],
  };
}

function preemptsOthers(pod: LinkedPod, lost: readonly [Stranding, ...Stranding[]]): Cause {
  const [{ pod: victim, diagnosis }] = lost;
  const names = sentenceList(unique(lost.map((one) => keyOf(one.pod.namespace, one.pod.workload.name))));
  const fate = diagnosis ? `then ${fitsNowhere(diagnosis)}` : 'is not recreated on another node.';
  return {
    cause: 'preempts-others',
    brief: `takes the place of ${names}`,
    summary: `${pod.name} finds room only by preempting pods of ${names}, which have a lower priority. ${victim.name} ${fate}`,
    fixes: (diagnosis?.fixes.length ? diagnosis.fixes : ['Add a node, so that it need not preempt.']).map((text) => ({
      text,
    })),
  };
}

export function causesIn(context: DrainContext, { hangs, stranded, preempted }: Outcome): Map<LinkedPod, Cause[]> {
  const causes = new Map<LinkedPod, Cause[]>();
  const add = (pod: LinkedPod, cause: Cause): void => {
    if (context.chosen.has(pod.node ?? '')) causes.set(pod, [...(causes.get(pod) ?? []), cause]);
  };
  // Karpenter works out where a node's pods would go before it touches the node, but overlooks local volumes.
  const skipped = (pod: LinkedPod): boolean =>
    context.chosen.has(pod.node ?? '') && awaitsKarpenter(context, pod.node) && !holdsLocalData(context, pod);
  const unplaced = ({ pod, diagnosis }: Stranding): Cause | undefined => {
    if (!diagnosis || holdsLocalData(context, pod)) return undefined;
    if (pod.node === undefined) {
      return noNode(
        pod,
        diagnosis,
        'at-risk',
        'Until it runs, its StatefulSet recreates no later pod that is evicted.',
      );
    }
    return skipped(pod)
      ? noNode(pod, diagnosis, 'blocked', 'No NodePool can launch one for it, so Karpenter does not replace its node.')
      : noNode(pod, diagnosis, 'at-risk', 'Once it is evicted, it stays Pending.');
  };

  const hung = new Map<object, Cause>();
  for (const hang of hangs) {
    const cause = (skipped(hang.pod) ? unplaced(hang) : undefined) ?? hangCause(context, hang);
    hung.set(hang.budget, cause);
    for (const pod of unique([hang.pod, ...hang.held])) add(pod, cause);
  }
  const left = [...stranded].filter(([pod]) => !causes.has(pod));
  for (const [example, replicas] of groupBy(left, ([, stranding]) => stranding)) {
    const cause = example.pod.budgets.map((budget) => hung.get(budget)).find(Boolean) ?? unplaced(example);
    if (cause) for (const [pod] of replicas) add(pod, cause);
  }
  const victims = [...stranded].filter(([pod]) => !context.chosen.has(pod.node ?? ''));
  for (const [pod, [first, ...more]] of groupBy(victims, ([victim]) => preempted.get(victim))) {
    if (pod) add(pod, preemptsOthers(pod, [first[1], ...more.map(([, one]) => one)]));
  }
  return causes;
}
