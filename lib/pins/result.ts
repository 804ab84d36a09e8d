/** What `patchwatch pins --format json` prints. */
import type { Finding, Link, Snoozed } from '../model/finding';

export const PIN_KINDS = [
  'eks-version',
  'eks-ami-release',
  'ami-id',
  'ami-name',
  'eks-addon',
  'k3s-version',
  'rke2-version',
  'gke-version',
  'aks-version',
] as const;

export type PinKind = (typeof PIN_KINDS)[number];

export interface Place {
  /** Relative to the working directory, with forward slashes. */
  readonly file: string;
  readonly line: number;
}

/** One literal, however many resources it feeds. */
export interface Pin extends Place {
  readonly kind: PinKind;
  /** As it is written. */
  readonly value: string;
  /** The resources that it feeds, such as `module.eks.aws_eks_cluster.this`. */
  readonly usedBy: readonly string[];
}

type Shared = 'check' | 'severity' | 'summary' | 'fix' | 'current' | 'recommended' | 'deadline' | 'notes' | 'links';

export interface PinFinding
  extends Place, Pick<Finding, Shared | 'daysBehind' | 'releasesBehind' | 'estimated' | 'snoozed'> {}

export interface PinUnchecked {
  readonly file: string;
  /** Absent when the whole file could not be read. */
  readonly line?: number;
  readonly reason: string;
  readonly snoozed?: Snoozed;
}

export interface Bump extends Pin {
  readonly to: string;
  /** It moves to the next Kubernetes minor. */
  readonly minor: boolean;
  /** The findings that it had. */
  readonly reasons: readonly string[];
  readonly links: readonly Link[];
}

/** A pin that stays as it is, although a bump was called for. */
export interface Held extends Place {
  readonly value: string;
  readonly reason: string;
}

export interface PinsReport {
  readonly schemaVersion: 1;
  readonly generatedAt: string;
  readonly filesRead: number;
  /** How many of those are neither Terraform nor YAML. */
  readonly otherFilesRead: number;
  readonly pins: readonly Pin[];
  /** Worst first. */
  readonly findings: readonly PinFinding[];
  readonly unchecked: readonly PinUnchecked[];
  /** Literals that look like pins and have no effect, and files that the sweep could not read. */
  readonly skipped: readonly Omit<PinUnchecked, 'snoozed'>[];
  /** What `--write` changes. */
  readonly bumps: readonly Bump[];
  readonly held: readonly Held[];
  /** The bumps are in the files, and the pins and findings describe the files as they now are. */
  readonly written: boolean;
  /** Such as the age of the built-in calendar. */
  readonly notes: readonly string[];
}

export function byPlace(a: Pick<PinUnchecked, 'file' | 'line'>, b: Pick<PinUnchecked, 'file' | 'line'>): number {
  return Number(a.file > b.file) - Number(a.file < b.file) || (a.line ?? 0) - (b.line ?? 0);
}
