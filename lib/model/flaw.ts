/** Security flaws in node images, and the public feeds that tell of them. */

export const CVE_ID = /^CVE-\d{4}-\d{4,19}$/;

/** The keys under `feeds` that tell of flaws, and what people call each. */
export const FLAW_FEEDS = {
  amiChangelog: 'the EKS AMI changelog',
  amiReleases: "the EKS AMI's releases on GitHub",
  amazonLinux: "Amazon Linux's advisories",
  knownExploited: "CISA's catalog of exploited flaws",
  bottlerocketAdvisories: "Bottlerocket's advisories",
  bottlerocketSource: "Bottlerocket's source",
} as const;

export type FlawFeed = keyof typeof FLAW_FEEDS;

/** How one of those feeds served a report. With both fields, an earlier copy stood in for it. */
export interface FeedStatus {
  readonly feed: FlawFeed;
  /** When the data that was used came from the feed. Absent if there was none. */
  readonly readAt?: string;
  /** Why it could not be read this time. */
  readonly failure?: string;
}

/** The codes of the notes about flaws. */
export const FLAW_NOTE = {
  /** A feed failed, or all are switched off. */
  unchecked: 'flaws-unchecked',
  /** The feeds were read, and cannot speak for some pools. */
  unknown: 'flaws-unknown',
  /** Some pools have an urgent flaw that no release fixes yet. `names` has its id. */
  unfixed: 'flaw-unfixed',
} as const;

/** Why a flaw cannot wait: it is in CISA's catalog, the vendor rates it Critical, or it is in `cveWatch`. */
export type Urgency = 'exploited' | 'critical' | 'watched';

/** A flaw that the `cves` of some finding name. */
export interface Flaw {
  readonly id: string;
  /** In the order of `Urgency`. */
  readonly reasons: readonly Urgency[];
  /** The day on which it entered CISA's catalog, as YYYY-MM-DD. */
  readonly exploitedSince?: string;
  /** Empty when only `cveWatch` knows of it. */
  readonly packages: readonly string[];
}

/** An entry of `cveWatch`. */
export interface WatchedFlaw {
  readonly id: string;
  /** Labels of releases: at most one date, such as `20260505`, and one Bottlerocket version, such as `1.57.0`. */
  readonly fixedIn: readonly string[];
}

/** What a move from one release to another is known to fix. */
export interface FixCount {
  readonly cves: number;
  /** How many of those are in CISA's catalog. Absent when that could not be read. */
  readonly exploited?: number;
}

export type FlawStatus = 'exposed' | 'fixed' | 'unknown';

/** Whether one release has one flaw. */
export interface Verdict {
  readonly status: FlawStatus;
  /** For `unknown`: why, as a clause in lower case. */
  readonly reason?: string;
  /** The package that decides it, and its version in the image. For Bottlerocket, the version is that of its kit. */
  readonly package?: string;
  readonly version?: string;
  readonly fixedVersion?: string;
  readonly advisory?: string;
  /** The vendor's rating, in lower case. */
  readonly severity?: string;
  /** What the age of the image's base suggests of a package that is not listed, as a sentence. */
  readonly guess?: string;
  /** Whole sentences on what is not covered. */
  readonly notes?: readonly string[];
}
