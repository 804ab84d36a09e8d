import { memo } from '../../../model/collections';
import type { Requirement } from '../../kube/objects';
import { holds, selects } from '../../selectors';
import { HOSTNAME } from '../topology';
import { describe, LACKS, type Reason, type Rule } from './rule';

/** Labels that a node gets from its instance, which no setting of its group can give it. */
const INTRINSIC =
  /^((beta\.|topology\.|failure-domain\.beta\.)?kubernetes\.io|karpenter\.[a-z0-9.]+|eks\.amazonaws\.com)\/|instance-type$/;
const DOES_NOT_MATCH = ['does not match', 'do not match'] as const;
const NO_TERM: Reason = {
  verb: DOES_NOT_MATCH,
  rest: 'its node affinity, which is empty',
  fix: 'Repair its node affinity.',
};

const reasonOf = memo((requirement: Requirement): Reason => {
  const { key, operator } = requirement;
  const wanted = describe(requirement);
  const change = 'node selector or node affinity in the pod template';
  if (operator === 'In' && (key === HOSTNAME || key === 'metadata.name')) {
    return { verb: DOES_NOT_MATCH, rest: wanted, fix: `Change the ${change}, so that it names no node.` };
  }
  if (INTRINSIC.test(key) || (operator !== 'In' && operator !== 'Exists')) {
    return { verb: DOES_NOT_MATCH, rest: wanted, fix: `Widen the ${change}, which asks for ${wanted}.` };
  }
  return {
    verb: LACKS,
    rest: `the label ${wanted}`,
    fix: `Label the node group or NodePool itself with ${wanted}, so that its new nodes have it, or change the ${change}.`,
  };
});

export const nodeAffinity: Rule = (pod) => {
  if (pod.nodeSelector.length === 0 && !pod.nodeAffinity) return undefined;
  const wanted = [...pod.nodeSelector, ...(pod.nodeAffinity?.[0] ?? [])];
  return (host) => {
    if (selects(pod, host.labels)) return undefined;
    const unmet = wanted.find((requirement) => !holds(requirement, host.labels));
    return unmet ? reasonOf(unmet) : NO_TERM;
  };
};
