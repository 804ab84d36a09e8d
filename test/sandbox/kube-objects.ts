/** Builders for Kubernetes objects, shaped as the API serves them. Namespaced ones default to `shop`. */

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; [field: string]: unknown };
  [field: string]: unknown;
}

type Labels = Record<string, string>;

interface Parts {
  namespace?: string;
  labels?: Labels;
  metadata?: object;
  spec?: object;
  status?: object;
}

export function object(apiVersion: string, kind: string, name: string, parts: Parts = {}): KubeObject {
  const { namespace, labels, metadata, spec, status } = parts;
  return { apiVersion, kind, metadata: { name, namespace, labels, ...metadata }, spec, status };
}

export function ownedBy(kind: string, name: string, apiVersion = kind === 'Job' ? 'batch/v1' : 'apps/v1') {
  return { ownerReferences: [{ apiVersion, kind, name, controller: true }] };
}

export function node(
  name: string,
  { group = 'web', zone = 'eu-west-1a', ...parts }: Parts & { group?: string; zone?: string } = {},
) {
  return object('v1', 'Node', name, {
    status: { conditions: [{ type: 'Ready', status: 'True' }] },
    ...parts,
    labels: {
      'kubernetes.io/hostname': name,
      'topology.kubernetes.io/zone': zone,
      ...(group && { 'eks.amazonaws.com/nodegroup': group }),
      ...parts.labels,
    },
  });
}

export interface PodParts extends Parts {
  node?: string;
  ready?: boolean;
}

/** A Running pod with no controller. */
export function pod(name: string, { node = 'node-a', ready = true, namespace = 'shop', ...parts }: PodParts = {}) {
  return object('v1', 'Pod', name, {
    ...parts,
    namespace,
    metadata: { uid: `${namespace}-${name}`, ...parts.metadata },
    spec: { nodeName: node, containers: [{ name: 'main', image: 'example' }], ...parts.spec },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }], ...parts.status },
  });
}

export interface WorkloadParts extends PodParts {
  kind?: 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'Job';
  /** One pod on each: a node's name, or what sets that pod apart. */
  on?: (string | PodParts)[];
  replicas?: number;
}

/** A controller and its pods, `NAME-0` and so on, labelled `app: NAME`. Other parts go to each pod. */
export function workload(
  name: string,
  { kind = 'Deployment', on = ['node-a'], replicas = on.length, ...parts }: WorkloadParts = {},
) {
  const { namespace = 'shop' } = parts;
  const controllers = [object(kind === 'Job' ? 'batch/v1' : 'apps/v1', kind, name, { namespace, spec: { replicas } })];
  if (kind === 'Deployment') {
    controllers.push(
      object('apps/v1', 'ReplicaSet', `${name}-5d8f`, { namespace, metadata: ownedBy(kind, name), spec: { replicas } }),
    );
  }
  const owner = controllers.at(-1)!;
  const marks = { Deployment: { 'pod-template-hash': '5d8f' }, Job: { 'job-name': name } }[kind as string];
  const pods = on.map((place, i) => {
    const own = typeof place === 'string' ? { node: place } : place;
    return pod(`${name}-${i}`, {
      ...parts,
      ...own,
      labels: { app: name, ...marks, ...parts.labels, ...own.labels },
      metadata: { ...ownedBy(owner.kind, owner.metadata.name), ...parts.metadata, ...own.metadata },
    });
  });
  return [...controllers, ...pods];
}

/** Selects `app: NAME` unless the spec says otherwise. Without a status it is a manifest, whose numbers get computed. */
export function pdb(name: string, spec: object, parts: Parts = {}) {
  return object('policy/v1', 'PodDisruptionBudget', name, {
    namespace: 'shop',
    ...parts,
    spec: { selector: { matchLabels: { app: name } }, ...spec },
  });
}

export function pdbStatus(currentHealthy: number, desiredHealthy: number, expectedPods: number) {
  const disruptionsAllowed = Math.max(0, currentHealthy - desiredHealthy);
  return { observedGeneration: 1, currentHealthy, desiredHealthy, expectedPods, disruptionsAllowed };
}

/** A claim, and its volume, which only nodes with this label can attach. */
export function volume(claim: string, key: string, values: string[], namespace = 'shop') {
  const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values }] }] } };
  return [
    object('v1', 'PersistentVolumeClaim', claim, { namespace, spec: { volumeName: `pv-${claim}` } }),
    object('v1', 'PersistentVolume', `pv-${claim}`, { spec: { nodeAffinity } }),
  ];
}

/** The part of a pod's spec that mounts a claim. */
export function mounting(claimName: string) {
  return { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] };
}

export function hpa(name: string, minReplicas: number, maxReplicas = 10, namespace = 'shop') {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name };
  return object('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
    namespace,
    spec: { scaleTargetRef, minReplicas, maxReplicas },
  });
}

export function webhook(name: string, resources: string[], fields: object = {}): KubeObject {
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources }];
  return {
    ...object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name),
    webhooks: [{ name, rules, ...fields }],
  };
}

/** A node of the Karpenter NodePool `general`. */
export function karpenterNode(name: string, parts: Parts = {}) {
  const labels = { 'karpenter.sh/nodepool': 'general', 'karpenter.sh/initialized': 'true', ...parts.labels };
  return node(name, { group: '', ...parts, labels });
}

export function nodePool(spec: object = {}, status?: object) {
  return object('karpenter.sh/v1', 'NodePool', 'general', { spec, status });
}

/** What `kubectl get -o json` prints. */
export function dumpOf(items: KubeObject[]) {
  return JSON.stringify({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } }, null, 4);
}
