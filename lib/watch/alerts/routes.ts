/** What becomes of a route's business when the route is renamed or deleted. */
import type { Config } from '../../config/config';
import { matches, routesFor, type Matchable } from '../../config/match';
import { unique } from '../../model/collections';
import { fingerprint } from './decision';

/** For every route that a scan has known, by name: its type and a hash of where it posts, which stand for its channel. */
export type Channels = Readonly<Record<string, string>>;

export interface Routing {
  readonly config: Config;
  readonly channels?: Channels;
}

export type Route = Config['routes'][number];

/** Slack's has no type before it, which is how every release has stored it. */
function channelOf(route: Route): string {
  const place =
    route.type === 'email' ? fingerprint(route.address) : fingerprint(route.stored.store, route.stored.name);
  return route.type === 'slack' ? place : `${route.type}:${place}`;
}

export function isLive({ routes }: Config, name: string): boolean {
  return routes.some((route) => route.name === name);
}

export function rememberChannels({ config, channels }: Routing): Channels {
  return { ...channels, ...Object.fromEntries(config.routes.map((route) => [route.name, channelOf(route)])) };
}

function sameChannel({ config, channels }: Routing, name: string): Route[] {
  return config.routes.filter((route) => channelOf(route) === channels?.[name]);
}

/** A route itself, or else one that posts to its channel. */
function renamedRoute(routing: Routing, name: string, subjects: readonly Matchable[]): string | undefined {
  if (isLive(routing.config, name)) return name;
  const heirs = sameChannel(routing, name);
  return (heirs.find(({ match }) => subjects.some((subject) => matches(match, subject))) ?? heirs[0])?.name;
}

/** Today's names of those routes whose channels are still posted to. */
export function renamedRoutes(routing: Routing, names: readonly string[] | undefined, subject: Matchable): string[] {
  return unique((names ?? []).flatMap((name) => renamedRoute(routing, name, [subject]) ?? []));
}

/**
 * Who is told in place of a route that has left the configuration: a route that posts to its channel, or else the one
 * at which these subjects stop. If they disagree, it is the route that takes the rest.
 */
export function liveRoute(routing: Routing, name: string, subjects: readonly Matchable[]): string {
  const renamed = renamedRoute(routing, name, subjects);
  if (renamed !== undefined) return renamed;
  const [matched, ...others] = unique(subjects.map((subject) => routesFor(routing.config, subject).at(-1)));
  return (others.length > 0 ? undefined : matched) ?? routing.config.routes.at(-1)?.name ?? name;
}

/** Who hears the end of what these routes heard open. */
export function liveRoutes(routing: Routing, names: readonly string[], subject: Matchable): string[] {
  return unique(names.map((name) => liveRoute(routing, name, [subject])));
}

/** Whether a route has kept its name and got other readers. A Slack webhook that is stored elsewhere has not. */
function hasMoved(route: Route, { channels }: Routing): boolean {
  const was = channels?.[route.name];
  const wasSlack = !was?.includes(':');
  return was !== channelOf(route) && !(wasSlack && route.type === 'slack');
}

/** When each route last had a digest. A renamed route keeps its week, and one that has moved starts afresh. */
export function lastDigests(digests: Readonly<Record<string, string>>, routing: Routing): Map<string, string> {
  const stays = new Set(routing.config.routes.filter((route) => !hasMoved(route, routing)).map(({ name }) => name));
  const stored = Object.entries(digests);
  const renamed = stored
    .filter(([name]) => !stays.has(name))
    .flatMap(([name, at]) => sameChannel(routing, name).map((heir) => [heir.name, at] as const));
  return new Map([...renamed, ...stored.filter(([name]) => stays.has(name))]);
}
