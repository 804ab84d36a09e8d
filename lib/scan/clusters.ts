import type { Tags } from '../model/finding';
import type { Addon, Cluster, ClusterDetails, Fleet, Instance, RegionFleet } from '../model/fleet';
import { valueOf } from '../model/read';
import type { Subject } from './checks/check';
import { ownerOf } from './owner';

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
      const launch = { owner: ownerOf(details.tags) };
      return { location, tags: details.tags, provisional: false, launch, cluster, details, region };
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
      const launch = { owner: ownerOf(details.value.tags) };
      return { location, tags, provisional: false, launch, name, addon: details.value, owner };
    }),
  );
}

interface AutoPool {
  readonly name: string;
  readonly instances: readonly Instance[];
  readonly tags?: Tags;
}

/** EKS names only the built-in node pools of Auto Mode, and EC2 only those that have nodes. There may be neither. */
export function autoPoolsOf({ details, pools }: Cluster): AutoPool[] {
  const builtIn = valueOf(details)?.autoMode;
  const running = (pools?.items ?? []).filter(({ kind }) => kind === 'auto-mode');
  const named = builtIn?.length === 0 && running.length === 0 ? ['custom'] : (builtIn ?? []);
  const empty = named.filter((name) => !running.some((pool) => pool.name === name));
  return [...running, ...empty.map((name) => ({ name, instances: [] }))];
}
