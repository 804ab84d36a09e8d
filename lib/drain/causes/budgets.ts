/** Why a pod's budgets refuse its eviction, slow it, or soon may. */
import { groupBy, unique } from '../../model/collections';
import { plural, sentenceList } from '../../text/prose';
import { activeCount, answerOf, budgetStatusOf, hasRule, isStarting, roomAt, ruleOf, skipsBudgets } from '../budget';
import { isActive, type LinkedBudget, type LinkedPod, type Workload } from '../cluster-index';
import { missingData, once, type DrainContext } from '../context';
import { awaitsKarpenter, forcedAfter } from '../nodes';
import type { Cause } from '../result';
import { acceptFewer, allowUnready, byPrecedence, loosen, repairSync, safely, scaleUp, separate } from './budget-fixes';
import { operatorCause } from './operators';

const syncFailed = once((context, budget: LinkedBudget): Cause => {
  const unscaled = budgetStatusOf(context, budget).workloads.filter(
    ({ scalable, kind }) => !scalable && kind !== 'Pod',
  );
  const owners = sentenceList(unscaled.map(({ kind, name }) => `${kind} ${name}`));
  const why = owners
    ? `needs a scale from each pod's owner, and gets none from ${owners}`
    : `cannot be computed (${budget.syncFailure ?? ''})`;
  return {
    cause: 'pdb-sync-failed',
    brief: `budget ${budget.name} fails to sync`,
    summary: `Budget ${budget.name} (${ruleOf(budget)}) ${why}, so it is held at 0.`,
    fixes: safely(context, [budget], [repairSync(context, budget)]),
  };
});

const noBudget = once((context, budget: LinkedBudget): Cause => {
  const { full, desired, workloads, sick, scalable } = budgetStatusOf(context, budget);
  const [workload] = workloads;
  const pods = plural(full, scalable ? 'replica' : 'pod');
  const why =
    desired >= full
      ? `${desired} must stay healthy`
      : hasRule(budget)
        ? 'no owner says how many to expect'
        : 'it expects none';
  const wait = budget.pods.every((pod) => pod.runsOnce)
    ? [{ text: 'Cordon the nodes, and let these pods finish before the drain.' }]
    : [];
  const scale = workload && workloads.length === 1 && sick.length === 0 ? scaleUp(context, budget, workload) : [];
  return {
    cause: 'pdb-no-budget',
    brief: `${pods}, ${ruleOf(budget)}`,
    summary: `Budget ${budget.name} can never allow an eviction: it sets ${ruleOf(budget)} over ${pods}, so ${why}.`,
    fixes: safely(context, [budget], [...wait, ...scale, loosen(context, budget)]),
  };
});

function numbersOf(context: DrainContext, budget: LinkedBudget): string {
  const { healthy, full, desired } = budgetStatusOf(context, budget);
  return `Budget ${budget.name} (${ruleOf(budget)}) has ${healthy} of ${plural(full, 'pod')} healthy and must keep ${desired}`;
}

/** What frees a pod that is not Ready does nothing for a Ready one, so each has its own fix. */
const unhealthy = once((context, budget: LinkedBudget): Record<'ready' | 'unready', Cause> => {
  const { healthy, full, sick, eventual } = budgetStatusOf(context, budget);
  const names = sentenceList(sick.map(({ name, waiting }) => (waiting ? `${name} (${waiting})` : name)));
  const absent = full - eventual - sick.length;
  const trouble = [names && ` Not Ready: ${names}.`, absent > 0 && ` Missing: ${plural(absent, 'pod')}.`].filter(
    Boolean,
  );
  const repair = {
    text: names ? 'Repair the pods that are not Ready.' : "Find in the owner's events why its pods are not created.",
  };
  const base = {
    cause: 'pdb-unhealthy-pods',
    brief: `${healthy} of ${plural(full, 'pod')} healthy, ${ruleOf(budget)}`,
    summary: `${numbersOf(context, budget)}.${trouble.join('')}`,
  } as const;
  return {
    ready: { ...base, fixes: [repair, ...safely(context, [budget], acceptFewer(context, budget))] },
    unready: { ...base, fixes: [repair, ...safely(context, [budget], [allowUnready(context, budget)])] },
  };
});

const spent = once((context, budget: LinkedBudget): Cause => ({
  cause: 'pdb-budget-spent',
  brief: `budget ${budget.name} is spent for now`,
  summary: budget.stale
    ? `Budget ${budget.name} has changed, and refuses evictions until its controller has seen that.`
    : `${numbersOf(context, budget)}. It recovers when the pods being replaced are Ready.`,
  fixes: [{ text: 'Wait: the drain retries by itself.', needsReplacement: true }],
}));

/** It ends by itself, its budget lets nothing go, and the drainer waits for ever. */
export function isLeftToFinish(context: DrainContext, pod: LinkedPod): boolean {
  const patient = context.by === 'kubectl' || (context.by === 'karpenter' && forcedAfter(context, pod) === undefined);
  return patient && pod.runsOnce && pod.budgets.some((budget) => budgetStatusOf(context, budget).ceiling <= 0);
}

function untilFinished(budget: LinkedBudget): Cause {
  return {
    cause: 'pdb-budget-spent',
    brief: 'held until it finishes',
    summary: `Budget ${budget.name} (${ruleOf(budget)}) holds these pods until they finish, and this drainer has no time limit.`,
    fixes: [{ text: 'Wait for the work to finish.' }],
  };
}

function refusal(context: DrainContext, budget: LinkedBudget, pod: LinkedPod): Cause[] {
  const status = budgetStatusOf(context, budget);
  const { ceiling, eventual, desired, full } = status;
  const managed = operatorCause(context, budget, pod);
  if (status.syncFailed)
    return [managed ? { ...syncFailed(context, budget), fixes: managed.fixes } : syncFailed(context, budget)];
  if (managed) return [managed];
  const unhealthyCause = (): Cause => unhealthy(context, budget)[pod.ready ? 'ready' : 'unready'];
  if (ceiling <= 0) {
    if (isLeftToFinish(context, pod)) return [untilFinished(budget)];
    return [noBudget(context, budget), ...(eventual < full ? [unhealthyCause()] : [])];
  }
  const recovers = eventual > desired || (!pod.ready && eventual === desired && desired > 0);
  return [recovers ? spent(context, budget) : unhealthyCause()];
}

const floors = once((context, budget: LinkedBudget): Map<Workload, Cause> => {
  const { full, workloads } = budgetStatusOf(context, budget);
  const causes = new Map<Workload, Cause>();
  for (const workload of workloads) {
    const { autoscaler, controller } = workload;
    if (!autoscaler) continue;
    const replicas = controller?.replicas ?? activeCount(context, workload);
    const floor = Math.max(1, autoscaler.min);
    if (floor >= replicas || roomAt(budget, full - replicas + floor) > 0) continue;
    causes.set(workload, {
      cause: 'hpa-floor',
      brief: `may scale down to ${plural(floor, 'replica')}, ${ruleOf(budget)}`,
      summary: `Autoscaler ${autoscaler.name} may go from ${replicas} to ${plural(floor, 'replica')}, where budget ${budget.name} (${ruleOf(budget)}) allows no eviction.`,
      fixes: safely(context, [budget], [...scaleUp(context, budget, workload), loosen(context, budget)]),
    });
  }
  return causes;
});

/** By node, where it holds more of the budget's pods than may go at once. */
const queues = once((context, budget: LinkedBudget): Map<string | undefined, Cause> => {
  const { allowed } = budgetStatusOf(context, budget);
  const spenders = budget.pods.filter((pod) => !skipsBudgets(pod) && pod.ready);
  const crowded = [...groupBy(spenders, (pod) => pod.node)].filter(
    ([node = '', pods]) => pods.length > allowed && context.chosen.has(node),
  );
  const most = crowded.reduce((highest, [, pods]) => Math.max(highest, pods.length), 0);
  const cause: Cause = {
    cause: 'pdb-serialises',
    brief: `${most} pods on a node, ${allowed} at a time`,
    summary: `Budget ${budget.name} (${ruleOf(budget)}) lets ${plural(allowed, 'pod')} go at a time, and one node holds ${most}. The rest wait for replacements to be Ready.`,
    fixes: [
      {
        text: 'Nothing, if replacements start quickly. Otherwise spread the pods over nodes with a topology spread constraint.',
      },
    ],
  };
  return new Map(crowded.map(([node]) => [node, cause]));
});

const overlaps = once<Workload, Map<string, Cause>>(() => new Map());

function overlap(context: DrainContext, pod: LinkedPod): Cause[] {
  const [kept, ...others] = byPrecedence(pod);
  if (!kept) return [];
  const names = unique(pod.budgets.map(({ name }) => name)).sort();
  const known = overlaps(context, pod.workload);
  const cause = known.get(names.join()) ?? {
    cause: 'pdb-overlap',
    brief: `${names.length} budgets overlap: ${sentenceList(names)}`,
    summary: `Budgets ${sentenceList(names)} select the same pods. The API answers such an eviction with HTTP 500, whatever the budgets allow.`,
    fixes: safely(context, pod.budgets, [separate(context, pod, kept, others)]),
  };
  known.set(names.join(), cause);
  const next = answerOf(context, kept, pod) === 'refused' ? refusal(context, kept, pod) : [];
  return [cause, ...next];
}

/** Karpenter is stricter than the API. It passes over a node if any pod's budget allows 0, unless that has AlwaysAllow. */
function neverAsked(context: DrainContext, budget: LinkedBudget, pod: LinkedPod): Cause[] {
  if (budgetStatusOf(context, budget).allowed > 0 || (budget.alwaysAllow && pod.failing)) return [];
  if (isStarting(context, pod)) return [spent(context, budget)];
  const cause = unhealthy(context, budget).unready;
  const summary = `${cause.summary} The API would evict a pod that is not Ready, but Karpenter sees 0 allowed and never asks.`;
  return [{ ...cause, summary, fixes: budget.alwaysAllow ? cause.fixes.slice(0, 1) : cause.fixes }];
}

export function budgetCauses(context: DrainContext, pod: LinkedPod): Cause[] {
  const [budget] = pod.budgets;
  // With a terminationGracePeriod, Karpenter starts whatever the budgets say.
  const vetted = awaitsKarpenter(context, pod.node) && isActive(pod) && forcedAfter(context, pod) === undefined;
  if (!budget || (skipsBudgets(pod) && !vetted)) return [];
  if (pod.budgets.length > 1) return overlap(context, pod);
  const answer = skipsBudgets(pod) ? 'free' : answerOf(context, budget, pod);
  if (answer === 'free') return vetted ? neverAsked(context, budget, pod) : [];
  const floor =
    pod.workload.autoscaler && budgetStatusOf(context, budget).ceiling > 0
      ? floors(context, budget).get(pod.workload)
      : undefined;
  const causes = answer === 'refused' ? refusal(context, budget, pod) : [queues(context, budget).get(pod.node)];
  return [...causes, floor].filter((cause) => cause !== undefined);
}

export function lacksBudgets({ index }: DrainContext, pod: LinkedPod): boolean {
  return 'poddisruptionbudgets' in index.cluster.missing && !skipsBudgets(pod);
}

export function unreadBudgets(context: DrainContext, pod: LinkedPod): Cause[] {
  return lacksBudgets(context, pod) ? [missingData(context, 'poddisruptionbudgets')] : [];
}
