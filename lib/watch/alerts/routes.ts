/** What becomes of a route's business when the route is renamed or deleted. */
import type { Config } from '../../config/config';
import { DEFAULT_ROUTE } from '../../config/routes';
import { matches, routeFor, type Matchable } from '../../config/match';
import { unique } from '../../model/collections';
import { fingerprint } from './decision';

/** For every route that a scan has known, by name: a hash of where its webhook is stored, which stands for its channel. */
export type Channels = Readonly<Record<string, string>>;

export interface Routing {
  readonly config: Config;
  readonly channels?: Channels;
}

export type Route = Config['routes'][number];

const channelOf = (route: Route): string =>
  route.type === 'email' ? fingerprint(route.type, route.address) : fingerprint(route.stored.store, route.stored.name);

export function isLive({ routes }: Config, name: string): boolean {
  return routes.some((route) => route.name === name);
}

export function rememberChannels({ config, channels }: Routing): Channels {
  return { ...channels, ...Object.fromEntries(config.routes.map((route) => [route.name, channelOf(route)])) };
}

function sameChannel({ config, channels }: Routing, name: string): Route[] {
  return config.routes.filter((route) => channelOf(route) === channels?.[name]);
}

/**
 * Who is told in place of a route that has left the configuration: a route that posts to its channel, or else the one
 * that these subjects match. If they disagree, it is the default route.
 */
export function liveRoute(routing: Routing, name: string, subjects: readonly Matchable[]): string {
  if (isLive(routing.config, name)) return name;
  const heirs = sameChannel(routing, name);
  const heir = heirs.find(({ match }) => subjects.some((subject) => matches(match, subject))) ?? heirs[0];
  const [matched = DEFAULT_ROUTE, ...others] = unique(subjects.map((subject) => routeFor(routing.config, subject)));
  return heir?.name ?? (others.length > 0 ? DEFAULT_ROUTE : matched);
}

/** When each route last had a digest. A renamed route keeps its week. */
export function lastDigests(digests: Readonly<Record<string, string>>, routing: Routing): Map<string, string> {
  const stored = Object.entries(digests);
  const renamed = stored
    .filter(([name]) => !isLive(routing.config, name))
    .flatMap(([name, at]) => sameChannel(routing, name).map((heir) => [heir.name, at] as const));
  return new Map([...renamed, ...stored]);
}
