import { DescribeInstancesCommand, EC2Client, type Instance } from '@aws-sdk/client-ec2';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { groupBy } from '../../model/collections';
import type { Tags } from '../../model/finding';
import type { Cluster, InstancePool } from '../../model/fleet';
import { valueOf, type Listing } from '../../model/read';

/** The SDK parses a page whole, and a real instance is about 10 KB of XML, so the page size bounds that memory. */
const INSTANCES_A_PAGE = 200;
const CLUSTER_TAGS = ['aws:eks:cluster-name', 'eks:eks-cluster-name'];
const OWNER_TAG = 'kubernetes.io/cluster/';
const SYSTEM_TAG = /^(aws:|eks:|karpenter\.|kubernetes\.io\/|k8s\.io\/)/;

interface Node extends Omit<InstancePool, 'images'> {
  readonly cluster: string;
  readonly imageId: string;
}

/** Nothing for an instance of a managed node group or of Auto Mode, or one that only carries a cluster's tag. */
function nodeOf({ InstanceId, ImageId: imageId, KeyName: sshKey, Operator, Tags = [] }: Instance): Node | undefined {
  const all = new Map(Tags.map(({ Key = '', Value = '' }) => [Key, Value]));
  if (Operator?.Managed || all.has('eks:nodegroup-name') || all.has('eks:kubernetes-node-pool-name')) return undefined;
  const nodePool = all.get('karpenter.sh/nodepool') ?? all.get('karpenter.sh/provisioner-name');
  const pool = nodePool ?? all.get('aws:autoscaling:groupName');
  // People copy this tag to bastions and the like, so alone it proves nothing.
  const owner = pool && [...all].find(([key, value]) => key.startsWith(OWNER_TAG) && value === 'owned')?.[0];
  const cluster = CLUSTER_TAGS.map((key) => all.get(key)).find(Boolean) ?? owner?.slice(OWNER_TAG.length);
  const name = pool ?? InstanceId;
  if (!cluster || !name || !imageId) return undefined;
  return {
    cluster,
    kind: nodePool ? 'karpenter' : 'self-managed',
    name,
    imageId,
    imageSetBy: all.get(nodePool ? 'karpenter.k8s.aws/ec2nodeclass' : 'aws:ec2launchtemplate:id'),
    standalone: pool === undefined,
    sshKey,
    tags: Object.fromEntries([...all].filter(([key]) => !SYSTEM_TAG.test(key))),
  };
}

/** One listing serves every cluster of the region. EC2 has no filter that leaves the managed instances out. */
export function listNodes(api: RegionApi): Promise<Listing<Node>> {
  const Filters = [
    { Name: 'tag-key', Values: [...CLUSTER_TAGS, `${OWNER_TAG}*`] },
    { Name: 'instance-state-name', Values: ['pending', 'running'] },
  ];
  return readPages(api, 'ec2:DescribeInstances', async (NextToken, options) => {
    const command = new DescribeInstancesCommand({ Filters, MaxResults: INSTANCES_A_PAGE, NextToken });
    const page = await api.client(EC2Client).send(command, options);
    const instances = page.Reservations?.flatMap(({ Instances = [] }) => Instances);
    return [instances?.flatMap((instance) => nodeOf(instance) ?? []), page.NextToken];
  });
}

function sharedTags(nodes: readonly [Node, ...Node[]]): Tags {
  const entries = Object.entries(nodes[0].tags);
  return Object.fromEntries(entries.filter(([key, value]) => nodes.every(({ tags }) => tags[key] === value)));
}

function poolOf(nodes: readonly [Node, ...Node[]]): InstancePool {
  const [{ kind, name, imageSetBy, standalone }] = nodes;
  const images = [...groupBy(nodes, ({ imageId }) => imageId)].map(([id, same]) => ({ id, nodes: same.length }));
  return {
    kind,
    name,
    images: images.sort((a, b) => a.id.localeCompare(b.id)),
    imageSetBy: nodes.every((node) => node.imageSetBy === imageSetBy) ? imageSetBy : undefined,
    standalone,
    sshKey: nodes.find(({ sshKey }) => sshKey)?.sshKey,
    tags: sharedTags(nodes),
  };
}

/** Gives each cluster its Karpenter and self-managed pools. */
export function withPools(clusters: readonly Cluster[], { items, failure }: Listing<Node>): Cluster[] {
  const byCluster = groupBy(failure ? [] : items, ({ cluster }) => cluster);
  return clusters.map((cluster) => {
    // A second proof beside the tag, so that no instance of a managed group counts twice.
    const managed = new Set(
      cluster.nodegroups?.items.flatMap(({ details }) => valueOf(details)?.autoScalingGroups ?? []),
    );
    const nodes = byCluster.get(cluster.name)?.filter(({ kind, name }) => kind === 'karpenter' || !managed.has(name));
    const pools = [...groupBy(nodes ?? [], ({ kind, name }) => `${kind}/${name}`)].sort(([a], [b]) =>
      a.localeCompare(b),
    );
    return { ...cluster, pools: { items: pools.map(([, same]) => poolOf(same)), failure } };
  });
}
