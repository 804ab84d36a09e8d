import type { RegionApi, Session } from '../../aws/session';
import { matchesPattern } from '../../config/match';
import type { Pattern } from '../../config/settings';
import { unique } from '../../model/collections';
import type { Cluster, InstancePool, Need, Nodegroup, RegionFleet, TemplateVersion } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { placeInstances, templateOf } from '../membership';
import { readAddons, readAddonVersions } from './addons';
import { describeCluster, isGone, listClusters, listFargateProfiles, readCalendar, readNodegroups } from './eks';
import { readInsights } from './insights';
import { listInstances } from './instances';
import { readRegionReleases } from './lines';
import { readTemplates } from './templates';

export interface RegionQuery {
  readonly needs: ReadonlySet<Need>;
  readonly cluster: Pattern;
  /** Also reads what is recommended for each later Kubernetes version, up to this one. */
  readonly upTo?: string;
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

/** A managed group's template is read for its SSH key, and a self-managed pool's for what sets its image. */
function templatesOf(
  groups: readonly Nodegroup[],
  pools: readonly InstancePool[],
  { needs }: RegionQuery,
): TemplateVersion[] {
  return [
    ...(needs.has('templates') ? groups.flatMap(({ launchTemplate }) => launchTemplate ?? []) : []),
    ...(needs.has('releases') ? pools.flatMap((pool) => templateOf(pool) ?? []) : []),
  ];
}

/** Whatever judges an AMI is read first, so that a scan which runs out of time loses the least. */
export async function readRegion(session: Session, region: string, query: RegionQuery): Promise<RegionFleet> {
  const api = session.inRegion(region);
  const listing = await listClusters(api);
  const isWanted = (name: string): boolean => matchesPattern(query.cluster, name);
  const names = unique(listing.items.filter(isWanted)).sort();
  const needs = (need: Need): boolean => names.length > 0 && query.needs.has(need);
  query.progress({ found: names.length });

  const [calendar, instances, described] = await Promise.all([
    needs('calendar') ? readCalendar(api) : undefined,
    query.needs.has('instances') && (names.length > 0 || !listing.failure) ? listInstances(api) : undefined,
    Promise.all(names.map((name) => readCluster(api, name, query))),
  ]);
  const { clusters: found, leftOut } = instances
    ? placeInstances(
        { items: described.flat(), failure: listing.failure },
        { ...instances, items: instances.items.filter(({ cluster }) => isWanted(cluster)) },
      )
    : { clusters: described.flat(), leftOut: undefined };
  const groups = groupsOf(found);
  const pools = found.flatMap((cluster) => cluster.pools?.items ?? []);
  const toPatch = pools.flatMap((pool) => (pool.kind === 'auto-mode' ? [] : pool.instances));
  const releases = needs('releases')
    ? await readRegionReleases(session, region, groups, toPatch, query.upTo)
    : undefined;

  const [rest, templates] = await Promise.all([
    Promise.all(found.map((cluster) => readRestOfCluster(api, cluster, query))),
    readTemplates(api, templatesOf(groups, pools, query)),
  ]);
  const clusters = rest.flat();
  const addons = clusters.flatMap((cluster) => cluster.addons?.items ?? []).map(({ name }) => name);
  return {
    region,
    clusters: { items: clusters, failure: listing.failure },
    leftOut,
    releases,
    calendar,
    templates,
    addonVersions: needs('addon-versions') ? await readAddonVersions(api, addons) : undefined,
  };
}
