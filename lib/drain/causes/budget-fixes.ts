/** Changes that let a budget allow an eviction. None deletes anything. */
import { groupBy, unique } from '../../model/collections';
import { plural } from '../../text/prose';
import { desiredOf, roomAt, skipsBudgets, budgetStatusOf } from '../budget';
import { isActive, type LinkedBudget, type LinkedPod, type Workload } from '../cluster-index';
import { kubectl, once, patch, type DrainContext } from '../context';
import type { Requirement, Selector } from '../kube/objects';
import type { DrainFix } from '../result';
import { matches } from '../selectors';
import { mayHoldLocalData } from './volumes';

/** Labels that differ from one pod or one rollout to the next. */
const PASSING_LABEL = /hash$|pod-name$|pod-index$|controller-uid$|generation$|version$/;
/** Labels that only the pods of a Job or a DaemonSet carry. */
const UNSCALED_LABELS = ['batch.kubernetes.io/job-name', 'job-name', 'pod-template-generation'];
/** Past this many workloads, a budget wants a new selector rather than a list of exceptions. */
const MOST_EXCLUDED = 20;

function edit(context: DrainContext, budget: LinkedBudget, text: string, spec: object): DrainFix {
  const { owner } = budget;
  const fix = owner
    ? { text: `${text} Do that through ${owner.kind} ${owner.name}, which owns the budget and would undo a patch.` }
    : { text, command: patch(context, 'pdb', budget, { spec }) };
  return { ...fix, needsReplacement: true };
}

function narrowing({ expressions }: LinkedBudget, added: Selector): object {
  const matchExpressions = [...expressions, ...added].map(({ key, operator, values }) =>
    values.length > 0 ? { key, operator, values } : { key, operator },
  );
  return { selector: { matchExpressions } };
}

/** The API rejects a budget with both fields, so a merge patch must clear the other. */
function keeping(pods: number): object {
  return { minAvailable: Math.max(0, pods), maxUnavailable: null };
}

const guardsData = once((context, budget: LinkedBudget) => budget.pods.some((pod) => mayHoldLocalData(context, pod)));

/** A budget may be all that stands between a drain and a node's disk, and then no command is given to paste. */
export function safely(
  context: DrainContext,
  budgets: readonly LinkedBudget[],
  fixes: readonly DrainFix[],
): readonly DrainFix[] {
  if (!budgets.some((budget) => guardsData(context, budget))) return fixes;
  const warning = "First move or back up any data on the node's own disk, which this budget may be guarding.";
  return fixes.slice(0, 1).map(({ text, needsReplacement }) => ({ text: `${warning} ${text}`, needsReplacement }));
}

export function loosen(context: DrainContext, budget: LinkedBudget): DrainFix {
  const { full, scalable, sick, workloads } = budgetStatusOf(context, budget);
  const spec = scalable ? { minAvailable: null, maxUnavailable: 1 } : keeping(full - 1);
  const rule = scalable ? 'maxUnavailable 1' : `minAvailable ${Math.max(0, full - 1)}`;
  const cost = workloads.some(({ kind }) => kind === 'Pod')
    ? ', after saving the pods that nothing would recreate'
    : full === 1
      ? ', and accept an outage while the pod moves'
      : '';
  const unready = sick.length > 0 ? { unhealthyPodEvictionPolicy: 'AlwaysAllow' } : {};
  return edit(context, budget, `Change the budget to ${rule}${cost}.`, { ...spec, ...unready });
}

/** The replicas at which a workload's budget first allows an eviction. With some rules it never does. */
function replicasNeeded(budget: LinkedBudget, others: number): number | undefined {
  const { minAvailable } = budget;
  if (typeof minAvailable === 'number') return minAvailable + 1 - others;
  const percent = parseInt(minAvailable ?? '100', 10);
  return percent < 100 ? Math.ceil(100 / (100 - percent)) - others : undefined;
}

/** Only for a Deployment without volumes: a second copy of anything else may not start, or may corrupt the first. */
export function scaleUp(context: DrainContext, budget: LinkedBudget, workload: Workload): DrainFix[] {
  const { full, scalable } = budgetStatusOf(context, budget);
  const { kind, namespace, name, controller, autoscaler, pods } = workload;
  const replicas = replicasNeeded(budget, full - (controller?.replicas ?? pods.filter(isActive).length));
  if (replicas === undefined || !scalable || kind !== 'Deployment' || pods.some((pod) => pod.claims.length > 0))
    return [];
  const text = `Run ${autoscaler ? 'at least ' : ''}${plural(replicas, 'replica')}, if the application allows it.`;
  const owner = (autoscaler ?? controller)?.owner;
  if (owner) return [{ text: `${text} Set that in ${owner.kind} ${owner.name}.`, needsReplacement: true }];
  const command = autoscaler
    ? patch(context, 'hpa', autoscaler, {
        spec: { minReplicas: replicas, maxReplicas: Math.max(replicas, autoscaler.max) },
      })
    : kubectl(context, namespace, 'scale', 'deployment', name, `--replicas=${replicas}`);
  return [{ text, command, needsReplacement: true }];
}

export function allowUnready(context: DrainContext, budget: LinkedBudget): DrainFix {
  const text = 'Let pods that are not Ready go, with unhealthyPodEvictionPolicy AlwaysAllow.';
  return edit(context, budget, text, { unhealthyPodEvictionPolicy: 'AlwaysAllow' });
}

/** Not for pods with volumes, where one more member down can cost a quorum. */
export function acceptFewer(context: DrainContext, budget: LinkedBudget): DrainFix[] {
  const left = budgetStatusOf(context, budget).healthy - 1;
  if (left < 0 || budget.pods.some((pod) => pod.claims.length > 0)) return [];
  const text = `Accept ${left === 0 ? 'an outage' : `only ${plural(left, 'healthy pod')}`} during the drain, and restore the budget after it.`;
  return [edit(context, budget, text, keeping(left))];
}

export function repairSync(context: DrainContext, budget: LinkedBudget): DrainFix {
  const unscaled = budget.pods.filter((pod) => pod.owner && !pod.workload.scalable);
  const scaled = budget.pods.filter((pod) => pod.workload.scalable);
  const key = UNSCALED_LABELS.find(
    (label) => unscaled.every(({ labels }) => label in labels) && !scaled.some(({ labels }) => label in labels),
  );
  if (key !== undefined && unscaled.length > 0 && scaled.length > 0) {
    const spec = narrowing(budget, [{ key, operator: 'DoesNotExist', values: [] }]);
    return edit(context, budget, `Narrow the selector to leave out pods with the label ${key}.`, spec);
  }
  const active = budget.pods.filter(isActive).length;
  const keep = Math.max(0, roomAt(budget, active) > 0 ? desiredOf(budget, active) : active - 1);
  return edit(context, budget, `Use a whole number, minAvailable ${keep}, which needs no scale.`, keeping(keep));
}

/** A lasting label of this workload whose other carriers lose no protection when `wide` leaves them out. */
function exclusion(
  context: DrainContext,
  pod: LinkedPod,
  kept: LinkedBudget,
  wide: LinkedBudget,
): Requirement | undefined {
  const selected = new Set(kept.selector?.map(({ key }) => key));
  return Object.entries(pod.labels)
    .filter(([key]) => selected.has(key) || !PASSING_LABEL.test(key))
    .sort(([a], [b]) => Number(selected.has(b)) - Number(selected.has(a)))
    .map(([key, value]) => ({ key, operator: 'In', values: [value] }))
    .find(
      (label) =>
        pod.workload.pods.every((own) => !own.budgets.includes(wide) || matches([label], own.labels)) &&
        context.index
          .podCandidates(pod.namespace, [label])
          .every(({ budgets }) => budgets.includes(kept) || !budgets.includes(wide)),
    );
}

/** Of a pod's budgets, the one to keep comes first: an operator's, or else the most specific. */
export function byPrecedence({ budgets }: LinkedPod): LinkedBudget[] {
  return budgets.toSorted((a, b) => Number(!a.owner) - Number(!b.owner) || a.pods.length - b.pods.length);
}

/** A patch replaces the whole list of expressions, so one for each workload would undo the one before. */
const withdrawal = once((context, wide: LinkedBudget): { command: string; frees: Set<string> } | undefined => {
  const shared = groupBy(
    wide.pods.filter((pod) => !skipsBudgets(pod) && byPrecedence(pod)[0] !== wide),
    overlapOf,
  );
  if (wide.owner || shared.size > MOST_EXCLUDED) return undefined;
  const found = [...shared].flatMap(([overlap, [pod]]) => {
    const label = exclusion(context, pod, byPrecedence(pod)[0] ?? wide, wide);
    return label ? [{ overlap, label }] : [];
  });
  const excluded = [...groupBy(found, ({ label }) => label.key)].map(([key, same]) => ({
    key,
    operator: 'NotIn',
    values: unique(same.flatMap(({ label }) => label.values)),
  }));
  const command = patch(context, 'pdb', wide, { spec: narrowing(wide, excluded) });
  return { command, frees: new Set(found.map(({ overlap }) => overlap)) };
});

/** The same for the pods of one workload under the same budgets. */
function overlapOf({ workload, budgets }: LinkedPod): string {
  return [workload.kind, workload.name, ...budgets.map(({ name }) => name)].join('/');
}

export function separate(
  context: DrainContext,
  pod: LinkedPod,
  kept: LinkedBudget,
  others: readonly LinkedBudget[],
): DrainFix {
  const text = `Make the selectors disjoint, so that only ${kept.name} covers these pods.`;
  const patches = others.map((wide) => withdrawal(context, wide));
  if (!patches.every((one) => one?.frees.has(overlapOf(pod)))) return { text };
  return { text, command: patches.map((one) => one?.command).join(' && ') };
}
