/** Compares the incidents that should be open at each PagerDuty service with those that are. */
import type { Config } from '../../config/config';
import { groupBy, unique } from '../../model/collections';
import type { IncidentEvent, Incidents, IncidentText } from '../../model/incident';
import { fingerprint, type AlertContext } from './decision';

/** More subjects than this with one cause share an incident. */
export const HANDFUL = 5;

export type PagerRoute = Extract<Config['routes'][number], { type: 'pagerduty' }>;

/** Something that has not ended: a finding, or one account's notice. */
export interface Subject {
  readonly id: string;
  /** Whether it may page. If not, it still keeps the incidents that it has. */
  readonly pages: boolean;
  /** What it may have in common with others, most urgent first. */
  readonly causes: readonly string[];
  /** A mark that its incident lacks is news, and triggers that incident again. */
  readonly marks: readonly string[];
}

interface OpenIncident {
  readonly key: string;
  /** Set on a shared incident. */
  readonly cause?: string;
  /** The ids of its subjects. It is resolved when none is left. */
  readonly members: readonly string[];
  readonly marks: readonly string[];
}

interface Service {
  /** The routes that lead to it. None once they have been removed. */
  readonly routes: readonly string[];
  readonly order: number;
  readonly incidents: readonly OpenIncident[];
}

/** By `serviceOf`. */
export type Services = Readonly<Record<string, Service>>;

export interface Source<S extends Subject> {
  /** Worst first. `held` has the ids of those that have an incident at the service. */
  readonly subjectsFor: (routes: readonly string[], held: ReadonlySet<string>) => readonly S[];
  readonly describe: (members: readonly [S, ...S[]], cause: string | undefined) => IncidentText;
  /** The new id of each subject that carries on under another. */
  readonly heirs?: ReadonlyMap<string, string>;
}

export interface RoutedIncidents extends Incidents {
  readonly route: string;
}

/** Where a route's key is stored and where it is sent stand for its service, whatever the route is called. */
export function serviceOf({ stored, endpoint }: PagerRoute): string {
  return fingerprint(stored.store, stored.name, endpoint);
}

/** Gives every subject that pages an incident: the open one of its cause, a new one for its cause, or its own. */
function assign(kept: readonly OpenIncident[], subjects: readonly Subject[], service: string): OpenIncident[] {
  const paging = subjects.filter(({ pages }) => pages);
  const byCause = groupBy(
    paging.flatMap(({ id, causes }) => causes.map((cause) => ({ id, cause }))),
    ({ cause }) => cause,
  );
  const having = (cause?: string): string[] => (cause ? (byCause.get(cause) ?? []) : []).map(({ id }) => id);
  const spread = (cause: string): number => byCause.get(cause)?.length ?? 0;

  const incidents = kept.map((open) => ({ ...open, members: unique([...open.members, ...having(open.cause)]) }));
  const held = new Set(incidents.flatMap(({ members }) => members));
  for (const { id, causes } of paging) {
    if (held.has(id)) continue;
    const [cause] = causes.filter((one) => spread(one) > HANDFUL).sort((a, b) => spread(b) - spread(a));
    // Two routes can store one key in two places, and the one's last subject must not resolve the other's incident.
    const opened = cause
      ? { key: fingerprint(cause, service), cause, members: having(cause) }
      : { key: fingerprint(id), members: [id] };
    incidents.push({ ...opened, marks: [] });
    for (const member of opened.members) held.add(member);
  }
  // A finding can return while its heir still holds its key.
  return [...groupBy(incidents, ({ key }) => key).values()].map((same) => ({
    ...same[0],
    members: same.flatMap(({ members }) => members),
  }));
}

function review<S extends Subject>(
  before: readonly OpenIncident[],
  { routes, order, id }: Omit<Service, 'incidents'> & { id: string },
  { subjectsFor, describe }: Source<S>,
): { incidents: OpenIncident[]; events: IncidentEvent[] } {
  const all = subjectsFor(routes, new Set(before.flatMap(({ members }) => members)));
  const subjects = new Map(all.map((subject) => [subject.id, subject]));
  const incidents: OpenIncident[] = [];
  const triggers: IncidentEvent[] = [];
  const resolves: IncidentEvent[] = [];
  for (const incident of assign(before, all, id)) {
    const { key, cause } = incident;
    const [first, ...others] = unique(incident.members).flatMap((member) => subjects.get(member) ?? []);
    if (!first) {
      resolves.push({ key, order, action: 'resolve' });
      continue;
    }
    const members = [first, ...others] as const;
    const marks = unique(members.flatMap((member) => [cause ? member.id : 'open', ...member.marks]));
    const told = new Set(incident.marks);
    incidents.push({ key, cause, members: members.map((member) => member.id), marks });
    if (marks.some((mark) => !told.has(mark))) {
      triggers.push({ key, order, action: 'trigger', ...describe(members, cause) });
    }
  }
  return { incidents, events: [...triggers, ...resolves] };
}

/**
 * Moves each service's incidents on. Those of a removed route cannot be resolved without its key, so they are kept in
 * case it returns. A route that returns, or whose key has moved, triggers its incidents again.
 */
export function trackIncidents<S extends Subject>(
  before: Services | undefined,
  source: Source<S>,
  { config, now }: Pick<AlertContext, 'config' | 'now'>,
): { services: Services | undefined; news: RoutedIncidents[] } {
  const live = groupBy(
    config.routes.filter((route) => route.type === 'pagerduty'),
    serviceOf,
  );
  const stored = Object.entries(before ?? {});
  const left = new Map(stored.filter(([id]) => !live.has(id)));
  const services: Record<string, Service> = {};
  const news: RoutedIncidents[] = [];
  const latest = Math.max(0, ...stored.map(([, { order }]) => order));
  // The clock carries the order over a lost state, and the count over a clock that is behind.
  const order = Math.max(now.getTime(), latest + 1);

  for (const [id, own] of live) {
    const routes = own.map(({ name }) => name);
    const moved = [...left].filter(([, service]) => service.routes.some((name) => routes.includes(name)));
    for (const [old] of moved) left.delete(old);
    const earlier = [before?.[id] ?? [], moved.map(([, service]) => service)].flat().flatMap((service) =>
      service.incidents.map((incident) => ({
        ...incident,
        members: incident.members.map((member) => source.heirs?.get(member) ?? member),
        marks: service === before?.[id] && service.routes.length > 0 ? incident.marks : [],
      })),
    );
    const { incidents, events } = review(earlier, { id, routes, order }, source);
    services[id] = { routes, order: events.length > 0 ? order : latest, incidents };
    if (events.length > 0) news.push({ route: own[0].name, service: id, events });
  }
  for (const [id, service] of left) if (service.incidents.length > 0) services[id] = { ...service, routes: [] };
  return { services: Object.keys(services).length > 0 ? services : undefined, news };
}
