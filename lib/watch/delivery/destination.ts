/** What a kind of destination must provide. The queue, retries, dead letters and the guard against repeats are shared. */
import type { Config } from '../../config/config';
import type { Route } from '../../config/routes';
import type { Table } from '../store/table';
import type { QueuedMessage } from './queued-message';
import type { StoredValue } from './stored-value';

/** A cause is logged, so it never holds a URL, a key or the text of a reply. */
export type PostResult =
  | { readonly outcome: 'sent' }
  /** Worth another try. No message goes to that URL or key for `after` milliseconds. */
  | {
      readonly outcome: 'retry';
      readonly cause: string;
      readonly after?: number;
      /** Nothing failed and part of the message is through, so the rest need not back off. */
      readonly progressed?: boolean;
    }
  /** No retry will help until a person acts. */
  | { readonly outcome: 'refused'; readonly cause: string };

/** One notifier's time at a URL or key. No other notifier sends there meanwhile. */
export interface Turn {
  /** The route's URL or key, as `stored` parsed it, or its e-mail address. */
  readonly target: string;
  /** As `signing` parsed it. Empty where there is none. */
  readonly signing: string;
  readonly table: Table;
  /** Milliseconds in which a further request may still be started. There is always time for the first. */
  timeLeft(): number;
}

/** What it throws is retried. */
export type Send = (turn: Turn) => Promise<PostResult>;

export interface Destination<Type extends Route['type'] = Route['type']> {
  /** As people call it. */
  readonly label: string;
  /** What the route's `stored` and `signing` must hold. */
  readonly stored?: StoredValue;
  readonly signing?: StoredValue;
  /** The least milliseconds between two turns at one target. */
  readonly spacing: number;
  /** Draws the message, with no I/O. A message for which this throws is dead-lettered. */
  prepare(message: QueuedMessage, route: Route & { readonly type: Type }, config: Config): Send;
}
