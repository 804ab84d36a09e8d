import { labelOf } from '../../selectors';
import { HOSTNAME } from '../relations';
import { domainName, firstOf, HAS, workloadNames, type Filter, type Reason, type Rule } from './rule';

export const podAffinity: Rule = (pod, world) => {
  const ties = world
    .relationsOf(pod)
    .affinity.map((tie) => ({ ...tie, held: world.domains(tie.crowd, tie.topologyKey) }));
  // The first of some pods that want each other may go anywhere.
  const first = ties.every(({ crowd, held }) => held.size === 0 && crowd.has(pod));
  return firstOf(
    ties.map(({ crowd, topologyKey, held }): Filter => {
      const where = topologyKey === HOSTNAME ? '' : ` in the same ${domainName(topologyKey)}`;
      const reason: Reason = {
        verb: HAS,
        rest: `no ${workloadNames(crowd) || 'matching'} pod${where}, which its affinity needs`,
        fix: 'Make its pod affinity preferred rather than required.',
      };
      return ({ labels }) => {
        const domain = labelOf(labels, topologyKey);
        return held.has(domain) || (first && domain !== undefined) ? undefined : reason;
      };
    }),
  );
};
