/**
 * Follows each evicted pod to its next node. The scheduler breaks ties at random and evictions race, so a drain is
 * played several times, and a failure counts if a fair share of the plays show it.
 */
import { uniqueBy } from '../../model/collections';
import { needsNode } from '../causes/pods';
import { keyOf, type LinkedPod } from '../cluster-index';
import { once, type DrainContext } from '../context';
import { verdictOf, type Cause, type Note } from '../result';
import { causesIn } from './causes';
import { NOT_SIMULATED, notesOn } from './notes';
import { pendingPods, play, type Outcome } from './play';
import { isSimulated, unfollowed } from './scope';

interface Forecast {
  readonly outcome: Outcome;
  readonly causes: ReadonlyMap<LinkedPod, readonly Cause[]>;
  /** What too few plays showed to decide the verdict. */
  readonly unlikely?: readonly Note[];
}

const MOST_PLAYS = 24;
/** The pods and nodes that all the plays of a drain may have between them. A larger drain is played once. */
const WORK = 3000;
/** The share of plays from which a failure is reported. */
const LIKELY = 1 / 4;

function blocks({ causes }: Forecast): boolean {
  return [...causes.values()].flat().some((cause) => verdictOf(cause) === 'blocked');
}

function oddsOf(failures: number, plays: number): string {
  return `It depends on the order and on the scheduler's choices: ${failures} of ${plays} simulated drains failed.`;
}

function unlikelyNotes(failed: readonly Forecast[], plays: number): Note[] {
  const found = failed.flatMap(({ causes }) => [...causes]);
  return uniqueBy(found, ([pod]) => pod.workload).map(([{ namespace, workload }, [cause]]) => ({
    note: 'unlikely-failure',
    subject: keyOf(namespace, workload.name),
    summary: `With bad luck, ${cause?.brief ?? 'it is stranded'}. ${oddsOf(failed.length, plays)}`,
  }));
}

/** Says, of a failure that not every play showed, how many did. */
function withOdds({ outcome, causes }: Forecast, failures: number, plays: number): Forecast {
  if (failures === plays) return { outcome, causes };
  const odds = oddsOf(failures, plays);
  const hedged = (cause: Cause): Cause => ({ ...cause, summary: `${cause.summary} ${odds}` });
  return { outcome, causes: new Map([...causes].map(([pod, own]) => [pod, own.map(hedged)])) };
}

const forecastOf = once((context): Forecast | undefined => {
  if (!isSimulated(context)) return undefined;
  const { index, chosen } = context;
  const fixed = index.nodes.size + pendingPods(context, undefined).size;
  const size = [...chosen].reduce((sum, name) => sum + (index.podsOn.get(name)?.length ?? 0), fixed);
  const plays = Array.from({ length: Math.max(1, Math.min(MOST_PLAYS, Math.floor(WORK / size))) }, (_, seed) => {
    const outcome = play(context, seed);
    return { outcome, causes: causesIn(context, outcome) };
  });
  const failed = plays.filter(({ causes }) => causes.size > 0);
  const sound = plays.find(({ causes }) => causes.size === 0);
  if (sound && failed.length < plays.length * LIKELY)
    return { ...sound, unlikely: unlikelyNotes(failed, plays.length) };
  const blocked = failed.filter(blocks);
  const typical = blocked.length * 2 >= failed.length ? blocked[0] : failed.find((one) => !blocks(one));
  return typical && withOdds(typical, failed.length, plays.length);
});

export function placementCauses(context: DrainContext, pod: LinkedPod): readonly Cause[] {
  // Fargate starts a node for each pod, so its scheduler always finds one.
  const isReplaced = pod.owner && pod.deleted === undefined && pod.placement.scheduler !== 'fargate-scheduler';
  const unknown = isReplaced ? unfollowed(context, pod) : undefined;
  const found = forecastOf(context, undefined)?.causes.get(pod) ?? [];
  return unknown ? [unknown, ...found] : found;
}

export function placementNotes(context: DrainContext): Note[] {
  const { index, chosen } = context;
  if (![...chosen].some((name) => index.podsOn.get(name)?.some(needsNode))) return [];
  const forecast = forecastOf(context, undefined);
  return forecast ? [...notesOn(context, forecast.outcome), ...(forecast.unlikely ?? [])] : [NOT_SIMULATED];
}
