import type { Route } from '../../config/routes';
import type { Destination } from './destination';
import { email } from './email/transport';
import { pagerduty } from './pagerduty/transport';
import { slack } from './slack/transport';
import { teams } from './teams/transport';
import { webhook } from './webhook/transport';

const DESTINATIONS: { readonly [Type in Route['type']]: Destination<Type> } = {
  slack,
  teams,
  pagerduty,
  webhook,
  email,
};

export function destinationOf(type: Route['type']): Destination {
  return DESTINATIONS[type];
}
