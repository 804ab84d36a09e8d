/** The two ways to write routes, as one list. */
import { mapping } from './input';
import type { Match, RouteSettings, Settings, DestinationRouteSettings, WebhookSettings } from './settings';

/** The name of the route to the default Slack webhook. */
export const DEFAULT_ROUTE = 'default';

export const PAGERDUTY_ENDPOINT = 'https://events.pagerduty.com/v2/enqueue';

/** Where a URL, a key or a signing secret is stored. */
export interface WebhookLocation {
  readonly store: 'parameter' | 'secret';
  readonly name: string;
}

export type Destination =
  | { readonly type: 'slack' | 'teams'; readonly stored: WebhookLocation }
  | { readonly type: 'pagerduty'; readonly stored: WebhookLocation; readonly endpoint: string }
  | { readonly type: 'webhook'; readonly stored: WebhookLocation; readonly signing: WebhookLocation }
  | { readonly type: 'email'; readonly address: string };

export type Route = Destination & {
  readonly name: string;
  readonly match: Match;
  /** What it matches goes on to the later routes too. */
  readonly continue?: boolean;
};

function locationOf(parameter = '', secret?: string): WebhookLocation {
  return secret === undefined ? { store: 'parameter', name: parameter } : { store: 'secret', name: secret };
}

function slackRoute(route: WebhookSettings & Pick<RouteSettings, 'name' | 'match'>): Route {
  const { name, match, webhookParameter = '/patchwatch/slack-webhook', webhookSecret } = route;
  return { name, match, type: 'slack', stored: locationOf(webhookParameter, webhookSecret) };
}

function destinationOf(route: DestinationRouteSettings): Destination {
  const stored = locationOf(route.parameter, route.secret);
  const { type, address = '', endpoint = PAGERDUTY_ENDPOINT } = route;
  if (type === 'email') return { type, address };
  if (type === 'pagerduty') return { type, stored, endpoint };
  if (type === 'webhook') return { type, stored, signing: locationOf(route.signingParameter, route.signingSecret) };
  return { type, stored };
}

export function matchesEverything({ tags, ...keys }: { readonly tags?: unknown }): boolean {
  return [...Object.values<unknown>(keys), ...Object.values(mapping(tags))].every((value) => value === undefined);
}

/** `routes`, then `slack.routes`, and last the route that takes the rest: the user's own, or else the default webhook. */
export function routesOf({ routes = [], slack = {} }: Settings): Route[] {
  const own = routes.map((route): Route => {
    return { name: route.name, match: route.match ?? {}, continue: route.continue, ...destinationOf(route) };
  });
  const rest = own.find((route) => !route.continue && matchesEverything(route.match));
  return [
    ...own.filter((route) => route !== rest),
    ...(slack.routes ?? []).map(slackRoute),
    rest ?? slackRoute({ ...slack, name: DEFAULT_ROUTE, match: {} }),
  ];
}

/** All that the notifier must read to post on a route. */
export function locationsOf(route: Destination): WebhookLocation[] {
  if (route.type === 'email') return [];
  return route.type === 'webhook' ? [route.stored, route.signing] : [route.stored];
}
