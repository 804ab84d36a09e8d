/** Runs a wave: one group at a time in each cluster, and a few clusters side by side. */
import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { SignIn } from '../../../aws/session';
import { groupBy } from '../../../model/collections';
import { messageOf } from '../../../model/errors';
import { SECOND } from '../../../model/time';
import type { PlanStep } from '../../plan-file';
import { ending, haltsTheWave, isDone, NOT_STARTED, type Event, type Outcome, type Result } from '../outcome';
import { standingOf } from '../standing';
import type { Clock } from './clock';
import { openPatientSession } from './patient-session';
import { survey } from './survey';
import { takeTurn } from './turn';

export interface WaveOptions {
  readonly signIn: SignIn;
  readonly clock: Clock;
  readonly interrupted: AbortSignal;
  /** How many clusters at once. */
  readonly parallel: number;
  readonly skipChecks: boolean;
  readonly tell: (step: PlanStep, event: Event) => void;
}

async function runSteps(steps: readonly PlanStep[], options: WaveOptions): Promise<Map<PlanStep, Outcome>> {
  const { signIn, clock, interrupted, parallel, skipChecks, tell } = options;
  const failure = new AbortController();
  const halted = AbortSignal.any([interrupted, failure.signal]);
  const halt = (): void => {
    failure.abort();
  };
  setMaxListeners(0, interrupted, halted);
  const session = openPatientSession(signIn, clock, interrupted);
  const outcomes = new Map<PlanStep, Outcome>();

  async function runCluster(own: readonly PlanStep[]): Promise<void> {
    for (const step of own) {
      if (halted.aborted) return;
      const report = (event: Event): void => {
        tell(step, event);
      };
      const turn = { step, session, clock, interrupted, halted, halt, skipChecks, tell: report };
      // Even a fault of ours must not abandon the updates that are running in other clusters.
      const outcome = await takeTurn(turn).catch((error: unknown) =>
        ending('failed', `Unexpected failure: ${messageOf(error)}. An update that had started goes on in EKS.`),
      );
      if (haltsTheWave(outcome)) halt();
      outcomes.set(step, outcome);
      report({ kind: 'ended', outcome });
    }
  }

  const limit = pLimit(parallel);
  const clusters = groupBy(steps, ({ region, cluster }) => `${region}/${cluster}`);
  await Promise.all([...clusters.values()].map((own) => limit(runCluster, own)));
  session.close();
  return outcomes;
}

/** Gives a result for every step, in the plan's order. */
export async function applyWave(steps: readonly PlanStep[], options: WaveOptions): Promise<Result[]> {
  const outcomes = await runSteps(steps, options);
  const endOf = (step: PlanStep): Outcome => outcomes.get(step) ?? NOT_STARTED;
  const open = steps.filter((step) => !isDone(endOf(step)));
  const groups = await survey(open, options.signIn, (options.interrupted.aborted ? 3 : 20) * SECOND);
  return steps.map((step): Result => {
    const [outcome, group] = [endOf(step), groups.get(step)];
    const standing = group && outcome.kind === 'not-started' ? standingOf(step, group) : undefined;
    return standing?.kind === 'skipped' ? { step, outcome: standing } : { step, outcome, group };
  });
}
