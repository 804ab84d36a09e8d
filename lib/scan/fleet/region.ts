import type { RegionApi } from '../../aws/session';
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

export interface RegionQuery {
  readonly needs: ReadonlySet<Need>;
  /** A glob. */
  readonly cluster: string;
  readonly progress: (change: { found?: number; read?: number }) => void;
}

async function readCluster(api: RegionApi, name: string, { needs, progress }: RegionQuery): Promise<Cluster[]> {
  const [details, nodegroups] = await Promise.all([
    describeCluster(api, name),
    needs.has('nodegroups') ? readNodegroups(api, name) : undefined,
  ]);
  progress({ read: 1 });
  const cluster = { name, details, nodegroups };
  return isGone(cluster) || nodegroups?.failure?.kind === 'absent' ? [] : [cluster];
}

async function readRestOfCluster(api: RegionApi, cluster: Cluster, { needs }: RegionQuery): Promise<Cluster[]> {
  if (!cluster.details.ok) return [cluster];
  const [addons, insights, fargateProfiles] = await Promise.all([
    needs.has('addons') ? readAddons(api, cluster.name) : undefined,
    needs.has('insights') ? readInsights(api, cluster.name) : undefined,
    needs.has('fargate') ? listFargateProfiles(api, cluster.name) : undefined,
  ]);
  const listings = [addons, insights, fargateProfiles].filter((listing) => listing !== undefined);
  const deleted = listings.length > 0 && listings.every(({ failure }) => failure?.kind === 'absent');
  return deleted ? [] : [{ ...cluster, addons, insights, fargateProfiles }];
}

function groupsOf(clusters: readonly Cluster[]): Nodegroup[] {
  return clusters.flatMap(({ nodegroups }) => nodegroups?.items ?? []).flatMap(({ details }) => valueOf(details) ?? []);
}

/** Whatever judges an AMI is read first, so that a scan which runs out of time loses the least. */
export async function readRegion(api: RegionApi, query: RegionQuery): Promise<RegionFleet> {
  const listing = await listClusters(api);
  const names = unique(listing.items.filter((name) => matchesPattern(query.cluster, name))).sort();
  const needs = (need: Need): boolean => names.length > 0 && query.needs.has(need);
  query.progress({ found: names.length });

  const [calendar, nodes, described] = await Promise.all([
    needs('calendar') ? readCalendar(api) : undefined,
    needs('instances') ? listNodes(api) : undefined,
    Promise.all(names.map((name) => readCluster(api, name, query))),
  ]);
  const found = nodes ? withPools(described.flat(), nodes) : described.flat();
  const groups = groupsOf(found);
  const images = found.flatMap(({ pools }) => pools?.items ?? []).flatMap((pool) => pool.images.map(({ id }) => id));
  const running = [...groups, ...unique(images).map((releaseVersion) => ({ releaseVersion }))];
  const releases = needs('releases') ? await readRegionReleases(api, running) : undefined;

  const [rest, templateKeys] = await Promise.all([
    Promise.all(found.map((cluster) => readRestOfCluster(api, cluster, query))),
    needs('templates') ? readTemplateKeys(api, groups) : undefined,
  ]);
  const clusters = rest.flat();
  const addons = clusters.flatMap((cluster) => cluster.addons?.items ?? []).map(({ name }) => name);
  return {
    region: api.region,
    clusters: { items: clusters, failure: listing.failure },
    releases,
    calendar,
    templateKeys,
    addonVersions: needs('addon-versions') ? await readAddonVersions(api, addons) : undefined,
  };
}
