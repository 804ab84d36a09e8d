export const DRAINERS = ['eks', 'kubectl', 'karpenter', 'suc'] as const;
export type Drainer = (typeof DRAINERS)[number];

/** Worst first. */
export const VERDICTS = ['blocked', 'at-risk', 'unknown', 'slow', 'clear'] as const;
export type DrainVerdict = (typeof VERDICTS)[number];

export const CAUSES = {
  'pod-security': 'blocked',
  'webhook-deadlock': 'blocked',
  'image-unavailable': 'blocked',
  'forced-termination': 'at-risk',
  'pdb-overlap': 'blocked',
  'pdb-sync-failed': 'blocked',
  'pdb-no-budget': 'blocked',
  'pdb-unhealthy-pods': 'blocked',
  'nodepool-budget': 'blocked',
  'nodepool-limit': 'blocked',
  'nodepool-not-ready': 'blocked',
  'stuck-terminating': 'blocked',
  'do-not-disrupt': 'blocked',
  'needs-flag': 'blocked',
  'no-node-fits': 'blocked',
  'preempts-others': 'at-risk',
  'karpenter-evicts-itself': 'at-risk',
  'job-fails': 'at-risk',
  'emptydir-data': 'at-risk',
  'local-volume': 'at-risk',
  'zone-pinned-volume': 'at-risk',
  'bare-pod': 'at-risk',
  'tolerates-drain': 'at-risk',
  'long-grace-period': 'at-risk',
  'hpa-floor': 'at-risk',
  'operator-managed': 'unknown',
  'eviction-webhook': 'unknown',
  'placement-unknown': 'unknown',
  'missing-data': 'unknown',
  'nodepool-window': 'slow',
  'pdb-budget-spent': 'slow',
  'pdb-serialises': 'slow',
  'namespace-terminating': 'slow',
} as const satisfies Record<string, DrainVerdict>;

export interface DrainFix {
  readonly text: string;
  readonly command?: string;
  /** It loosens a budget, adds replicas or waits, which helps only if a replacement can run. */
  readonly needsReplacement?: true;
}

export interface Cause {
  readonly cause: keyof typeof CAUSES;
  /** @default - the one that `CAUSES` gives */
  readonly verdict?: DrainVerdict;
  /** The replacement cannot run, so a looser budget, more replicas or waiting would not help. */
  readonly strands?: true;
  /** It leaves the exit code alone. */
  readonly excused?: true;
  /** A few words, such as `1 replica, minAvailable 1`. */
  readonly brief: string;
  readonly summary: string;
  /** Alternatives, best first. */
  readonly fixes: readonly DrainFix[];
}

export type Eviction = 'allowed' | 'refused' | 'unknown';

export interface PodResult {
  readonly namespace: string;
  readonly name: string;
  readonly uid?: string;
  readonly node: string;
  /** Such as `Deployment/api`. */
  readonly workload: string;
  readonly eviction: Eviction;
  readonly verdict: DrainVerdict;
  /** Worst first. */
  readonly causes: readonly Cause[];
  /** The drain is not over until this pod has left. */
  readonly awaited: boolean;
  readonly terminating: boolean;
}

export interface WorkloadResult {
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
  readonly verdict: DrainVerdict;
  /** Those of its pods on the chosen nodes that are not clear. */
  readonly pods: readonly PodResult[];
  /** Worst first, each once. */
  readonly causes: readonly Cause[];
  /** The worst cause in a few words. */
  readonly brief: string;
}

/** What keeps Karpenter from starting on a node, or on all of a NodePool's. The pods that must move share its causes. */
export interface Hold {
  readonly kind: 'Node' | 'NodePool';
  readonly name: string;
  /** Those of the chosen nodes that it holds. */
  readonly nodes: readonly string[];
  readonly verdict: DrainVerdict;
  /** Worst first. */
  readonly causes: readonly Cause[];
}

export interface Note {
  readonly note:
    | 'single-replica'
    | 'no-pdb'
    | 'host-path'
    | 'tolerates-drain'
    | 'policy-webhook'
    | 'ignore-daemonsets'
    | 'other-daemonset'
    | 'daemonset-refused'
    | 'node-do-not-disrupt'
    | 'node-expired'
    | 'not-simulated'
    | 'assumed-nodes'
    | 'autoscaler'
    | 'preemption'
    | 'unlikely-failure'
    | 'not-read';
  /** What it is about: a workload as `namespace/name`, a node, a webhook or a resource. */
  readonly subject: string;
  readonly summary: string;
}

export interface DrainReport {
  /** The drainer of the most nodes. */
  readonly by: Drainer;
  /** Each drainer with its nodes, that one first. */
  readonly drainers: readonly { readonly by: Drainer; readonly nodes: readonly string[] }[];
  readonly verdict: DrainVerdict;
  readonly nodes: readonly string[];
  /** Worst first. */
  readonly holds: readonly Hold[];
  /** Every pod on those nodes, worst first. */
  readonly pods: readonly PodResult[];
  /** Those with causes of their own, worst first. */
  readonly workloads: readonly WorkloadResult[];
  readonly notes: readonly Note[];
}

export function verdictOf({ cause, verdict }: Cause): DrainVerdict {
  return verdict ?? CAUSES[cause];
}

export function compareVerdicts(a: DrainVerdict, b: DrainVerdict): number {
  return VERDICTS.indexOf(a) - VERDICTS.indexOf(b);
}

const RANKS = Object.keys(CAUSES);

export function worstCauseFirst(a: Cause, b: Cause): number {
  return compareVerdicts(verdictOf(a), verdictOf(b)) || RANKS.indexOf(a.cause) - RANKS.indexOf(b.cause);
}
