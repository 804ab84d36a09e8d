import { unique } from '../model/collections';
import type { Tags } from '../model/finding';
import {
  lineId,
  type Cluster,
  type Fleet,
  type Image,
  type InstancePool,
  type LineReleases,
  type Nodegroup,
  type RegionFleet,
  type Release,
} from '../model/fleet';
import { failure, isLasting, ok, valueOf, type Read } from '../model/read';
import { minorsBetween } from '../model/versions';
import { CUSTOM, identifyImage, isImageId, lineOf, type AmiLine } from './ami/types';
import type { Subject } from './checks/check';

/** An image that AWS builds, which has releases to compare. */
export interface AwsImage extends LineReleases {
  readonly builder: 'aws';
  readonly line: AmiLine;
  readonly release: Read<Release>;
  /** Present when the image is known by its id: a launch template sets it, or EC2 lists it. */
  readonly pinned?: Image;
}

interface CustomImage {
  readonly builder: 'custom';
  readonly image: Image;
}

/** Nodes that share an image and are replaced together. A pool that runs several images is one of these for each. */
export interface Pool extends Subject {
  readonly kind: 'nodegroup' | InstancePool['kind'];
  readonly name: string;
  /** What EKS says of a managed group. Empty for the others. */
  readonly group: Omit<Nodegroup, 'tags'>;
  /** What EC2 says of the others. */
  readonly instances?: InstancePool;
  readonly runs: Read<AwsImage | CustomImage>;
  /** The running release or image, as findings spell it. */
  readonly current?: string;
  readonly kubernetesVersion?: string;
  /** The cluster's Kubernetes version. */
  readonly controlPlane?: string;
  readonly region: RegionFleet;
}

const NOT_READ = failure('other', 'the releases were not read');

function releasesOf(line: AmiLine, { releases }: RegionFleet): LineReleases {
  return releases?.lines.get(lineId(line)) ?? { recommended: NOT_READ, owner: NOT_READ, history: NOT_READ };
}

function pinnedImage(id: string, region: RegionFleet): Pool['runs'] {
  const read = region.releases?.images.get(id) ?? NOT_READ;
  if (!read.ok) return read;
  const image = read.value;
  const claimed = identifyImage(image.name);
  if (!claimed) return ok({ builder: 'custom', image });

  const releases = releasesOf(claimed.line, region);
  const { owner } = releases;
  if (image.byAmazon || valueOf(owner) === image.owner) {
    return ok({ builder: 'aws', line: claimed.line, release: ok(claimed.release), pinned: image, ...releases });
  }
  return owner.ok || isLasting(owner) ? ok({ builder: 'custom', image }) : owner;
}

function runningImage(group: Nodegroup, region: RegionFleet): Pool['runs'] {
  const { amiType, kubernetesVersion, releaseVersion } = group;
  if (isImageId(releaseVersion)) return pinnedImage(releaseVersion, region);
  if (!amiType || !kubernetesVersion || !releaseVersion || amiType === CUSTOM) {
    return failure('other', 'EKS does not say which image the group runs');
  }
  const line = lineOf(group);
  if (!line) return failure('other', `unknown AMI type ${amiType}: upgrade patchwatch`);
  const parsed = line.family.parse(releaseVersion);
  // A release with a date starts with its Kubernetes version, and one of another minor cannot be compared.
  const fits = parsed && (!parsed.date || /^\d+\.\d+/.exec(releaseVersion)?.[0] === kubernetesVersion);
  const release = fits
    ? ok(parsed)
    : failure('other', `${releaseVersion} is not a release of ${line.family.name} for Kubernetes ${kubernetesVersion}`);
  return ok({ builder: 'aws', line, release, ...releasesOf(line, region) });
}

/** The one number in a custom image's name that could be its Kubernetes version. */
function versionInName(name: string, controlPlane: string | undefined): string | undefined {
  const near = unique(name.match(/(?<![\d.])1\.\d\d(?!\d)/g) ?? []).filter((version) => {
    const skew = minorsBetween(version, controlPlane ?? version);
    return skew >= -1 && skew <= 4;
  });
  return near.length === 1 ? near[0] : undefined;
}

function clusterPools(account: string, region: RegionFleet, cluster: Cluster): Pool[] {
  const { kubernetesVersion: controlPlane, tags: clusterTags } = valueOf(cluster.details) ?? {};
  const common = (kind: Pool['kind'], name: string, tags: Tags): Omit<Pool, 'group' | 'runs'> => ({
    kind,
    name,
    location: { account, region: region.region, cluster: cluster.name, resource: `${kind}/${name}` },
    tags: { ...clusterTags, ...tags },
    provisional: !cluster.details.ok,
    controlPlane,
    region,
  });
  const managed = (cluster.nodegroups?.items ?? []).flatMap(({ name, details }): Pool[] => {
    if (!details.ok) return [];
    const group = details.value;
    const runs = runningImage(group, region);
    // EKS does not look into the image that a launch template sets.
    const ofImage = runs.ok && runs.value.builder === 'aws' ? runs.value.line.kubernetesVersion : undefined;
    const kubernetesVersion = ofImage ?? group.kubernetesVersion;
    return [
      {
        ...common('nodegroup', name, group.tags),
        group,
        launch: { template: group.launchTemplate },
        runs,
        current: group.releaseVersion,
        kubernetesVersion,
      },
    ];
  });
  const others = (cluster.pools?.items ?? []).flatMap((instances) =>
    instances.images.map(({ id }): Pool => {
      const runs = pinnedImage(id, region);
      const pool = {
        ...common(instances.kind, instances.name, instances.tags),
        group: {},
        instances,
        launch: { imageSetBy: instances.imageSetBy, standalone: instances.standalone },
        runs,
        current: id,
      };
      if (!runs.ok) return pool;
      const image = runs.value;
      if (image.builder === 'custom')
        return { ...pool, kubernetesVersion: versionInName(image.image.name, controlPlane) };
      return {
        ...pool,
        current: valueOf(image.release)?.releaseVersion,
        kubernetesVersion: image.line.kubernetesVersion,
      };
    }),
  );
  return [...managed, ...others];
}

/** Most checks ask for the same pools. */
const known = new WeakMap<Fleet, readonly Pool[]>();

/** Every pool that could be described. The scan itself reports the others. */
export function poolsOf(fleet: Fleet): readonly Pool[] {
  const pools =
    known.get(fleet) ??
    fleet.regions.flatMap((region) => region.clusters.items.flatMap((one) => clusterPools(fleet.account, region, one)));
  known.set(fleet, pools);
  return pools;
}

/** How many of a pool's nodes a finding is about, when they run several images. */
export function shareNote({ instances }: Pool, image: Image | undefined): string[] {
  const images = instances?.images ?? [];
  const some = images.find(({ id }) => id === image?.id)?.nodes;
  const all = images.reduce((sum, { nodes }) => sum + nodes, 0);
  return some && some < all ? [`That is the pool's oldest image, on ${some} of its ${all} nodes.`] : [];
}

export function managedPoolsOf(fleet: Fleet): Pool[] {
  return poolsOf(fleet).filter(({ kind }) => kind === 'nodegroup');
}
