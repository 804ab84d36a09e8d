/** Follows an update to its end, and judges it. */
import type { Read } from '../../../model/read';
import { MINUTE, SECOND } from '../../../model/time';
import { drainCommand } from '../../../scan/fixes/commands';
import { describeNodegroup } from '../../../scan/fleet/eks';
import { issueNotes } from '../../../scan/issues';
import { plural } from '../../../text/prose';
import { culpritsOf, describeHolder, progressOf } from '../holders';
import { ending, type Outcome, type Remark } from '../outcome';
import { healthOf, reachedRelease } from '../standing';
import { readKubernetes } from './cluster';
import { pauseAfter } from './clock';
import type { Turn } from './turn-context';
import { describeUpdate, type Group, type Update } from './updates';

/** How long EKS's reads get to catch up with its own writes. */
const CATCH_UP = 20 * SECOND;
const INTERRUPTED = 'the run was interrupted';
const MOST_HOLDERS = 3;
const LOOK_EVERY = 20 * SECOND;
/** A look lists every pod, so a large cluster's API server is left alone for this many times as long as that took. */
const REST = 10;
const LOOK_AFTER_FAILURE = 5 * MINUTE;

/** Gives the last description, which is still `InProgress` if the signal aborted. */
export async function pollUpdate(
  { session, step, clock }: Turn,
  { id, ...group }: Group & { readonly id: string },
  signal: AbortSignal,
  meanwhile: (update: Update) => Promise<void> | void,
): Promise<Read<Update>> {
  for (let waited = 0; ; waited += pauseAfter(waited)) {
    const read = await describeUpdate(session.inRegion(step.region), group, id);
    const goesOn = read.ok ? read.value.status === 'InProgress' : read.kind === 'absent' && waited < CATCH_UP;
    if (!goesOn || signal.aborted) return read;
    if (read.ok) await meanwhile(read.value);
    await clock.sleep(pauseAfter(waited), signal);
  }
}

/** Reports on the nodes now and then. A cluster that cannot be read costs only that report. */
function watchNodes(turn: Turn, since: number): (update: Update) => Promise<void> {
  const { step, session, clock, interrupted, tell } = turn;
  const told = new Set<string>();
  const tellOnce = (key: string, text: string): void => {
    if (!told.has(key)) tell({ kind: 'note', text });
    told.add(key);
  };
  let [nextLook, doing] = [since, 'updating'];

  async function look(began: number): Promise<void> {
    const group = await describeNodegroup(session.inRegion(step.region), step.cluster, step.nodegroup);
    nextLook = clock.now() + LOOK_EVERY;
    if (!group.ok || group.value.nodes === 0) return;
    const asked = clock.now();
    const index = await readKubernetes(turn, AbortSignal.any([interrupted, AbortSignal.timeout(MINUTE)]));
    if (interrupted.aborted) return;
    nextLook = clock.now() + (index.ok ? Math.max(LOOK_EVERY, REST * (clock.now() - asked)) : LOOK_AFTER_FAILURE);
    doing = 'updating';
    if (!index.ok) tellOnce('unread', `A pod that holds a node cannot be named. ${index.reason}`);
    if (!index.ok || index.value.cluster.missing.nodes) return;
    const { old, holders } = progressOf(index.value, step.nodegroup, began, new Date(clock.now()));
    for (const holder of holders.slice(0, MOST_HOLDERS))
      tellOnce(`${holder.pod} ${holder.node}`, describeHolder(holder));
    doing = `${plural(old, 'old node')} left${holders[0] ? `, held by ${holders[0].pod}` : ''}`;
  }

  return async ({ ofVersion, began = since }) => {
    if (ofVersion && clock.now() >= nextLook) await look(began);
    tell({ kind: 'progress', elapsed: clock.now() - since, doing });
  };
}

async function evictionRemarks(turn: Turn, { errors }: Update): Promise<Remark[]> {
  const { step, clock, interrupted } = turn;
  const evictions = errors.filter(({ code }) => code === 'PodEvictionFailure');
  if (evictions.length === 0) return [];
  const index = await readKubernetes(turn, interrupted);
  const nodes = evictions.flatMap(({ resourceIds }) => resourceIds);
  const culprits = index.ok ? culpritsOf(index.value, step.nodegroup, nodes, new Date(clock.now())) : [];
  return [
    ...culprits.slice(0, MOST_HOLDERS).map((holder) => ({ text: describeHolder(holder) })),
    { text: 'To see what holds the nodes, and the fixes, run:', command: drainCommand(step) },
  ];
}

export function hasFailed({ status }: Update): boolean {
  return status === 'Failed' || status === 'Cancelled';
}

export function failureRemarks({ errors }: Update): Remark[] {
  return errors.length > 0 ? issueNotes(errors).map((text) => ({ text })) : [{ text: 'EKS gave no cause.' }];
}

/** Nothing, for someone else's update that went to a release short of the target. */
async function confirm(turn: Turn, { id, began }: Update, ours: boolean, since: number): Promise<Outcome | undefined> {
  const { step, session, clock, interrupted } = turn;
  const took = clock.now() - Math.min(began ?? since, since);
  for (let waited = 0; ; waited += pauseAfter(waited)) {
    const read = await describeNodegroup(session.inRegion(step.region), step.cluster, step.nodegroup);
    const success = `EKS says that update ${id} succeeded`;
    if (!read.ok) return { kind: 'unconfirmed', why: interrupted.aborted ? INTERRUPTED : read.reason };
    const group = read.value;
    const release = reachedRelease(step, group);
    if (release !== undefined) {
      if (group.status === 'ACTIVE' || group.status === 'UPDATING') return { kind: 'updated', release, took };
      return ending('failed', `${success}, but the group is now ${healthOf(group)}.`);
    }
    if (waited >= CATCH_UP) {
      const shown = group.releaseVersion ?? 'no release';
      return ours ? ending('failed', `${success}, but the group shows ${shown} and not ${step.to}.`) : undefined;
    }
    await clock.sleep(pauseAfter(waited), interrupted);
  }
}

/** Follows an update of the step's own group. It gives nothing if that leaves the step still to do. */
export async function followUpdate(turn: Turn, updateId: string, ours: boolean): Promise<Outcome | undefined> {
  const { step, clock, interrupted, halt, tell } = turn;
  const since = clock.now();
  const leftRunning = (why: string): Outcome => ({ kind: 'running', updateId, why });
  tell({ kind: 'following', updateId, ours });
  const read = await pollUpdate(turn, { ...step, id: updateId }, interrupted, watchNodes(turn, since));
  if (!read.ok) return leftRunning(interrupted.aborted ? INTERRUPTED : read.reason);

  const update = read.value;
  const { status = 'none' } = update;
  if (status === 'InProgress') return leftRunning(INTERRUPTED);
  if (status !== 'Successful' && !hasFailed(update)) {
    return leftRunning(`EKS gives the status ${status}, which this version of patchwatch does not know`);
  }
  if (!ours && !update.ofVersion) return undefined;
  if (status === 'Successful') return confirm(turn, update, ours, since);
  halt();
  const leftBehind = { text: 'It may have left cordoned or extra nodes behind.' };
  const remarks = [...failureRemarks(update), leftBehind, ...(await evictionRemarks(turn, update))];
  return ending('failed', `Update ${updateId} ${status === 'Failed' ? 'failed' : 'was cancelled'}.`, ...remarks);
}
