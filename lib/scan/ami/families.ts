import type { Release } from '../../model/fleet';
import { compareNumbers, numbersOf } from '../../model/versions';

/** How one operating system spells its releases. The AMI type chooses it: the formats are too alike to guess. */
export interface Family {
  readonly name: string;
  /** The day on which EKS stopped supporting it, as YYYY-MM-DD. */
  readonly endOfLife?: string;
  /** The last Kubernetes version that it was built for. */
  readonly lastMinor?: string;
  /** Its nodes can update themselves, so they may be newer than their launch image. */
  readonly updatesInPlace?: boolean;
  readonly parse: (releaseVersion: string) => Release | undefined;
  /** The same, for what follows the line's prefix in an image's name. */
  readonly parseSuffix: (suffix: string, kubernetesVersion: string) => Release | undefined;
  readonly notesUrl: (release: Pick<Release, 'label'>) => string;
  /** Its name in a Karpenter alias that can pin a release. */
  readonly alias?: string;
}

function dayOf(digits: string): string | undefined {
  const day = digits.replace(/^(\d{4})\D?(\d\d)\D?(\d\d)$/, '$1-$2-$3');
  return Number.isNaN(Date.parse(day)) ? undefined : day;
}

function amazonLinuxRelease(releaseVersion: string): Release | undefined {
  const [, minor, patch, label] = /^(\d+\.\d+)(\.\d+)?-(\d{8})$/.exec(releaseVersion) ?? [];
  const date = label && dayOf(label);
  if (!minor || !label || !date) return undefined;
  return { label, releaseVersion, date, version: patch ? numbersOf(minor + patch) : undefined };
}

function bottlerocketRelease(releaseVersion: string): Release | undefined {
  const label = /^(\d+\.\d+\.\d+)(?:-[0-9a-f]+)?$/.exec(releaseVersion)?.[1];
  return label ? { label, releaseVersion, version: numbersOf(label) } : undefined;
}

function windowsRelease(releaseVersion: string): Release | undefined {
  const digits = /^\d+\.\d+(?:\.\d+)?-(\d{4}[.-]\d\d[.-]\d\d)$/.exec(releaseVersion)?.[1];
  const date = digits && dayOf(digits);
  return date ? { label: date.replaceAll('-', '.'), releaseVersion, date } : undefined;
}

export const AL2023: Family = {
  name: 'Amazon Linux 2023',
  alias: 'al2023',
  parse: amazonLinuxRelease,
  parseSuffix: (suffix, kubernetesVersion) => amazonLinuxRelease(`${kubernetesVersion}-${suffix}`),
  notesUrl: ({ label }) => `https://github.com/awslabs/amazon-eks-ami/releases/tag/v${label}`,
};

export const AL2: Family = {
  ...AL2023,
  name: 'Amazon Linux 2',
  alias: 'al2',
  endOfLife: '2025-11-26',
  lastMinor: '1.32',
};

export const BOTTLEROCKET: Family = {
  name: 'Bottlerocket',
  alias: 'bottlerocket',
  updatesInPlace: true,
  parse: bottlerocketRelease,
  parseSuffix: bottlerocketRelease,
  notesUrl: ({ label }) => `https://github.com/bottlerocket-os/bottlerocket/releases/tag/v${label}`,
};

export const WINDOWS: Family = {
  name: 'Windows',
  parse: windowsRelease,
  parseSuffix: (suffix, kubernetesVersion) => windowsRelease(`${kubernetesVersion}-${suffix}`),
  notesUrl: () => 'https://docs.aws.amazon.com/eks/latest/userguide/eks-ami-versions-windows.html',
};

/** Negative when `a` is the older of two releases of one line. */
export function compareReleases(a: Release, b: Release): number {
  const byVersion = a.version && b.version ? compareNumbers(a.version, b.version) : 0;
  return byVersion || (a.date && b.date ? Date.parse(a.date) - Date.parse(b.date) : 0);
}
