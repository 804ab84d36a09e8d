import type { Call, Request } from '../server';
import { AwsError, queryCall, queryInput } from '../wire';
import type { Cluster, Instance, Nodegroup } from './cluster';
import { autoScalingGroupOf } from './eks';
import type { Account, Image, Region, TemplateData } from './model';
import { pageOf } from './paging';

function listOf(input: URLSearchParams, prefix: string) {
  const values: string[] = [];
  while (input.has(`${prefix}.${values.length + 1}`)) values.push(input.get(`${prefix}.${values.length + 1}`)!);
  return values;
}

/** The items that pass every filter of the request. */
function filtered<T>(items: T[], input: URLSearchParams, fields: Record<string, (item: T) => string[]>) {
  for (let i = 1; input.has(`Filter.${i}.Name`); i++) {
    const field = fields[input.get(`Filter.${i}.Name`)!];
    const values = listOf(input, `Filter.${i}.Value`);
    if (values.length > 200)
      throw new AwsError(400, 'FilterLimitExceeded', 'The maximum number of filter values is 200');
    const pattern = new RegExp(`^(${values.map((v) => v.replaceAll('.', '\\.').replaceAll('*', '.*')).join('|')})$`);
    items = items.filter((item) => field(item).some((value) => pattern.test(value)));
  }
  return items;
}

function metadataOf({ id, name, owner, ownerAlias, createdAt }: Image) {
  return { imageId: id, name, imageOwnerId: owner, imageOwnerAlias: ownerAlias, creationDate: createdAt };
}

/** The account's own, and those that AWS has published. */
function imagesIn(region: Region, account: Account) {
  const published = account.publisher ? [...account.publicRegion(region.name).images.values()] : [];
  return [...region.images.values(), ...published.filter(({ id, ownerAlias }) => ownerAlias && !region.images.has(id))];
}

function describeImages(input: URLSearchParams, region: Region, account: Account) {
  const isAllowed = (image: Image) => image.owner === account.id || (account.allowsImage?.(image) ?? true);
  let images = imagesIn(region, account).filter((image) => !image.withdrawn && isAllowed(image));
  const owners = listOf(input, 'Owner');
  if (owners.length > 0)
    images = images.filter((image) => owners.some((o) => o === image.owner || o === image.ownerAlias));
  if (input.get('IncludeDeprecated') !== 'true') images = images.filter((i) => !i.deprecated || i.owner === account.id);
  if (input.has('ImageId.1')) throw new Error('The sandbox finds images by filter only');
  images = filtered(images, input, { 'image-id': ({ id }) => [id], name: ({ name }) => [name] });
  // EC2 promises no order.
  images.sort((a, b) => (a.id < b.id ? -1 : 1));
  const { items, nextToken } = pageOf(images, input.get('NextToken'), Number(input.get('MaxResults') ?? Infinity));
  const imagesSet = items.map((image) => ({
    ...metadataOf(image),
    sourceImageId: image.source?.id,
    sourceImageRegion: image.source && (image.source.region ?? region.name),
    imageState: 'available',
    imageAllowed: account.allowsImage && true,
  }));
  return { imagesSet, nextToken };
}

/** The image of a release that was never published does not exist either. */
function declaredImage({ amiType, version: kubernetesVersion, releaseVersion = '' }: Nodegroup, region: Region) {
  return releaseVersion.startsWith('ami-')
    ? releaseVersion
    : region.imageId({ amiType, kubernetesVersion, releaseVersion });
}

function instancesIn(region: Region) {
  const ofCluster = ({ name: cluster, nodegroups, instances }: Cluster): Instance[] => {
    const managed = [...nodegroups.values()].flatMap((group) => {
      const tags = {
        'aws:eks:cluster-name': cluster,
        'aws:autoscaling:groupName': autoScalingGroupOf(cluster, group.name),
        'eks:cluster-name': cluster,
        'eks:nodegroup-name': group.name,
        [`kubernetes.io/cluster/${cluster}`]: 'owned',
      };
      const { subnets = [], instanceTypes, capacityType } = group;
      const [imageId, lifecycle] = [declaredImage(group, region), capacityType === 'SPOT' ? 'spot' : undefined];
      return Array.from({ length: group.nodes }, (_, i) => {
        const zone = region.subnets.get(subnets[i % subnets.length])?.zone;
        return { imageId, type: instanceTypes?.[0], zone, lifecycle, tags };
      });
    });
    return [...managed, ...instances];
  };
  return [...region.clusters.values(), ...region.deletedClusters]
    .flatMap(ofCluster)
    .concat(region.otherInstances)
    .map((instance, i) => ({ id: `i-${i.toString(16).padStart(17, '0')}`, state: 'running', ...instance }));
}

function describeInstances(input: URLSearchParams, region: Region) {
  const shown = instancesIn(region).filter(
    ({ managed }) => !managed || input.get('IncludeManagedResources') === 'true',
  );
  const all = filtered(shown, input, {
    'tag-key': ({ tags }) => Object.keys(tags),
    'instance-state-name': ({ state }) => [state],
  });
  const size = Number(input.get('MaxResults') ?? 1000);
  if (size < 5 || size > 1000) throw new AwsError(400, 'InvalidParameterValue', 'MaxResults must be 5 to 1000');
  const { items, nextToken } = pageOf(all, input.get('NextToken'), size);
  const instancesSet = items.map(({ id, imageId, keyName, state, launchedAt, managed = false, tags, ...more }) => ({
    instanceId: id,
    imageId,
    keyName,
    instanceType: more.type ?? 'm5.large',
    instanceLifecycle: more.lifecycle,
    placement: { availabilityZone: more.zone },
    instanceState: { name: state },
    launchTime: launchedAt,
    operator: { managed },
    tagSet: Object.entries(tags).map(([key, value]) => ({ key, value })),
  }));
  return { reservationSet: [{ instancesSet }], nextToken };
}

function describeImageMetadata(input: URLSearchParams, region: Region, account: Account) {
  const all = filtered(instancesIn(region), input, { 'instance-id': ({ id }) => [id] });
  const instanceImageMetadataSet = all.map(({ id, imageId = '' }) => {
    const image = imagesIn(region, account).find(({ id }) => id === imageId);
    return { instanceId: id, imageMetadata: image ? metadataOf(image) : { imageId } };
  });
  return { instanceImageMetadataSet };
}

/** A template version that a node group or an instance names exists, with no key, unless `launchTemplates` says otherwise. */
function describeTemplates(input: URLSearchParams, region: Region) {
  const templates = new Map<string, Record<string, TemplateData>>();
  for (const { nodegroups, instances } of region.clusters.values()) {
    for (const { tags } of instances) {
      const id = tags['aws:ec2launchtemplate:id'];
      if (id) templates.set(id, { [tags['aws:ec2launchtemplate:version'] ?? 1]: {} });
    }
    for (const { launchTemplate: used } of nodegroups.values()) {
      if (used) templates.set(used.id, { ...templates.get(used.id), [used.version]: {} });
    }
  }
  for (const [id, versions] of region.launchTemplates) templates.set(id, versions);

  const id = input.get('LaunchTemplateId');
  const wanted = listOf(input, 'LaunchTemplateVersion');
  if (id === null && wanted.some((version) => !version.startsWith('$')))
    throw new AwsError(400, 'MissingParameter', 'Give a launch template to describe numbered versions');
  const all = (id === null ? [...templates.keys()] : [id]).flatMap((launchTemplateId) => {
    const versions = templates.get(launchTemplateId) ?? {};
    const numbers = Object.keys(versions);
    if (id !== null && numbers.length === 0)
      throw new AwsError(400, 'InvalidLaunchTemplateId.NotFound', 'The launch template does not exist');
    const aliases: Record<string, string | undefined> = { $Default: numbers[0], $Latest: numbers.at(-1) };
    return [...new Set(wanted.map((version) => aliases[version] ?? version))].flatMap((versionNumber) => {
      const launchTemplateData = versions[versionNumber];
      if (launchTemplateData) return { launchTemplateId, versionNumber, launchTemplateData };
      if (id === null) return [];
      throw new AwsError(400, 'InvalidLaunchTemplateId.VersionNotFound', 'Could not find the version');
    });
  });
  const { items, nextToken } = pageOf(all, input.get('NextToken'), Number(input.get('MaxResults') ?? 200));
  return { launchTemplateVersionSet: items, nextToken };
}

function describeSubnets(input: URLSearchParams, region: Region) {
  const subnetSet = filtered([...region.subnets], input, { 'subnet-id': ([id]) => [id] }).map(
    ([subnetId, { zone, free, ipv6Native }]) => ({
      subnetId,
      availabilityZone: zone,
      availableIpAddressCount: free,
      ipv6Native,
    }),
  );
  return { subnetSet };
}

/** vCPUs, and IPv4 addresses on each interface. */
const INSTANCE_TYPES = {
  't3.medium': [2, 6],
  'm5.large': [2, 10],
  'm5.2xlarge': [8, 15],
  'g5.xlarge': [4, 15],
  'dl1.24xlarge': [96, 50],
};

function describeInstanceTypes(input: URLSearchParams) {
  const instanceTypeSet = filtered(Object.entries(INSTANCE_TYPES), input, { 'instance-type': ([type]) => [type] }).map(
    ([instanceType, [defaultVCpus, ipv4AddressesPerInterface]]) => ({
      instanceType,
      vCpuInfo: { defaultVCpus },
      networkInfo: { ipv4AddressesPerInterface },
    }),
  );
  return { instanceTypeSet };
}

function describeRegions(_input: URLSearchParams, _region: Region, { regions }: Account) {
  return {
    regionInfo: [...regions.values()]
      .filter(({ enabled, borrowed }) => enabled && !borrowed)
      .map(({ name }) => ({ regionName: name })),
  };
}

const OPERATIONS: Record<string, (input: URLSearchParams, region: Region, account: Account) => unknown> = {
  DescribeImages: describeImages,
  DescribeInstanceImageMetadata: describeImageMetadata,
  DescribeInstances: describeInstances,
  DescribeInstanceTypes: describeInstanceTypes,
  DescribeLaunchTemplateVersions: describeTemplates,
  DescribeRegions: describeRegions,
  DescribeSubnets: describeSubnets,
};

export function ec2(request: Request, region: Region, account: Account): Call {
  const { operation, input } = queryInput(request);
  if (!OPERATIONS[operation]) throw new Error(`The sandbox has no ec2:${operation}`);
  return queryCall(`ec2:${operation}`, ['*'], () => OPERATIONS[operation](input, region, account));
}
