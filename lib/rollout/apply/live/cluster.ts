import { DescribeClusterCommand, EKSClient } from '@aws-sdk/client-eks';
import { indexCluster, type ClusterIndex } from '../../../drain/cluster-index';
import { connect } from '../../../drain/kube/connect';
import { accessTo } from '../../../drain/kube/eks-sign-in';
import { messageOf } from '../../../model/errors';
import { failure, ok, type Read } from '../../../model/read';
import type { Turn } from './turn-context';

/** Signs in afresh each time, since a wave outlasts a token. A private endpoint is tried too: the user may be inside. */
export async function readKubernetes({ session, step }: Turn, signal: AbortSignal): Promise<Read<ClusterIndex>> {
  const { region, cluster: name } = step;
  const api = session.inRegion(region);
  const eks = api.client(EKSClient);
  const described = await api.call('eks:DescribeCluster', (options) =>
    eks.send(new DescribeClusterCommand({ name }), options),
  );
  if (!described.ok) return described;
  try {
    const { server, ca, token } = await accessTo(eks, region, name, described.value.cluster ?? {});
    // Not `readCluster`, which serves the deployment and knows no proxy.
    const cluster = { 'certificate-authority-data': Buffer.from(ca).toString('base64') };
    const read = connect({ name, server, cluster, user: { token } }, (plugin) => plugin());
    return ok(indexCluster(await read(signal)));
  } catch (error) {
    return failure('other', messageOf(error));
  }
}
