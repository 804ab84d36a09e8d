/** What the stack and the notifier must agree on about the routes' topics. */
import type { Route } from '../../../config/routes';
import { fingerprint } from '../../alerts/decision';

/** Each has its ARN in the notifier's environment, of which Lambda allows 4 KB. */
export const MOST_EMAIL_ROUTES = 20;

export interface EmailTopic {
  readonly route: string;
  readonly address: string;
  /** Follows the address and not the route's name, so that nobody has to confirm again after a rename. */
  readonly id: string;
  readonly variable: string;
}

export function emailTopics(routes: readonly Route[]): EmailTopic[] {
  const own = routes.filter((route) => route.type === 'email');
  return own.map(({ name, address }, index) => {
    const earlier = own.slice(0, index).filter((other) => other.address === address).length;
    const id = fingerprint(address, earlier).slice(0, 8).toUpperCase();
    return { route: name, address, id, variable: `PATCHWATCH_MAIL_${id}` };
  });
}
