/** What the drain analysis needs of a cluster. Times are epoch milliseconds. */
import type { Failure } from '../../model/read';
import type { Capacity, NodeTemplate, Placement, Recreation, Resources } from './placement';
import type { Breach } from './pod-security';

export type Labels = Readonly<Record<string, string>>;

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** All must hold, so an empty one matches everything. */
export type Selector = readonly Requirement[];

export interface Owner {
  /** The API group; empty for the core one. */
  readonly group: string;
  readonly kind: string;
  readonly name: string;
}

export interface KubeObject {
  /** Empty for a cluster-wide object. */
  readonly namespace: string;
  readonly name: string;
}

export interface Taint {
  readonly key: string;
  readonly value: string;
  readonly effect: string;
  readonly added?: number;
}

export interface Toleration {
  readonly key: string;
  /** Absent when any value will do. */
  readonly value?: string;
  readonly effect: string;
}

export interface Node extends KubeObject {
  /** With the node's name under `metadata.name`, which is how a node affinity's `matchFields` asks for it. */
  readonly labels: Labels;
  readonly created?: number;
  readonly deleted?: number;
  readonly ready: boolean;
  readonly readyChanged?: number;
  readonly kubeletVersion?: string;
  readonly unschedulable: boolean;
  readonly taints: readonly Taint[];
  readonly doNotDisrupt: boolean;
  readonly capacity?: Capacity;
}

export interface EmptyDir {
  readonly name: string;
  readonly inMemory: boolean;
  /** Where it is mounted, unless a claim is mounted below. */
  readonly paths: readonly string[];
}

export interface FailedPull {
  readonly image: string;
  /** The registry says that there is no such image, so no other credentials would help. */
  readonly gone: boolean;
}

export interface Pod extends KubeObject {
  readonly uid?: string;
  readonly labels: Labels;
  readonly node?: string;
  readonly owner?: Owner;
  readonly mirror: boolean;
  readonly phase?: string;
  readonly ready: boolean;
  /** Its Ready condition is False, rather than Unknown or absent. */
  readonly failing: boolean;
  /** This and the next four are kept only for a pod that is not Ready. */
  readonly readyChanged?: number;
  /** Why a container waits, or why the pod is not scheduled. */
  readonly waiting?: string;
  readonly restarts: number;
  readonly failedPulls?: readonly FailedPull[];
  readonly created?: number;
  /** When its grace period ends, once it has been asked to stop. */
  readonly deleted?: number;
  readonly finalizers: readonly string[];
  readonly graceSeconds: number;
  readonly runsOnce: boolean;
  /** How often its index of an indexed Job has failed before. */
  readonly indexFailures?: number;
  readonly images: readonly string[];
  readonly breaches: readonly Breach[];
  readonly doNotDisrupt?: string;
  /** Kept only with `doNotDisrupt`, which may count from it. */
  readonly started?: number;
  readonly tolerations: readonly Toleration[];
  readonly nodeSelector: Selector;
  /** Any one must hold. */
  readonly nodeAffinity?: readonly Selector[];
  readonly placement: Placement;
  readonly claims: readonly string[];
  readonly emptyDirs: readonly EmptyDir[];
  readonly hostPaths: readonly string[];
}

/** A count of pods, or a percentage such as `50%`. */
export type Amount = number | string;

export interface Budget extends KubeObject {
  readonly owner?: Owner;
  /** Absent when it matches nothing. */
  readonly selector?: Selector;
  /** The selector's own `matchExpressions`, which a merge patch must repeat. */
  readonly expressions: Selector;
  readonly minAvailable?: Amount;
  readonly maxUnavailable?: Amount;
  readonly alwaysAllow: boolean;
  /** The controller has not yet seen the latest spec. */
  readonly stale: boolean;
  readonly syncFailure?: string;
  /** Pods whose eviction was granted and which have not begun to stop. */
  readonly disrupted: number;
  /** The four numbers of its status, which a manifest lacks. */
  readonly allowed?: number;
  readonly healthy?: number;
  readonly desired?: number;
  readonly expected?: number;
}

export interface Controller extends KubeObject {
  readonly owner?: Owner;
  readonly replicas: number;
  /** A Deployment that is replacing its pods, within its progress deadline. */
  readonly rolling: boolean;
  readonly recreation: Recreation;
}

export interface Job extends KubeObject {
  readonly backoffLimit: number;
  readonly backoffLimitPerIndex?: number;
  readonly failed: number;
  /** What its `podFailurePolicy` does about an evicted pod: `Count`, `Ignore`, `FailJob` or `FailIndex`. */
  readonly onEviction: string;
}

export interface Service extends KubeObject {
  /** Empty when its endpoints are set by other means. */
  readonly selector: Selector;
}

export interface Claim extends KubeObject {
  readonly volume?: string;
}

export interface Volume extends KubeObject {
  readonly local: boolean;
  readonly hostPath?: string;
  readonly zones: Selector;
  readonly nodeAffinity?: readonly Selector[];
}

export interface Autoscaler extends KubeObject {
  readonly owner?: Owner;
  readonly target: Owner;
  readonly min: number;
  readonly max: number;
}

export interface Namespace extends KubeObject {
  readonly labels: Labels;
  readonly terminating: boolean;
}

/** An admission webhook that is called for evictions or for new pods. */
export interface Webhook {
  readonly name: string;
  /** `aimed` asks for evictions by name, and `catch-all` for everything. */
  readonly evictions?: 'aimed' | 'catch-all';
  /** No pod that it selects can be created while it does not answer. */
  readonly gatesPods: boolean;
  /** Absent when it is called by URL. */
  readonly service?: KubeObject;
  readonly namespaceSelector: Selector;
  readonly objectSelector: Selector;
  /** It has `matchConditions`, which are not evaluated here. */
  readonly conditional: boolean;
}

export interface WebhookConfiguration extends KubeObject {
  readonly webhooks: readonly Webhook[];
}

/** A Karpenter NodeClaim, or the NodePool that is its template. Durations are as Go writes them. */
export interface Lifetime extends KubeObject {
  readonly node?: string;
  readonly created?: number;
  readonly expireAfter?: string;
  readonly terminationGracePeriod?: string;
}

/** How many of a NodePool's nodes Karpenter may disrupt at once. */
export interface NodeBudget {
  readonly nodes: Amount;
  readonly coversDrift: boolean;
  /** Without these two it always applies. */
  readonly schedule?: string;
  readonly duration?: string;
}

export interface NodePool extends Lifetime {
  readonly template: NodeTemplate;
  readonly budgets: readonly NodeBudget[];
  /** Only a static pool has it. */
  readonly replicas?: number;
  readonly limits: Resources;
  /** What its status counts against the limits. */
  readonly used: Resources;
  /** Why it is not Ready. */
  readonly failure?: string;
}

/** By the name that the API, RBAC and kubectl give each resource. */
export interface Objects {
  readonly nodes: Node;
  readonly namespaces: Namespace;
  readonly pods: Pod;
  readonly poddisruptionbudgets: Budget;
  readonly deployments: Controller;
  readonly replicasets: Controller;
  readonly statefulsets: Controller;
  readonly daemonsets: KubeObject;
  readonly jobs: Job;
  readonly services: Service;
  readonly persistentvolumeclaims: Claim;
  readonly persistentvolumes: Volume;
  readonly horizontalpodautoscalers: Autoscaler;
  readonly validatingwebhookconfigurations: WebhookConfiguration;
  readonly mutatingwebhookconfigurations: WebhookConfiguration;
  readonly nodeclaims: Lifetime;
  readonly nodepools: NodePool;
}

export type KubeResource = keyof Objects;

export type Lists = { readonly [R in KubeResource]: readonly Objects[R][] };

export interface KubeCluster extends Lists {
  /** What could not be read, and why: it was `denied`, is `absent` from a dump, or failed. Its list is empty. */
  readonly missing: Readonly<Partial<Record<KubeResource, Failure>>>;
  /** An object that is not in a list which was read does not exist. Not so for a dump, unless the user says so. */
  readonly complete: boolean;
}
