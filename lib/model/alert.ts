import type { AmiTopicStatus } from './deployment';
import type { Finding, Snoozed, Unchecked } from './finding';
import type { FixCount, Flaw, FlawFeed } from './flaw';
import type { Incidents } from './incident';
import type { Coverage, RecommendedRelease } from './scan';
import type { Severity } from './severity';

/** The message on the alerts topic. Users subscribe to it, so fields may be added but never changed. */
export type Alert = ScanAlert | HealthAlert | ReleaseAlert | TestAlert;

export interface AlertBase {
  readonly schemaVersion: 1;
  /** The same on every copy of one alert. */
  readonly id: string;
  readonly createdAt: string;
  readonly account: string;
  readonly accountName?: string;
  /** Present when the deployment has `accounts`: the names, where known, of the accounts that this alert mentions, by id. */
  readonly accountNames?: Readonly<Record<string, string>>;
  readonly route: string;
  readonly severity: Severity;
  /** One line of plain text. */
  readonly title: string;
  /** On a PagerDuty route: the incidents to trigger and to resolve. Those that do not fit come in further alerts. */
  readonly incidents?: Incidents;
}

/** How a finding ended. */
export const RESOLUTIONS = ['patched', 'fixed', 'cleared', 'removed', 'unwatched'] as const;

export type Resolution = (typeof RESOLUTIONS)[number];

/** `open` and `snoozed` are not changes, and appear in digests only. */
export type Change = 'opened' | 'escalated' | Resolution | 'open' | 'snoozed';

export function isResolution(change: Change): change is Resolution {
  return (RESOLUTIONS as readonly Change[]).includes(change);
}

/** Neither ended nor snoozed. */
export function isOutstanding(change: Change): boolean {
  return !isResolution(change) && change !== 'snoozed';
}

export const FLAW_CHECK = 'ami-vulnerable';

export function isFlawFinding({ check }: { readonly check?: string }): boolean {
  return check === FLAW_CHECK;
}

/** What the drain preflight found for a pool. */
export interface DrainOutlook {
  readonly verdict: 'blocked' | 'at-risk' | 'unknown' | 'slow' | 'clear';
  readonly summary: string;
}

export interface AlertFinding extends Finding {
  readonly change: Change;
  /** Where the fix drains a pool: the command that checks that drain, and the outlook if its cluster opts in. */
  readonly drain?: Partial<DrainOutlook> & { readonly command: string };
  /** Where the fix is an update that would fail: what the group's `update-blocked` finding says, and its fix. */
  readonly blocker?: { readonly summary: string; readonly advice?: string; readonly command?: string };
  /** On a resolved finding: what runs now. The other fields describe it as it last stood. */
  readonly resolvedTo?: string;
  /** On a resolved finding: days from its first announcement to its end. */
  readonly daysOpen?: number;
  /** On a removed finding: days since a scan first saw that its resource was gone. */
  readonly daysGone?: number;
  /** On a removed finding: the `resource` of the pool that took its pool's place. `resolvedTo` is what that one runs. */
  readonly replacedBy?: string;
  /** On an escalated finding: those of its `cves` that are the news. Absent if only its severity rose. */
  readonly newCves?: readonly string[];
  /** On a flaw's finding: the summary of its pool's lag, if the pool is overdue. On a lag that has ended, the reverse. */
  readonly alongside?: string;
  /** On a pool's lag: the same alert tells of the pool's flaws, so a reader need not be shown this too. */
  readonly covered?: boolean;
  /** Tags were left out, and perhaps texts were cut, to fit the message. An unchecked item can have this mark too. */
  readonly shortened?: boolean;
}

/** Findings with one cause. */
export interface AlertItem {
  /** Worst first. Fewer than `count` when the message would be too large. */
  readonly findings: readonly [AlertFinding, ...AlertFinding[]];
  readonly count: number;
}

/** How many findings of one kind the alert is about, listed or not. */
export interface Total {
  readonly change: Change;
  readonly check: string;
  readonly severity: Severity;
  readonly count: number;
  /** How many of those are `covered`. Absent when none is. */
  readonly covered?: number;
}

/** Flaws that touch just the same pools. */
export interface Exposure {
  /** The most urgent few of `flawCount`, each with its first few packages. */
  readonly flaws: readonly [Flaw, ...Flaw[]];
  readonly flawCount: number;
  /** The ids of a few of the `count` findings. The alert's `items` hold these. */
  readonly findings: readonly string[];
  readonly count: number;
  readonly noun: 'node group' | 'node pool';
  /** These flaws are news on a finding that was already open. */
  readonly further?: boolean;
}

/** What the feeds of flaws left undone. */
export interface Advisories {
  /** They are switched off. */
  readonly off?: boolean;
  /** `since` is when the feed was last read, or else when a scan first failed to read it. */
  readonly stale?: readonly { readonly feed: FlawFeed; readonly since: string; readonly failure: string }[];
  /** Urgent flaws that pools have and that no release fixes yet: the first few of `count`. */
  readonly unfixed?: { readonly cves: readonly string[]; readonly count: number };
  /** The first few of `count` sentences on pools for which the feeds cannot speak. */
  readonly unknown?: { readonly texts: readonly string[]; readonly count: number };
}

/** Unchecked items with one reason, which for whole accounts may differ in the account's id. `open` is not a change, and appears in digests only. */
export interface CoverageItem {
  readonly change: 'lost' | 'regained' | 'open' | 'snoozed';
  /** Fewer than `count` when the message would be too large. */
  readonly unchecked: readonly [Unchecked, ...Unchecked[]];
  readonly count: number;
}

/** Unchecked items that were announced, and have ended without being read. */
export interface EndedGaps extends Omit<CoverageItem, 'change'> {
  readonly change: 'removed' | 'unwatched';
}

/** Why a route does not get all that its `match` suggests. */
export interface RouteReach {
  /** False when nothing that the scan saw can raise an alert on this route. */
  readonly reached: boolean;
  /** In words. */
  readonly match: string;
  /** The earlier routes that take what it matches. Empty when its match fits nothing. */
  readonly takenBy: readonly string[];
}

/** Clusters with nodes that no check judges. */
export interface LeftOut {
  /** That of the scan's notes. */
  readonly code: 'deleted-cluster' | 'hybrid-nodes';
  /** The first few of `count`. Earlier releases gave no `account`. */
  readonly clusters: readonly (ClusterName & { readonly account?: string })[];
  readonly count: number;
}

/** How many of a route's node pools are within their patch policy. */
export interface RouteShare {
  /** Rounded down. */
  readonly percent: number;
  readonly within: number;
  readonly total: number;
  /** As the route's last digest gave it. */
  readonly before?: { readonly percent: number; readonly at: string };
}

/** How many of a route's node pools have an open finding, whether or not the alert is about them. */
export interface PoolTotals {
  readonly overdue: number;
  readonly exposed: number;
}

export interface ScanAlert extends AlertBase {
  readonly source: 'comparator';
  /** A digest lists everything open, as well as what changed. */
  readonly kind: 'changes' | 'digest';
  readonly regions: readonly string[];
  /** Worst first. */
  readonly items: readonly AlertItem[];
  readonly totals: readonly Total[];
  /** Absent from the alerts of earlier versions. */
  readonly pools?: PoolTotals;
  /** In a digest, if any of the route's pools could be judged. */
  readonly share?: RouteShare;
  /** The open findings about flaws once more, by flaw. News comes first, then the most urgent. */
  readonly exposures?: readonly Exposure[];
  /** How many flaws those are about, listed or not. */
  readonly flawCount?: number;
  /** In a digest. */
  readonly advisories?: Advisories;
  readonly coverage: Coverage & {
    readonly items: readonly CoverageItem[];
    readonly ended?: readonly EndedGaps[];
    /** How many of the route's unchecked items no `count` includes, when the message would be too large. */
    readonly unlisted?: number;
    /** How many things the scan left unchecked, in all routes. */
    readonly unchecked: number;
  };
  /** In a digest: open AWS Health notices that no listed finding stands for. */
  readonly notices?: readonly HealthNotice[];
  /** In a digest: how many such notices there are, listed or not. */
  readonly noticeCount?: number;
  /** In a digest. */
  readonly reach?: RouteReach;
  /** In a digest. */
  readonly leftOut?: readonly LeftOut[];
  /** In the first digest: whether the public AMI topic was subscribed. */
  readonly amiTopic?: AmiTopicStatus;
  /** The saved report of this scan, in the AWS console. */
  readonly reportUrl?: string;
}

export interface ClusterName {
  readonly region: string;
  readonly cluster: string;
}

export interface HealthNotice {
  readonly eventArn: string;
  readonly code: string;
  readonly account: string;
  readonly region: string;
  readonly status: 'upcoming' | 'open' | 'closed';
  /** As YYYY-MM-DD. Only planned lifecycle events have one. */
  readonly deadline?: string;
  readonly daysLeft?: number;
  /** What AWS says is ending, in its own words. */
  readonly versions?: string;
  readonly description: string;
  /** The clusters still affected. Fewer than `clusterCount` when the message would be too large. */
  readonly clusters: readonly ClusterName[];
  readonly clusterCount: number;
  /** Some pages of the notice never came, so more clusters may be affected. */
  readonly incomplete?: boolean;
  /** Only in a digest, since a snoozed notice makes no alert of its own. */
  readonly snoozed?: Snoozed;
}

export interface HealthAlert extends AlertBase {
  readonly source: 'health';
  readonly kind: 'health';
  readonly change: 'opened' | 'updated' | 'resolved';
  readonly notice: HealthNotice;
}

export interface ReleaseAlert extends AlertBase {
  readonly source: 'ami-release';
  readonly kind: 'release';
  readonly family: string;
  readonly release: string;
  readonly notesUrl?: string;
  /** The watched images for which SSM already recommends it. */
  readonly images: readonly ReleasedImage[];
}

export interface ReleasedImage extends Pick<
  RecommendedRelease,
  'region' | 'amiType' | 'kubernetesVersion' | 'releaseVersion'
> {
  /** What the release fixes since the one that SSM recommended before. Absent when that is not known. */
  readonly fixes?: FixCount;
}

export interface TestAlert extends AlertBase {
  readonly source: 'doctor';
  readonly kind: 'test';
}
