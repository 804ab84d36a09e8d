import { DescribeClusterCommand, EKSClient, type Cluster } from '@aws-sdk/client-eks';
import { SignatureV4 } from '@smithy/signature-v4';
import { openClient } from '../../aws/client';
import { UserError } from '../../model/errors';
import { partitionOf } from '../../model/partition';
import type { ClusterAccess } from './live';

/** A presigned STS URL that names the cluster. We never call it: EKS does, to learn who we are. */
async function tokenFor(eks: EKSClient, region: string, cluster: string): Promise<string> {
  const hostname = `sts.${region}.${partitionOf(region).domain}`;
  const { credentials, sha256 } = eks.config;
  const signer = new SignatureV4({ service: 'sts', region, credentials, sha256 });
  const { query = {} } = await signer.presign(
    {
      method: 'GET',
      protocol: 'https:',
      hostname,
      path: '/',
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host: hostname, 'x-k8s-aws-id': cluster },
    },
    { expiresIn: 60 },
  );
  const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return `k8s-aws-v1.${Buffer.from(`https://${hostname}/?${search.join('&')}`).toString('base64url')}`;
}

/** The way into a described cluster, as whoever `eks` signs for. EKS accepts the token for 15 minutes. */
export async function accessTo(eks: EKSClient, region: string, name: string, cluster: Cluster): Promise<ClusterAccess> {
  const { endpoint, certificateAuthority } = cluster;
  if (!endpoint || !certificateAuthority?.data) throw new UserError('the cluster has no endpoint yet');
  const ca = Buffer.from(certificateAuthority.data, 'base64');
  return { server: endpoint, ca, token: await tokenFor(eks, region, name) };
}

/** The way into a cluster as this function's role. Refuses at once where a call could only time out. */
export async function signIn(region: string, name: string, abortSignal: AbortSignal): Promise<ClusterAccess> {
  const eks = openClient(EKSClient, { region });
  try {
    const { cluster = {} } = await eks.send(new DescribeClusterCommand({ name }), { abortSignal });
    const { resourcesVpcConfig: network = {} } = cluster;
    if (network.endpointPublicAccess === false) throw new UserError("the cluster's endpoint is private");
    if (network.publicAccessCidrs?.length && !network.publicAccessCidrs.includes('0.0.0.0/0')) {
      throw new UserError("the cluster's endpoint admits only some addresses");
    }
    return await accessTo(eks, region, name, cluster);
  } finally {
    eks.destroy();
  }
}
