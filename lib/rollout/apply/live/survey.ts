import { openSession, type SignIn } from '../../../aws/session';
import type { Nodegroup } from '../../../model/fleet';
import { failure, type Read } from '../../../model/read';
import { describeNodegroup } from '../../../scan/fleet/eks';
import type { PlanStep } from '../../plan-file';

export type Survey = ReadonlyMap<PlanStep, Read<Nodegroup>>;

/** A quick look at each group, to show. No update is started on the strength of it. */
export async function survey(steps: readonly PlanStep[], signIn: SignIn, milliseconds: number): Promise<Survey> {
  const session = openSession(AbortSignal.timeout(milliseconds), { signIn });
  const reads = steps.map(async (step) => {
    const read = await describeNodegroup(session.inRegion(step.region), step.cluster, step.nodegroup);
    const late = !read.ok && read.kind === 'stopped';
    return [step, late ? failure('transient', 'EKS did not answer in time') : read] as const;
  });
  try {
    return new Map(await Promise.all(reads));
  } finally {
    session.close();
  }
}
