import { compareNumbers, numbersOf } from '../model/versions';
import type { PinKind } from './result';

export type Product = 'amazon-eks' | 'google-kubernetes-engine' | 'azure-kubernetes-service' | 'kubernetes';

export interface Platform {
  readonly name: string;
  /** Its name at endoflife.date. k3s follows the dates of Kubernetes. */
  readonly product: Product;
  readonly format: RegExp;
  readonly example: string;
  readonly notesUrl: (version: string) => string;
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
  'k3s-version': {
    name: 'k3s',
    product: 'kubernetes',
    format: /^v1\.[1-9]\d(\.\d+(-(rc|alpha|beta)\.?\d+)?[+-]k3s\d+)?$/,
    example: 'v1.35.1+k3s1',
    notesUrl: (version) =>
      version.includes('k3s')
        ? `https://github.com/k3s-io/k3s/releases/tag/${version.replace(/[+-]k3s/, '%2Bk3s')}`
        : 'https://github.com/k3s-io/k3s/releases',
  },
};

export function minorOf(version: string): string | undefined {
  return /^v?(1\.\d+)(?!\d)/.exec(version)?.[1];
}

/** Whether it names one build, which the platform will not replace with a later patch. */
export function isBuild(version: string): boolean {
  return /(k3s|-gke\.)\d+$/.test(version);
}

/** Orders k3s or GKE builds. A release candidate comes before its release. */
export function compareBuilds(a: string, b: string): number {
  const parts = (version: string): number[] => [
    ...numbersOf(/\d+\.\d+\.\d+/.exec(version)?.[0] ?? '0.0.0'),
    /-(rc|alpha|beta)/.test(version) ? 0 : 1,
    Number(/\d+$/.exec(version)?.[0]),
  ];
  return compareNumbers(parts(a), parts(b));
}

/** A build, spelt as the pin is: an image tag has `-k3s1` for `+k3s1`. */
export function spelledLike(pinned: string, build: string): string {
  return pinned.includes('-k3s') ? build.replace('+k3s', '-k3s') : build;
}

/** A k3s version as an image tag, under which its two spellings are equal. */
export function tagOf(version: string): string {
  return version.replace('+', '-');
}
