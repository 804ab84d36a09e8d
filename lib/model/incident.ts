/** What opens and resolves PagerDuty incidents. Alerts carry it, so fields may be added but never changed. */
import type { Link } from './finding';
import type { Severity } from './severity';

/** What an incident says. All of it is plain text. */
export interface IncidentText {
  readonly summary: string;
  readonly severity: Severity;
  /** The affected thing. */
  readonly source: string;
  readonly check: string;
  readonly details: Readonly<Record<string, string | readonly string[] | undefined>>;
  readonly links: readonly Link[];
}

interface EventBase {
  /** The same for every event of one incident. */
  readonly key: string;
  /** Of two events with one key, the higher is the later. */
  readonly order: number;
}

export type IncidentEvent =
  (EventBase & IncidentText & { readonly action: 'trigger' }) | (EventBase & { readonly action: 'resolve' });

export interface Incidents {
  /** Stands for the PagerDuty service that the events are meant for. */
  readonly service: string;
  readonly events: readonly IncidentEvent[];
}
