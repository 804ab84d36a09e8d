import { uniqueBy } from '../model/collections';
import type { ResourceKind, Unchecked } from '../model/finding';
import { lineId, type Cluster, type Fleet, type Named, type RegionFleet } from '../model/fleet';
import type { Failure, Listing } from '../model/read';
import { listingId, type WatchedImage } from '../model/scan';
import { poolsOf } from './pools';

interface Place {
  readonly account: string;
  readonly region: string;
  readonly cluster: string;
}

export function eachCluster<T>(
  { account, regions }: Fleet,
  visit: (cluster: Cluster, place: Place, region: RegionFleet) => T[],
): T[] {
  return regions.flatMap((region) =>
    region.clusters.items.flatMap((cluster) =>
      visit(cluster, { account, region: region.region, cluster: cluster.name }, region),
    ),
  );
}

function listingsOf({
  nodegroups,
  pools,
  addons,
  fargateProfiles,
}: Cluster): [ResourceKind, Listing<unknown> | undefined][] {
  return [
    ['nodegroup', nodegroups],
    ['karpenter', pools],
    ['self-managed', pools],
    ['auto-mode', pools],
    ['addon', addons],
    ['fargate', fargateProfiles],
  ];
}

/** A region without Fargate denies the call, whatever the policy allows. No check judges Fargate, so that is no gap. */
export function hasNoFargate(failure: Failure | undefined): failure is Failure {
  return failure?.kind === 'denied';
}

/** What no check could look at: one item for each region, cluster, listing or resource. */
export function unreadOf(fleet: Fleet): Unchecked[] {
  const regions = fleet.regions.flatMap(({ region, clusters: { failure } }) =>
    failure ? { account: fleet.account, region, reason: failure.reason } : [],
  );
  const within = eachCluster<Unchecked>(fleet, (cluster, place) => {
    if (!cluster.details.ok) return [{ ...place, reason: cluster.details.reason }];
    const { tags } = cluster.details.value;
    const unlisted = listingsOf(cluster).flatMap(([kind, listing]) => {
      // AWS patches Auto Mode's nodes, and the gap for the other instances has the same cause.
      if (kind === 'auto-mode' || (kind === 'fargate' && hasNoFargate(listing?.failure))) return [];
      // Without its node groups, too little of a cluster is known to narrow the gap down.
      const scope = kind === 'nodegroup' ? place : { ...place, resource: `${kind}/*` };
      return listing?.failure ? { ...scope, reason: listing.failure.reason, tags } : [];
    });
    const undescribed = (kind: ResourceKind, listing?: Listing<Named<unknown>>): Unchecked[] =>
      (listing?.items ?? []).flatMap(({ name, details }) =>
        details.ok ? [] : { ...place, resource: `${kind}/${name}`, reason: details.reason, tags },
      );
    return [...unlisted, ...undescribed('nodegroup', cluster.nodegroups), ...undescribed('addon', cluster.addons)];
  });
  return [...regions, ...within];
}

/** The listings that were read to their end. A region's is not among them when only some clusters were wanted. */
export function listedOf(fleet: Fleet, everyCluster: boolean): string[] {
  return [
    ...fleet.regions.flatMap(({ region, clusters }) =>
      everyCluster && !clusters.failure ? listingId({ account: fleet.account, region }) : [],
    ),
    ...eachCluster(fleet, (one, place) =>
      listingsOf(one).flatMap(([kind, listing]) =>
        listing && !listing.failure ? listingId(place, { cluster: place.cluster, kind }) : [],
      ),
    ),
  ];
}

export function watchedImagesOf(fleet: Fleet): WatchedImage[] {
  const images = poolsOf(fleet).flatMap(({ location: { region }, runs }) => {
    if (!runs.ok || runs.value.builder !== 'aws') return [];
    return { region, amiType: runs.value.line.amiType, kubernetesVersion: runs.value.line.kubernetesVersion };
  });
  return uniqueBy(images, (image) => `${image.region}/${lineId(image)}`);
}
