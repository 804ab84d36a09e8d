import { keyOf, type ClusterIndex } from '../../cluster-index';
import type { Pod, Selector, Volume } from '../../kube/objects';
import { isLocal, placeOf } from '../../causes/volumes';
import { holds, matches } from '../../selectors';
import { firstOf, IS, LACKS, type Filter, type Reason, type Rule } from './rule';

export function boundVolumes({ claims, volumes }: ClusterIndex, pod: Pod): Volume[] {
  return pod.claims.flatMap((claim) => volumes.get(claims.get(keyOf(pod.namespace, claim))?.volume ?? '') ?? []);
}

/** A node must match one of these. */
export function termsOf({ nodeAffinity = [[]], zones }: Volume): Selector[] {
  return nodeAffinity.map((term) => [...term, ...zones]);
}

const MOVE_DATA =
  "Move its data to network storage such as EBS. Until then, drain one node at a time, and rebuild that node's replica elsewhere before the next.";

export const volumes: Rule = (pod, { index }) =>
  firstOf(
    boundVolumes(index, pod).map((volume): Filter => {
      const { nodeAffinity, zones } = volume;
      const place = placeOf(termsOf(volume));
      const local = isLocal(volume, pod);
      const reason: Reason = local
        ? { verb: LACKS, rest: 'its local volume', fix: MOVE_DATA }
        : { verb: IS, rest: `outside ${place}, where its volume is`, fix: `Add a node that it may use in ${place}.` };
      return ({ name, labels }) =>
        (!local || index.nodes.has(name)) &&
        (nodeAffinity?.some((term) => matches(term, labels)) ?? true) &&
        zones.every((zone) => !(zone.key in labels) || holds(zone, labels))
          ? undefined
          : reason;
    }),
  );
