import type { Addon, Cluster, ClusterDetails, Fleet, RegionFleet } from '../model/fleet';
import type { Subject } from './checks/check';

export interface ClusterSubject extends Subject {
  readonly cluster: Cluster;
  readonly details: ClusterDetails;
  readonly region: RegionFleet;
}

export interface AddonSubject extends Subject {
  readonly name: string;
  readonly addon: Addon;
  readonly owner: ClusterSubject;
}

/** Every cluster that could be described. The scan itself reports the others. */
export function clustersOf({ account, regions }: Fleet): ClusterSubject[] {
  return regions.flatMap((region) =>
    region.clusters.items.flatMap((cluster) => {
      if (!cluster.details.ok) return [];
      const details = cluster.details.value;
      const location = { account, region: region.region, cluster: cluster.name, resource: 'cluster' };
      return { location, tags: details.tags, provisional: false, cluster, details, region };
    }),
  );
}

/** Likewise every add-on. */
export function addonsOf(fleet: Fleet): AddonSubject[] {
  return clustersOf(fleet).flatMap((owner) =>
    (owner.cluster.addons?.items ?? []).flatMap(({ name, details }) => {
      if (!details.ok) return [];
      const location = { ...owner.location, resource: `addon/${name}` };
      const tags = { ...owner.tags, ...details.value.tags };
      return { location, tags, provisional: false, name, addon: details.value, owner };
    }),
  );
}
