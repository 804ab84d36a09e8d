import type { Session } from '../../../aws/session';
import type { PlanStep } from '../../plan-file';
import type { Event } from '../outcome';
import type { Clock } from './clock';

/** What every part of one group's turn works with. */
export interface Turn {
  readonly step: PlanStep;
  readonly session: Session;
  readonly clock: Clock;
  /** Ctrl-C, after which nothing is followed any longer. */
  readonly interrupted: AbortSignal;
  /** Ctrl-C or a failure, after which nothing is started. */
  readonly halted: AbortSignal;
  /** Call it as soon as a failure is known, since working out its cause takes time. */
  readonly halt: () => void;
  readonly skipChecks: boolean;
  readonly tell: (event: Event) => void;
}
