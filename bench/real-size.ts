/** The double answers with only the fields that a scan reads. This adds the rest of what AWS sends, since it costs memory. */
import type { Json } from '../test/sandbox/cloud/state';
import type { Hook } from '../test/sandbox/server';
import { xml } from '../test/sandbox/wire';

const TIME = '2026-04-20T08:15:30.000Z';
const ACCOUNT = '111122223333';

let serial = 0;
/** Never the same twice, so that the runtime cannot share the strings. */
const id = (prefix: string) => `${prefix}-${(++serial).toString(16).padStart(17, '0')}`;
const many = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const base64 = (bytes: number) => Buffer.alloc(bytes, id('data')).toString('base64');

function address() {
  const parts = [10, (++serial >> 16) & 255, (serial >> 8) & 255, serial & 255];
  return { privateIpAddress: parts.join('.'), privateDnsName: `ip-${parts.join('-')}.eu-west-1.compute.internal` };
}

const groups = () => many(2, () => ({ groupId: id('sg'), groupName: id('eks-cluster-sg') }));
const disk = (ebs: object) => ({ deviceName: '/dev/xvda', ebs: { deleteOnTermination: true, ...ebs } });
const metadataOptions = {
  state: 'applied',
  httpTokens: 'required',
  httpPutResponseHopLimit: 2,
  httpEndpoint: 'enabled',
};

/** The VPC CNI fills each interface of an m5.xlarge with 15 addresses, and keeps a second one warm. */
function networkInterface(deviceIndex: number) {
  return {
    ...{ networkInterfaceId: id('eni'), subnetId: id('subnet'), vpcId: id('vpc'), description: id('aws-K8S-i') },
    ...{ ownerId: ACCOUNT, status: 'in-use', macAddress: '0a:1b:2c:3d:4e:5f', ...address(), sourceDestCheck: true },
    groupSet: groups(),
    attachment: {
      attachmentId: id('eni-attach'),
      deviceIndex,
      status: 'attached',
      attachTime: TIME,
      networkCardIndex: 0,
    },
    privateIpAddressesSet: many(15, (i) => ({ ...address(), primary: i === 0 })),
    interfaceType: 'interface',
  };
}

function instance() {
  return {
    ...{ ...address(), amiLaunchIndex: 0, launchTime: TIME },
    ...{ monitoring: { state: 'disabled' }, subnetId: id('subnet'), vpcId: id('vpc'), sourceDestCheck: true },
    ...{ groupSet: groups(), architecture: 'x86_64', rootDeviceType: 'ebs', rootDeviceName: '/dev/xvda' },
    blockDeviceMapping: many(3, () => disk({ volumeId: id('vol'), status: 'attached', attachTime: TIME })),
    ...{
      virtualizationType: 'hvm',
      clientToken: id('fleet'),
      hypervisor: 'xen',
      ebsOptimized: false,
      enaSupport: true,
    },
    networkInterfaceSet: many(2, networkInterface),
    iamInstanceProfile: { arn: `arn:aws:iam::${ACCOUNT}:instance-profile/${id('eks')}`, id: id('AIPA') },
    ...{ cpuOptions: { coreCount: 2, threadsPerCore: 2 }, hibernationOptions: { configured: false }, metadataOptions },
    capacityReservationSpecification: { capacityReservationPreference: 'open' },
    ...{ enclaveOptions: { enabled: false }, maintenanceOptions: { autoRecovery: 'default' } },
    ...{ platformDetails: 'Linux/UNIX', usageOperation: 'RunInstances', usageOperationUpdateTime: TIME },
    privateDnsNameOptions: { hostnameType: 'ip-name', enableResourceNameDnsARecord: false },
    ...{ bootMode: 'uefi-preferred', currentInstanceBootMode: 'uefi' },
  };
}

function image() {
  return {
    ...{ imageLocation: id('amazon/amazon-eks-node-al2023-x86_64-standard'), isPublic: true, architecture: 'x86_64' },
    description: `EKS-optimized Kubernetes node based on Amazon Linux 2023, (k8s: 1.35.3, containerd: 2.1.*) ${id('')}`,
    ...{ imageType: 'machine', platformDetails: 'Linux/UNIX', usageOperation: 'RunInstances', deprecationTime: TIME },
    blockDeviceMapping: [
      disk({ snapshotId: id('snap'), volumeSize: 20, volumeType: 'gp3', iops: 3000, throughput: 125 }),
    ],
    ...{ rootDeviceType: 'ebs', rootDeviceName: '/dev/xvda', virtualizationType: 'hvm', hypervisor: 'xen' },
    ...{ sriovNetSupport: 'simple', enaSupport: true, bootMode: 'uefi-preferred', imdsSupport: 'v2.0' },
  };
}

const tags = () => many(12, (i) => ({ key: `k8s.io/cluster-autoscaler/node-template/label/${i}`, value: id('value') }));

function templateData() {
  return {
    userData: base64(2000),
    blockDeviceMappingSet: [disk({ volumeSize: 80, volumeType: 'gp3', encrypted: true })],
    securityGroupIdSet: many(2, () => id('sg')),
    tagSpecificationSet: ['instance', 'volume'].map((resourceType) => ({ resourceType, tagSet: tags() })),
    metadataOptions,
  };
}

/** By action: the text after which to insert, and what. */
const XML: Record<string, [string, () => unknown][]> = {
  'ec2:DescribeInstances': [
    ['</instanceId>', instance],
    ['<tagSet>', tags],
  ],
  'ec2:DescribeImages': [['</imageId>', image]],
  'ec2:DescribeLaunchTemplateVersions': [['<launchTemplateData>', templateData]],
};

const role = () => `arn:aws:iam::${ACCOUNT}:role/${id('eks')}`;
const subnets = () => many(3, () => id('subnet'));

const JSON_BODIES: Record<string, (body: Json) => void> = {
  'eks:DescribeCluster': ({ cluster }) =>
    Object.assign(cluster, {
      ...{ endpoint: `https://${id('')}.gr7.eu-west-1.eks.amazonaws.com`, roleArn: role(), platformVersion: 'eks.9' },
      resourcesVpcConfig: { subnetIds: subnets(), vpcId: id('vpc'), clusterSecurityGroupId: id('sg') },
      identity: { oidc: { issuer: `https://oidc.eks.eu-west-1.amazonaws.com/id/${id('')}` } },
      certificateAuthority: { data: base64(1100) },
    }),
  'eks:DescribeNodegroup': ({ nodegroup }) =>
    Object.assign(nodegroup, {
      ...{ createdAt: 1776672930, modifiedAt: 1776672930, capacityType: 'ON_DEMAND' },
      ...{ nodeRole: role(), updateConfig: { maxUnavailable: 1 } },
      labels: Object.fromEntries(tags().map(({ key, value }) => [key, value])),
    }),
  // EKS lists every version that it has ever offered.
  'eks:DescribeAddonVersions': ({ addons }) =>
    addons[0].addonVersions.push(
      ...many(150, (i) => ({
        addonVersion: `v0.${i}.0-eksbuild.1`,
        ...{ architecture: ['amd64', 'arm64'], computeTypes: ['ec2', 'hybrid'], requiresConfiguration: false },
        compatibilities: many(7, (k) => ({
          clusterVersion: `1.2${k}`,
          platformVersions: ['*'],
          defaultVersion: false,
        })),
      })),
    ),
};

export const realSize: Hook = async ({ action }, _request, next) => {
  const reply = await next();
  if (reply.status !== 200) return reply;
  let { body } = reply;
  for (const [after, more] of XML[action] ?? [])
    body = String(body).replaceAll(after, () => after + xml(more(), 'item'));
  if (JSON_BODIES[action]) {
    const json = JSON.parse(String(body));
    JSON_BODIES[action](json);
    body = JSON.stringify(json);
  }
  return { ...reply, body };
};
