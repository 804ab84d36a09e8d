import * as z from 'zod/mini';
import type { Alert } from '../../model/alert';
import { SEVERITIES } from '../../model/severity';
import { fingerprint } from '../alerts/decision';
import type { AlarmChange } from './message/compose';
import { migrateAlert } from './migrate';

interface Queued {
  /** The same on every copy. */
  readonly id: string;
  readonly createdAt: string;
  /** As it was on the topic. */
  readonly body: string;
}

export type QueuedMessage =
  | (Queued & { readonly alert: Alert; readonly alarm?: undefined })
  | (Queued & { readonly alarm: AlarmChange; readonly alert?: undefined });

const ALERT = z.looseObject({
  schemaVersion: z.literal(1),
  id: z.string().check(z.minLength(1), z.maxLength(200)),
  route: z.string(),
  createdAt: z.string(),
  account: z.string(),
  severity: z.enum(SEVERITIES),
  title: z.string(),
});

const ALARM = z.object({
  AlarmName: z.string(),
  AlarmDescription: z.nullish(z.string()),
  AWSAccountId: z.optional(z.string()),
  NewStateValue: z.string(),
  NewStateReason: z.optional(z.string()),
  StateChangeTime: z.optional(z.string()),
});

/** Reads an alert or an alarm. Gives undefined for anything else. */
export function parseQueuedMessage(body: string): QueuedMessage | undefined {
  try {
    const json: unknown = JSON.parse(body);
    const alarm = ALARM.safeParse(json).data;
    if (alarm) return { id: fingerprint(body), createdAt: alarm.StateChangeTime ?? '', body, alarm };
    const { id, createdAt } = ALERT.parse(json);
    return { id, createdAt, body, alert: migrateAlert(json as Alert) };
  } catch {
    return undefined;
  }
}
