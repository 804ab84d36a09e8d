import { groupBy, unique, uniqueBy } from '../model/collections';
import { answerOf, skipsBudgets } from './budget';
import { causesOf, mustStop } from './causes';
import { namespaceCauses, webhookCauses } from './causes/admission';
import { lacksBudgets } from './causes/budgets';
import { adviceFilter } from './causes/stranded';
import type { ClusterIndex, LinkedPod } from './cluster-index';
import type { DrainContext } from './context';
import { holdsOf } from './karpenter/holds';
import { choosesAll, drainerOf, poolOf, selectNodes, type Selection } from './nodes';
import { notesFor } from './notes';
import {
  compareVerdicts,
  verdictOf,
  VERDICTS,
  worstCauseFirst,
  type Cause,
  type Drainer,
  type DrainReport,
  type Eviction,
  type Hold,
  type PodResult,
  type WorkloadResult,
} from './result';

export interface DrainOptions extends Selection {
  readonly now: Date;
  /** @default - for each node, the one that its labels name */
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

function judge(context: DrainContext, pod: LinkedPod, causes: readonly Cause[]): PodResult {
  const { namespace, name, uid, node = '', workload } = pod;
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

/** Worst first. What holds a whole node or pool is left out, to be said once. */
function groupByWorkload(results: readonly PodResult[], holds: readonly Hold[]): WorkloadResult[] {
  const held = new Set(holds.flatMap(({ causes }) => causes));
  const ownCauses = ({ causes }: PodResult): Cause[] => causes.filter((cause) => !held.has(cause));
  const troubled = results.filter((pod) => ownCauses(pod).length > 0);
  return [...groupBy(troubled, (pod) => `${pod.namespace}/${pod.workload}`).values()]
    .map((pods): WorkloadResult => {
      const [kind = '', name = ''] = pods[0].workload.split('/');
      const causes = distinct(pods.flatMap(ownCauses)).sort(worstCauseFirst);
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

/** One drain for each drainer, or if `rolling`, for each pool. */
function drainsOf(
  index: ClusterIndex,
  nodes: readonly string[],
  options: DrainOptions,
  rolling: boolean,
): DrainContext[] {
  const { now, kubectlFlags = [], cordonedSince = new Map<string, number>() } = options;
  const byOf = (name: string): Drainer => options.by ?? drainerOf(index.nodes.get(name));
  const drains = groupBy(nodes, (name) => [byOf(name), rolling && poolOf(index.nodes.get(name))].join('/'));
  return [...drains.values()].map((own) => ({
    index,
    by: byOf(own[0]),
    now: now.getTime(),
    chosen: new Set(own),
    rolling,
    kubectlFlags,
    cordonedSince,
  }));
}

function worstHoldsFirst(drains: readonly DrainContext[]): Hold[] {
  return drains.flatMap(holdsOf).sort((a, b) => compareVerdicts(a.verdict, b.verdict));
}

function drainersOf(drains: readonly DrainContext[]): DrainReport['drainers'] {
  return [...groupBy(drains, ({ by }) => by)]
    .map(([by, own]) => ({ by, nodes: own.flatMap(({ chosen }) => [...chosen]).sort() }))
    .sort((a, b) => b.nodes.length - a.nodes.length);
}

/** The part of a report that needs no look at each pod. */
export function surveyNodes(
  index: ClusterIndex,
  nodes: readonly string[],
  options: DrainOptions,
): Pick<DrainReport, 'drainers' | 'holds'> {
  const drains = drainsOf(index, nodes, options, false);
  return { drainers: drainersOf(drains), holds: worstHoldsFirst(drains) };
}

/** Judges exactly these nodes, which may be none. If `rolling`, each pool is updated on its own. */
export function analyseNodes(
  index: ClusterIndex,
  nodes: readonly string[],
  options: DrainOptions,
  rolling = false,
): DrainReport {
  const drains = drainsOf(index, nodes, options, rolling).map((context) => {
    const pods = [...context.chosen].flatMap((node) => index.podsOn.get(node) ?? []);
    return { context, pods, judged: pods.map((pod) => ({ pod, causes: causesOf(context, pod) })) };
  });
  const advisable = adviceFilter(drains.flatMap(({ judged }) => judged));
  const reports = drains.map(({ context, pods, judged }) => {
    const results = judged.map(({ pod, causes }) => judge(context, pod, advisable(context, pod, causes)));
    return { results, notes: notesFor(context, pods, results) };
  });
  const byVerdict = groupBy(
    reports.flatMap(({ results }) => results),
    ({ verdict }) => verdict,
  );
  const pods = VERDICTS.flatMap((verdict) => byVerdict.get(verdict) ?? []);
  const contexts = drains.map(({ context }) => context);
  const holds = worstHoldsFirst(contexts);
  const drainers = drainersOf(contexts);
  return {
    by: drainers[0]?.by ?? options.by ?? 'eks',
    drainers,
    verdict: VERDICTS.find((verdict) => byVerdict.has(verdict) || holds[0]?.verdict === verdict) ?? 'clear',
    nodes: nodes.toSorted(),
    holds,
    pods,
    workloads: groupByWorkload(pods, holds),
    notes: uniqueBy(
      reports.flatMap(({ notes }) => notes),
      ({ note, subject, summary }) => `${note} ${subject} ${summary}`,
    ),
  };
}

/** Throws a `UserError` for a selection that matches no node. One index serves any number of calls. */
export function analyse(index: ClusterIndex, options: DrainOptions): DrainReport {
  return analyseNodes(index, selectNodes(index, options), options, choosesAll(options));
}
