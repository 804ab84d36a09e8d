/** Everything that can hold a pod, slow it or put it at risk. */
import { unique } from '../../model/collections';
import { MINUTE } from '../../model/time';
import { isFinished, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import { DISRUPTED } from '../nodes';
import { CAUSES, compareVerdicts, verdictOf, type Cause } from '../result';
import { placementCauses } from '../schedule';
import { tolerates } from '../selectors';
import { namespaceCauses, webhookCauses } from './admission';
import { budgetCauses, unreadBudgets } from './budgets';
import {
  barePod,
  doNotDisrupt,
  filterCauses,
  isDaemon,
  longGracePeriod,
  nodeDoNotDisrupt,
  stuckTerminating,
  toleratesDrain,
} from './pods';
import { volumeCauses } from './volumes';

type Applies = (context: DrainContext, pod: LinkedPod) => boolean;
type Finder = (context: DrainContext, pod: LinkedPod) => readonly Cause[];

/** Whether the drainer asks this pod to leave, and waits until it has. */
function isEvicted({ by, now }: DrainContext, pod: LinkedPod): boolean {
  if (pod.mirror) return false;
  if (by !== 'karpenter') return !isDaemon(pod);
  return !isFinished(pod) && !tolerates(pod, DISRUPTED) && now - (pod.deleted ?? now) <= MINUTE;
}

/** It is evicted, and still runs. */
export const mustStop: Applies = (context, pod) => isEvicted(context, pod) && !isFinished(pod);
const awaitsEviction: Applies = (context, pod) => mustStop(context, pod) && pod.deleted === undefined;
/** It needs another node, whether or not the drainer evicts it. */
const mustMove: Applies = (_, pod) => !isFinished(pod) && !pod.mirror && !isDaemon(pod);
const anyPod: Applies = () => true;

/** Which pods each finder looks at. A new cause gets a line here, and its verdict in `CAUSES`. */
const FINDERS: readonly (readonly [Applies, Finder])[] = [
  [anyPod, filterCauses],
  [anyPod, doNotDisrupt],
  [isEvicted, stuckTerminating],
  [mustStop, budgetCauses],
  [mustStop, longGracePeriod],
  [mustStop, toleratesDrain],
  [awaitsEviction, (context, pod) => namespaceCauses(context, pod.namespace)],
  [awaitsEviction, webhookCauses],
  [mustStop, unreadBudgets],
  [mustMove, volumeCauses],
  [mustMove, placementCauses],
  [mustMove, barePod],
  [mustMove, nodeDoNotDisrupt],
];

const RANKS = Object.keys(CAUSES);

export function worstCauseFirst(a: Cause, b: Cause): number {
  return compareVerdicts(verdictOf(a), verdictOf(b)) || RANKS.indexOf(a.cause) - RANKS.indexOf(b.cause);
}

/** Worst first. */
export function causesOf(context: DrainContext, pod: LinkedPod): Cause[] {
  const causes: Cause[] = [];
  for (const [applies, find] of FINDERS) if (applies(context, pod)) causes.push(...find(context, pod));
  return causes.length > 1 ? unique(causes).sort(worstCauseFirst) : causes;
}
