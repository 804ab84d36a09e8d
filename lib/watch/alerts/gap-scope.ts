/** What a gap in coverage hides. */
import { unique } from '../../model/collections';
import { EVERY, splitResource, type Unchecked } from '../../model/finding';

export type Scope = Pick<Unchecked, 'account' | 'region' | 'cluster' | 'resource' | 'check'>;

/** The reason is no part of it: a denial that turns into a time-out is the same gap. */
export function gapKey({ account, region, cluster, resource, check }: Scope): string {
  return JSON.stringify([account, region, cluster, resource, check]);
}

export const LISTING_GAP = gapKey({ account: EVERY, region: EVERY });

function listingOf(resource: string | undefined): string | undefined {
  return resource && `${splitResource(resource).kind}/*`;
}

/** The keys of this gap and of every wider one in its account that would include it. */
export function coveringKeys({ account, region, cluster, resource, check }: Scope): string[] {
  const places = [
    ...[resource, listingOf(resource), undefined].map((part) => ({ account, region, cluster, resource: part })),
    { account, region },
    { account, region: EVERY },
  ];
  return unique(places.flatMap((place) => [gapKey({ ...place, check }), gapKey(place)]));
}

/** Whether two scopes have any check of any resource in common. */
export function overlaps(a: Scope, b: Scope): boolean {
  const agree = (key: keyof Scope): boolean => a[key] === undefined || b[key] === undefined || a[key] === b[key];
  return (
    agree('account') &&
    (agree('region') || a.region === EVERY || b.region === EVERY) &&
    agree('cluster') &&
    agree('check') &&
    (agree('resource') || a.resource === listingOf(b.resource) || b.resource === listingOf(a.resource))
  );
}
