/** What the feeds say, boiled down. All but `FlawData` itself is plain JSON, as the cache keeps it. */
import type { FeedStatus } from '../model/flaw';
import type { ImageLine } from '../model/fleet';
import type { Read } from '../model/read';
import { compareNumbers, numbersOf } from '../model/versions';

export type Os = 'al2023' | 'bottlerocket';

export interface Advisory {
  readonly id: string;
  /** In lower case. */
  readonly severity: string;
  /** As YYYY-MM-DD. */
  readonly issued?: string;
  readonly cves: readonly string[];
  /** The package that it is about. The others are built from the same source. */
  readonly subject: string;
  /** The packages that each `version-release` fixes. */
  readonly fixes: readonly { readonly version: string; readonly packages: readonly string[] }[];
  /** For Bottlerocket: the first kit that has the fix. */
  readonly kit?: { readonly name: string; readonly version: string };
}

/** What the changelog says of one image. */
export interface ListedImage {
  readonly os: 'al2023';
  readonly releaseVersion?: string;
  /** AWS gave the release up, so nobody should move to it. */
  readonly abandoned?: boolean;
  /** The day in the name of the Amazon Linux image that it was built on. */
  readonly baseDay?: string;
  /** Versions by name. */
  readonly packages: Readonly<Record<string, string>>;
}

/** One entry of the changelog: its images by `lineId`. */
export type Entry = Readonly<Record<string, ListedImage>>;

/** What Bottlerocket's source says of one variant of one release. */
export interface VariantImage {
  readonly os: 'bottlerocket';
  /** Versions by name. */
  readonly kits: Readonly<Record<string, string>>;
  /** The packages that the variant names. Their dependencies are in the image too. */
  readonly included: readonly string[];
}

export type Contents = ListedImage | VariantImage;

export type Repository = 'core' | 'nvidia' | 'bottlerocket';

/** What a feed gave. With a `doubt`, that is an earlier copy, or nothing. */
export interface Given<T> {
  readonly value?: T;
  /** Why the feed could not be read, as a clause that names it. */
  readonly doubt?: string;
}

export interface FlawData {
  /** The day on which each flaw entered CISA's catalog, by id. */
  readonly exploited: Given<Readonly<Record<string, string>>>;
  readonly advisories: Partial<Record<Repository, Given<readonly Advisory[]>>>;
  /** By `lineId`, then by the release's label. */
  readonly images: ReadonlyMap<string, ReadonlyMap<string, Read<Contents>>>;
  /** The label of the changelog's newest entry that lists an image. */
  readonly newest?: string;
  readonly feeds: readonly FeedStatus[];
  /** Some feed was not asked, since the feeds are switched off. */
  readonly offline: boolean;
}

/** Nothing for a line that no feed covers. */
export function osOf({ amiType }: Pick<ImageLine, 'amiType'>): Os | undefined {
  if (amiType.startsWith('AL2023_')) return 'al2023';
  return amiType.startsWith('BOTTLEROCKET_') ? 'bottlerocket' : undefined;
}

export function repositoriesOf(line: ImageLine): Repository[] {
  const os = osOf(line);
  if (os !== 'al2023') return os ? [os] : [];
  return line.amiType.endsWith('_NVIDIA') ? ['core', 'nvidia'] : ['core'];
}

/** Such as `aws-k8s-1.35-nvidia-fips`. Both architectures share it. */
export function variantOf({ amiType, kubernetesVersion }: ImageLine): string {
  const flavours = ['NVIDIA', 'FIPS'].filter((word) => amiType.includes(`_${word}`));
  return ['aws-k8s', kubernetesVersion, ...flavours].join('-').toLowerCase();
}

/** Orders two dates such as `20260505`, or two versions such as `1.57.0`. */
export function compareLabels(a: string, b: string): number {
  return compareNumbers(numbersOf(a), numbersOf(b));
}
