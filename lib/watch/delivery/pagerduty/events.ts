/** The events for which a queued message stands, and their form in the Events API v2. */
import type { Config } from '../../../config/config';
import type { TestAlert } from '../../../model/alert';
import { TEST_ALARM_REASON } from '../../../model/deployment';
import type { IncidentEvent } from '../../../model/incident';
import { truncate } from '../../../text/prose';
import { neutralise } from '../../../text/unsafe';
import { accountLabels } from '../../alerts/incident-text';
import { serviceOf, type PagerRoute } from '../../alerts/incidents';
import type { QueuedMessage } from '../queued-message';

const LONGEST = { summary: 1024, field: 255 };
const NOTHING_TO_DO = 'Nothing is wrong, and this incident resolves itself.';

function ownAccount(account: string, config: Config): string {
  return accountLabels({ account, config })(account);
}

function alarmEvents(alarm: NonNullable<QueuedMessage['alarm']>, config: Config): IncidentEvent[] {
  const { AlarmName: name, AlarmDescription: says, NewStateValue: state, NewStateReason: reason } = alarm;
  const base = { key: `alarm/${name}`, order: Date.parse(alarm.StateChangeTime ?? '') || Date.now() };
  if (state !== 'ALARM') return state === 'OK' ? [{ ...base, action: 'resolve' }] : [];
  const account = ownAccount(alarm.AWSAccountId ?? '', config);
  const summary =
    reason === TEST_ALARM_REASON
      ? `A test of patchwatch's alarms in ${account}. ${NOTHING_TO_DO}`
      : `patchwatch needs attention in ${account}: ${says ?? name}`;
  const text = { summary, source: name, check: 'alarm', details: { alarm: name, reason }, links: [] };
  return [{ ...base, ...text, action: 'trigger', severity: 'critical' }];
}

/** It is critical, or a service that sets urgency by severity would wake nobody. */
function testEvent({ id, account, route }: TestAlert, config: Config): IncidentEvent {
  const summary = `A test from patchwatch doctor in ${ownAccount(account, config)}. ${NOTHING_TO_DO}`;
  const text = { summary, source: 'patchwatch doctor', check: 'test', details: { route }, links: [] };
  return { key: id, order: 0, ...text, action: 'trigger', severity: 'critical' };
}

export function eventsOf({ alert, alarm }: QueuedMessage, route: PagerRoute, config: Config): readonly IncidentEvent[] {
  if (alarm) return alarmEvents(alarm, config);
  const { incidents } = alert;
  if (!incidents) return alert.kind === 'test' ? [testEvent(alert, config)] : [];
  // What was meant for a removed route must not open incidents at another service, where nothing would resolve them.
  return alert.route === route.name || incidents.service === serviceOf(route) ? incidents.events : [];
}

/** All of the request but its two keys. */
export function requestOf(event: IncidentEvent): object {
  if (event.action === 'resolve') return { event_action: 'resolve' };
  const details = Object.entries(event.details).map(
    ([name, value]) => [name, typeof value === 'string' ? neutralise(value) : value?.map(neutralise)] as const,
  );
  return {
    event_action: 'trigger',
    client: 'patchwatch',
    payload: {
      summary: truncate(neutralise(event.summary), LONGEST.summary),
      source: truncate(neutralise(event.source), LONGEST.field),
      severity: event.severity,
      class: event.check,
      custom_details: Object.fromEntries(details),
    },
    links: event.links
      .filter(({ url }) => url.startsWith('https://'))
      .map(({ url, label }) => ({ href: url, text: label })),
  };
}
