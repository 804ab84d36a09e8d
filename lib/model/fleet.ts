import type { Tags } from './finding';
import type { LaunchRoom } from './launch';
import type { Failure, Listing, Read } from './read';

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
  | 'launch'
  | 'flaws'
  | 'updates';

/** Something that was listed, and its description if that could be read. */
export interface Named<T> {
  readonly name: string;
  readonly details: Read<T>;
}

export interface Described<T> extends Listing<Named<T>> {
  /** The names of what was deleted between the listing and its description. */
  readonly gone?: readonly string[];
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
  readonly subnets?: readonly string[];
  /** Empty when the launch template sets the type. */
  readonly instanceTypes?: readonly string[];
  readonly capacityType?: string;
  /** The keys of its Kubernetes labels. */
  readonly labels?: readonly string[];
  readonly updateStrategy?: string;
  readonly maxUnavailable?: number;
  readonly maxUnavailablePercentage?: number;
  readonly tags: Tags;
}

/** A tool that keeps its own record of a resource, so that changes must go through it. */
export type Owner =
  { readonly tool: 'cloudformation'; readonly stack: string } | { readonly tool: 'eksctl' | 'cluster-api' };

/** An EC2 instance that carries some cluster's tag. */
export interface Instance {
  readonly id: string;
  readonly cluster: string;
  /** What its tags say that it is. `tagged` has nothing but a tag that people also copy to bastions and the like. */
  readonly kind: 'nodegroup' | 'karpenter' | 'self-managed' | 'auto-mode' | 'tagged';
  /** Its node group, NodePool or Auto Scaling group, or else its own id. */
  readonly pool: string;
  readonly autoScalingGroup?: string;
  /** Its cluster is named by a tag of EKS's own, and not only by one that any Kubernetes may set. */
  readonly ofEks: boolean;
  readonly imageId?: string;
  readonly zone?: string;
  readonly stopped: boolean;
  readonly launchedAt?: string;
  readonly nodeClass?: string;
  readonly template?: TemplateVersion;
  readonly sshKey?: string;
  readonly owner?: Owner;
  /** The users' own. */
  readonly tags: Tags;
}

/** The instances of one node group, NodePool or Auto Scaling group. */
export interface InstancePool {
  readonly kind: Exclude<Instance['kind'], 'tagged'>;
  readonly name: string;
  /** Newest first. A stopped one waits in a warm pool. */
  readonly instances: readonly [Instance, ...Instance[]];
  /** The users' tags that all its instances share. */
  readonly tags: Tags;
}

/** Instances that are in no pool. */
export interface LeftOut {
  readonly cluster: string;
  readonly why: 'deleted-cluster' | 'other-kubernetes' | 'not-joined' | 'stopped-instances';
  readonly instances: readonly string[];
}

/** One version of a launch template. */
export interface LaunchTemplate {
  readonly sshKey?: string;
  /** An image id, or `resolve:ssm:` and a parameter. */
  readonly image?: string;
  readonly instanceType?: string;
}

/** EC2's errors for a launch template, and for a version of one, that does not exist. */
export const NO_TEMPLATE = 'InvalidLaunchTemplateId.NotFound';
export const NO_VERSION = 'InvalidLaunchTemplateId.VersionNotFound';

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
  /** It is in progress, or was cancelled. */
  readonly unfinished?: true;
}

export interface UpdateHistory {
  readonly newest?: VersionUpdate;
  /** Time ran out, so this is what an earlier scan found, if anything. */
  readonly deferred?: boolean;
  /** Every scan for a day has deferred it. */
  readonly starved?: boolean;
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
  /** Machines outside AWS may join it. */
  readonly hybrid?: boolean;
  /** Its pods get IPv6 addresses. */
  readonly ipv6?: boolean;
  readonly tags: Tags;
}

/** A listing is absent when no check needs it. */
export interface Cluster extends Named<ClusterDetails> {
  readonly nodegroups?: Described<Nodegroup>;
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
  /** It is public, and no Allowed AMIs setting has a say in what the account that read it can see. */
  readonly seenByAll?: boolean;
  readonly createdAt: string;
  /** The image that it was built or copied from. */
  readonly source?: { readonly id: string; readonly region: string };
  /** It is deregistered, private or not allowed, so only its instances still name it. */
  readonly withdrawn?: boolean;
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

export interface Built {
  readonly release: Release;
  /** When its image was created. AWS releases it some days later. */
  readonly builtAt: string;
  readonly imageId?: string;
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
  readonly history: Read<readonly Built[]>;
}

export interface Releases {
  /** The images that launch templates set or instances run, and those that they were built from, by id. */
  readonly images: ReadonlyMap<string, Read<Image>>;
  /** By `lineId`. */
  readonly lines: ReadonlyMap<string, LineReleases>;
  /** The id of Canonical's current image, by the SSM parameter that holds it. */
  readonly ubuntu?: ReadonlyMap<string, Read<string>>;
  /** Why instances could not be asked about the images that EC2 does not list. */
  readonly metadataFailure?: Failure;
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
  /** Read even where there is no cluster, since a deleted one can leave instances behind. */
  readonly leftOut?: Listing<LeftOut>;
  /** By `templateId`. */
  readonly templates?: ReadonlyMap<string, Read<LaunchTemplate>>;
  /** By `groupId`, for the node groups that are behind. */
  readonly updates?: ReadonlyMap<string, Read<UpdateHistory>>;
  /** For the node groups that are due an update. */
  readonly launch?: LaunchRoom;
}

/** In place of the id of an account that could not be identified. */
export const UNKNOWN_ACCOUNT = 'unknown';

export interface Fleet {
  readonly account: string;
  readonly regions: readonly RegionFleet[];
  /** Regions that were asked for, and are left out because the account has not enabled them. */
  readonly disabled?: readonly string[];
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
