/** Where a replacement cannot run, a looser budget only turns a stall into an outage, and waiting ends nothing. */
import type { LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import type { Cause, DrainFix } from '../result';
import { safely } from './budget-fixes';
import { mayBeLockedOut } from './webhook-gates';

const REPLACEMENT_FIRST: DrainFix = {
  text: 'Leave the budget as it is until a replacement can run, then check again.',
};

function withoutVainFixes(context: DrainContext, pod: LinkedPod, cause: Cause): Cause[] {
  if (cause.cause === 'pdb-serialises') return [];
  const fixes = cause.fixes.filter(({ needsReplacement }) => !needsReplacement);
  return fixes.length === cause.fixes.length
    ? [cause]
    : [{ ...cause, fixes: fixes.length > 0 ? fixes : safely(context, pod.budgets, [REPLACEMENT_FIRST]) }];
}

/** Gives what takes that advice from the causes of each pod that shares a workload or a budget with a stranded one. */
export function adviceFilter(
  judged: readonly { readonly pod: LinkedPod; readonly causes: readonly Cause[] }[],
): (context: DrainContext, pod: LinkedPod, causes: readonly Cause[]) => readonly Cause[] {
  const stranded = new Set<object>(
    judged.flatMap(({ pod, causes }) => (causes.some(({ strands }) => strands) ? [pod.workload, ...pod.budgets] : [])),
  );
  const isStranded = (context: DrainContext, pod: LinkedPod): boolean =>
    stranded.has(pod.workload) || pod.budgets.some((budget) => stranded.has(budget)) || mayBeLockedOut(context, pod);
  return (context, pod, causes) =>
    causes.length > 0 && isStranded(context, pod)
      ? causes.flatMap((cause) => withoutVainFixes(context, pod, cause))
      : causes;
}
