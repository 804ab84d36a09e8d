import {
  DescribeClusterCommand,
  DescribeClusterVersionsCommand,
  DescribeNodegroupCommand,
  EKSClient,
  ListClustersCommand,
  ListFargateProfilesCommand,
  ListNodegroupsCommand,
} from '@aws-sdk/client-eks';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { parseArn } from '../../model/arn';
import { unique } from '../../model/collections';
import type { ClusterDetails, Described, Issue, Named, Nodegroup, VersionSupport } from '../../model/fleet';
import { failure, ok, type Listing, type Read } from '../../model/read';
import { isoDay } from '../../model/time';

export const maxResults = 100;

export function issueOf({ code = 'Unknown', message = '', resourceIds = [] }: Partial<Issue>): Issue {
  return { code, message, resourceIds };
}

/** Deleted between its listing and its description. */
export function isGone({ details }: Named<unknown>): boolean {
  return !details.ok && details.kind === 'absent';
}

/** Describes what a listing names, and leaves out what has gone since. */
export async function describeEach<T>(
  listing: Listing<string>,
  describe: (name: string) => Promise<Read<T>>,
): Promise<Described<T>> {
  const names = unique(listing.items).sort();
  const items = await Promise.all(names.map(async (name) => ({ name, details: await describe(name) })));
  const gone = items.filter(isGone).map(({ name }) => name);
  return { items: items.filter((item) => !isGone(item)), gone, failure: listing.failure };
}

export function listClusters(api: RegionApi): Promise<Listing<string>> {
  return readPages(api, 'eks:ListClusters', async (nextToken, options) => {
    const page = await api.client(EKSClient).send(new ListClustersCommand({ maxResults, nextToken }), options);
    return [page.clusters, page.nextToken];
  });
}

export function describeCluster(api: RegionApi, name: string): Promise<Read<ClusterDetails>> {
  return api.call('eks:DescribeCluster', async (options) => {
    const { cluster = {} } = await api.client(EKSClient).send(new DescribeClusterCommand({ name }), options);
    const { arn, status, createdAt, version, upgradePolicy, computeConfig, remoteNetworkConfig, tags = {} } = cluster;
    return {
      account: parseArn(arn).account,
      status,
      createdAt: createdAt?.toISOString(),
      kubernetesVersion: version,
      upgradePolicy: upgradePolicy?.supportType,
      autoMode: computeConfig?.enabled ? (computeConfig.nodePools ?? []) : undefined,
      // Turning hybrid nodes off leaves an empty list.
      hybrid: remoteNetworkConfig && remoteNetworkConfig.remoteNodeNetworks?.length !== 0,
      ipv6: cluster.kubernetesNetworkConfig?.ipFamily === 'ipv6',
      tags,
    };
  });
}

export function describeNodegroup(
  api: RegionApi,
  clusterName: string,
  nodegroupName: string,
): Promise<Read<Nodegroup>> {
  return api.call('eks:DescribeNodegroup', async (options) => {
    const command = new DescribeNodegroupCommand({ clusterName, nodegroupName });
    const { nodegroup = {} } = await api.client(EKSClient).send(command, options);
    const { id, version } = nodegroup.launchTemplate ?? {};
    const { ec2SshKey: key, sourceSecurityGroups } = nodegroup.remoteAccess ?? {};
    return {
      status: nodegroup.status,
      createdAt: nodegroup.createdAt?.toISOString(),
      kubernetesVersion: nodegroup.version,
      amiType: nodegroup.amiType,
      releaseVersion: nodegroup.releaseVersion,
      launchTemplate: id && version ? { id, version } : undefined,
      autoScalingGroups: nodegroup.resources?.autoScalingGroups?.flatMap(({ name }) => name ?? []),
      remoteAccess: key ? { key, open: !sourceSecurityGroups?.length } : undefined,
      issues: nodegroup.health?.issues?.map(issueOf),
      nodes: nodegroup.scalingConfig?.desiredSize,
      subnets: nodegroup.subnets,
      instanceTypes: nodegroup.instanceTypes,
      capacityType: nodegroup.capacityType,
      labels: Object.keys(nodegroup.labels ?? {}),
      updateStrategy: nodegroup.updateConfig?.updateStrategy,
      maxUnavailable: nodegroup.updateConfig?.maxUnavailable,
      maxUnavailablePercentage: nodegroup.updateConfig?.maxUnavailablePercentage,
      tags: nodegroup.tags ?? {},
    };
  });
}

export async function readNodegroups(api: RegionApi, clusterName: string): Promise<Described<Nodegroup>> {
  const listing = await readPages(api, 'eks:ListNodegroups', async (nextToken, options) => {
    const command = new ListNodegroupsCommand({ clusterName, maxResults, nextToken });
    const page = await api.client(EKSClient).send(command, options);
    return [page.nodegroups, page.nextToken];
  });
  return describeEach(listing, (name) => describeNodegroup(api, clusterName, name));
}

export function listFargateProfiles(api: RegionApi, clusterName: string): Promise<Listing<string>> {
  return readPages(api, 'eks:ListFargateProfiles', async (nextToken, options) => {
    const command = new ListFargateProfilesCommand({ clusterName, maxResults, nextToken });
    const page = await api.client(EKSClient).send(command, options);
    return [page.fargateProfileNames, page.nextToken];
  });
}

async function askCalendar(api: RegionApi): Promise<Read<VersionSupport[]>> {
  const action = 'eks:DescribeClusterVersions';
  const listing = await readPages(api, action, async (nextToken, options) => {
    const command = new DescribeClusterVersionsCommand({ includeAll: true, maxResults, nextToken });
    const page = await api.client(EKSClient).send(command, options);
    return [page.clusterVersions, page.nextToken];
  });
  const versions = listing.items.flatMap(({ clusterVersion: version, versionStatus, ...dates }) =>
    version
      ? {
          version,
          unsupported: versionStatus === 'UNSUPPORTED',
          endOfStandardSupport: dates.endOfStandardSupportDate && isoDay(dates.endOfStandardSupportDate),
          endOfExtendedSupport: dates.endOfExtendedSupportDate && isoDay(dates.endOfExtendedSupportDate),
        }
      : [],
  );
  return listing.failure ?? (versions.length > 0 ? ok(versions) : failure('absent', `${action} listed no versions`));
}

export async function readCalendar(api: RegionApi): Promise<Read<VersionSupport[]> | undefined> {
  const read = async (): Promise<Map<string, Read<VersionSupport[]>>> => new Map([['all', await askCalendar(api)]]);
  return (await api.shared('calendar', { keys: ['all'], read })).get('all');
}
