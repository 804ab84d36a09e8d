import { relationsOf } from '../relations';
import { HOSTNAME } from '../topology';
import { domainName, firstOf, HAS, workloadNames, type Filter, type Reason, type Rule } from './rule';

export const podAffinity: Rule = (pod, world) => {
  const ties = relationsOf(world.index, pod).affinity;
  // The first of some pods that want each other may go anywhere.
  const first = ties.every((tie) => world.podsBy(tie).size === 0 && tie.crowd.has(pod));
  return firstOf(
    ties.map((tie): Filter => {
      const { key, domainOf } = tie.topology;
      const held = world.podsBy(tie);
      const where = key === HOSTNAME ? '' : ` in the same ${domainName(key)}`;
      const reason: Reason = {
        verb: HAS,
        rest: `no ${workloadNames(tie.crowd) || 'matching'} pod${where}, which its affinity needs`,
        fix: 'Make its pod affinity preferred rather than required.',
      };
      return (host) => ((first ? domainOf(host) !== undefined : held.has(domainOf(host))) ? undefined : reason);
    }),
  );
};
