import type { FixCount } from './flaw';
import type { BlockerKind } from './launch';
import { compareSeverity, type Severity } from './severity';

export type Tags = Readonly<Record<string, string>>;

/** One thing that can be judged. */
export interface Location {
  readonly account: string;
  readonly region: string;
  readonly cluster: string;
  /** `cluster`, `nodegroup/NAME`, `addon/NAME`, `karpenter/NODEPOOL` or `self-managed/ASG`. */
  readonly resource: string;
}

/** The part of a `resource` before its slash. */
export type ResourceKind = 'cluster' | 'nodegroup' | 'karpenter' | 'self-managed' | 'addon' | 'auto-mode' | 'fargate';

/** The two parts of a `resource`. The name is empty for `cluster`, and `*` where a whole listing is meant. */
export function splitResource(resource: string): { kind: ResourceKind; name: string } {
  const [kind, name = ''] = resource.split(/\/(.*)/s);
  return { kind: kind as ResourceKind, name };
}

export interface Link {
  readonly label: string;
  readonly url: string;
}

export interface Snoozed {
  /** The day on which the item returns, as YYYY-MM-DD. */
  readonly until: string;
  readonly reason: string;
  /** Who added it, for a snooze that is kept in the deployment. */
  readonly by?: string;
  /** The day on which they did, as YYYY-MM-DD. */
  readonly addedOn?: string;
}

/** Advice that ends in a command. `leadIn` is the text before the word "run". */
export interface FixParts {
  readonly leadIn: string;
  readonly command: string;
}

export interface Finding extends Location {
  /** `account/region/cluster/resource/check`. */
  readonly id: string;
  readonly check: string;
  readonly severity: Severity;
  /** What is wrong, in plain text that does not repeat the location. */
  readonly summary: string;
  readonly fix: string;
  /** A `command` can be pasted into a shell as it is; `advice` is prose. */
  readonly fixKind: 'command' | 'advice';
  /** For `advice`: its parts if it ends in a command, and otherwise null. The first version of patchwatch did not store this. */
  readonly fixParts?: FixParts | null;
  /** The running release or version, as AWS spells it. */
  readonly current?: string;
  readonly recommended?: string;
  /** For an image of the user's own: the name of the image that it was built from, which the check went by. */
  readonly base?: string;
  /** Whole days since the first missed release was built. */
  readonly daysBehind?: number;
  readonly releasesBehind?: number;
  /** `daysBehind` counts from the running release, so it may overstate. */
  readonly estimated?: boolean;
  /** The day by which to act, as YYYY-MM-DD. */
  readonly deadline?: string;
  /** Findings with the same cause are shown as one item. */
  readonly cause?: string;
  /** Where the fix comes among its cluster's: apply lower steps first. Absent when the order does not matter. */
  readonly step?: number;
  /** The nodes that a failed update could not drain. */
  readonly nodes?: readonly string[];
  /** The upgrade insights whose status is `ERROR`. */
  readonly insights?: readonly string[];
  /** The urgent flaws that an update would fix, most urgent first. The report's `flaws` say more of each. */
  readonly cves?: readonly string[];
  /** True if one of the `cves` is known to be exploited. */
  readonly exploited?: boolean;
  /** What the move to `recommended` is known to fix. A note says the same in words. */
  readonly updateFixes?: FixCount;
  /** What blocks an update. */
  readonly blockers?: readonly BlockerKind[];
  /** Further lines that belong with the summary. */
  readonly notes?: readonly string[];
  readonly links?: readonly Link[];
  /** The resource's tags, laid over its cluster's. */
  readonly tags: Tags;
  readonly snoozed?: Snoozed;
}

/** As an unchecked item's `region`: the whole account. As its `account` too: the accounts could not be listed. */
export const EVERY = '*';

/** Something that could not be judged. A missing `cluster`, `resource` or `check` means all of them. */
export interface Unchecked {
  readonly account: string;
  readonly region: string;
  readonly cluster?: string;
  readonly resource?: string;
  readonly check?: string;
  readonly reason: string;
  /** For a whole account: what to do about it. */
  readonly fix?: string;
  readonly tags?: Tags;
  readonly snoozed?: Snoozed;
}

/** Something that the scan leaves out, and why. It is no gap in coverage, so it changes no exit code and alerts nobody. */
export interface Note {
  readonly account: string;
  readonly region: string;
  readonly cluster?: string;
  /** Spelt as in an unchecked item, as is `check`. */
  readonly resource?: string;
  readonly check?: string;
  /** For programs to go by, such as `hybrid-nodes`. */
  readonly code: string;
  readonly text: string;
  /** The ids of the instances, or the names of the add-ons or insights, that it is about. */
  readonly names?: readonly string[];
}

export function locationId({ account, region, cluster, resource }: Location): string {
  return `${account}/${region}/${cluster}/${resource}`;
}

export function findingId(location: Location, check: string): string {
  return `${locationId(location)}/${check}`;
}

type Harm = Pick<Finding, 'check' | 'severity' | 'cves' | 'exploited' | 'daysBehind' | 'deadline'>;

/** Worst first: an urgent flaw, an image that gets no more patches, an upgrade that is about to be forced, and the rest. */
export function kindOfHarm({ check, severity, cves }: Harm): number {
  if (cves !== undefined) return 0;
  if (check === 'ami-end-of-life') return 1;
  return check === 'version-support' && severity === 'critical' ? 2 : 3;
}

/** Sorts by severity, then by the kind of harm with exploited flaws first, then the longest overdue, then the nearest deadline. */
export function byHarm(a: Harm, b: Harm): number {
  // Support that is critical and has no date ended too long ago for the calendar to list it.
  const due = (one: Harm): string => one.deadline ?? (kindOfHarm(one) === 2 ? '' : 'never');
  return (
    compareSeverity(b.severity, a.severity) ||
    kindOfHarm(a) - kindOfHarm(b) ||
    Number(!a.exploited) - Number(!b.exploited) ||
    (b.daysBehind ?? 0) - (a.daysBehind ?? 0) ||
    Number(due(a) > due(b)) - Number(due(a) < due(b))
  );
}

export function worstFirst(a: Finding, b: Finding): number {
  return byHarm(a, b) || Number(a.id > b.id) - Number(a.id < b.id);
}
