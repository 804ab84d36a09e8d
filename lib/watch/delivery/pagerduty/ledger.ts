/**
 * The latest event of each incident. The queue can reorder and repeat, and PagerDuty acts on whatever comes last. So an
 * event is entered before it is posted, and from then on no earlier one is posted, whatever crashes.
 */
import type { IncidentEvent } from '../../../model/incident';
import { DAY } from '../../../model/time';
import type { Revision, Table } from '../../store/table';

/** Far longer than a dead letter can wait, even one that is redriven several times. */
const REMEMBER = 400 * DAY;

interface Entry extends Pick<IncidentEvent, 'order' | 'action'> {
  readonly sent: boolean;
}

export interface DueEvent {
  readonly event: IncidentEvent;
  /** Throws if another notifier has entered an event meanwhile. */
  enter(sent: boolean): Promise<void>;
}

function isDue({ order, action }: IncidentEvent, last: Entry | undefined): boolean {
  if (order !== last?.order) return order > (last?.order ?? -1);
  return action === last.action ? !last.sent : action === 'resolve';
}

/** Those of the events that have been neither sent nor overtaken. */
export async function dueEvents(table: Table, service: string, events: readonly IncidentEvent[]): Promise<DueEvent[]> {
  const due = events.map(async (event): Promise<DueEvent[]> => {
    const { order, action } = event;
    const key = `incident#${service}#${event.key}`;
    const stored = await table.read<Entry>(key);
    let revision: Revision | undefined = stored?.revision;
    const enter = async (sent: boolean): Promise<void> => {
      const entry: Entry = { order, action, sent };
      revision = await table.write(key, entry, revision, new Date(Date.now() + REMEMBER));
      if (!revision) throw new Error('Another notifier is at this incident');
    };
    return isDue(event, stored?.value) ? [{ event, enter }] : [];
  });
  return (await Promise.all(due)).flat();
}
