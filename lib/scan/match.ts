/** A misspelt cluster name must not pass for a healthy fleet. */
import { matchesPattern } from '../config/match';
import { UserError } from '../model/errors';
import type { Fleet } from '../model/fleet';

export function mayMatch({ regions }: Fleet, glob: string): boolean {
  return regions.some(
    ({ clusters: { items, failure } }) => failure !== undefined || items.some(({ name }) => matchesPattern(glob, name)),
  );
}

/** `accounts` counts them in words, for a scan of several. */
export function noMatch(glob: string, regions: readonly string[], accounts?: string): UserError {
  const where = [regions.join(', '), accounts].filter(Boolean).join(' of ');
  const what = accounts === undefined ? 'the name' : 'the name, the account';
  return new UserError(`No cluster in ${where} matches "${glob}". Check ${what} and the region.`);
}

export function requireMatch(fleet: Fleet, cluster: string | readonly string[] = []): void {
  const glob = [cluster].flat().find((one) => !mayMatch(fleet, one));
  if (glob !== undefined)
    throw noMatch(
      glob,
      fleet.regions.map(({ region }) => region),
    );
}
