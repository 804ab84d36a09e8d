/** The AWS provider's EKS resources. */
import { tagsOf, type Found, type Site } from '../../found';
import { asText, field, isBlank, NULL, textOf, type OwnerBlock, type Text, type Value } from '../../value';
import { findInGroup } from '../nodegroup';
import type { Copy } from './instance';
import { moduleSourceOf } from './modules';
import { constantOf } from './syntax';

/** From a registry or from git, the original or a fork, the root module or one of its own. */
export const EKS_MODULE = /(^|[/:])[\w.-]+\/(eks\/aws|terraform-aws-eks(\.git)?)($|[/?])/;

export function ownerOf(value: Value): OwnerBlock | undefined {
  return 'owner' in value ? value.owner : undefined;
}

export function firstSet(args: Value, ...keys: readonly string[]): Value {
  return keys.map((key) => field(args, key)).find((value) => !isBlank(value)) ?? NULL;
}

const identityOf = (value: Value): string | undefined => (value.type === 'unknown' ? value.id : textOf(value));

/** The cluster that `cluster_name` refers to, or else the one of that name in the same module. */
function clusterOf({ args, instance }: Copy): OwnerBlock | undefined {
  const name = field(args, 'cluster_name');
  const owner = ownerOf(name);
  if (owner || identityOf(name) === undefined) return owner;
  for (const block of instance.module.blocks) {
    const type = block.type === 'module' ? moduleSourceOf(block) : block.type === 'resource' && block.labels[0];
    if (!type || !(type === 'aws_eks_cluster' || (EKS_MODULE.test(type) && !type.includes('//modules')))) continue;
    const named = instance
      .copiesOf(block)
      .find((copy) => identityOf(firstSet(copy.args, 'cluster_name', 'name')) === identityOf(name));
    if (named) return { type, args: named.args };
  }
  return undefined;
}

/** The site of something that belongs to a cluster, and that cluster's version. */
export function memberOf(copy: Copy, resource: string): { site: Site; controlPlane?: Text } {
  const owner = clusterOf(copy);
  const cluster = owner?.args ?? NULL;
  const keys = owner?.type === 'aws_eks_cluster' ? ['version'] : ['kubernetes_version', 'cluster_version'];
  const site = {
    at: copy.block.at,
    address: copy.address,
    resource,
    cluster: textOf(field(copy.args, 'cluster_name')) ?? textOf(firstSet(cluster, 'cluster_name', 'name')),
    region: copy.instance.regionOf(copy),
    tags: { ...tagsOf(field(cluster, 'tags')), ...tagsOf(field(copy.args, 'tags')) },
  };
  return { site, controlPlane: asText(firstSet(cluster, ...keys)) };
}

export function clusterSite(copy: Copy): Site {
  const { block, address, args, instance } = copy;
  const cluster = textOf(firstSet(args, 'cluster_name', 'name'));
  return {
    at: block.at,
    address,
    resource: 'cluster',
    cluster,
    region: instance.regionOf(copy),
    tags: tagsOf(field(args, 'tags')),
  };
}

/** Terraform applies no change to an argument under `ignore_changes`, so its literal is only the first value. */
export function holdIgnored(found: Found, { block, args, address }: Copy): void {
  const lifecycle = block.body.get('lifecycle');
  const [settings] = lifecycle?.type === 'tuple' ? lifecycle.items : [];
  const list =
    settings?.type === 'object'
      ? settings.entries.find(([key]) => constantOf(key) === 'ignore_changes')?.[1]
      : undefined;
  const names = (list?.type === 'tuple' ? list.items : [list]).map((item) =>
    item?.type === 'name' ? item.name : constantOf(item),
  );
  for (const key of [...args.entries.keys()].filter((one) => one.endsWith('version'))) {
    const literal = names.includes(key) || names.includes('all') ? asText(field(args, key)) : undefined;
    if (literal)
      found.hold([literal], `${address} has ${key} under ignore_changes, so a new value would change nothing`);
  }
}

export function findInCluster(found: Found, copy: Copy): void {
  const supportType = textOf(field(copy.args, 'upgrade_policy', 'support_type'));
  found.pin('eks-version', field(copy.args, 'version'), clusterSite(copy), { supportType });
}

export function findInNodeGroup(found: Found, copy: Copy): void {
  const { args, key, block } = copy;
  const name = textOf(field(args, 'node_group_name')) ?? key ?? block.labels[1] ?? '';
  const template = ownerOf(firstSet(field(args, 'launch_template'), 'id', 'name'));
  findInGroup(found, {
    ...memberOf(copy, `nodegroup/${name}`),
    version: field(args, 'version'),
    amiType: field(args, 'ami_type'),
    release: field(args, 'release_version'),
    image: field(template?.args ?? NULL, 'image_id'),
    releaseKey: 'release_version',
  });
}

export function findInAddon(found: Found, copy: Copy): void {
  const addon = textOf(field(copy.args, 'addon_name'));
  const { site, controlPlane } = memberOf(copy, `addon/${addon ?? ''}`);
  found.pin('eks-addon', field(copy.args, 'addon_version'), site, { addon, follows: controlPlane });
}
