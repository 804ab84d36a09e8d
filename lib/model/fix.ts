/** What mends a finding, as data. The checks decide it, and lib/scan/fixes puts it into words last. */
import type { Location } from './finding';
import type { Owner, TemplateVersion } from './fleet';
import type { Blocker } from './launch';

/** Where a resource is defined, and what decides the image of a pool's new nodes. */
export interface LaunchSettings {
  readonly owner?: Owner;
  /** A managed group's launch template, at the version that it uses. */
  readonly template?: TemplateVersion;
  /** That template, or only that version, does not exist. */
  readonly deleted?: 'template' | 'template-version';
  /** For any other pool: its EC2NodeClass, or its launch template's id. */
  readonly imageSetBy?: string;
  /** The SSM parameter from which that launch template takes its image. */
  readonly resolves?: string;
  /** The pool is one instance, in no Auto Scaling group. */
  readonly standalone?: boolean;
}

export interface FixTarget extends Location, LaunchSettings {}

/** What must happen before a control plane can leave its version. */
export type Prerequisite =
  | { readonly action: 'replace-os' | 'upgrade-nodes'; readonly resources: readonly string[] }
  | { readonly action: 'confirm-node-versions' | 'clear-insights' };

/** `to` is always what to move to, spelt as AWS or Karpenter takes it. */
export type FixAction =
  /** Patches a managed group within its Kubernetes version. */
  | { readonly action: 'update-release'; readonly to: string; readonly kubernetesVersion: string }
  /** Moves a pool to a release that is not the recommended one. */
  | { readonly action: 'move-to-release'; readonly to: string; readonly ownImage: boolean; readonly imageId?: string }
  /** The pool's wave has no proven release that would do. For a flaw, `urgent` is the label of one that fixes it. */
  | { readonly action: 'await-wave'; readonly wave: string; readonly reason: string; readonly urgent?: string }
  /** Waves are configured, and the pool's is not known. */
  | { readonly action: 'find-wave' }
  /** Sets an image id in a launch template or an EC2NodeClass. */
  | { readonly action: 'set-image'; readonly to: string; readonly imageParameter: string }
  /** The same with Canonical's current image, whose id SSM may not have given. */
  | { readonly action: 'set-ubuntu-image'; readonly to?: string; readonly imageParameter: string }
  /** Canonical has stopped building the pool's line of images. */
  | { readonly action: 'leave-ubuntu-line' }
  /** New nodes would be right, so only these old ones must go. */
  | {
      readonly action: 'replace-nodes';
      readonly instances: readonly string[];
      /** They are all stopped, in a warm pool. */
      readonly warm: boolean;
      /** EKS is updating their group. */
      readonly updating: boolean;
    }
  /** Sets a Karpenter alias, such as `al2023@v20260714`. */
  | { readonly action: 'set-alias'; readonly to: string }
  /** `base` is the image to build on, where that is known. */
  | { readonly action: 'rebuild-image'; readonly base?: { readonly id?: string; readonly imageParameter: string } }
  /** Replaces a pool by one of another AMI type. */
  | { readonly action: 'replace-os'; readonly to?: string; readonly ownImage: boolean }
  /** Moves a pool to its control plane's version. */
  | {
      readonly action: 'upgrade-nodes';
      readonly to: string;
      /** Who chooses the image: EKS by release, or the user by the id of a public image or of their own. */
      readonly image: 'release' | 'aws' | 'ubuntu' | 'custom';
      /** For `release`: the one to take, where that is known. */
      readonly release?: string;
      /** The SSM parameter that holds the id of the public image for `to`. */
      readonly imageParameter?: string;
    }
  /** Moves a pool off a Kubernetes version that gets no more images. */
  | {
      readonly action: 'leave-unsupported-version';
      readonly to: string;
      readonly byImageId: boolean;
      readonly ownImage: boolean;
      readonly afterControlPlane: boolean;
    }
  | {
      readonly action: 'upgrade-cluster';
      readonly from: string;
      readonly to: string;
      readonly first: readonly Prerequisite[];
    }
  /** The nodes are newer than the control plane. */
  | { readonly action: 'catch-up-control-plane'; readonly to: string }
  | { readonly action: 'update-addon'; readonly to: string; readonly roleArn?: string }
  /** `nodes` is the size of the group. */
  | { readonly action: 'unblock-update'; readonly blockers: readonly Blocker[]; readonly nodes?: number }
  /** `recommendation` is in AWS's words. */
  | { readonly action: 'follow-insight'; readonly recommendation?: string }
  | {
      readonly action:
        'check-drain' | 'mend-update' | 'mend-nodegroup' | 'mend-addon' | 'free-auto-node' | 'resolve-addon-conflict';
    }
  | { readonly action: 'read-release-notes' | 'remove-ssh-key' | 'remove-remote-access' };

/** What to do, to which resource, and to which version. Plain JSON. */
export type Fix = FixAction & { readonly target: FixTarget };
