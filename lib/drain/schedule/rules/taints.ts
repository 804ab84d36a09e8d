import { memo } from '../../../model/collections';
import type { Taint } from '../../kube/objects';
import { marksDrain } from '../../nodes';
import { untolerated } from '../../selectors';
import { NOT_READY } from '../world';
import { HAS, IS, type Reason, type Rule } from './rule';

const CORDONED: Reason = { verb: IS, rest: 'cordoned' };
const UNREADY: Reason = { verb: IS, rest: 'not Ready' };

const reasonOf = memo((taint: Taint): Reason => {
  if (marksDrain(taint)) return CORDONED;
  if (taint.key === NOT_READY.key) return UNREADY;
  const name = taint.value ? `${taint.key}=${taint.value}` : taint.key;
  return {
    verb: HAS,
    rest: `the taint ${name}`,
    fix: `If it belongs on the nodes tainted ${name}, tolerate that taint.`,
  };
});

export const taints: Rule = (pod) => (host) => {
  const taint = untolerated(pod, host.taints);
  return taint && reasonOf(taint);
};
