/** What decides whether the new nodes of an update can launch and join. */
import type { Read } from './read';

export interface Subnet {
  readonly zone: string;
  /** Free IPv4 addresses. Absent for a subnet that has only IPv6. */
  readonly free?: number;
}

export interface InstanceSize {
  readonly vcpus?: number;
  readonly addressesPerInterface?: number;
}

/** An instance that counts against a vCPU quota, in EKS or not. */
export interface Running {
  readonly type?: string;
  readonly spot: boolean;
}

/** Each read is absent when no group needs it. */
export interface LaunchRoom {
  /** By id. A deleted subnet is left out. */
  readonly subnets?: Read<ReadonlyMap<string, Subnet>>;
  /** By instance type. */
  readonly sizes?: Read<ReadonlyMap<string, InstanceSize>>;
  /** The applied values, by quota code. */
  readonly quotas: ReadonlyMap<string, Read<number>>;
  readonly running?: Read<readonly Running[]>;
}

export interface ShortZone {
  readonly zone: string;
  readonly subnets: readonly string[];
  readonly free: number;
  readonly needed: number;
}

export interface FullQuota {
  readonly code: string;
  readonly name: string;
  readonly limit: number;
  readonly used: number;
  /** vCPUs for the smallest surge, and for the largest. */
  readonly needed: number;
  readonly atMost: number;
}

/** One reason why an update fails. Where `sure` is false, it is only likely to. */
export type Blocker =
  | { readonly kind: 'template'; readonly id: string }
  | { readonly kind: 'template-version'; readonly id: string; readonly version: string }
  | { readonly kind: 'label'; readonly keys: readonly string[]; readonly sure: boolean }
  | { readonly kind: 'addresses'; readonly zones: readonly ShortZone[]; readonly sure: boolean }
  | { readonly kind: 'quota'; readonly quotas: readonly [FullQuota, ...FullQuota[]] };

export type BlockerKind = Blocker['kind'];

/** Those that come and go as other workloads scale. */
export const SHORTAGES: readonly BlockerKind[] = ['addresses', 'quota'];

/** How a scan's `judged` names one cause of a finding. */
export function causeId(findingId: string, kind: BlockerKind): string {
  return `${findingId}#${kind}`;
}
