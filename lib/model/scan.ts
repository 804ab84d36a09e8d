import {
  EVERY,
  type Finding,
  type Location,
  type Note,
  type ResourceKind,
  type Snoozed,
  type Tags,
  type Unchecked,
} from './finding';
import type { Fix } from './fix';
import type { FeedStatus, Flaw } from './flaw';
import type { VersionUpdate } from './fleet';
import type { WaveEvidence } from './waves';

export interface Policy {
  readonly warnAfterDays: number;
  readonly criticalAfterDays: number;
  readonly supportWarnDays: number;
}

/** Something that the scan saw, healthy or not: the evidence of coverage. */
export interface InventoryItem extends Location {
  readonly kind: ResourceKind;
  /** As EKS reports it, such as `ACTIVE` or `UPDATING`. */
  readonly status?: string;
  /** On a cluster or a managed node group. */
  readonly createdAt?: string;
  readonly kubernetesVersion?: string;
  readonly amiType?: string;
  /** The running release, image or version, spelt as in this resource's findings. */
  readonly current?: string;
  /** As in a finding. */
  readonly base?: string;
  readonly recommended?: string;
  /** 0 for a pool on the recommended release; absent where it is unknown or does not apply. */
  readonly daysBehind?: number;
  readonly nodes?: number;
  /** On a cluster, when the calendar was read, as YYYY-MM-DD. */
  readonly endOfStandardSupport?: string;
  readonly endOfExtendedSupport?: string;
  /** On a cluster. Under `STANDARD`, EKS upgrades it by force at the end of standard support. */
  readonly upgradePolicy?: string;
  /** On nodes: who installs their patches. */
  readonly patchedBy?: 'you' | 'aws';
  /** The thresholds that apply to it, overrides included. */
  readonly policy: Policy;
  /** The positions, in the report's `overrides`, of those that set its thresholds. Absent when none does. */
  readonly overrides?: readonly number[];
  readonly tags: Tags;
}

/** An override of the settings. `match` is in words, such as `cluster=dev-*`. */
export interface ReportedOverride extends Partial<Policy> {
  readonly match: string;
  readonly reason?: string;
}

export interface ReportedSnooze extends Snoozed {
  readonly match: string;
}

/** An account that a scan set out to read. */
export interface WatchedAccount {
  readonly id: string;
  /** From AWS Organizations, where that can be read. */
  readonly name?: string;
  /** Those that were scanned in it. Empty if the whole account is unchecked. */
  readonly regions: readonly string[];
}

/** What `patchwatch scan --format json` prints. */
export interface ScanReport {
  readonly schemaVersion: 1;
  /** When the scan began. */
  readonly generatedAt: string;
  /** The caller's, or the deployment's. */
  readonly account: string;
  readonly accountName?: string;
  /** Present when the scan was given accounts to watch, even if only one. */
  readonly accounts?: readonly WatchedAccount[];
  /** Those of all its accounts. */
  readonly regions: readonly string[];
  /** The globs that limited the scan to some clusters, between commas. */
  readonly clusterPattern?: string;
  readonly checks: readonly string[];
  /** Worst first, snoozed ones included. */
  readonly findings: readonly Finding[];
  readonly unchecked: readonly Unchecked[];
  /** Absent from the scans that the first version of patchwatch saved. */
  readonly notes?: readonly Note[];
  readonly inventory: readonly InventoryItem[];
  /** The exceptions in force. Each is absent when there are none, and from the scans that earlier versions saved. */
  readonly overrides?: readonly ReportedOverride[];
  readonly snoozes?: readonly ReportedSnooze[];
  /** The flaws that findings name, most urgent first. Absent when there are none. */
  readonly flaws?: readonly Flaw[];
  /** The feeds of flaws that the scan needed. Absent when it needed none. */
  readonly feeds?: readonly FeedStatus[];
}

/** A report as it is printed and saved. `fixParts` only helps to lay a fix out, and says nothing that `fix` does not. */
export function withoutFixParts(report: ScanReport): ScanReport {
  return { ...report, findings: report.findings.map((finding) => ({ ...finding, fixParts: undefined })) };
}

/** An AWS-built image line that some node runs. */
export interface WatchedImage {
  readonly region: string;
  readonly amiType: string;
  readonly kubernetesVersion: string;
}

/** What SSM recommends for an image line. */
export interface RecommendedRelease extends WatchedImage {
  /** The family's name for people, such as `Amazon Linux 2023`. */
  readonly family: string;
  /** The same for every region, minor and AMI type of one release: its date, or Bottlerocket's version. */
  readonly release: string;
  /** As `releaseVersion` spells it. */
  readonly releaseVersion: string;
  readonly notesUrl?: string;
}

/** What is known of one node group's update history. */
export interface CachedUpdates {
  /** When it was last read to its end, or else when it was first wanted. */
  readonly since: string;
  /** It has been read to its end. */
  readonly complete: boolean;
  /** Short hashes of the ids of its finished updates. */
  readonly finished: readonly string[];
  /** The newest version update among those. */
  readonly newest?: VersionUpdate & { readonly key: string };
}

/** What one scan hands to the next. Plain JSON. Losing it costs calls, and nothing else. */
export interface UpdateCache {
  readonly version: 1;
  /** By `groupId`. */
  readonly updates: Readonly<Record<string, CachedUpdates>>;
}

export const EMPTY_UPDATE_CACHE: UpdateCache = { version: 1, updates: {} };

/** A report, and the proof of what the scan really saw. Only that proof can resolve a finding. */
export interface ScanEvidence {
  readonly report: ScanReport;
  /** Ids of the findings, present or not, on which a check reached a firm result, and likewise each `causeId`. */
  readonly judged: readonly string[];
  /** Listings that were read to their end, as `listingId` spells them. What they lack is really absent. */
  readonly listed: readonly string[];
  /** Checks whose findings come and go, and so count only when two scans in a row agree. */
  readonly flapping: readonly string[];
}

export interface Scan extends ScanEvidence {
  /** What each finding's `fix` says, as data, by the finding's id. */
  readonly fixes: Readonly<Record<string, Fix>>;
  readonly images: readonly WatchedImage[];
  /** Present when waves are configured. */
  readonly waves?: WaveEvidence;
  /** For the next scan. Present when this one was given a cache. */
  readonly updateCache?: UpdateCache;
}

/** In `listed` when the scan knows all the accounts that it was to watch, so that any other has left. */
export const ACCOUNTS_LISTING = 'accounts';

/** Names the list of an account's clusters in a region, or the list of one kind of resource in a cluster. */
export function listingId(
  { account, region }: Pick<Location, 'account' | 'region'>,
  within?: { cluster: string; kind: string },
): string {
  return within ? `${account}/${region}/${within.cluster}/${within.kind}` : `${account}/${region}`;
}

/** `account/region/cluster`. Two accounts often have a cluster of the same name in the same region. */
export function clusterId({
  account,
  region,
  cluster = '',
}: Pick<Unchecked, 'account' | 'region' | 'cluster'>): string {
  return `${account}/${region}/${cluster}`;
}

export interface Coverage {
  /** Those that the scan found. An account or a region that it could not read may hold more. */
  readonly clusters: number;
  /** Clusters in which nothing was left unchecked. */
  readonly checked: number;
  /** In a scan of accounts: how many it set out to read. */
  readonly accounts?: number;
  /** How many of those it could read, in whole or in part. */
  readonly accountsRead?: number;
  /** The accounts could not be listed, so there may be more. */
  readonly accountsUnlisted?: boolean;
}

export function coverageOf({
  inventory,
  unchecked,
  accounts,
}: Pick<ScanReport, 'inventory' | 'unchecked' | 'accounts'>): Coverage {
  const gaps = new Set(unchecked.map(clusterId));
  const isDark = (account: string, region = EVERY): boolean => gaps.has(clusterId({ account, region }));
  const clusters = inventory.filter(({ kind }) => kind === 'cluster');
  const whole = clusters.filter((one) => !isDark(one.account, one.region) && !gaps.has(clusterId(one)));
  const isRead = ({ id, regions }: WatchedAccount): boolean =>
    !isDark(id) && (regions.length === 0 || regions.some((region) => !isDark(id, region)));
  return {
    clusters: clusters.length,
    checked: whole.length,
    ...(accounts && { accounts: accounts.length, accountsRead: accounts.filter(isRead).length }),
    ...(isDark(EVERY) && { accountsUnlisted: true }),
  };
}
