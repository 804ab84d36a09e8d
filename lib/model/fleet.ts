import type { Tags } from './finding';
import type { Listing, Read } from './read';

/** What a check may ask to have read. Clusters are always read. */
export type Need =
  | 'nodegroups'
  | 'instances'
  | 'releases'
  | 'calendar'
  | 'addons'
  | 'addon-versions'
  | 'insights'
  | 'fargate'
  | 'templates'
  | 'updates';

/** Something that was listed, and its description if that could be read. */
export interface Named<T> {
  readonly name: string;
  readonly details: Read<T>;
}

/** A health issue, or an error of an update. */
export interface Issue {
  readonly code: string;
  readonly message: string;
  readonly resourceIds: readonly string[];
}

export interface TemplateVersion {
  readonly id: string;
  readonly version: string;
}

export interface Nodegroup {
  readonly status?: string;
  readonly createdAt?: string;
  readonly kubernetesVersion?: string;
  readonly amiType?: string;
  /** An image id when the launch template sets the image. */
  readonly releaseVersion?: string;
  readonly launchTemplate?: TemplateVersion;
  readonly autoScalingGroups?: readonly string[];
  /** `open` when no security group limits where SSH may come from. */
  readonly remoteAccess?: { readonly key: string; readonly open: boolean };
  readonly issues?: readonly Issue[];
  readonly nodes?: number;
  readonly tags: Tags;
}

/** The nodes of one NodePool or Auto Scaling group that EKS does not manage. */
export interface InstancePool {
  readonly kind: 'karpenter' | 'self-managed';
  readonly name: string;
  readonly images: readonly { readonly id: string; readonly nodes: number }[];
  /** What sets the image: the EC2NodeClass, or the launch template's id. */
  readonly imageSetBy?: string;
  /** One instance in no Auto Scaling group, named by its id. */
  readonly standalone: boolean;
  readonly sshKey?: string;
  /** The users' tags that all its instances share. */
  readonly tags: Tags;
}

export interface Addon {
  readonly status?: string;
  readonly version?: string;
  readonly roleArn?: string;
  /** It has configuration values. They may hold secrets, so they are not kept. */
  readonly configured: boolean;
  readonly issues: readonly Issue[];
  readonly tags: Tags;
}

export interface AddonVersion {
  readonly version: string;
  /** Kubernetes versions. */
  readonly compatible: readonly string[];
  readonly defaultFor: readonly string[];
}

/** An upgrade insight that is not passing. */
export interface Insight {
  readonly name: string;
  readonly status: string;
  readonly reason?: string;
  readonly recommendation?: string;
  readonly resources?: readonly string[];
}

export interface VersionUpdate {
  readonly createdAt: string;
  /** Present when it failed. */
  readonly errors?: readonly Issue[];
}

export interface UpdateHistory {
  readonly newest?: VersionUpdate;
  /** Time ran out, so this is what an earlier scan found, if anything. */
  readonly deferred?: boolean;
}

export interface ClusterDetails {
  readonly account?: string;
  readonly status?: string;
  readonly createdAt?: string;
  readonly kubernetesVersion?: string;
  /** `STANDARD` is upgraded by force when standard support ends; `EXTENDED` pays instead. */
  readonly upgradePolicy?: string;
  /** The built-in node pools, when Auto Mode is on. */
  readonly autoMode?: readonly string[];
  readonly tags: Tags;
}

/** A listing is absent when no check needs it. */
export interface Cluster extends Named<ClusterDetails> {
  readonly nodegroups?: Listing<Named<Nodegroup>>;
  /** Empty when the listing failed, since a pool is judged by all of its instances. */
  readonly pools?: Listing<InstancePool>;
  readonly addons?: Listing<Named<Addon>>;
  readonly insights?: Listing<Insight>;
  readonly fargateProfiles?: Listing<string>;
}

export interface Image {
  readonly id: string;
  readonly name: string;
  readonly owner: string;
  /** EC2 vouches that Amazon owns it. */
  readonly byAmazon: boolean;
  readonly createdAt: string;
}

/** The images that AWS builds for one AMI type and Kubernetes version. */
export interface ImageLine {
  readonly amiType: string;
  readonly kubernetesVersion: string;
}

export interface Release {
  /** The same for every region, minor and AMI type: the date, or Bottlerocket's version. */
  readonly label: string;
  /** As `releaseVersion` spells it. An Amazon Linux image's name lacks the patch version, so this does too. */
  readonly releaseVersion: string;
  /** Numbers that order releases before the date does, where they are known. */
  readonly version?: readonly number[];
  /** The day in the release's name, as YYYY-MM-DD. */
  readonly date?: string;
}

export interface Published {
  readonly release: Release;
  readonly publishedAt: string;
}

export interface Recommended {
  readonly release: Release;
  readonly imageId?: string;
}

export interface LineReleases {
  readonly recommended: Read<Recommended>;
  /** The account that owns the recommended image. */
  readonly owner: Read<string>;
  /** Oldest first. Empty when it is hidden, or when every pool runs the recommended release. */
  readonly history: Read<readonly Published[]>;
}

export interface Releases {
  /** The images that launch templates set or instances run, by id. */
  readonly images: ReadonlyMap<string, Read<Image>>;
  /** By `lineId`. */
  readonly lines: ReadonlyMap<string, LineReleases>;
}

export interface VersionSupport {
  readonly version: string;
  readonly unsupported: boolean;
  /** As YYYY-MM-DD. */
  readonly endOfStandardSupport?: string;
  readonly endOfExtendedSupport?: string;
}

/** A shared read is absent when no check needs it, or when the region has no cluster. */
export interface RegionFleet {
  readonly region: string;
  readonly clusters: Listing<Cluster>;
  readonly releases?: Releases;
  readonly calendar?: Read<readonly VersionSupport[]>;
  /** By the add-on's name. */
  readonly addonVersions?: ReadonlyMap<string, Read<readonly AddonVersion[]>>;
  /** The SSH key of each launch template version, by `templateId`. */
  readonly templateKeys?: ReadonlyMap<string, Read<string | undefined>>;
  /** By `groupId`, for the node groups that are overdue. */
  readonly updates?: ReadonlyMap<string, Read<UpdateHistory>>;
}

export interface Fleet {
  readonly account: string;
  readonly regions: readonly RegionFleet[];
}

export function templateId({ id, version }: TemplateVersion): string {
  return `${id}/${version}`;
}

export interface GroupName {
  readonly region: string;
  readonly cluster: string;
  readonly name: string;
}

export function groupId({ region, cluster, name }: GroupName): string {
  return `${region}/${cluster}/${name}`;
}

export function lineId({ amiType, kubernetesVersion }: ImageLine): string {
  return `${amiType}/${kubernetesVersion}`;
}
