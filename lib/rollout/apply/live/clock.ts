import { SECOND } from '../../../model/time';

export interface Clock {
  now(): number;
  /** Ends early, and without an error, when the signal aborts. */
  sleep(milliseconds: number, signal: AbortSignal): Promise<void>;
}

const [SHORTEST, LONGEST] = [SECOND / 2, 30 * SECOND];

/** Between looks at something that takes its time. It grows with the wait, so what is quick is seen to end quickly. */
export function pauseAfter(waited: number): number {
  return Math.min(LONGEST, Math.max(SHORTEST, waited / 3));
}

/** With `backoff`, about three minutes. */
export const MOST_RETRIES = 12;

/** Between attempts at a call that failed. */
export function backoff(retries: number): number {
  return Math.min(LONGEST, SHORTEST * 1.8 ** retries);
}
