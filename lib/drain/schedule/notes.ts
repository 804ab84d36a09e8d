/** What a play assumed, and what it saw that changes no verdict. */
import { unique, uniqueBy } from '../../model/collections';
import { keyOf, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import type { Note } from '../result';
import type { Offer } from './autoscalers';
import { SURGE } from './drainers';
import { groupOf } from './groups';
import type { Outcome } from './play';

export const NOT_SIMULATED: Note = {
  note: 'not-simulated',
  subject: 'nodes',
  summary: 'No node states its allocatable resources, so a replacement that fits on no node would go unseen.',
};

const NEW_NODES: Partial<Record<DrainContext['by'], string>> = {
  eks: `EKS is taken to launch ${SURGE} nodes in each zone and then replace each old one. A new node has the old ones' size, and the labels and taints that they all share.`,
  karpenter: "Karpenter is taken to launch whatever node a pod needs, within its NodePool's requirements.",
};

function scaled({ autoscaler, group }: Offer): string {
  const what =
    autoscaler === 'Cluster Autoscaler'
      ? `add a node to ${group ? `node group ${group}` : 'its group'}, which it must manage and which must be below its maximum size`
      : `launch a node from NodePool ${group}, which must stay within its limits`;
  return `Fits on no node that is there. ${autoscaler} is taken to ${what}.`;
}

export function notesOn({ by, index, chosen }: DrainContext, outcome: Outcome): Note[] {
  const { launched, preempted, stranded, delayed } = outcome;
  const nameOf = ({ namespace, workload }: LinkedPod): string => keyOf(namespace, workload.name);
  const about = (pod: LinkedPod, note: Note['note'], summary: string): Note => ({
    note,
    subject: nameOf(pod),
    summary,
  });
  const groups = unique([...chosen].flatMap((name) => index.nodes.get(name) ?? []).map(groupOf));
  const summary = NEW_NODES[by];
  const notes: Note[] = [
    ...(summary ? groups.map((group): Note => ({ note: 'assumed-nodes', subject: group || 'nodes', summary })) : []),
    ...[...launched]
      .filter(([pod, { group }]) => pod.node !== undefined && !(by === 'karpenter' && groups.includes(group)))
      .map(([pod, offer]) => about(pod, 'autoscaler', scaled(offer))),
    ...[...delayed]
      .filter((pod) => !stranded.has(pod) && chosen.has(pod.node ?? ''))
      .map((pod) =>
        about(pod, 'assumed-nodes', 'Fits on no other node, so it is down until the drained one is uncordoned.'),
      ),
    ...[...preempted]
      .filter(([victim]) => !stranded.has(victim))
      .map(([victim, pod]) =>
        about(victim, 'preemption', `Is preempted to make room for ${nameOf(pod)}, and starts again on another node.`),
      ),
  ];
  return uniqueBy(notes, (note) => `${note.subject} ${note.summary}`);
}
