/** Volumes never refuse an eviction. They decide whether the pod can start again, and whether its data survives. */
import { unique } from '../../model/collections';
import { sentenceList } from '../../text/prose';
import { keyOf, type LinkedPod } from '../cluster-index';
import { missingData, type DrainContext } from '../context';
import type { Node, Pod, Requirement, KubeResource, Selector, Volume } from '../kube/objects';
import { isCordoned } from '../nodes';
import type { Cause } from '../result';
import { isSimulated, unfollowed } from '../schedule/scope';
import { matches, selects, untolerated } from '../selectors';

/** Each storage driver has a key of its own for "this node", such as `topology.topolvm.io/node`. */
const NODE_KEY = /(^|[/.])(host|node)(-?(name|id))?$|^metadata\.name$/i;

/** The volume behind a claim, or the resource that would have to be read to find it. */
export function volumeOf({ index }: DrainContext, pod: Pod, claimName: string): Volume | KubeResource | undefined {
  const { missing, complete } = index.cluster;
  const unread = (resource: KubeResource): KubeResource | undefined =>
    resource in missing || !complete ? resource : undefined;
  const claim = index.claims.get(keyOf(pod.namespace, claimName));
  if (!claim) return unread('persistentvolumeclaims');
  return claim.volume === undefined ? undefined : (index.volumes.get(claim.volume) ?? unread('persistentvolumes'));
}

export function isLocal({ local, nodeAffinity = [] }: Volume, pod: Pod): boolean {
  const namesNode = ({ key, operator, values }: Requirement): boolean =>
    operator === 'In' && (NODE_KEY.test(key) || values.includes(pod.node ?? ''));
  return local || (nodeAffinity.length > 0 && nodeAffinity.every((term) => term.some(namesNode)));
}

export function mayHoldLocalData(context: DrainContext, pod: Pod): boolean {
  return pod.claims.some((claim) => {
    const volume = volumeOf(context, pod, claim);
    return typeof volume === 'string' || (volume !== undefined && isLocal(volume, pod));
  });
}

export function holdsLocalData(context: DrainContext, pod: Pod): boolean {
  return pod.claims.some((claim) => {
    const volume = volumeOf(context, pod, claim);
    return typeof volume === 'object' && isLocal(volume, pod);
  });
}

/** The zones, or else whatever the terms name. */
export function placeOf(terms: readonly Selector[]): string {
  const all = terms.flat();
  const zonal = all.filter(({ key }) => key.includes('zone'));
  return sentenceList(unique((zonal.length > 0 ? zonal : all).flatMap(({ values }) => values)));
}

function someNode({ index }: DrainContext, terms: readonly Selector[], test: (node: Node) => boolean): boolean {
  return terms.some((term) => index.nodeCandidates(term).some((node) => matches(term, node.labels) && test(node)));
}

function canRun(pod: Pod, node: Node): boolean {
  return node.ready && !isCordoned(node) && selects(pod, node.labels) && !untolerated(pod, node.taints);
}

const replacesNodes = ({ by }: DrainContext): boolean => by === 'eks' || by === 'karpenter';

function localVolume(context: DrainContext, pod: Pod, claim: string, volume: Volume): Cause[] {
  const survives = ({ name }: Node): boolean =>
    name !== pod.node && !(replacesNodes(context) && context.chosen.has(name));
  if (someNode(context, volume.nodeAffinity ?? [], survives)) return [];
  const text = replacesNodes(context)
    ? 'Before the update, back the data up or make sure that a replica elsewhere holds it. For good, move it to network storage such as EBS.'
    : 'Plan for the outage and uncordon the same node afterwards. If the node will be replaced, back the data up first.';
  const outcome = replacesNodes(context) ? 'the disk is lost with the node' : 'it cannot start until the node is back';
  return [
    {
      cause: 'local-volume',
      ...(replacesNodes(context) && { strands: true }),
      brief: "its data is on the node's own disk",
      summary: `Claim ${claim} (volume ${volume.name}) is on the disk of ${pod.node ?? ''}. Once the pod is evicted, ${outcome}.`,
      fixes: [{ text }],
    },
  ];
}

/** For a pod that no play follows. */
function pinnedVolume(context: DrainContext, pod: Pod, claim: string, terms: readonly Selector[]): Cause[] {
  // Karpenter launches the replacement where the volume is.
  if (context.by === 'karpenter') return [];
  if ('nodes' in context.index.cluster.missing) return [missingData(context, 'nodes')];
  const narrowed = terms.map((term) => [...term, ...pod.nodeSelector]);
  if (someNode(context, narrowed, (node) => node.name !== pod.node && canRun(pod, node))) return [];
  const zone = placeOf(terms);
  return [
    {
      cause: 'zone-pinned-volume',
      brief: `no other node in ${zone} for its volume`,
      summary: `Claim ${claim} can attach only in ${zone}, where no other node can take the pod. It may stay Pending.`,
      fixes: [{ text: `Add a node that the pod may use in ${zone}. A node group for each zone keeps one there.` }],
    },
  ];
}

export function volumeCauses(context: DrainContext, pod: LinkedPod): Cause[] {
  return pod.claims.flatMap((claim) => {
    const volume = volumeOf(context, pod, claim);
    if (volume === undefined) return [];
    if (typeof volume === 'string') return [missingData(context, volume)];
    if (isLocal(volume, pod)) return localVolume(context, pod, claim, volume);
    if (isSimulated(context) && !unfollowed(context, pod)) return [];
    return volume.nodeAffinity ? pinnedVolume(context, pod, claim, volume.nodeAffinity) : [];
  });
}
