import type { Failure, Read } from '../model/read';
import { SECOND } from '../model/time';
import { STOPPED } from './failures';
import { afterAcceptance, afterRefusal, UNLIMITED, type Sent } from './rate';

/** Calls in flight at first. Each answer allows one more, so a tight limit is found before a full burst is wasted. */
const FIRST_WINDOW = 8;
/** About a minute at the slowest rate. A queue that is refused for longer would otherwise take hours to fail. */
const REFUSALS_TO_GIVE_UP = 80;

/** Spaces out the calls to one service in one region, once that service has throttled one. */
export interface Pacer {
  /** Sends once, in its turn. `send` must not reject. */
  run<T>(action: string, send: () => Promise<Read<T>>): Promise<Read<T>>;
  /** The service has refused everything for so long that a retry is not worth the wait. */
  givenUp(): boolean;
}

interface Waiter {
  readonly action: string;
  readonly resolve: (turn: Sent | Failure) => void;
}

export function openPacer(mostInFlight: number, signal: AbortSignal): Pacer {
  let waiting: Waiter[] = [];
  let rate = UNLIMITED;
  let window = Math.min(FIRST_WINDOW, mostInFlight);
  let inFlight = 0;
  let refusalsInARow = 0;
  let nextAt = -Infinity;
  let timer: NodeJS.Timeout | undefined;

  function admit(): void {
    while (waiting.length > 0 && inFlight < window && timer === undefined) {
      const at = performance.now();
      if (at < nextAt) {
        timer = setTimeout(wake, Math.ceil(nextAt - at));
        return;
      }
      inFlight++;
      nextAt = at + SECOND / rate.perSecond;
      waiting.shift()?.resolve({ round: rate.round, at });
    }
  }

  function wake(): void {
    timer = undefined;
    admit();
  }

  function turnAway(failure: Failure, chosen: (waiter: Waiter) => boolean): void {
    for (const { resolve } of waiting.filter(chosen)) resolve(failure);
    waiting = waiting.filter((waiter) => !chosen(waiter));
    clearTimeout(timer);
    wake();
  }

  const givenUp = (): boolean => refusalsInARow >= REFUSALS_TO_GIVE_UP;

  function learn(action: string, read: Read<unknown>, sent: Sent): void {
    if (read.ok || read.kind !== 'throttled') {
      refusalsInARow = 0;
      window = Math.min(window + 1, mostInFlight);
      rate = afterAcceptance(rate, sent);
      return;
    }
    const wasUnlimited = rate.perSecond === Infinity;
    rate = afterRefusal(rate, sent);
    if (wasUnlimited) nextAt = performance.now() + SECOND / rate.perSecond;
    refusalsInARow++;
    // The service's other actions may have a limit of their own, so they still get their turn.
    if (givenUp()) turnAway(read, (waiter) => waiter.action === action);
  }

  signal.addEventListener('abort', () => {
    turnAway(STOPPED, () => true);
  });

  return {
    givenUp,
    async run(action, send) {
      if (signal.aborted) return STOPPED;
      const turn = await new Promise<Sent | Failure>((resolve) => {
        waiting.push({ action, resolve });
        admit();
      });
      if ('reason' in turn) return turn;
      const read = await send();
      inFlight--;
      learn(action, read, turn);
      admit();
      return read;
    },
  };
}
