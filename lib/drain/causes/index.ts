/** Everything that can hold a pod, slow it or put it at risk. */
import { unique } from '../../model/collections';
import { isFinished, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import { heldCauses } from '../karpenter/holds';
import { evictsItself, withDeadline } from '../karpenter/pods';
import { worstCauseFirst, type Cause } from '../result';
import { placementCauses } from '../schedule';
import { namespaceCauses, webhookCauses } from './admission';
import { budgetCauses, unreadBudgets } from './budgets';
import { comebackCauses } from './comeback';
import { emptyDirData } from './empty-dirs';
import { jobCauses } from './jobs';
import {
  barePod,
  doNotDisrupt,
  filterCauses,
  isEvicted,
  longGracePeriod,
  needsNode,
  stuckTerminating,
  toleratesDrain,
} from './pods';
import { volumeCauses } from './volumes';

type Applies = (context: DrainContext, pod: LinkedPod) => boolean;
type Finder = (context: DrainContext, pod: LinkedPod) => readonly Cause[];

/** It is evicted, and still runs. */
export const mustStop: Applies = (context, pod) => isEvicted(context, pod) && !isFinished(pod);
const awaitsEviction: Applies = (context, pod) => mustStop(context, pod) && pod.deleted === undefined;
const mustMove: Applies = (_, pod) => needsNode(pod);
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
  [mustMove, comebackCauses],
  [mustMove, barePod],
  [mustMove, jobCauses],
  [mustMove, emptyDirData],
  [mustMove, evictsItself],
];

/** Worst first. */
export function causesOf(context: DrainContext, pod: LinkedPod): Cause[] {
  const own: Cause[] = [];
  for (const [applies, find] of FINDERS) if (applies(context, pod)) own.push(...find(context, pod));
  const causes = withDeadline(context, pod, own);
  if (needsNode(pod)) causes.push(...heldCauses(context, pod));
  return causes.length > 1 ? unique(causes).sort(worstCauseFirst) : causes;
}
