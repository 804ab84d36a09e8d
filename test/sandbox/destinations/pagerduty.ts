import { createHash } from 'node:crypto';
import { MINUTE } from '../../../lib/model/time';
import type { Json } from '../cloud/state';
import type { Request } from '../server';
import { Double, type Host } from './double';

export interface PagerDutyEvent {
  route: string;
  at: Date;
  event: Json;
}

export interface Incident {
  route: string;
  routingKey: string;
  dedupKey: string;
  status: 'triggered' | 'resolved';
  /** The trigger that opened it, and those that joined it. */
  triggers: Json[];
  summary: string;
}

const within = (text: unknown, limit = Infinity) => typeof text === 'string' && text !== '' && text.length <= limit;

function eventOf({ body }: Request): Json {
  try {
    return JSON.parse(body.toString());
  } catch {
    return {};
  }
}

/** Why PagerDuty would refuse an event. */
function refusal({ event_action: action, dedup_key: key, payload, links = [] }: Json) {
  if (!['trigger', 'acknowledge', 'resolve'].includes(action)) return 'event_action';
  if (key === undefined ? action !== 'trigger' : !within(key, 255)) return 'dedup_key';
  if (action !== 'trigger') return undefined;
  if (!within(payload?.summary, 1024) || !within(payload.source)) return 'payload';
  if (!['critical', 'error', 'warning', 'info'].includes(payload.severity)) return 'severity';
  return links.every(({ href }: Json) => URL.canParse(href)) ? undefined : 'links';
}

/** The Events API v2, with a service for each route. `messages` has every event that it took. */
export class PagerDuty extends Double<PagerDutyEvent> {
  /** One for each page. */
  readonly incidents: Incident[] = [];
  private routes = new Map<string, string>();

  constructor(host: Host) {
    super(host, 'pagerduty:Post', '/v2/enqueue');
  }

  get open() {
    return this.incidents.filter(({ status }) => status === 'triggered');
  }

  stored(route: string) {
    const key = `${this.token(route)}${createHash('sha256').update(route).digest('hex')}`.slice(0, 32);
    this.routes.set(key, route);
    return [key];
  }

  protected routeOf(request: Request) {
    return this.routes.get(eventOf(request).routing_key) ?? '';
  }

  protected turnAway(request: Request, route: string) {
    const key = eventOf(request).routing_key;
    return route && key === this.stored(route)[0] ? undefined : { status: 400, body: `Invalid routing key ${key}` };
  }

  protected accept(request: Request, route: string, at: Date) {
    const event = eventOf(request);
    const fault = request.body.length > 512_000 ? 'size' : refusal(event);
    if (fault) return { status: 400, body: JSON.stringify({ status: 'invalid event', errors: [fault] }) };
    const recent = this.messages.filter((sent) => sent.route === route && +at - +sent.at < MINUTE);
    if (recent.length >= 120) return { status: 429, body: '{"status":"throttle event"}' };
    this.messages.push({ route, at, event });

    const { routing_key: routingKey, dedup_key: dedupKey = `random-${this.messages.length}` } = event;
    const open = this.open.find((incident) => incident.route === route && incident.dedupKey === dedupKey);
    if (event.event_action === 'resolve' && open?.routingKey === routingKey) open!.status = 'resolved';
    if (event.event_action === 'trigger') {
      const { summary } = event.payload;
      if (open) open.triggers.push(event);
      else this.incidents.push({ route, routingKey, dedupKey, status: 'triggered', triggers: [event], summary });
    }
    return { status: 202, body: JSON.stringify({ status: 'success', dedup_key: dedupKey }) };
  }
}
