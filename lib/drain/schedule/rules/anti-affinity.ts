import { labelOf } from '../../selectors';
import { HOSTNAME } from '../relations';
import { domainName, firstOf, workloadNames, type Filter, type Reason, type Rule } from './rule';

export const antiAffinity: Rule = (pod, world) =>
  firstOf(
    world.relationsOf(pod).antiAffinity.map(({ crowd, topologyKey }, position): Filter => {
      const held = world.domains(crowd, topologyKey);
      const names = workloadNames(crowd);
      const own = position < pod.placement.antiAffinity.length;
      const other = `${crowd.has(pod) ? 'another' : 'a'} ${names} pod${own ? '' : ' that refuses it'}`;
      const fix = `Make ${own ? 'its anti-affinity' : `the anti-affinity of ${names}`} preferred rather than required.`;
      const reason: Reason =
        topologyKey === HOSTNAME
          ? { verb: ['holds', 'hold'], rest: other, fix }
          : { verb: ['shares', 'share'], rest: `a ${domainName(topologyKey)} with ${other}`, fix };
      return ({ labels }) => (held.has(labelOf(labels, topologyKey)) ? reason : undefined);
    }),
  );
