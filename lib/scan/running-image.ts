/** What an image id, or a managed group's release, turns out to be. */
import { lineId, type Image, type LineReleases, type Nodegroup, type RegionFleet, type Release } from '../model/fleet';
import { failure, isLasting, ok, valueOf, type Failure, type Read } from '../model/read';
import { lineageOf, sourceOf } from './ami/lineage';
import { CUSTOM, identifyImage, isImageId, lineOf, type AmiLine } from './ami/types';
import { ubuntuLineOf, ubuntuParameter, type UbuntuLine } from './ami/ubuntu';

/** An image that AWS builds, or one that was built from such an image. It has releases to compare. */
export interface AwsImage extends LineReleases {
  readonly builder: 'aws';
  readonly line: AmiLine;
  readonly release: Read<Release>;
  /** Present when the image is known by its id: a launch template sets it, or EC2 lists it. */
  readonly image?: Image;
  /** AWS's image, when `image` is the user's own. */
  readonly base?: Image;
}

/** One of Canonical's images for EKS, or one that was built from it. */
export interface UbuntuImage {
  readonly builder: 'ubuntu';
  readonly line: UbuntuLine;
  /** The id of the line's current image. */
  readonly recommended: Read<string>;
  readonly image: Image;
  readonly base?: Image;
}

/** An image that descends from no known one, so that its age is the only evidence. */
export interface CustomImage {
  readonly builder: 'custom';
  readonly image: Image;
  readonly base?: undefined;
  /** The earliest image of its lineage that could be read, which may be itself. */
  readonly earliest: Image;
  /** Why the source of that one could not be. */
  readonly lost?: Failure;
}

export type RunningImage = AwsImage | UbuntuImage | CustomImage;

const NOT_READ = failure('other', 'the releases were not read');

function releasesOf(line: AmiLine, { releases }: RegionFleet): LineReleases {
  return releases?.lines.get(lineId(line)) ?? { recommended: NOT_READ, owner: NOT_READ, history: NOT_READ };
}

/** What `image` is if `ancestor`, which may be itself, is a public EKS image. A name alone proves nothing. */
function descendantOf(ancestor: Image, image: Image, region: RegionFleet): Read<RunningImage> | undefined {
  const base = ancestor === image ? undefined : ancestor;
  const ubuntu = ubuntuLineOf(ancestor);
  if (ubuntu) {
    const recommended = region.releases?.ubuntu?.get(ubuntuParameter(ubuntu)) ?? NOT_READ;
    return ok({ builder: 'ubuntu', line: ubuntu, recommended, image, base });
  }
  const claimed = identifyImage(ancestor.name);
  if (!claimed) return undefined;
  const releases = releasesOf(claimed.line, region);
  const { owner } = releases;
  if (ancestor.byAmazon || valueOf(owner) === ancestor.owner) {
    return ok({ builder: 'aws', line: claimed.line, release: ok(claimed.release), image, base, ...releases });
  }
  return owner.ok || isLasting(owner) ? undefined : owner;
}

export function imageWithId(id: string | undefined, region: RegionFleet): Read<RunningImage> {
  if (id === undefined) return failure('other', 'EC2 does not say which image an instance runs');
  const images = region.releases?.images ?? new Map<string, Read<Image>>();
  const read = images.get(id) ?? NOT_READ;
  if (!read.ok) return read;
  const lineage = lineageOf(read.value, images);
  const known = lineage.map((ancestor) => descendantOf(ancestor, read.value, region)).find(Boolean);
  if (known) return known;

  const earliest = lineage.at(-1) ?? read.value;
  const source = sourceOf(earliest);
  const next = source && images.get(source.id);
  const lost = next?.ok === false ? next : undefined;
  // A firewall may keep another region out of reach for good, which must not make a gap of what was fine before.
  if (lost && !isLasting(lost) && source?.region === region.region) return lost;
  return ok({ builder: 'custom', image: read.value, earliest, lost });
}

/** What EKS says that a managed group runs. */
export function declaredImage(group: Nodegroup, region: RegionFleet): Read<RunningImage> {
  const { amiType, kubernetesVersion, releaseVersion } = group;
  if (isImageId(releaseVersion)) return imageWithId(releaseVersion, region);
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
