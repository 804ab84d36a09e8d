import type { LinkedPod } from '../../cluster-index';
import { labelOf, untolerated } from '../../selectors';
import { relationsOf, type SpreadTie } from '../relations';
import type { World } from '../world';
import { domainName, firstOf, LACKS, type Advice, type Filter, type Reason, type Rule } from './rule';

function adviceOn(pod: LinkedPod, { topology, minDomains }: SpreadTie, world: World): Advice {
  const all = world.hostsBy(topology).size;
  const open = world.hosts.filter(({ taints }) => !untolerated(pod, taints));
  const usable = new Set(open.flatMap((host) => topology.domainOf(host) ?? [])).size;
  if (all < minDomains) return { text: `Lower minDomains from ${minDomains}, since only ${all} would count.` };
  if (usable === all || usable < minDomains)
    return { text: 'Raise maxSkew, or set whenUnsatisfiable: ScheduleAnyway.' };
  return {
    text: 'Set nodeTaintsPolicy: Honor on the constraint, so that cordoned and tainted nodes do not count in the skew.',
    sole: true,
  };
}

export const spread: Rule = (pod, world) =>
  firstOf(
    relationsOf(world.index, pod).spread.map((tie): Filter => {
      const { crowd, maxSkew } = tie;
      const { key } = tie.topology;
      const held = world.podsBy(tie);
      const most = world.lowest(tie) + maxSkew - (crowd.has(pod) ? 1 : 0);
      const unlabelled: Reason = {
        verb: LACKS,
        rest: `the label ${key} that it spreads by`,
        fix: `Label the node group or NodePool itself with ${key}, or spread by another key.`,
      };
      const skewed: Reason = {
        verb: ['would break', 'would break'],
        rest: `its spread by ${domainName(key)} (maxSkew ${maxSkew})`,
        fix: () => adviceOn(pod, tie, world),
      };
      return ({ labels }) => {
        const domain = labelOf(labels, key);
        if (domain === undefined) return unlabelled;
        return (held.get(domain) ?? 0) > most ? skewed : undefined;
      };
    }),
  );
