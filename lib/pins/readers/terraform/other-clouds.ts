/** GKE and AKS, as resources or through their vendors' modules. */
import type { Details, Found, Site } from '../../found';
import { asText, field, NULL, textOf, type Text, type Value } from '../../value';
import { firstSet, ownerOf } from './eks';
import { elementsOf } from './functions';
import type { Copy } from './instance';

interface Cloud {
  readonly kind: 'gke-version' | 'aks-version';
  /** The arguments that hold the control plane's version, a pool's version, nested pools, and a pool's cluster. */
  readonly controlPlane: readonly string[];
  readonly pool: readonly string[];
  readonly pools: readonly string[];
  readonly cluster: string;
}

export const GKE: Cloud = {
  kind: 'gke-version',
  controlPlane: ['min_master_version', 'kubernetes_version'],
  pool: ['node_version', 'version'],
  pools: ['node_pool', 'node_pools'],
  cluster: 'cluster',
};

export const AKS: Cloud = {
  kind: 'aks-version',
  controlPlane: ['kubernetes_version'],
  pool: ['orchestrator_version'],
  pools: ['default_node_pool', 'node_pools'],
  cluster: 'kubernetes_cluster_id',
};

function pin(found: Found, { kind }: Cloud, value: Value, site: Site, details: Details): Text | undefined {
  return ['latest', '-'].includes(textOf(value) ?? '') ? undefined : found.pin(kind, value, site, details);
}

function siteOf({ block, address }: Copy, cluster: Value, pool?: Value): Site {
  const resource = pool ? `nodegroup/${textOf(field(pool, 'name')) ?? ''}` : 'cluster';
  return { at: block.at, address, resource, cluster: textOf(firstSet(cluster, 'cluster_name', 'name')) };
}

export function findInCloudCluster(cloud: Cloud, found: Found, copy: Copy): void {
  const { args, block } = copy;
  const supportType = textOf(field(args, 'support_plan'));
  const controlPlane = pin(found, cloud, firstSet(args, ...cloud.controlPlane), siteOf(copy, args), { supportType });
  // A module's `version` is its own.
  pin(found, cloud, firstSet(args, ...cloud.pool.filter((key) => key !== 'version')), siteOf(copy, args), {
    follows: controlPlane,
    supportType,
  });
  const pools = cloud.pools.flatMap((key) => {
    const value = field(args, key);
    const isOne = value.type === 'map' && block.type === 'resource';
    return isOne ? [() => value] : elementsOf(value, block.at).map(([, pool]) => pool);
  });
  const pool = copy.instance.world.pick(pools)?.();
  if (pool)
    pin(found, cloud, firstSet(pool, ...cloud.pool), siteOf(copy, args, pool), { follows: controlPlane, supportType });
}

export function findInCloudPool(cloud: Cloud, found: Found, copy: Copy): void {
  const cluster = ownerOf(field(copy.args, cloud.cluster))?.args ?? NULL;
  const controlPlane = asText(firstSet(cluster, ...cloud.controlPlane));
  pin(found, cloud, firstSet(copy.args, ...cloud.pool), siteOf(copy, cluster, copy.args), {
    follows: controlPlane,
    supportType: textOf(field(cluster, 'support_plan')),
  });
}
