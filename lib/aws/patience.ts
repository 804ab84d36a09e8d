import type { Failure, Read } from '../model/read';
import { SECOND } from '../model/time';
import { isStall } from './failures';

/** For one attempt, from the request to the last byte of the reply. */
export const ATTEMPT_LIMIT = 20 * SECOND;
/** Patience ends with an action's second time-out in a row, however closely that follows the first. */
const PATIENCE = 1.5 * ATTEMPT_LIMIT;
const SHORT_LIMIT = 8 * SECOND;
/** One stuck resource stalls only twice, and must not cost the others their turn. */
const STALLS_TO_GIVE_UP = 8;

/** Keeps the time-outs of one region from adding up, over the stages of a scan and over a long queue of calls. */
export interface Patience {
  /** Sends once, unless the action has been given up. `send` must not reject. */
  run<T>(action: string, send: (limit: number) => Promise<Read<T>>): Promise<Read<T>>;
  /** Some action has stalled for so long that another stall is not worth a retry. */
  spent(): boolean;
}

/** An action's stalls since its last answer. */
interface Stalls {
  readonly since: number;
  readonly count: number;
  readonly last: Failure;
}

export function openPatience(now = (): number => performance.now()): Patience {
  const stalled = new Map<string, Stalls>();
  const spent = (): boolean => [...stalled.values()].some(({ since }) => now() - since >= PATIENCE);

  return {
    spent,
    async run(action, send) {
      const known = stalled.get(action);
      if (known && known.count >= STALLS_TO_GIVE_UP && spent()) return known.last;
      const sentAt = now();
      const read = await send(spent() ? SHORT_LIMIT : ATTEMPT_LIMIT);
      if (read.ok || !isStall(read)) stalled.delete(action);
      else {
        const { since = sentAt, count = 0 } = stalled.get(action) ?? {};
        stalled.set(action, { since, count: count + 1, last: read });
      }
      return read;
    },
  };
}
