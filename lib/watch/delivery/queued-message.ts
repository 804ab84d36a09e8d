import * as z from 'zod/mini';
import { DEFAULT_ROUTE } from '../../config/routes';
import type { Alert } from '../../model/alert';
import { SEVERITIES } from '../../model/severity';
import { fingerprint } from '../alerts/decision';
import { migrateAlert } from './migrate';
import type { SlackMessage } from './slack/mrkdwn';
import { renderAlarm, renderAlert } from './slack/render';

/** A queued message, ready to post. */
export interface QueuedMessage {
  readonly id: string;
  readonly route: string;
  readonly createdAt: string;
  /** E-mail carries the original, and dead-lettering the copy would raise another alarm. */
  readonly isAlarmCopy: boolean;
  /** Absent from an alarm. */
  readonly alert?: Alert;
  readonly slack: SlackMessage;
}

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

/** Reads an alert or an alarm. Gives undefined for anything else, and for an alert that cannot be drawn. */
export function parseQueuedMessage(body: string, accountName: string | undefined): QueuedMessage | undefined {
  try {
    const json: unknown = JSON.parse(body);
    const alarm = ALARM.safeParse(json).data;
    if (alarm) {
      return {
        id: fingerprint(body),
        route: DEFAULT_ROUTE,
        createdAt: alarm.StateChangeTime ?? '',
        isAlarmCopy: true,
        slack: renderAlarm(alarm, accountName),
      };
    }
    const { id, route, createdAt } = ALERT.parse(json);
    const alert = migrateAlert(json as Alert);
    return { id, route, createdAt, isAlarmCopy: false, alert, slack: renderAlert(alert) };
  } catch {
    return undefined;
  }
}
