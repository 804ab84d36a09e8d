/** What decides the release of each wave. Plain JSON, since the waves may lie in accounts that are scanned apart. */
import type { Location, Unchecked } from './finding';
import type { FixAction, LaunchSettings } from './fix';
import type { FixCount } from './flaw';
import type { ImageLine, Release } from './fleet';

/** One of AWS's releases that a pool runs, by itself or as the base of the user's own image. */
export interface WaveImage extends ImageLine {
  readonly release: Release;
  readonly ownImage: boolean;
  /** It is what a managed group declares, so EKS speaks for its health. */
  readonly declared: boolean;
  /** Those in service. */
  readonly nodes: number;
  /** What SSM recommends in the pool's region. */
  readonly recommended?: Release;
  /** The pool has run it at least since then. Absent when AWS does not show that. */
  readonly since?: string;
}

/** A newer release that exists for a pool's image type, Kubernetes version and region. */
export interface Offer {
  readonly release: Release;
  readonly fix: FixAction;
  /** How many releases the move takes in. */
  readonly releases?: number;
  readonly fixes?: FixCount;
  /** Those of the pool's urgent flaws that it is known to fix. */
  readonly mends: readonly string[];
  /** AWS's changelog says so. */
  readonly abandoned?: boolean;
}

export interface WavePool extends Location {
  /** Absent when it matches none. */
  readonly wave?: string;
  readonly launch: LaunchSettings;
  /** A managed group whose release EKS chooses by name, and not a launch template by id. */
  readonly byRelease: boolean;
  /** The running release or image, as findings spell it. */
  readonly current?: string;
  /** The first is the one to move. Empty for an image that has no releases, or that could not be read. */
  readonly images: readonly WaveImage[];
  /** Oldest first. */
  readonly offers: readonly Offer[];
  /** Why `offers` may lack some releases. */
  readonly unlisted?: string;
  /** The ids of its urgent flaws that some release fixes. */
  readonly urgent: readonly string[];
  /** Why some image of it could not be read. */
  readonly unread?: string;
  /** Why its first image cannot be compared with the recommended release. */
  readonly uncompared?: string;
  /** For an Ubuntu image, which has no releases: the move to Canonical's current one, unless it runs that. */
  readonly ubuntu?: { readonly fix?: FixAction };
  /** What EKS says of a managed group. */
  readonly group?: Partial<ImageLine> & {
    readonly status?: string;
    readonly createdAt?: string;
    readonly nodes?: number;
    /** Roughly how long an update takes. */
    readonly minutes?: number;
    /** Why it is not healthy, as what follows its name in a sentence. */
    readonly fault?: string;
    /** Why its updates could not be read, where a later wave needs them. */
    readonly updatesUnread?: string;
  };
}

export interface WaveEvidence {
  readonly pools: readonly WavePool[];
  /** What could not be read, and may hold further pools. */
  readonly gaps: readonly Unchecked[];
}
