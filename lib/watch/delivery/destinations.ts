import type { Route } from '../../config/routes';
import type { Destination } from './destination';
import { pagerduty } from './pagerduty/transport';
import { slack } from './slack/transport';

export const DESTINATIONS: { readonly [Type in Route['type']]?: Destination<Type> } = {
  slack,
  pagerduty,
};

export function destinationOf(type: Route['type']): Destination | undefined {
  return DESTINATIONS[type];
}
