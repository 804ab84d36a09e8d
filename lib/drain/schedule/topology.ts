/** How a rule divides the nodes into domains. */
import type { Pod } from '../kube/objects';
import type { Spread } from '../kube/placement';
import { labelOf, selects, untolerated } from '../selectors';
import type { Host } from './world';

export const HOSTNAME = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';

export interface Topology {
  readonly key: string;
  /** The same for all that divide the same hosts in the same way, which then share their counts. */
  readonly id: string;
  /** Nothing for a host that does not count. */
  readonly domainOf: (host: Host) => string | undefined;
}

export function byLabel(key: string): Topology {
  return { key, id: key, domainOf: ({ labels }) => labelOf(labels, key) };
}

/** A spread constraint counts the hosts that have all the `needed` keys, and that its two policies let in. */
export function spreadTopology(pod: Pod, spread: Spread, needed: readonly string[]): Topology {
  const { topologyKey: key, honorsTaints } = spread;
  const honorsAffinity = spread.honorsAffinity && (pod.nodeSelector.length > 0 || pod.nodeAffinity !== undefined);
  const others = needed.filter((one) => one !== key);
  if (!honorsAffinity && !honorsTaints && others.length === 0) return byLabel(key);
  const policies = [honorsAffinity && [pod.nodeSelector, pod.nodeAffinity], honorsTaints && pod.tolerations];
  const counts = (host: Host): boolean =>
    others.every((one) => labelOf(host.labels, one) !== undefined) &&
    (!honorsAffinity || selects(pod, host.labels)) &&
    (!honorsTaints || !untolerated(pod, host.taints));
  return {
    key,
    id: JSON.stringify([key, others, policies]),
    domainOf: (host) => (counts(host) ? labelOf(host.labels, key) : undefined),
  };
}
