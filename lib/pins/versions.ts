import { compareNumbers, numbersOf } from '../model/versions';
import type { PinKind } from './result';

export type Product = 'amazon-eks' | 'google-kubernetes-engine' | 'azure-kubernetes-service' | 'kubernetes';

export interface Platform {
  readonly name: string;
  /** Its name at endoflife.date. k3s and RKE2 follow the dates of Kubernetes. */
  readonly product: Product;
  readonly format: RegExp;
  readonly example: string;
  readonly notesUrl: (version: string) => string;
}

function rancher(name: string, suffix: string, repository: string): Platform {
  const releases = `https://github.com/${repository}/releases`;
  return {
    name,
    product: 'kubernetes',
    format: new RegExp(String.raw`^v1\.[1-9]\d(\.\d+(-(rc|alpha|beta)\.?\d+)?[+-]${suffix}\d+)?$`),
    example: `v1.35.1+${suffix}1`,
    notesUrl: (version) =>
      isBuild(version)
        ? `${releases}/tag/${version.replace(/^v?/, 'v').replace(/[+~-](?=k3s|rke2)/, '%2B')}`
        : releases,
  };
}

/** The kinds of pin that name a Kubernetes version. */
export const PLATFORMS: Partial<Readonly<Record<PinKind, Platform>>> = {
  'eks-version': {
    name: 'EKS',
    product: 'amazon-eks',
    format: /^1\.[1-9]\d$/,
    example: '"1.35"',
    notesUrl: () => 'https://docs.aws.amazon.com/eks/latest/userguide/kubernetes-versions.html',
  },
  'gke-version': {
    name: 'GKE',
    product: 'google-kubernetes-engine',
    format: /^1\.[1-9]\d(\.|\.\d+(-|-gke\.\d+)?)?$/,
    example: '"1.35" or "1.35.7-gke.1222000"',
    notesUrl: () => 'https://cloud.google.com/kubernetes-engine/docs/release-notes',
  },
  'aks-version': {
    name: 'AKS',
    product: 'azure-kubernetes-service',
    format: /^1\.[1-9]\d(\.|\.\d+)?$/,
    example: '"1.35" or "1.35.2"',
    notesUrl: () => 'https://github.com/Azure/AKS/releases',
  },
  'k3s-version': rancher('k3s', 'k3s', 'k3s-io/k3s'),
  'rke2-version': rancher('RKE2', 'rke2r', 'rancher/rke2'),
};

/** The kinds that the system-upgrade-controller installs, whose releases come from a channel server. */
export type Distribution = 'k3s-version' | 'rke2-version';

export const isDistribution = (kind: PinKind | undefined): kind is Distribution =>
  kind === 'k3s-version' || kind === 'rke2-version';

export function minorOf(version: string): string | undefined {
  return /^v?(1\.\d+)(?!\d)/.exec(version)?.[1];
}

/** Whether it names one build, which the platform will not replace with a later patch. */
export function isBuild(version: string): boolean {
  return /(k3s|rke2r|-gke\.)\d+$/.test(version);
}

/** Orders k3s, RKE2 or GKE builds. A release candidate comes before its release. */
export function compareBuilds(a: string, b: string): number {
  const parts = (version: string): number[] => [
    ...numbersOf(/\d+\.\d+\.\d+/.exec(version)?.[0] ?? '0.0.0'),
    /-(rc|alpha|beta)/.test(version) ? 0 : 1,
    Number(/\d+$/.exec(version)?.[0]),
  ];
  return compareNumbers(parts(a), parts(b));
}

/** A build, spelt as the pin is: an image tag has `-k3s1` for `+k3s1`, and a package has `~` and no `v`. */
export function spelledLike(pinned: string, build: string): string {
  const joined = build.replace('+', /[~-](?=k3s|rke2)/.exec(pinned)?.[0] ?? '+');
  return pinned.startsWith('v') ? joined : joined.replace(/^v/, '');
}

/** A k3s or RKE2 version as an image tag, under which its two spellings are equal. */
export function tagOf(version: string): string {
  return version.replace('+', '-');
}
