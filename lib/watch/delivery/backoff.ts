/** How long a message stays hidden in the queue. Each time that it comes back uses one of the queue's attempts. */
import { MINUTE, SECOND } from '../../model/time';
import { fingerprint } from '../alerts/decision';
import type { Delivery } from './deliver';

const FIRST_BACKOFF = 5 * SECOND;
const LONGEST_BACKOFF = 15 * MINUTE;
/** Either is about six hours, and far short of the attempts after which the queue itself would dead-letter the copy. */
const ALARM_COPY_ATTEMPTS = { retry: 30, deferred: 60 };

type Unfinished = Extract<Delivery, { outcome: 'retry' | 'deferred' }>;

export function isLastTryOfAlarm({ outcome }: Unfinished, tries: number): boolean {
  return tries >= ALARM_COPY_ATTEMPTS[outcome];
}

/** Waiting grows with each try even where a wait is named, or a long jam would use up the attempts. */
export function waitBefore(result: Unfinished, tries: number, messageId: string): number {
  const { after = 0 } = result;
  if (result.outcome === 'deferred') {
    // Messages that came back together would get one turn between them, so each has its own stride of 1 to 4 steps.
    const stride = 1 + (3 * parseInt(fingerprint(messageId, tries).slice(0, 2), 16)) / 255;
    return Math.max(after, Math.min(after + FIRST_BACKOFF * stride * tries, LONGEST_BACKOFF));
  }
  if (result.progressed) return Math.max(after, SECOND);
  return Math.max(after, Math.min(FIRST_BACKOFF * 2 ** (tries - 1), LONGEST_BACKOFF));
}
