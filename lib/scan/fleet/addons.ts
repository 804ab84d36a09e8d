import { DescribeAddonCommand, DescribeAddonVersionsCommand, EKSClient, ListAddonsCommand } from '@aws-sdk/client-eks';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import type { Addon, AddonVersion, Named } from '../../model/fleet';
import { ok, type Listing, type Read } from '../../model/read';
import { describeEach, issueOf, maxResults } from './eks';

function describeAddon(api: RegionApi, clusterName: string, addonName: string): Promise<Read<Addon>> {
  return api.call('eks:DescribeAddon', async (options) => {
    const command = new DescribeAddonCommand({ clusterName, addonName });
    const { addon = {} } = await api.client(EKSClient).send(command, options);
    return {
      status: addon.status,
      version: addon.addonVersion,
      roleArn: addon.serviceAccountRoleArn,
      configured: !['', '{}'].includes(addon.configurationValues?.trim() ?? ''),
      issues: addon.health?.issues?.map(issueOf) ?? [],
      tags: addon.tags ?? {},
    };
  });
}

export async function readAddons(api: RegionApi, clusterName: string): Promise<Listing<Named<Addon>>> {
  const listing = await readPages(api, 'eks:ListAddons', async (nextToken, options) => {
    const command = new ListAddonsCommand({ clusterName, maxResults, nextToken });
    const page = await api.client(EKSClient).send(command, options);
    return [page.addons, page.nextToken];
  });
  return describeEach(listing, (name) => describeAddon(api, clusterName, name));
}

async function readVersions(api: RegionApi, addonName: string): Promise<Read<readonly AddonVersion[]>> {
  const listing = await readPages(api, 'eks:DescribeAddonVersions', async (nextToken, options) => {
    const command = new DescribeAddonVersionsCommand({ addonName, maxResults, nextToken });
    const page = await api.client(EKSClient).send(command, options);
    const versions = page.addons
      ?.flatMap(({ addonVersions = [] }) => addonVersions)
      .flatMap(({ addonVersion: version, compatibilities = [] }) => {
        const compatible = compatibilities.flatMap(({ clusterVersion }) => clusterVersion ?? []);
        const defaultFor = compatibilities.flatMap((entry) => (entry.defaultVersion && entry.clusterVersion) || []);
        return version ? { version, compatible, defaultFor } : [];
      });
    return [versions, page.nextToken];
  });
  return listing.failure ?? ok(listing.items);
}

/** One call an add-on serves every cluster and Kubernetes version. Asking by version would fetch the whole Marketplace. */
export function readAddonVersions(
  api: RegionApi,
  names: readonly string[],
): Promise<ReadonlyMap<string, Read<readonly AddonVersion[]>>> {
  return api.shared('add-on versions', {
    keys: names,
    read: async (some) =>
      new Map(await Promise.all(some.map(async (name) => [name, await readVersions(api, name)] as const))),
  });
}
