/** What happens to a step on its way, and how it ends. */
import type { Nodegroup } from '../../model/fleet';
import type { Read } from '../../model/read';
import type { PlanStep } from '../plan-file';

/** A sentence, and perhaps a command that goes with it. */
export interface Remark {
  readonly text: string;
  readonly command?: string;
}

export interface Skipped {
  readonly kind: 'skipped';
  readonly release: string;
  /** Its status and issues, if it is not ACTIVE. */
  readonly unwell?: string;
}

export type Outcome =
  | { readonly kind: 'updated'; readonly release: string; readonly took: number }
  | Skipped
  | { readonly kind: 'refused' | 'failed'; readonly remarks: readonly Remark[] }
  /** We stopped looking while EKS was, or may have been, updating the group. */
  | { readonly kind: 'running'; readonly updateId?: string; readonly why: string }
  /** EKS says that the update succeeded, and the group could not be read afterwards. */
  | { readonly kind: 'unconfirmed'; readonly why: string }
  | { readonly kind: 'not-started' };

export type Event =
  | { readonly kind: 'checking' }
  /** `ours` is false for an update that was found in progress. */
  | { readonly kind: 'following'; readonly updateId: string; readonly ours: boolean }
  | { readonly kind: 'waiting'; readonly on: string }
  /** Another look at an update or a wait that has not ended. */
  | { readonly kind: 'progress'; readonly elapsed: number; readonly doing: string }
  | { readonly kind: 'note'; readonly text: string }
  | { readonly kind: 'ended'; readonly outcome: Outcome };

export interface Result {
  readonly step: PlanStep;
  readonly outcome: Outcome;
  /** The group as it was at the end, for a step that is not done. */
  readonly group?: Read<Nodegroup>;
}

export const NOT_STARTED: Outcome = { kind: 'not-started' };

export function ending(kind: 'refused' | 'failed', text: string, ...more: readonly Remark[]): Outcome {
  return { kind, remarks: [{ text }, ...more] };
}

export function isDone({ kind }: Outcome): boolean {
  return kind === 'updated' || kind === 'skipped';
}

/** A refusal changes nothing and says nothing of the release, so the other groups go on. */
export function haltsTheWave({ kind }: Outcome): boolean {
  return kind === 'failed' || kind === 'running' || kind === 'unconfirmed';
}
