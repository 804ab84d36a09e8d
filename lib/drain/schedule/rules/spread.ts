import type { LinkedPod } from '../../cluster-index';
import { labelOf } from '../../selectors';
import type { SpreadTie } from '../relations';
import type { Host, World } from '../world';
import { selects } from './node-affinity';
import { domainName, firstOf, LACKS, type Advice, type Filter, type Reason, type Rule } from './rule';
import { untolerated } from './taints';

/** Whether a node's pods count for one of the constraints. */
export function counter(pod: LinkedPod, tie: SpreadTie, all: readonly SpreadTie[]): (host: Host) => boolean {
  return (host) =>
    all.every(({ topologyKey }) => labelOf(host.labels, topologyKey) !== undefined) &&
    (!tie.honorsAffinity || selects(pod, host)) &&
    (!tie.honorsTaints || !untolerated(pod, host));
}

/** The fewest pods in any domain. The first empty domain settles it, which in a large cluster comes soon. */
function lowest(world: World, tie: SpreadTie, counts: (host: Host) => boolean, held: Map<unknown, number>): number {
  if (held.size < tie.minDomains) return 0;
  if (world.hosts.some((host) => !held.has(labelOf(host.labels, tie.topologyKey)) && counts(host))) return 0;
  return Math.min(...held.values());
}

function adviceOn(pod: LinkedPod, { topologyKey, minDomains }: SpreadTie, counted: readonly Host[]): Advice {
  const domainsOf = (hosts: readonly Host[]): number => new Set(hosts.map(({ labels }) => labels[topologyKey])).size;
  const all = domainsOf(counted);
  const usable = domainsOf(counted.filter((host) => !untolerated(pod, host)));
  if (all < minDomains) return { text: `Lower minDomains from ${minDomains}, since only ${all} would count.` };
  if (usable === all || usable < minDomains)
    return { text: 'Raise maxSkew, or set whenUnsatisfiable: ScheduleAnyway.' };
  return {
    text: 'Set nodeTaintsPolicy: Honor on the constraint, so that cordoned and tainted nodes do not count in the skew.',
    best: true,
  };
}

export const spread: Rule = (pod, world) => {
  const ties = world.relationsOf(pod).spread;
  return firstOf(
    ties.map((tie): Filter => {
      const { crowd, topologyKey, maxSkew } = tie;
      const counts = counter(pod, tie, ties);
      const held = world.domains(crowd, topologyKey, counts);
      const most = lowest(world, tie, counts, held) + maxSkew - (crowd.has(pod) ? 1 : 0);
      const unlabelled = {
        verb: LACKS,
        rest: `the label ${topologyKey} that it spreads by`,
        fix: `Label the node group or NodePool itself with ${topologyKey}, or spread by another key.`,
      };
      const reason: Reason = {
        verb: ['would break', 'would break'],
        rest: `its spread by ${domainName(topologyKey)} (maxSkew ${maxSkew})`,
        fix: () => adviceOn(pod, tie, world.hosts.filter(counts)),
      };
      return ({ labels }) => {
        const domain = labelOf(labels, topologyKey);
        if (domain === undefined) return unlabelled;
        return (held.get(domain) ?? 0) > most ? reason : undefined;
      };
    }),
  );
};
