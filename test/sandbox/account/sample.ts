import { Account } from './model';
import { releasesOf } from './releases';

export const SAMPLE_DATE = new Date('2026-07-20T12:00:00Z');
export const SAMPLE_REGIONS = ['eu-west-1', 'us-east-1'];

/** Four clusters in two regions, as they stand on `SAMPLE_DATE`. */
export function sampleAccount() {
  const account = new Account().publishUpTo(SAMPLE_DATE);
  const bottlerocket = { amiType: 'BOTTLEROCKET_ARM_64', kubernetesVersion: '1.34' };
  account.publish({ ...bottlerocket, releaseVersion: '1.61.0-8ef015e0', date: '2026-06-09' });
  account.publish({ ...bottlerocket, releaseVersion: '1.62.0-49f1c7d2', date: '2026-07-08' });

  const ireland = account.region('eu-west-1');
  const prod = ireland.addCluster('prod', { version: '1.35', tags: { env: 'prod' } });
  for (const zone of 'abc') ireland.subnets.set(`subnet-0${zone}`, { zone: `eu-west-1${zone}`, free: 4000 });
  const launch = { subnets: [...ireland.subnets.keys()], instanceTypes: ['m5.large'] };
  prod.addNodegroup('web', { releaseVersion: '1.35.3-20260415', nodes: 12, ...launch });
  prod.addNodegroup('system', { amiType: 'AL2023_ARM_64_STANDARD', releaseVersion: '1.35.6-20260714' });
  prod.addUpdate('web', { createdAt: '2026-04-16T09:00:00Z' });
  const evicting = {
    code: 'PodEvictionFailure',
    message: 'Reached max retries while trying to evict pods from nodes in node group web',
    resourceIds: ['ip-10-0-1-23.eu-west-1.compute.internal'],
  };
  prod.addUpdate('web', { createdAt: '2026-07-02T09:00:00Z', status: 'Failed', errors: [evicting] });
  const staging = ireland.addCluster('staging', { version: '1.35', tags: { env: 'staging' } });
  staging.addNodegroup('web', { releaseVersion: '1.35.6-20260625', nodes: 2 });
  staging.addNodegroup('batch', { releaseVersion: '1.35.5-20260610', nodes: 4 });
  staging.autoMode = ['general-purpose'];
  for (const cluster of [prod, staging]) {
    cluster.addAddon('coredns', 'v1.13.2-eksbuild.9');
    cluster.addAddon('vpc-cni', 'v1.22.1-eksbuild.1');
  }

  const virginia = account.region('us-east-1');
  const payments = virginia.addCluster('payments', { version: '1.34', tags: { env: 'prod', team: 'payments' } });
  payments.addNodegroup('api', { amiType: bottlerocket.amiType, releaseVersion: '1.62.0-49f1c7d2', nodes: 6 });
  payments.addNodegroup('ledger', {
    amiType: 'CUSTOM',
    releaseVersion: virginia.addImage({ name: 'acme-hardened-1.34-20260605', createdAt: '2026-06-05T09:30:00.000Z' })
      .id,
    launchTemplate: { id: 'lt-0f3c9a1b7d2e45680', version: '7' },
  });
  const spot = releasesOf('AL2023_x86_64_STANDARD', '1.34').findLast(({ date }) => date < '2026-06-01')!;
  payments.addKarpenterNode('spot', virginia.imageId(spot));
  payments.fargateProfiles = ['jobs'];
  const reports = virginia.addCluster('reports', { version: '1.33', tags: { env: 'prod' } });
  reports.addNodegroup('legacy', {
    version: '1.32',
    amiType: 'AL2_x86_64',
    releaseVersion: '1.32.9-20251209',
    nodes: 2,
  });
  reports.addAddon('vpc-cni', 'v1.18.6-eksbuild.1');
  reports.addInsight('Kubelet version skew', 'PASSING');
  reports.addInsight('EKS add-on version compatibility', 'ERROR', {
    reason: 'One or more add-ons are not compatible with the next Kubernetes version.',
    recommendation: 'Update the add-ons before you upgrade the cluster.',
  });
  return account;
}
