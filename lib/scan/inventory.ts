import { locationId, type ResourceKind, type Tags } from '../model/finding';
import type { Fleet } from '../model/fleet';
import { valueOf } from '../model/read';
import type { InventoryItem } from '../model/scan';
import { defaultVersion } from './checks/addon-behind';
import { amiAge } from './checks/ami-age';
import { amiBehind } from './checks/ami-behind';
import type { CheckContext } from './checks/check';
import { versionSupport } from './checks/version-support';
import { autoPoolsOf } from './clusters';
import { eachCluster } from './coverage';
import { compareWithRecommended, daysByAge, endOfLifeOf, recommendedFor } from './image-status';
import { partsByPool, poolsOf, type Pool } from './pools';

type Facts = Partial<InventoryItem>;

function lagFacts(pool: Pool, now: Date): Pick<InventoryItem, 'recommended' | 'daysBehind'> {
  const { runs, region } = pool;
  if (!runs.ok) return {};
  if (runs.value.builder !== 'aws') return { daysBehind: daysByAge(runs.value, now) };
  // The last release of a line that has ended is not up to date.
  if (valueOf(endOfLifeOf(runs.value, region.calendar, now))) return {};
  const comparison = valueOf(compareWithRecommended(runs.value, now));
  return { recommended: comparison && recommendedFor(pool, comparison), daysBehind: comparison?.lag.daysBehind };
}

/** A pool is as old as its oldest image, and an image of unknown age may be that one. */
function poolFacts(parts: readonly [Pool, ...Pool[]], { now, policyFor }: CheckContext): Facts {
  const age = ({ daysBehind = Infinity }: Facts): number => daysBehind;
  const facts = parts.map((pool): Facts => {
    const { location, tags, group, kubernetesVersion, current, base } = pool;
    const image = valueOf(pool.runs);
    const check = image && image.builder !== 'aws' ? amiAge.id : amiBehind.id;
    return {
      status: group.status,
      createdAt: group.createdAt,
      kubernetesVersion,
      amiType: group.amiType ?? (image?.builder === 'aws' ? image.line.amiType : undefined),
      current,
      base,
      ...lagFacts(pool, now),
      nodes: group.nodes ?? pool.instances.filter(({ stopped }) => !stopped).length,
      policy: policyFor({ ...location, check, tags, base }),
      tags,
    };
  });
  return facts.reduce((oldest, next) => (age(next) > age(oldest) ? next : oldest));
}

/** Everything that was listed, described or not. */
export function inventoryOf(fleet: Fleet, context: CheckContext): InventoryItem[] {
  const pools = partsByPool(poolsOf(fleet));
  return eachCluster(fleet, (cluster, place, region) => {
    const {
      status,
      createdAt,
      kubernetesVersion,
      upgradePolicy,
      tags: clusterTags = {},
    } = valueOf(cluster.details) ?? {};
    const item = (kind: ResourceKind, name: string | undefined, facts: Facts, own?: Tags): InventoryItem => {
      const location = { ...place, resource: name === undefined ? kind : `${kind}/${name}` };
      const tags = { ...clusterTags, ...own };
      const parts = pools.get(locationId(location));
      const policy = context.policyFor({
        ...location,
        tags,
        check: kind === 'cluster' ? versionSupport.id : undefined,
      });
      return { ...location, kind, ...facts, policy, tags, ...(parts && poolFacts(parts, context)) };
    };
    const { endOfStandardSupport, endOfExtendedSupport } =
      valueOf(region.calendar)?.find(({ version }) => version === kubernetesVersion) ?? {};
    const dates = { endOfStandardSupport, endOfExtendedSupport, upgradePolicy };
    const addons = (cluster.addons?.items ?? []).map(({ name, details }) => {
      const addon = valueOf(details);
      const recommended = defaultVersion(valueOf(region.addonVersions?.get(name)) ?? [], kubernetesVersion ?? '');
      return item('addon', name, { status: addon?.status, current: addon?.version, recommended }, addon?.tags);
    });
    const unmanaged = cluster.pools?.items.filter(({ kind }) => kind === 'karpenter' || kind === 'self-managed');
    return [
      item('cluster', undefined, { status, createdAt, kubernetesVersion, current: kubernetesVersion, ...dates }),
      ...(cluster.nodegroups?.items ?? []).map(({ name }) => item('nodegroup', name, { patchedBy: 'you' })),
      ...(unmanaged ?? []).map(({ kind, name }) => item(kind, name, { patchedBy: 'you' })),
      ...autoPoolsOf(cluster).map(({ name, instances, tags }) =>
        item('auto-mode', name, { patchedBy: 'aws', nodes: instances.length || undefined }, tags),
      ),
      ...(cluster.fargateProfiles?.items ?? []).map((name) => item('fargate', name, { patchedBy: 'aws' })),
      ...addons,
    ];
  });
}
