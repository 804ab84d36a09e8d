/** Puts the events of incidents into alerts, so that they are stored and sent as everything else is. */
import type { Alert } from '../../model/alert';
import type { IncidentEvent } from '../../model/incident';
import { worstSeverity } from '../../model/severity';
import { plural } from '../../text/prose';
import { fingerprint } from './decision';
import type { RoutedIncidents } from './incidents';
import { bytesOf } from './shorten';

/** Bytes of JSON. SNS takes 256 KB, which must hold the subject and the attributes too. */
const LARGEST_ALERT = 250_000;
/** The notifier looks up each of an alert's events at each of its turns. */
const MOST_EVENTS = 500;

/** The first part, which may be empty, fits in `room`, and each further one in `furtherRoom`. */
function split(events: readonly IncidentEvent[], room: number, furtherRoom: number): IncidentEvent[][] {
  let part: IncidentEvent[] = [];
  const parts = [part];
  let left = room;
  for (const event of events) {
    const bytes = bytesOf(event) + 1;
    if (bytes > left || part.length === MOST_EVENTS) {
      parts.push((part = []));
      left = furtherRoom;
    }
    part.push(event);
    left -= bytes;
  }
  return parts;
}

function headline(events: readonly IncidentEvent[]): Pick<Alert, 'title' | 'severity'> {
  const triggers = events.filter((event) => event.action === 'trigger');
  const counts = Object.entries({ trigger: triggers.length, resolve: events.length - triggers.length });
  return {
    title: counts.flatMap(([verb, count]) => (count > 0 ? `${plural(count, 'incident')} to ${verb}` : [])).join(', '),
    severity: worstSeverity(triggers.map(({ severity }) => severity)),
  };
}

/** Each route's events go in its alert. Those for which it has no room, or no alert, go in copies of a blank one. */
export function withIncidents(
  alerts: readonly Alert[],
  news: readonly RoutedIncidents[],
  blank: (route: string) => Alert,
): Alert[] {
  const result = [...alerts];
  for (const { route, service, events } of news) {
    const index = result.findIndex((alert) => alert.route === route);
    const [own, spare] = [result[index], blank(route)];
    const room = own ? LARGEST_ALERT - bytesOf(own) : 0;
    const [first = [], ...further] = split(events, room, LARGEST_ALERT - bytesOf(spare));
    if (own && first.length > 0) result[index] = { ...own, incidents: { service, events: first } };
    result.push(
      ...further.map((part, number) => ({
        ...spare,
        ...headline(part),
        id: fingerprint(spare.id, 'incidents', events[0]?.order ?? 0, number),
        incidents: { service, events: part },
      })),
    );
  }
  return result;
}
