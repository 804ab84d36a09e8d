import type { Call, Request } from '../server';
import { AwsError, jsonCall } from '../wire';
import { uuidOf, type Insight } from './cluster';
import type { Account, Region } from './model';
import { pageOf } from './paging';
import { CALENDAR } from './releases';

const ID = 'a8c75f2f-df78-a72f-4063-4b69af3de5b1';
const epoch = (day?: string) => day && Date.parse(day) / 1000;

export const autoScalingGroupOf = (cluster: string, nodegroup: string) => `eks-${nodegroup}-${cluster}-${ID}`;

function found<T>(value: T | undefined, what: string) {
  if (value === undefined) throw new AwsError(404, 'ResourceNotFoundException', `No ${what}.`);
  return value;
}

function calendarOf(account: Account, includeAll: boolean) {
  const { today } = account.publisher ?? account;
  const versions = CALENDAR.filter(({ released }) => released <= today).map((entry) => {
    const paid = entry.endOfStandard <= today ? 'EXTENDED_SUPPORT' : 'STANDARD_SUPPORT';
    return {
      clusterVersion: entry.version,
      releaseDate: epoch(entry.released),
      endOfStandardSupportDate: epoch(entry.endOfStandard),
      endOfExtendedSupportDate: epoch(entry.endOfExtended),
      versionStatus: entry.endOfExtended <= today ? 'UNSUPPORTED' : paid,
    };
  });
  return versions.filter((entry) => includeAll || entry.versionStatus !== 'UNSUPPORTED');
}

function addonVersionsOf({ addonCatalogue }: Account, only: string | null) {
  return [...addonCatalogue]
    .filter(([name]) => only === null || name === only)
    .map(([addonName, releases]) => ({
      addonName,
      addonVersions: releases.map(({ version, compatible, defaultFor }) => ({
        addonVersion: version,
        compatibilities: compatible.map((k) => ({ clusterVersion: k, defaultVersion: defaultFor.includes(k) })),
      })),
    }));
}

function insightSummary({ name, category, status, reason }: Insight) {
  return { id: uuidOf(name), name, category, insightStatus: { status, reason } };
}

export function eks({ url, method, body }: Request, region: Region, account: Account): Call {
  const [root, clusterName, child, childName] = url.pathname.split('/').slice(1).map(decodeURIComponent);
  const input = method === 'POST' ? JSON.parse(body.toString() || '{}') : Object.fromEntries(url.searchParams);
  const arn = (resource: string) => `arn:aws:eks:${region.name}:${account.id}:${resource}`;
  const clusterArn = arn(`cluster/${clusterName}`);
  const groupArn = (name: string) => arn(`nodegroup/${clusterName}/${name}/${ID}`);
  const cluster = () => found(region.clusters.get(clusterName), `cluster found for name: ${clusterName}`);
  const group = (name: string) => found(cluster().nodegroups.get(name), `node group found for name: ${name}`);
  const list = (operation: string, resource: string, key: string, all: () => unknown[]) =>
    jsonCall(`eks:${operation}`, [resource], () => {
      const size = Number(input.maxResults ?? 100);
      if (size < 1 || size > 100) throw new AwsError(400, 'InvalidParameterException', 'maxResults must be 1 to 100');
      const { items, nextToken } = pageOf(all(), input.nextToken, size);
      return { [key]: items, nextToken };
    });

  const path = root === 'clusters' ? [root, clusterName && '*', child, childName && '*'] : [root, clusterName];
  switch (`${method} ${path.filter(Boolean).join('/')}`) {
    case 'GET cluster-versions':
      return list('DescribeClusterVersions', '*', 'clusterVersions', () =>
        calendarOf(account, input.includeAll === 'true'),
      );
    case 'GET addons/supported-versions':
      return list('DescribeAddonVersions', '*', 'addons', () => addonVersionsOf(account, input.addonName ?? null));
    case 'GET clusters':
      return list('ListClusters', '*', 'clusters', () => [...region.clusters.keys()]);
    case 'GET clusters/*':
      return jsonCall('eks:DescribeCluster', [clusterArn], () => {
        const { name, status, createdAt, version, tags, supportType, autoMode, hybrid, ipFamily } = cluster();
        const remoteNetworkConfig = { remoteNodeNetworks: hybrid ? [{ cidrs: ['10.80.0.0/16'] }] : [] };
        const computeConfig = { enabled: autoMode !== undefined, nodePools: autoMode };
        return {
          cluster: {
            name,
            arn: clusterArn,
            kubernetesNetworkConfig: { ipFamily },
            createdAt: epoch(createdAt),
            status,
            version,
            tags,
            upgradePolicy: { supportType },
            computeConfig,
            remoteNetworkConfig,
          },
        };
      });
    case 'GET clusters/*/node-groups':
      return list('ListNodegroups', clusterArn, 'nodegroups', () => [...cluster().nodegroups.keys()]);
    case 'GET clusters/*/node-groups/*':
      return jsonCall('eks:DescribeNodegroup', [groupArn(childName)], () => {
        const { name, nodes, issues, ...rest } = group(childName);
        return {
          nodegroup: {
            ...rest,
            createdAt: epoch(rest.createdAt),
            updates: undefined,
            nodegroupName: name,
            nodegroupArn: groupArn(name),
            clusterName,
            scalingConfig: { minSize: 0, maxSize: Math.max(1, nodes), desiredSize: nodes },
            resources: { autoScalingGroups: [{ name: autoScalingGroupOf(clusterName, name) }] },
            health: { issues },
          },
        };
      });
    case 'GET clusters/*/updates':
      // In the order of their ids, which says nothing of their age.
      return list('ListUpdates', groupArn(input.nodegroupName), 'updateIds', () =>
        group(input.nodegroupName)
          .updates.map(({ id }) => id)
          .sort(),
      );
    case 'GET clusters/*/updates/*':
      return jsonCall('eks:DescribeUpdate', [groupArn(input.nodegroupName)], () => {
        const match = group(input.nodegroupName).updates.find(({ id }) => id === childName);
        const update = found(match, `update found for ID: ${childName}`);
        const errors = update.errors.map(({ code, message, resourceIds }) => ({
          errorCode: code,
          errorMessage: message,
          resourceIds,
        }));
        return { update: { ...update, createdAt: epoch(update.createdAt), errors } };
      });
    case 'GET clusters/*/addons':
      return list('ListAddons', clusterArn, 'addons', () => [...cluster().addons.keys()]);
    case 'GET clusters/*/addons/*':
      return jsonCall('eks:DescribeAddon', [arn(`addon/${clusterName}/${childName}/${ID}`)], () => {
        const { name, version, issues, ...rest } = found(cluster().addons.get(childName), `addon: ${childName}`);
        return { addon: { addonName: name, clusterName, addonVersion: version, health: { issues }, ...rest } };
      });
    case 'GET clusters/*/fargate-profiles':
      return list('ListFargateProfiles', clusterArn, 'fargateProfileNames', () => cluster().fargateProfiles);
    case 'POST clusters/*/insights':
      return list('ListInsights', clusterArn, 'insights', () =>
        cluster()
          .insights.filter(({ category }) => input.filter?.categories?.includes(category) ?? true)
          .map(insightSummary),
      );
    case 'GET clusters/*/insights/*':
      return jsonCall('eks:DescribeInsight', [clusterArn], () => {
        const match = cluster().insights.find(({ name }) => uuidOf(name) === childName);
        const insight = found(match, `insight: ${childName}`);
        const { status, recommendation } = insight;
        const resources = insight.resources.map((uri) => ({ kubernetesResourceUri: uri, insightStatus: { status } }));
        return { insight: { ...insightSummary(insight), recommendation, resources } };
      });
    default:
      throw new Error(`The sandbox has no EKS operation for ${method} ${url.pathname}`);
  }
}
