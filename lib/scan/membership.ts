/** Accounts for a region's instances: each is in a pool, or is left out for a reason. */
import { groupBy } from '../model/collections';
import type { Tags } from '../model/finding';
import type { Cluster, Instance, InstancePool, LeftOut, TemplateVersion } from '../model/fleet';
import { valueOf, type Listing } from '../model/read';

type Some = readonly [Instance, ...Instance[]];
type Place = Pick<InstancePool, 'kind' | 'name'> | Pick<LeftOut, 'why'>;

function placesIn({ nodegroups }: Cluster): (instance: Instance) => Place {
  const groups = nodegroups?.items ?? [];
  const listed = new Set([...groups.map(({ name }) => name), ...(nodegroups?.gone ?? [])]);
  const groupOfAsg = new Map<string | undefined, string>(
    groups.flatMap(({ name, details }) => (valueOf(details)?.autoScalingGroups ?? []).map((asg) => [asg, name])),
  );
  return ({ id, kind, pool, autoScalingGroup, stopped }) => {
    // An Auto Scaling group terminates any stopped instance but those of its warm pool.
    if (stopped && autoScalingGroup === undefined) return { why: 'stopped-instances' };
    const group = groupOfAsg.get(autoScalingGroup);
    if (group !== undefined) return { kind: 'nodegroup', name: group };
    if (kind === 'tagged') return { why: 'not-joined' };
    const outlivedGroup = kind === 'nodegroup' && !nodegroups?.failure && !listed.has(pool);
    return outlivedGroup ? { kind: 'self-managed', name: autoScalingGroup ?? id } : { kind, name: pool };
  };
}

function sharedTags(instances: Some): Tags {
  const entries = Object.entries(instances[0].tags);
  return Object.fromEntries(entries.filter(([key, value]) => instances.every(({ tags }) => tags[key] === value)));
}

function sortOut(cluster: Cluster, instances: readonly Instance[]): { pools: InstancePool[]; leftOut: LeftOut[] } {
  const placeOf = placesIn(cluster);
  const newestFirst = instances.toSorted((a, b) => (b.launchedAt ?? '').localeCompare(a.launchedAt ?? ''));
  const places = groupBy(newestFirst, (instance) => Object.values(placeOf(instance)).join('/'));
  const result = { pools: [] as InstancePool[], leftOut: [] as LeftOut[] };
  for (const [, same] of [...places].sort(([a], [b]) => a.localeCompare(b))) {
    const place = placeOf(same[0]);
    if ('why' in place) result.leftOut.push({ ...place, cluster: cluster.name, instances: same.map(({ id }) => id) });
    else result.pools.push({ ...place, instances: same, tags: sharedTags(same) });
  }
  return result;
}

/** The launch template of a self-managed group, at the version that its newest instance came from. */
export function templateOf({ kind, instances: [newest] }: InstancePool): TemplateVersion | undefined {
  return kind === 'self-managed' && newest.autoScalingGroup !== undefined ? newest.template : undefined;
}

function withoutCluster(cluster: string, instances: Some): LeftOut {
  const wasEks = instances.some(({ ofEks, kind }) => ofEks || kind === 'karpenter' || kind === 'nodegroup');
  return { cluster, why: wasEks ? 'deleted-cluster' : 'other-kubernetes', instances: instances.map(({ id }) => id) };
}

/**
 * Gives each cluster its pools. If either listing failed, the scan reports that as a gap, which covers the instances
 * that then have no place: a pool is judged by all of its instances, and only a full listing shows a cluster to be gone.
 */
export function placeInstances(
  clusters: Listing<Cluster>,
  { items, failure }: Listing<Instance>,
): { clusters: Cluster[]; leftOut: Listing<LeftOut> } {
  const byCluster = groupBy(failure ? [] : items, ({ cluster }) => cluster);
  const sorted = clusters.items.map((cluster) => ({ cluster, ...sortOut(cluster, byCluster.get(cluster.name) ?? []) }));
  for (const { name } of clusters.items) byCluster.delete(name);
  const orphans = clusters.failure ? [] : [...byCluster].map(([name, instances]) => withoutCluster(name, instances));
  return {
    clusters: sorted.map(({ cluster, pools }) => ({ ...cluster, pools: { items: pools, failure } })),
    leftOut: { items: [...orphans, ...sorted.flatMap(({ leftOut }) => leftOut)], failure },
  };
}
