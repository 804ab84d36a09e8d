/** One group's turn: wait until nothing else is changing, check, start the update, and follow it. */
import { randomUUID } from 'node:crypto';
import type { Failure } from '../../../model/read';
import { MINUTE } from '../../../model/time';
import { sentenceOf } from '../../../text/prose';
import { ending, NOT_STARTED, type Outcome, type Remark } from '../outcome';
import { findObstacles } from './checks';
import { backoff, MOST_RETRIES, pauseAfter } from './clock';
import { failureRemarks, followUpdate, hasFailed, pollUpdate } from './follow';
import { openLookout, type Sight } from './look';
import { mayPass } from './patient-session';
import type { Turn } from './turn-context';
import { startUpdate } from './updates';

/** A check that is older than this is run again before the update is sent. */
const CHECK_LASTS = 2 * MINUTE;
const UNCHECKED: { obstacles: readonly Remark[]; at: number } = { obstacles: [], at: -Infinity };

/** A failed update may leave nodes cordoned and budgets spent, so it stops the wave whoever started it. */
async function awaitNeighbour(turn: Turn, nodegroup: string, id: string): Promise<Outcome | undefined> {
  const { step, clock, halted, tell } = turn;
  const since = clock.now();
  tell({ kind: 'waiting', on: `update ${id} of group ${nodegroup}` });
  const read = await pollUpdate(turn, { cluster: step.cluster, nodegroup, id }, halted, () => {
    tell({ kind: 'progress', elapsed: clock.now() - since, doing: `waiting for group ${nodegroup}` });
  });
  if (!read.ok || !read.value.ofVersion || !hasFailed(read.value)) return undefined;
  const text = `It was not started, since update ${id} of group ${nodegroup} failed while it waited.`;
  return ending('failed', text, ...failureRemarks(read.value));
}

/** Gives a function that waits out whatever else is under way, and gives an outcome if that decides the step. */
function openWait(turn: Turn): (sight: Extract<Sight, { kind: 'update' | 'busy' }>) => Promise<Outcome | undefined> {
  const { step, clock, halted, tell } = turn;
  let wait = { on: '', since: 0 };
  return async (sight) => {
    if (sight.kind === 'update') {
      wait.on = '';
      const { nodegroup, id } = sight;
      return nodegroup === step.nodegroup ? followUpdate(turn, id, false) : awaitNeighbour(turn, nodegroup, id);
    }
    if (sight.what !== wait.on) {
      wait = { on: sight.what, since: clock.now() };
      tell({ kind: 'waiting', on: wait.on });
    }
    tell({ kind: 'progress', elapsed: clock.now() - wait.since, doing: `waiting for ${wait.on}` });
    await clock.sleep(pauseAfter(clock.now() - wait.since), halted);
    return undefined;
  };
}

function isWorthRetrying(cause: Failure): boolean {
  return mayPass(cause) || cause.code === 'ResourceInUseException';
}

/** Every path to `startUpdate` comes straight from a look that found the group due and its cluster at rest. */
export async function takeTurn(turn: Turn): Promise<Outcome> {
  const { step, session, clock, halted, skipChecks, tell } = turn;
  const [look, waitOut] = [openLookout(turn), openWait(turn)];
  // One token for all the attempts of this turn makes a retry safe. A later run must not get this run's failure back.
  const token = randomUUID();
  let [check, retries] = [UNCHECKED, 0];
  /** Why a request that may have reached EKS got no answer. */
  let lost: string | undefined;
  const unlessLost = (outcome: Outcome): Outcome => (lost === undefined ? outcome : { kind: 'running', why: lost });

  for (;;) {
    const sight = await look();
    const isOwnUpdate = sight.kind === 'update' && sight.nodegroup === step.nodegroup;
    if (sight.kind === 'settled') return sight.outcome;
    if (halted.aborted && !(isOwnUpdate && lost !== undefined)) return unlessLost(NOT_STARTED);
    if (sight.kind === 'unread') return unlessLost(ending('failed', `It was not started: ${sight.why}.`));

    if (sight.kind !== 'free') {
      const outcome = await waitOut(sight);
      if (outcome) return outcome;
      check = UNCHECKED;
    } else if (!skipChecks && clock.now() - check.at > CHECK_LASTS) {
      tell({ kind: 'checking' });
      check = { obstacles: await findObstacles(turn), at: clock.now() };
    } else if (check.obstacles.length > 0) {
      // Only after another look, since an update that someone began during the checks would seem an obstacle too.
      return unlessLost({ kind: 'refused', remarks: check.obstacles });
    } else {
      const started = await startUpdate(session.inRegion(step.region), step, token);
      if (started.ok) return (await followUpdate(turn, started.value, true)) ?? NOT_STARTED;
      if (started.kind === 'transient') lost = started.reason;
      if (!isWorthRetrying(started) || retries === MOST_RETRIES) {
        return unlessLost(ending('failed', sentenceOf(`EKS did not start the update: ${started.reason}`)));
      }
      if (retries === 0 && mayPass(started)) tell({ kind: 'note', text: `${started.reason}. Trying again.` });
      await clock.sleep(backoff(retries++), halted);
    }
  }
}
