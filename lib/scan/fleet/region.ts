import type { Gateway } from '../../aws/session';
import { matchesPattern } from '../../config/match';
import { unique } from '../../model/collections';
import type { Cluster, Need, Nodegroup, RegionFleet } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { readAddons, readAddonVersions } from './addons';
import { describeCluster, isGone, listClusters, listFargateProfiles, readCalendar, readNodegroups } from './eks';
import { readRegionReleases } from './images';
import { readInsights } from './insights';
import { listNodes, withPools } from './instances';
import { readTemplateKeys } from './templates';

export interface Plan {
  readonly needs: ReadonlySet<Need>;
  /** A glob. */
  readonly cluster: string;
  readonly progress: (change: { found?: number; read?: number }) => void;
}

async function readCluster(gateway: Gateway, name: string, { needs, progress }: Plan): Promise<Cluster[]> {
  const [details, nodegroups] = await Promise.all([
    describeCluster(gateway, name),
    needs.has('nodegroups') ? readNodegroups(gateway, name) : undefined,
  ]);
  progress({ read: 1 });
  const cluster = { name, details, nodegroups };
  return isGone(cluster) || nodegroups?.failure?.kind === 'absent' ? [] : [cluster];
}

async function readRestOfCluster(gateway: Gateway, cluster: Cluster, { needs }: Plan): Promise<Cluster[]> {
  if (!cluster.details.ok) return [cluster];
  const [addons, insights, fargateProfiles] = await Promise.all([
    needs.has('addons') ? readAddons(gateway, cluster.name) : undefined,
    needs.has('insights') ? readInsights(gateway, cluster.name) : undefined,
    needs.has('fargate') ? listFargateProfiles(gateway, cluster.name) : undefined,
  ]);
  const listings = [addons, insights, fargateProfiles].filter((listing) => listing !== undefined);
  const deleted = listings.length > 0 && listings.every(({ failure }) => failure?.kind === 'absent');
  return deleted ? [] : [{ ...cluster, addons, insights, fargateProfiles }];
}

function groupsOf(clusters: readonly Cluster[]): Nodegroup[] {
  return clusters.flatMap(({ nodegroups }) => nodegroups?.items ?? []).flatMap(({ details }) => valueOf(details) ?? []);
}

/** Whatever judges an AMI is read first, so that a scan which runs out of time loses the least. */
export async function readRegion(gateway: Gateway, plan: Plan): Promise<RegionFleet> {
  const listing = await listClusters(gateway);
  const names = unique(listing.items.filter((name) => matchesPattern(plan.cluster, name))).sort();
  const needs = (need: Need): boolean => names.length > 0 && plan.needs.has(need);
  plan.progress({ found: names.length });

  const [calendar, nodes, described] = await Promise.all([
    needs('calendar') ? readCalendar(gateway) : undefined,
    needs('instances') ? listNodes(gateway) : undefined,
    Promise.all(names.map((name) => readCluster(gateway, name, plan))),
  ]);
  const found = nodes ? withPools(described.flat(), nodes) : described.flat();
  const groups = groupsOf(found);
  const images = found.flatMap(({ pools }) => pools?.items ?? []).flatMap((pool) => pool.images.map(({ id }) => id));
  const running = [...groups, ...unique(images).map((releaseVersion) => ({ releaseVersion }))];
  const releases = needs('releases') ? await readRegionReleases(gateway, running) : undefined;

  const [rest, templateKeys] = await Promise.all([
    Promise.all(found.map((cluster) => readRestOfCluster(gateway, cluster, plan))),
    needs('templates') ? readTemplateKeys(gateway, groups) : undefined,
  ]);
  const clusters = rest.flat();
  const addons = clusters.flatMap((cluster) => cluster.addons?.items ?? []).map(({ name }) => name);
  return {
    region: gateway.region,
    clusters: { items: clusters, failure: listing.failure },
    releases,
    calendar,
    templateKeys,
    addonVersions: needs('addon-versions') ? await readAddonVersions(gateway, addons) : undefined,
  };
}
