/** A budget's numbers: now, with every pod healthy, and once what is under way has finished. */
import { groupBy } from '../model/collections';
import { MINUTE } from '../model/time';
import { isActive, type LinkedBudget, type LinkedPod, type Workload } from './cluster-index';
import { shared, type DrainContext } from './context';
import type { Amount, Budget } from './kube/objects';

/** A Deployment's default progress deadline. */
const STARTUP = 10 * MINUTE;
const CRASHES = 3;
/** The API server refuses every eviction past this many that are granted and not yet begun. */
const MOST_DISRUPTED = 2000;

export interface BudgetStatus {
  readonly allowed: number;
  readonly healthy: number;
  readonly desired: number;
  readonly syncFailed: boolean;
  /** How many pods it covers when nothing is amiss, and how many of those could then go. */
  readonly full: number;
  readonly ceiling: number;
  /** How many will be healthy without anyone's help. */
  readonly eventual: number;
  /** Not Ready, with no sign of getting there. */
  readonly sick: readonly LinkedPod[];
  readonly workloads: readonly Workload[];
  /** It covers whole workloads that have a scale, so `maxUnavailable` and percentages mean what they seem to. */
  readonly scalable: boolean;
}

export function resolve(amount: Amount, total: number): number {
  return typeof amount === 'number' ? amount : Math.ceil((parseInt(amount, 10) * total) / 100);
}

export function desiredOf({ minAvailable, maxUnavailable }: Budget, expected: number): number {
  if (maxUnavailable !== undefined) return Math.max(0, expected - resolve(maxUnavailable, expected));
  return minAvailable === undefined ? 0 : resolve(minAvailable, expected);
}

export function hasRule({ minAvailable, maxUnavailable }: Budget): boolean {
  return minAvailable !== undefined || maxUnavailable !== undefined;
}

/** How many of so many healthy pods could go. */
export function roomAt(budget: Budget, pods: number): number {
  return hasRule(budget) ? pods - desiredOf(budget, pods) : 0;
}

export function ruleOf({ minAvailable, maxUnavailable }: Budget): string {
  if (maxUnavailable !== undefined) return `maxUnavailable ${maxUnavailable}`;
  return minAvailable === undefined ? 'neither minAvailable nor maxUnavailable' : `minAvailable ${minAvailable}`;
}

export const activeCount = shared((_, workload: Workload) => workload.pods.filter(isActive).length);

export function isStarting({ now }: DrainContext, pod: LinkedPod): boolean {
  if (/BackOff|Err|Invalid/.test(pod.waiting ?? '') || pod.restarts >= CRASHES) return false;
  if (pod.workload.controller?.rolling) return true;
  // A kubelet dates the Ready condition of every pod that it runs.
  if (pod.phase !== 'Pending' && pod.readyChanged === undefined) return false;
  return now - (pod.created ?? pod.readyChanged ?? 0) < STARTUP;
}

export const budgetStatusOf = shared((context, budget: LinkedBudget): BudgetStatus => {
  const active = budget.pods.filter(isActive);
  const shares = [...groupBy(budget.pods, (pod) => pod.workload)].map(([workload, pods]) => {
    const covered = pods.filter(isActive).length;
    const all = activeCount(context, workload);
    const scale = workload.controller?.replicas ?? all;
    return { workload, whole: covered === all, scale, full: covered === all ? scale : covered };
  });
  const owned = shares.filter(({ workload }) => workload.kind !== 'Pod');
  const byScale = hasRule(budget) && typeof budget.minAvailable !== 'number';
  const ready = active.filter((pod) => pod.ready).length;
  const counted = byScale ? owned.reduce((sum, { scale }) => sum + scale, 0) : budget.pods.length;

  const live = budget.stale || budget.syncFailure !== undefined ? undefined : budget;
  const expected = live?.expected ?? (hasRule(budget) ? counted : 0);
  const desired = live?.desired ?? desiredOf(budget, expected);
  const healthy = live?.healthy ?? ready;
  const syncFailed =
    budget.syncFailure !== undefined ||
    (budget.allowed === undefined &&
      byScale &&
      owned.some(({ workload }) => ['Job', 'DaemonSet'].includes(workload.kind)));

  // Where an owner was not read, the status may know of pods that the list lacks.
  const unread = owned.some(({ workload }) => !workload.controller);
  const unseen = unread ? Math.max(0, expected - counted) : 0;
  const full = shares.reduce((sum, share) => sum + share.full, unseen);
  const sick = active.filter((pod) => !pod.ready && !isStarting(context, pod));
  const underWay =
    budget.disrupted > 0 ||
    ready + sick.length < active.length ||
    budget.pods.some((pod) => pod.deleted !== undefined && context.now - pod.deleted < STARTUP) ||
    shares.some(({ workload }) => workload.controller?.rolling);
  return {
    allowed: budget.allowed ?? (syncFailed || expected === 0 ? 0 : Math.max(0, healthy - desired)),
    healthy,
    desired,
    syncFailed,
    full,
    ceiling: expected === 0 ? 0 : full - desired,
    eventual: (underWay ? Math.max(full, active.length) : active.length) - sick.length,
    sick,
    workloads: shares.map(({ workload }) => workload),
    scalable: shares.every(({ workload, whole }) => workload.scalable && whole),
  };
});

/** The API server deletes such a pod without a look at any budget. */
export function skipsBudgets(pod: LinkedPod): boolean {
  return !isActive(pod) || pod.phase === 'Pending';
}

/** The API server's answer for a pod, were this its only budget: to let it go for nothing, to spend one, or no. */
export function answerOf(context: DrainContext, budget: LinkedBudget, pod: LinkedPod): 'free' | 'spends' | 'refused' {
  const status = budgetStatusOf(context, budget);
  const healthy = budget.healthy ?? status.healthy;
  const desired = budget.desired ?? status.desired;
  if (!pod.ready && (budget.alwaysAllow || (healthy >= desired && desired > 0))) return 'free';
  return budget.stale || budget.disrupted > MOST_DISRUPTED || status.allowed <= 0 ? 'refused' : 'spends';
}
