import { SECOND } from '../model/time';

/** Calls a second. The first guess follows the first refusal; above the fastest, timers could not space calls out. */
const FIRST_GUESS = 25;
const SLOWEST = 1;
const FASTEST = 1000;

/** What one accepted call adds to the rate: little just after a refusal, and more the longer none has come. */
const LEAST_GROWTH = 0.002;
const MOST_GROWTH = 0.08;
const CALLS_TO_DOUBLE_GROWTH = 12;

/** Every refusal takes this much off, since a server that allows no burst refuses any call that is a little early. */
const MARGIN = 0.95;
/** A pause between two refusals makes the measured rate far too low. */
const DEEPEST_CUT = 1 / 3;

/** What is known of a rate limit that the server does not publish. Each refusal starts a new round. */
export interface Rate {
  /** Infinite until a call is refused. */
  readonly perSecond: number;
  readonly round: number;
  /** When the call that began this round was sent, and how many have been accepted since. */
  readonly since: number;
  readonly accepted: number;
  /** No guess has proved too fast yet. */
  readonly searching: boolean;
}

/** The round in which a call was sent, and the time. */
export interface Sent {
  readonly round: number;
  readonly at: number;
}

export const UNLIMITED: Rate = { perSecond: Infinity, round: 0, since: 0, accepted: 0, searching: true };

export function afterAcceptance(rate: Rate, sent: Sent): Rate {
  const accepted = rate.accepted + 1;
  if (sent.round !== rate.round) return { ...rate, accepted };
  const growth = rate.searching ? MOST_GROWTH : LEAST_GROWTH * (1 + (accepted / CALLS_TO_DOUBLE_GROWTH) ** 2);
  const perSecond = rate.perSecond * (1 + Math.min(growth, MOST_GROWTH));
  return { ...rate, accepted, perSecond: perSecond > FASTEST ? Infinity : perSecond };
}

/**
 * The server's allowance was empty at both this refusal and the last, so the calls accepted between them measure its
 * limit: exactly if it saves up what goes unused, and too low if it does not. The refused rate is too high. The new
 * rate is the geometric mean of the two, which closes in on the limit whatever burst the server allows.
 */
export function afterRefusal(rate: Rate, sent: Sent): Rate {
  // Calls that were already on their way say nothing about the rate that has been set since.
  if (sent.round !== rate.round) return rate;
  const next = { round: rate.round + 1, since: sent.at, accepted: 0 };
  if (rate.perSecond === Infinity) return { ...next, perSecond: FIRST_GUESS, searching: true };

  // On average, half of the next call's allowance had built up.
  const measured = ((rate.accepted + 0.5) * SECOND) / Math.max(1, sent.at - rate.since);
  const cut = Math.max(DEEPEST_CUT, MARGIN * Math.sqrt(Math.min(1, measured / rate.perSecond)));
  return { ...next, perSecond: Math.max(SLOWEST, rate.perSecond * cut), searching: false };
}
