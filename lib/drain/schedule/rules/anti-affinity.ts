import { relationsOf } from '../relations';
import { HOSTNAME } from '../topology';
import { domainName, firstOf, workloadNames, type Filter, type Reason, type Rule } from './rule';

export const antiAffinity: Rule = (pod, world) =>
  firstOf(
    relationsOf(world.index, pod).antiAffinity.map((tie, position): Filter => {
      const { crowd, topology } = tie;
      const held = world.podsBy(tie);
      const names = workloadNames(crowd);
      const own = position < pod.placement.antiAffinity.length;
      const other = `${crowd.has(pod) ? 'another' : 'a'} ${names} pod${own ? '' : ' that refuses it'}`;
      const fix = `Make ${own ? 'its anti-affinity' : `the anti-affinity of ${names}`} preferred rather than required.`;
      const reason: Reason =
        topology.key === HOSTNAME
          ? { verb: ['holds', 'hold'], rest: other, fix }
          : { verb: ['shares', 'share'], rest: `a ${domainName(topology.key)} with ${other}`, fix };
      return (host) => (held.has(topology.domainOf(host)) ? reason : undefined);
    }),
  );
