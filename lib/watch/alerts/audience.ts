/** Which routes a finding or a gap is for. */
import type { Config } from '../../config/config';
import { routesFor, type Matchable } from '../../config/match';
import { unique } from '../../model/collections';
import type { Unchecked } from '../../model/finding';
import type { Severity } from '../../model/severity';
import type { OpenFinding } from './findings';
import { renamedRoutes, type Routing } from './routes';

export const ALERTING: readonly Severity[] = ['warning', 'critical'];

/** A gap as routes see it. */
export function gapSubject(gap: Matchable): Matchable {
  return { ...gap, severity: 'warning' };
}

export function gapRoutes(config: Config, gap: Unchecked): string[] {
  return routesFor(config, gapSubject(gap));
}

/** The routes that would take an alert about this, at one severity or another. */
export function possibleRoutes(config: Config, subject: Matchable): string[] {
  return unique(ALERTING.flatMap((severity) => routesFor(config, { ...subject, severity })));
}

/** The routes whose digests list a finding: those that take it, and those that heard of it at another severity. */
export function digestRoutes({ finding, announced }: OpenFinding, routing: Routing): string[] {
  const takers = routesFor(routing.config, finding);
  const others = renamedRoutes(routing, announced?.routes, finding).filter((route) => !takers.includes(route));
  return [...takers, ...others.filter((route) => possibleRoutes(routing.config, finding).includes(route))];
}
