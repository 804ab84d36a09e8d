import { groupBy, unique, uniqueBy } from '../model/collections';
import { answerOf, skipsBudgets } from './budget';
import { causesOf, mustStop, worstCauseFirst } from './causes';
import { namespaceCauses, webhookCauses } from './causes/admission';
import { lacksBudgets } from './causes/budgets';
import type { ClusterIndex, LinkedPod } from './cluster-index';
import type { DrainContext } from './context';
import { selectNodes, type Selection } from './nodes';
import { notesFor } from './notes';
import {
  compareVerdicts,
  verdictOf,
  VERDICTS,
  type Cause,
  type Drainer,
  type DrainReport,
  type Eviction,
  type PodResult,
  type WorkloadResult,
} from './result';

export interface DrainOptions extends Selection {
  readonly now: Date;
  /** @default eks */
  readonly by?: Drainer;
  /** Put into every suggested command, such as `['--context', 'prod']`. */
  readonly kubectlFlags?: readonly string[];
  /** When a watcher first saw each node cordoned, in epoch milliseconds. */
  readonly cordonedSince?: ReadonlyMap<string, number>;
}

function evictionOf(context: DrainContext, pod: LinkedPod): Eviction {
  if (namespaceCauses(context, pod.namespace).length > 0) return 'refused';
  const [budget, second] = pod.budgets;
  if (budget && !skipsBudgets(pod) && (second || answerOf(context, budget, pod) === 'refused')) return 'refused';
  return lacksBudgets(context, pod) || webhookCauses(context, pod).length > 0 ? 'unknown' : 'allowed';
}

function judge(context: DrainContext, pod: LinkedPod): PodResult {
  const { namespace, name, uid, node = '', workload } = pod;
  const causes = causesOf(context, pod);
  const verdict = causes[0] ? verdictOf(causes[0]) : 'clear';
  return {
    namespace,
    name,
    uid,
    node,
    workload: `${workload.kind}/${workload.name}`,
    eviction: evictionOf(context, pod),
    verdict,
    causes,
    awaited: verdict === 'blocked' || mustStop(context, pod),
    terminating: pod.deleted !== undefined,
  };
}

/** Each pod's own copy of a cause counts once, and one cause with several fixes keeps them all. */
function distinct(causes: readonly Cause[]): Cause[] {
  return [...groupBy(unique(causes), ({ summary }) => summary).values()].map((same) => {
    const fixes = uniqueBy(
      same.flatMap((cause) => cause.fixes),
      ({ text, command = '' }) => text + command,
    );
    return { ...same[0], fixes };
  });
}

/** The workloads of the pods that are not clear, worst first. */
function groupByWorkload(results: readonly PodResult[]): WorkloadResult[] {
  const troubled = results.filter(({ verdict }) => verdict !== 'clear');
  return [...groupBy(troubled, (pod) => `${pod.namespace}/${pod.workload}`).values()]
    .map((pods): WorkloadResult => {
      const [kind = '', name = ''] = pods[0].workload.split('/');
      const causes = distinct(pods.flatMap((pod) => pod.causes)).sort(worstCauseFirst);
      const [worst] = causes;
      return {
        namespace: pods[0].namespace,
        kind,
        name,
        verdict: worst ? verdictOf(worst) : 'clear',
        pods,
        causes,
        brief: worst?.brief ?? '',
      };
    })
    .sort(
      (a, b) =>
        compareVerdicts(a.verdict, b.verdict) || (`${a.namespace} ${a.name}` < `${b.namespace} ${b.name}` ? -1 : 1),
    );
}

/** Judges exactly these nodes, which may be none. */
export function analyseNodes(index: ClusterIndex, nodes: readonly string[], options: DrainOptions): DrainReport {
  const { by = 'eks', now, kubectlFlags = [], cordonedSince = new Map<string, number>() } = options;
  const context: DrainContext = { index, by, now: now.getTime(), chosen: new Set(nodes), kubectlFlags, cordonedSince };
  const pods = nodes.flatMap((node) => index.podsOn.get(node) ?? []);
  const byVerdict = groupBy(
    pods.map((pod) => judge(context, pod)),
    ({ verdict }) => verdict,
  );
  const results = VERDICTS.flatMap((verdict) => byVerdict.get(verdict) ?? []);
  return {
    by,
    verdict: results[0]?.verdict ?? 'clear',
    nodes,
    pods: results,
    workloads: groupByWorkload(results),
    notes: notesFor(context, pods, results),
  };
}

/** Throws a `UserError` for a selection that matches no node. One index serves any number of calls. */
export function analyse(index: ClusterIndex, options: DrainOptions): DrainReport {
  return analyseNodes(index, selectNodes(index, options), options);
}
