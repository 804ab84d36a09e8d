import { DAY, HOUR } from '../../lib/model/time';
import { groupId } from './world';

/** Longer than any outage holds an event back. */
const DELAY = 5 * DAY;

/** Each incident, with when it opened and when it was resolved, from the events that PagerDuty took. */
export function incidentsIn(events) {
  const incidents = [];
  for (const { at, event } of events) {
    const open = incidents.find(({ key, resolvedAt }) => key === event.dedup_key && !resolvedAt);
    if (event.event_action === 'resolve' && open) open.resolvedAt = at;
    if (event.event_action !== 'trigger' || open) continue;
    const [account, , cluster, , group] = event.payload.source.split('/');
    incidents.push({ key: event.dedup_key, subject: groupId(account, cluster, group), openedAt: at });
  }
  return incidents;
}

/** Pairs the incidents with the spells for which a group should have had one. */
export function judgePager({ incidents, spells }) {
  const unpaired = [...incidents];
  const faults = { lost: [], falselyResolved: [], repeated: unpaired };
  const isSoonAfter = (at, moment) => at >= moment - HOUR && at - moment <= DELAY;
  for (const spell of spells) {
    const { subject, from, to } = spell;
    const index = unpaired.findIndex(
      (incident) => incident.subject === subject && isSoonAfter(incident.openedAt, from),
    );
    const [incident] = index < 0 ? [] : unpaired.splice(index, 1);
    // A trigger that waits out an outage is rightly dropped if its resolve overtakes it.
    if (!incident && !(to - from <= DELAY)) faults.lost.push({ ...spell, what: 'paged' });
    else if (incident?.resolvedAt && !(incident.resolvedAt >= to - HOUR)) faults.falselyResolved.push(incident);
    else if (incident && to && !isSoonAfter(incident.resolvedAt, to)) faults.lost.push({ ...spell, what: 'resolved' });
  }
  return faults;
}
