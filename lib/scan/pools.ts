import { groupBy, unique } from '../model/collections';
import { locationId, type Tags } from '../model/finding';
import type { LaunchSettings } from '../model/fix';
import {
  NO_TEMPLATE,
  NO_VERSION,
  templateId,
  type Cluster,
  type Fleet,
  type Instance,
  type InstancePool,
  type Nodegroup,
  type RegionFleet,
} from '../model/fleet';
import { isLasting, valueOf, type Read } from '../model/read';
import { minorsBetween } from '../model/versions';
import { isImageId } from './ami/types';
import type { Subject } from './checks/check';
import { templateOf } from './membership';
import { ownerOf } from './owner';
import { declaredImage, imageWithId, type RunningImage } from './running-image';

/**
 * Nodes that share an image and are replaced together. A pool that runs several images is one of these for each, and a
 * managed group is one for what it declares, with another for each image that its instances run instead.
 */
export interface Pool extends Subject {
  readonly kind: Exclude<InstancePool['kind'], 'auto-mode'>;
  readonly name: string;
  /** What EKS says of a managed group. Empty for the others. */
  readonly group: Omit<Nodegroup, 'tags'>;
  /** All that EC2 lists for the pool, newest first. */
  readonly instances: readonly Instance[];
  /** Those that run this image. None for what a group declares. */
  readonly onImage: readonly Instance[];
  readonly runs: Read<RunningImage>;
  /** The running release or image, as findings spell it. */
  readonly current?: string;
  readonly kubernetesVersion?: string;
  /** The cluster's Kubernetes version. */
  readonly controlPlane?: string;
  /** The cluster's pods get IPv6 addresses. */
  readonly ipv6?: boolean;
  /** What its launch template sets, for a self-managed group. */
  readonly templateImage?: string;
  /** For nodes that are left over from an earlier image: what the pool launches instead. */
  readonly launches?: Pool;
  /** A managed group's instances whose image cannot be named, so that what it declares stands for them. */
  readonly unnamed?: readonly Instance[];
  /** A read failed that the next scan may manage, and it could have shown something worse. */
  readonly partial?: boolean;
  readonly region: RegionFleet;
}

type Shared = Omit<Pool, 'onImage' | 'runs'>;

/** The one number in a custom image's name that could be its Kubernetes version. */
function versionInName(name: string, controlPlane: string | undefined): string | undefined {
  const near = unique(name.match(/(?<![\d.])1\.\d\d(?!\d)/g) ?? []).filter((version) => {
    const skew = minorsBetween(version, controlPlane ?? version);
    return skew >= -1 && skew <= 4;
  });
  return near.length === 1 ? near[0] : undefined;
}

function partOf(shared: Shared, runs: Pool['runs'], current: string | undefined, onImage: Pool['onImage']): Pool {
  const image = valueOf(runs);
  const custom = image?.builder === 'custom' ? image : undefined;
  // EKS does not look into the image that a launch template sets, so the image's own version comes first.
  const ofLine = image?.builder === 'custom' ? undefined : image?.line.kubernetesVersion;
  const ofName = custom && versionInName(custom.image.name, shared.controlPlane);
  return {
    ...shared,
    ...{ runs, current, onImage },
    kubernetesVersion: ofLine ?? shared.group.kubernetesVersion ?? ofName,
    base: image?.base?.name,
    partial: custom?.lost && !isLasting(custom.lost),
  };
}

/** One part for each image that the instances run. AWS's own go by their release, unless the group goes by ids. */
function partsOf(shared: Shared): Pool[] {
  return [...groupBy(shared.instances, ({ imageId }) => imageId)].map(([id, onImage]) => {
    const runs = imageWithId(id, shared.region);
    const image = valueOf(runs);
    const byRelease = image?.builder === 'aws' && !image.base && !isImageId(shared.group.releaseVersion);
    return partOf(shared, runs, byRelease ? valueOf(image.release)?.releaseVersion : id, onImage);
  });
}

/** Whether some instances of a managed group are just what it declares, or what it should. */
function addsNothing({ onImage: [instance], runs }: Pool, declared: Pool): boolean {
  const [image, stated] = [valueOf(runs), valueOf(declared.runs)];
  if (instance?.imageId === declared.current) return true;
  if (stated?.builder !== 'aws' || stated.image) return false;
  if (instance?.imageId === valueOf(stated.recommended)?.imageId) return true;
  return (
    image?.builder === 'aws' &&
    image.line.kubernetesVersion === stated.line.kubernetesVersion &&
    image.line.family === stated.line.family &&
    valueOf(image.release)?.label === valueOf(stated.release)?.label
  );
}

function managedParts(shared: Shared, group: Nodegroup, { pools }: Cluster): Pool[] {
  const stated = partOf(shared, declaredImage(group, shared.region), group.releaseVersion, []);
  // The whole group is unchecked then, and no advice for its instances could be sure.
  if (!stated.runs.ok || (stated.runs.value.builder === 'aws' && !stated.runs.value.release.ok)) return [stated];
  const all = partsOf(shared);
  const others = all.filter((part) => !addsNothing(part, stated));
  const nameless = others.filter(({ runs }) => !runs.ok && isLasting(runs));
  // Beside instances that can be named, one that cannot is a gap, unless only a grant is missing.
  const { metadataFailure } = shared.region.releases ?? {};
  const isGap =
    nameless.length < all.length &&
    !metadataFailure &&
    nameless.every(({ runs }) => !runs.ok && runs.kind === 'absent');
  const unnamed = isGap ? [] : nameless;
  const failures = [pools?.failure, unnamed.length > 0 ? metadataFailure : undefined];
  const declared = {
    ...stated,
    unnamed: unnamed.flatMap(({ onImage }) => onImage),
    partial: stated.partial === true || failures.some((failure) => failure && !isLasting(failure)),
  };
  const leftOver = others.filter((part) => !unnamed.includes(part));
  return [declared, ...leftOver.map((part) => ({ ...part, launches: declared }))];
}

function launchOf(pool: InstancePool, templateImage: string | undefined): LaunchSettings {
  const { kind, instances } = pool;
  const [{ owner, nodeClass, template, autoScalingGroup }] = instances;
  if (kind === 'karpenter') {
    return { imageSetBy: instances.every((other) => other.nodeClass === nodeClass) ? nodeClass : undefined };
  }
  const resolves = /^resolve:ssm:(.+)/.exec(templateImage ?? '')?.[1];
  return { owner, imageSetBy: template?.id, resolves, standalone: autoScalingGroup === undefined };
}

function unmanagedParts(shared: Shared, pool: InstancePool): Pool[] {
  const template = templateOf(pool);
  const templateImage = template && valueOf(shared.region.templates?.get(templateId(template)))?.image;
  const parts = partsOf({ ...shared, templateImage, launch: launchOf(pool, templateImage) });
  const isWarm = ({ onImage }: Pool): boolean => onImage.every(({ stopped }) => stopped);
  const launches = parts.find((part) => !isWarm(part));
  return parts.map((part) => (isWarm(part) ? { ...part, launches } : part));
}

/** Only EC2's own word for it shows that something is deleted. Any other failure shows nothing. */
function deletedOf({ launchTemplate }: Nodegroup, { templates }: RegionFleet): LaunchSettings['deleted'] {
  const read = launchTemplate && templates?.get(templateId(launchTemplate));
  if (!read || read.ok) return undefined;
  if (read.code === NO_TEMPLATE) return 'template';
  return read.code === NO_VERSION ? 'template-version' : undefined;
}

function clusterPools(account: string, region: RegionFleet, cluster: Cluster): Pool[] {
  const { kubernetesVersion: controlPlane, ipv6, tags: clusterTags } = valueOf(cluster.details) ?? {};
  const listed = cluster.pools?.items ?? [];
  const sharedBy = (kind: Pool['kind'], name: string, tags: Tags): Omit<Shared, 'group' | 'instances'> => ({
    ...{ kind, name, controlPlane, ipv6, region },
    location: { account, region: region.region, cluster: cluster.name, resource: `${kind}/${name}` },
    tags: { ...clusterTags, ...tags },
    provisional: !cluster.details.ok,
  });
  const managed = (cluster.nodegroups?.items ?? []).flatMap(({ name, details }) => {
    if (!details.ok) return [];
    const group = details.value;
    const instances = listed.find((pool) => pool.kind === 'nodegroup' && pool.name === name)?.instances ?? [];
    const launch = {
      template: group.launchTemplate,
      deleted: deletedOf(group, region),
      owner: ownerOf(group.tags) ?? instances[0]?.owner,
    };
    return managedParts({ ...sharedBy('nodegroup', name, group.tags), group, instances, launch }, group, cluster);
  });
  const others = listed.flatMap((pool) => {
    const { kind, name, tags, instances } = pool;
    if (kind === 'nodegroup' || kind === 'auto-mode') return [];
    return unmanagedParts({ ...sharedBy(kind, name, tags), group: {}, instances }, pool);
  });
  return [...managed, ...others];
}

/** Most checks ask for the same pools. */
const known = new WeakMap<Fleet, readonly Pool[]>();

/** Every pool that the user patches, and that could be described. The scan itself reports the others. */
export function poolsOf(fleet: Fleet): readonly Pool[] {
  const pools =
    known.get(fleet) ??
    fleet.regions.flatMap((region) => region.clusters.items.flatMap((one) => clusterPools(fleet.account, region, one)));
  known.set(fleet, pools);
  return pools;
}

export function managedPoolsOf(fleet: Fleet): Pool[] {
  return poolsOf(fleet).filter(({ kind }) => kind === 'nodegroup');
}

/** The parts of each pool, by its `locationId`. */
export function partsByPool(parts: readonly Pool[]): Map<string, [Pool, ...Pool[]]> {
  return groupBy(parts, ({ location }) => locationId(location));
}
