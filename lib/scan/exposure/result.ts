import type { FlawFacts } from '../../cve/facts';
import type { Finding, Location, Note, Tags, Unchecked } from '../../model/finding';
import type { FeedStatus, FlawStatus, Verdict } from '../../model/flaw';
import type { ScanReport } from '../../model/scan';

/** Whether one pool has one flaw. A pool that runs several images is described by its worst. */
export interface PoolAnswer
  extends Location, Omit<Verdict, 'guess'>, Partial<Pick<Finding, 'fix' | 'fixKind' | 'fixParts'>> {
  /** For `exposed`: the first release that fixes it. Without a `fix`, the `reason` says what the pool must wait for. */
  readonly fixedIn?: string;
  /** As in the inventory. */
  readonly amiType?: string;
  readonly kubernetesVersion?: string;
  readonly current?: string;
  readonly base?: string;
  /** How many of its `totalNodes` have this status. */
  readonly nodes?: number;
  readonly totalNodes?: number;
  readonly tags: Tags;
}

export interface FlawExposure extends FlawFacts {
  /** Exposed, then unknown, then fixed. */
  readonly pools: readonly PoolAnswer[];
}

/** What `patchwatch cve --format json` prints. */
export interface ExposureReport extends Pick<
  ScanReport,
  'schemaVersion' | 'generatedAt' | 'account' | 'accountName' | 'accounts' | 'regions' | 'clusterPattern'
> {
  readonly cves: readonly FlawExposure[];
  readonly unchecked: readonly Unchecked[];
  readonly notes: readonly Note[];
  /** A clause for each feed that could not be read. */
  readonly feedFailures: readonly string[];
  readonly feeds: readonly FeedStatus[];
}

export function isIncomplete({ unchecked, feedFailures }: ExposureReport): boolean {
  return unchecked.length > 0 || feedFailures.length > 0;
}

/** The answer for the whole fleet. It is `fixed` only if all was read, and some advisory names the flaw. */
export function statusOf({ pools, advisories }: FlawExposure, report: ExposureReport): FlawStatus {
  if (pools.some(({ status }) => status === 'exposed')) return 'exposed';
  const isSure = advisories.length > 0 && !isIncomplete(report) && pools.every(({ status }) => status === 'fixed');
  return isSure ? 'fixed' : 'unknown';
}
