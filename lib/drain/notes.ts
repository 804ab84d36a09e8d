/** What is worth knowing and changes no verdict. */
import { groupBy, unique } from '../model/collections';
import { formatDuration } from '../text/durations';
import { sentenceList } from '../text/prose';
import { activeCount } from './budget';
import { isDaemon } from './causes/pods';
import { volumeOf } from './causes/volumes';
import { isActive, keyOf, type LinkedPod, type Workload } from './cluster-index';
import type { DrainContext } from './context';
import type { KubeResource } from './kube/objects';
import { CORDON, DISRUPTED, expiryOf } from './nodes';
import type { Note, PodResult } from './result';
import { placementNotes } from './schedule';
import { tolerates } from './selectors';

const UNSEEN: Partial<Record<KubeResource, string>> = {
  horizontalpodautoscalers: "a budget that blocks at an autoscaler's floor",
  validatingwebhookconfigurations: 'a webhook that denies evictions',
  mutatingwebhookconfigurations: 'a webhook that denies evictions',
};

function usesHostPath(context: DrainContext, pod: LinkedPod): boolean {
  const volumes = pod.claims.map((claim) => volumeOf(context, pod, claim));
  return (
    pod.hostPaths.length > 0 || volumes.some((one) => typeof one === 'object' && one.hostPath && !one.nodeAffinity)
  );
}

function workloadNotes(context: DrainContext, workload: Workload, pods: readonly [LinkedPod, ...LinkedPod[]]): Note[] {
  const { by, index } = context;
  const [first] = pods;
  const notes: Note[] = [];
  const add = (note: Note['note'], summary: string): void => {
    notes.push({ note, subject: keyOf(workload.namespace, workload.name), summary });
  };
  const active = activeCount(context, workload);
  if (workload.scalable && (workload.controller?.replicas ?? active) === 1) {
    add('single-replica', 'One replica, which is down while it moves.');
  } else if (
    workload.scalable &&
    active > 1 &&
    active === pods.length &&
    !('poddisruptionbudgets' in index.cluster.missing)
  ) {
    if (pods.every(({ node, budgets }) => node === first.node && budgets.length === 0)) {
      add('no-pdb', 'One node holds every replica and no budget covers them, so all stop at once.');
    }
  }
  if (pods.some((pod) => usesHostPath(context, pod)))
    add('host-path', 'Mounts a hostPath, whose files do not move with the pod.');
  if (by === 'karpenter' && tolerates(first, DISRUPTED)) {
    add(
      'tolerates-drain',
      'Tolerates the disruption taint, so it is not evicted and stops with the node, whatever its budget.',
    );
  } else if ((by === 'kubectl' || by === 'suc') && first.owner && tolerates(first, CORDON)) {
    add('tolerates-drain', 'Tolerates the cordon, so its replacement may run on the drained node.');
  }
  return notes;
}

function karpenterNotes({ index, now, chosen }: DrainContext, results: readonly PodResult[]): Note[] {
  const held = groupBy(
    results.filter(({ eviction, verdict, awaited }) => verdict === 'blocked' || (awaited && eviction !== 'allowed')),
    (pod) => pod.node,
  );
  return [...chosen].flatMap((subject) => {
    const notes: Note[] = [];
    const expiry = expiryOf(index, subject, now);
    if (expiry) {
      const holders = sentenceList(
        (held.get(subject) ?? []).map(
          (pod) => `${keyOf(pod.namespace, pod.name)} (${pod.causes[0]?.brief ?? pod.eviction})`,
        ),
      );
      const age = `${formatDuration(expiry.age)} old, past its expireAfter of ${formatDuration(expiry.expireAfter)}`;
      notes.push({
        note: 'node-expired',
        subject,
        summary: `${age}. ${holders ? `Held by ${holders}` : "No pod holds it: see Karpenter's log"}.`,
      });
    }
    if (index.nodes.get(subject)?.doNotDisrupt) {
      notes.push({ note: 'node-do-not-disrupt', subject, summary: 'Annotated karpenter.sh/do-not-disrupt.' });
    }
    return notes;
  });
}

export function notesFor(context: DrainContext, pods: readonly LinkedPod[], results: readonly PodResult[]): Note[] {
  const { by, index } = context;
  const active = pods.filter((pod) => isActive(pod) && !pod.mirror);
  const movers = groupBy(
    active.filter((pod) => !isDaemon(pod)),
    (pod) => pod.workload,
  );
  const daemons =
    by === 'kubectl' ? unique(active.filter(isDaemon).map((pod) => keyOf(pod.namespace, pod.workload.name))) : [];
  const lifetimes = by === 'karpenter' && index.cluster.nodepools.length === 0;
  const unseen = { ...UNSEEN, ...(lifetimes && { nodeclaims: 'a node past its expireAfter' }) };
  return [
    ...(by === 'karpenter' ? karpenterNotes(context, results) : []),
    ...Object.entries(unseen).flatMap(([subject, what]): Note[] => {
      const reason = index.cluster.missing[subject as KubeResource]?.reason;
      return reason
        ? [{ note: 'not-read', subject, summary: `Not read (${reason}), so ${what} would go unseen.` }]
        : [];
    }),
    ...placementNotes(context),
    ...index.webhooks
      .filter(({ evictions }) => evictions === 'catch-all')
      .map(({ name }): Note => ({
        note: 'policy-webhook',
        subject: name,
        summary: 'A catch-all webhook also sees evictions. It is taken to allow them.',
      })),
    ...daemons.map((subject): Note => ({
      note: 'ignore-daemonsets',
      subject,
      summary: 'kubectl drain needs --ignore-daemonsets, and leaves these pods in place.',
    })),
    ...[...movers].flatMap(([workload, own]) => workloadNotes(context, workload, own)),
  ];
}
