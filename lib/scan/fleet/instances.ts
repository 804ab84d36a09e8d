import { DescribeInstancesCommand, EC2Client, type Instance as Ec2Instance } from '@aws-sdk/client-ec2';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import type { Tags } from '../../model/finding';
import type { Instance } from '../../model/fleet';
import type { Listing } from '../../model/read';
import { ownerOf } from '../owner';
import { LATEST } from './templates';

/** The SDK parses a page whole, and a real instance is about 10 KB of XML, so the page size bounds that memory. */
export const INSTANCES_A_PAGE = 200;
const EKS_TAGS = ['aws:eks:cluster-name', 'eks:eks-cluster-name', 'eks:cluster-name'];
const KUBERNETES_TAG = 'kubernetes.io/cluster/';
const SYSTEM_TAG = /^(aws:|eks:|karpenter\.|kubernetes\.io\/|k8s\.io\/)/;

/** The cluster that an instance's tags name. EKS's own tags come first, and then a cluster that owns it. */
function clusterOf(tags: Tags): { cluster: string; ofEks: boolean; owned: boolean } | undefined {
  const cluster = EKS_TAGS.map((key) => tags[key]).find(Boolean);
  if (cluster) return { cluster, ofEks: true, owned: true };
  const keys = Object.keys(tags).filter((key) => key.startsWith(KUBERNETES_TAG));
  const key = keys.find((one) => tags[one] === 'owned') ?? keys[0];
  if (key === undefined) return undefined;
  return { cluster: key.slice(KUBERNETES_TAG.length), ofEks: false, owned: tags[key] === 'owned' };
}

function instanceOf(described: Ec2Instance): Instance | undefined {
  const { InstanceId: id = '', ImageId, KeyName, LaunchTime, Operator, Placement, State, Tags = [] } = described;
  const tags: Tags = Object.fromEntries(Tags.map(({ Key = '', Value = '' }) => [Key, Value]));
  const named = clusterOf(tags);
  if (!named) return undefined;
  const { cluster, ofEks, owned } = named;
  const autoScalingGroup = tags['aws:autoscaling:groupName'];
  const nodePool = tags['karpenter.sh/nodepool'] ?? tags['karpenter.sh/provisioner-name'];
  const claims: [Instance['kind'], string | false | undefined][] = [
    ['auto-mode', tags['eks:kubernetes-node-pool-name'] ?? (Operator?.Managed && (nodePool ?? id))],
    ['karpenter', nodePool],
    ['nodegroup', tags['eks:nodegroup-name']],
    ['self-managed', owned && autoScalingGroup],
    ['self-managed', ofEks && id],
  ];
  const [kind, pool] = claims.find((claim): claim is [Instance['kind'], string] => !!claim[1]) ?? ['tagged', id];
  const template = tags['aws:ec2launchtemplate:id'];
  return {
    ...{ id, cluster, kind, pool, autoScalingGroup, ofEks },
    imageId: ImageId,
    zone: Placement?.AvailabilityZone,
    stopped: State?.Name === 'stopped' || State?.Name === 'stopping',
    launchedAt: LaunchTime?.toISOString(),
    nodeClass: tags['karpenter.k8s.aws/ec2nodeclass'],
    template: template ? { id: template, version: tags['aws:ec2launchtemplate:version'] ?? LATEST } : undefined,
    sshKey: KeyName,
    owner: ownerOf(tags),
    tags: Object.fromEntries(Object.entries(tags).filter(([key]) => !SYSTEM_TAG.test(key))),
  };
}

/** One listing serves every cluster of the region. It includes warm pools, and the instances that Auto Mode hides. */
export function listInstances(api: RegionApi): Promise<Listing<Instance>> {
  const input = {
    Filters: [
      { Name: 'tag-key', Values: [...EKS_TAGS, `${KUBERNETES_TAG}*`] },
      { Name: 'instance-state-name', Values: ['pending', 'running', 'stopping', 'stopped'] },
    ],
    IncludeManagedResources: true,
    MaxResults: INSTANCES_A_PAGE,
  };
  return readPages(api, 'ec2:DescribeInstances', async (NextToken, options) => {
    const page = await api.client(EC2Client).send(new DescribeInstancesCommand({ ...input, NextToken }), options);
    const described = page.Reservations?.flatMap(({ Instances = [] }) => Instances);
    // A parsed string can be a slice of its page, and would keep all of that in memory.
    return [structuredClone(described?.flatMap((instance) => instanceOf(instance) ?? [])), page.NextToken];
  });
}
