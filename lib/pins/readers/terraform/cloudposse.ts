/** Cloud Posse's EKS modules. They take an optional value as a list of at most one. */
import type { Found } from '../../found';
import { field, isOpaque, NULL, textOf, writtenAt, type Value } from '../../value';
import { findInGroup } from '../nodegroup';
import { clusterSite, memberOf } from './eks';
import { elementsOf } from './functions';
import type { Copy } from './instance';

export const CLOUD_POSSE_CLUSTER = /cloudposse\/(eks-cluster\/aws|terraform-aws-eks-cluster)\b/;
export const CLOUD_POSSE_GROUP = /cloudposse\/(eks-node-group\/aws|terraform-aws-eks-node-group)\b/;

export function findInCloudPosseCluster(found: Found, copy: Copy): void {
  const { args, block, instance } = copy;
  // Its `name` is only one part of the cluster's.
  const site = { ...clusterSite(copy), cluster: undefined };
  const supportType = textOf(field(args, 'upgrade_policy', 'support_type'));
  const follows = found.pin('eks-version', field(args, 'kubernetes_version'), site, { supportType });
  const entry = instance.world.pick(elementsOf(field(args, 'addons'), block.at))?.[1]() ?? NULL;
  const addon = textOf(field(entry, 'addon_name'));
  const inside = {
    ...site,
    at: writtenAt(entry) ?? site.at,
    address: `${site.address}.addons["${addon ?? '*'}"]`,
    resource: `addon/${addon ?? ''}`,
  };
  found.pin('eks-addon', field(entry, 'addon_version'), inside, { addon, follows });
}

export function findInCloudPosseGroup(found: Found, copy: Copy): void {
  const optional = (key: string): Value => {
    const value = field(copy.args, key);
    return value.type === 'list' ? (value.items[0]?.() ?? NULL) : value;
  };
  const release = optional('ami_release_version');
  findInGroup(found, {
    ...memberOf(copy, `nodegroup/${copy.block.labels.join()}`),
    version: optional('kubernetes_version'),
    amiType: optional('ami_type'),
    // The module takes a Bottlerocket version without its commit, which EKS would not. The sweep lists it.
    release: !isOpaque(release) && /^[\d.]+$/.test(textOf(release) ?? '') ? NULL : release,
    image: optional('ami_image_id'),
    releaseKey: 'ami_release_version',
    floats: true,
  });
}
