/** What is worth knowing and changes no verdict. */
import { groupBy, uniqueBy } from '../model/collections';
import { formatDuration } from '../text/durations';
import { sentenceList } from '../text/prose';
import { activeCount } from './budget';
import { willNotStart } from './causes/comeback';
import { isJobPod } from './causes/jobs';
import { isDaemon, isNativeDaemon } from './causes/pods';
import { volumeOf } from './causes/volumes';
import { isActive, keyOf, type LinkedPod, type Workload } from './cluster-index';
import type { DrainContext } from './context';
import { heldCauses } from './karpenter/holds';
import type { KubeResource } from './kube/objects';
import { CORDON, DISRUPTED, expiryOf } from './nodes';
import { verdictOf, type Note, type PodResult } from './result';
import { placementNotes } from './schedule';
import { tolerates } from './selectors';

/** Kinds that only add causes: what each would show, and when that matters. */
function unseen({ by, index }: DrainContext, pods: readonly LinkedPod[]): Note[] {
  const { missing, jobs, services, nodepools } = index.cluster;
  const karpenter = by === 'karpenter';
  const webhook = 'a webhook that denies evictions or new pods';
  const runsJobs = pods.some(isJobPod);
  const gated = index.webhooks.some(({ gatesPods, service }) => gatesPods && service);
  // A dump made with an older command may be said to be complete.
  const lacking = { reason: 'none was found' };
  const kinds: Partial<Record<KubeResource, [string, { reason: string } | false | undefined]>> = {
    horizontalpodautoscalers: ["a budget that blocks at an autoscaler's floor", missing.horizontalpodautoscalers],
    validatingwebhookconfigurations: [webhook, missing.validatingwebhookconfigurations],
    mutatingwebhookconfigurations: [webhook, missing.mutatingwebhookconfigurations],
    namespaces: ['Pod Security that refuses a replacement', missing.namespaces],
    jobs: ['a Job that an eviction fails', missing.jobs ?? (runsJobs && jobs.length === 0 && lacking)],
    services: ['a webhook that gates its own pods', missing.services ?? (gated && services.length === 0 && lacking)],
    nodeclaims: ["a node's expireAfter or terminationGracePeriod", karpenter && missing.nodeclaims],
    nodepools: [
      "a NodePool's budgets and limits",
      karpenter && (missing.nodepools ?? (nodepools.length === 0 && lacking)),
    ],
  };
  return Object.entries(kinds).flatMap(([subject, [what, gap]]): Note[] =>
    gap ? [{ note: 'not-read', subject, summary: `Not read (${gap.reason}), so ${what} would go unseen.` }] : [],
  );
}

function daemonNote(context: DrainContext, pod: LinkedPod): Omit<Note, 'subject'> | undefined {
  const { by } = context;
  if (by === 'eks' || by === 'karpenter') {
    const summary =
      'Pod Security or a webhook refuses its new pods, or its image cannot be pulled, so new nodes will run without it.';
    return willNotStart(context, pod) ? { note: 'daemonset-refused', summary } : undefined;
  }
  if (by !== 'kubectl') return undefined;
  return isNativeDaemon(pod)
    ? { note: 'ignore-daemonsets', summary: 'kubectl drain needs --ignore-daemonsets, and leaves these pods in place.' }
    : {
        note: 'other-daemonset',
        summary:
          "Its DaemonSet is of another kind than Kubernetes' own. kubectl 1.34 evicts it like any pod, but older versions fail on it.",
      };
}

function daemonNotes(context: DrainContext, pods: readonly LinkedPod[]): Note[] {
  return uniqueBy(pods.filter(isDaemon), ({ workload }) => workload).flatMap((pod) => {
    const found = daemonNote(context, pod);
    return found ? { note: found.note, subject: keyOf(pod.namespace, pod.workload.name), summary: found.summary } : [];
  });
}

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

/** Expiry skips Karpenter's gates, so only what holds the pod itself counts. */
function ownHolder(context: DrainContext, { node, causes, eviction, awaited }: PodResult): string | undefined {
  const gates = heldCauses(context, { node });
  const own = causes.filter((cause) => !gates.includes(cause));
  const holder = own.find((cause) => verdictOf(cause) === 'blocked' || cause.cause === 'forced-termination');
  return holder?.brief ?? (awaited && eviction !== 'allowed' ? (own[0]?.brief ?? eviction) : undefined);
}

function karpenterNotes(context: DrainContext, results: readonly PodResult[]): Note[] {
  const { index, now, chosen } = context;
  const podsOn = groupBy(results, (pod) => pod.node);
  return [...chosen].flatMap((subject) => {
    const notes: Note[] = [];
    const expiry = expiryOf(index, subject, now);
    if (expiry) {
      const holders = sentenceList(
        (podsOn.get(subject) ?? []).flatMap((pod) => {
          const why = ownHolder(context, pod);
          return why === undefined ? [] : `${keyOf(pod.namespace, pod.name)} (${why})`;
        }),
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
  return [
    ...(by === 'karpenter' ? karpenterNotes(context, results) : []),
    ...unseen(context, active),
    ...placementNotes(context),
    ...index.webhooks
      .filter(({ evictions }) => evictions === 'catch-all')
      .map(({ name }): Note => ({
        note: 'policy-webhook',
        subject: name,
        summary: 'A catch-all webhook also sees evictions. It is taken to allow them.',
      })),
    ...daemonNotes(context, active),
    ...[...movers].flatMap(([workload, own]) => workloadNotes(context, workload, own)),
  ];
}
