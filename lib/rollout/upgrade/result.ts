/** What `plan --to` prints. It is never saved, and `apply` does not take it. */
import type { Unchecked } from '../../model/finding';
import type { WatchedAccount } from '../../model/scan';

export interface UpgradeStep {
  /** `stop` is something that no command here mends, and that must be settled before going on. */
  readonly action: 'stop' | 'check' | 'clear-insight' | 'unblock' | 'control-plane' | 'nodes' | 'addon';
  readonly resource: string;
  readonly from?: string;
  readonly to?: string;
  /** For nodes: the release of AWS's image for `to`. */
  readonly release?: string;
  readonly advice?: string;
  readonly command?: string;
}

/** One minor. `from` and `to` are the same where only nodes and add-ons have to catch up. */
export interface Stage {
  readonly from: string;
  readonly to: string;
  readonly steps: readonly UpgradeStep[];
}

export interface ClusterUpgrade {
  readonly account: string;
  readonly region: string;
  readonly cluster: string;
  /** The earliest wave of any of its pools. */
  readonly wave?: string;
  readonly from: string;
  /** `catch-up` has its control plane there already, but not all its nodes and add-ons. */
  readonly status: 'upgrade' | 'catch-up' | 'there' | 'past' | 'not-offered';
  readonly stages: readonly Stage[];
  readonly notes: readonly string[];
}

export interface Upgrade {
  readonly schemaVersion: 1;
  readonly createdAt: string;
  readonly to: string;
  readonly accounts?: readonly Pick<WatchedAccount, 'id' | 'name'>[];
  /** In the order of their waves. */
  readonly clusters: readonly ClusterUpgrade[];
  readonly unchecked: readonly Omit<Unchecked, 'tags'>[];
}
