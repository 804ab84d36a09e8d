import { isRecord } from '../../model/collections';
import { messageOf, UserError } from '../../model/errors';
import { valueOf, type Read } from '../../model/read';
import { record, type Fields } from './fields';
import type { KubeCluster, KubeObject, KubeResource, Lists, Objects } from './objects';
import * as slim from './slim';
import { slimLifetime, slimNodePool } from './slim-karpenter';
import { slimPod } from './slim-pod';
import { slimService, slimWebhooks } from './slim-webhooks';

interface Kind<T> {
  readonly kind: string;
  readonly apiVersion: string;
  readonly slim: (object: Fields) => T;
  /** Defined by an add-on, so a cluster may not serve it. */
  readonly custom?: true;
}

const ADMISSION = 'admissionregistration.k8s.io/v1';

/** Everything that is read. examples/drain-rbac.yaml grants exactly this. */
export const KINDS: { readonly [R in KubeResource]: Kind<Objects[R]> } = {
  nodes: { kind: 'Node', apiVersion: 'v1', slim: slim.slimNode },
  namespaces: { kind: 'Namespace', apiVersion: 'v1', slim: slim.slimNamespace },
  pods: { kind: 'Pod', apiVersion: 'v1', slim: slimPod },
  poddisruptionbudgets: { kind: 'PodDisruptionBudget', apiVersion: 'policy/v1', slim: slim.slimBudget },
  deployments: { kind: 'Deployment', apiVersion: 'apps/v1', slim: slim.slimController },
  replicasets: { kind: 'ReplicaSet', apiVersion: 'apps/v1', slim: slim.slimController },
  statefulsets: { kind: 'StatefulSet', apiVersion: 'apps/v1', slim: slim.slimController },
  daemonsets: { kind: 'DaemonSet', apiVersion: 'apps/v1', slim: slim.slimNamed },
  jobs: { kind: 'Job', apiVersion: 'batch/v1', slim: slim.slimJob },
  services: { kind: 'Service', apiVersion: 'v1', slim: slimService },
  persistentvolumeclaims: { kind: 'PersistentVolumeClaim', apiVersion: 'v1', slim: slim.slimClaim },
  persistentvolumes: { kind: 'PersistentVolume', apiVersion: 'v1', slim: slim.slimVolume },
  horizontalpodautoscalers: {
    kind: 'HorizontalPodAutoscaler',
    apiVersion: 'autoscaling/v2',
    slim: slim.slimAutoscaler,
  },
  validatingwebhookconfigurations: {
    kind: 'ValidatingWebhookConfiguration',
    apiVersion: ADMISSION,
    slim: slimWebhooks,
  },
  mutatingwebhookconfigurations: {
    kind: 'MutatingWebhookConfiguration',
    apiVersion: ADMISSION,
    slim: slimWebhooks,
  },
  nodeclaims: { kind: 'NodeClaim', apiVersion: 'karpenter.sh/v1', slim: slimLifetime, custom: true },
  nodepools: { kind: 'NodePool', apiVersion: 'karpenter.sh/v1', slim: slimNodePool, custom: true },
};

export const RESOURCES = Object.keys(KINDS) as readonly KubeResource[];

export const DUMP_COMMAND = `kubectl get ${RESOURCES.filter((resource) => !KINDS[resource].custom).join()} -A -o json`;

/** Its message is a whole sentence that names the object. */
export class InvalidObject extends UserError {}

export function slimObject(resource: KubeResource, object: unknown): KubeObject {
  const { kind, slim } = KINDS[resource];
  try {
    return slim(record(object));
  } catch (error) {
    const name = isRecord(object) && isRecord(object.metadata) ? object.metadata.name : undefined;
    throw new InvalidObject(
      `${typeof name === 'string' ? `${kind} ${name}` : `A ${kind}`} is not valid: ${messageOf(error)}.`,
    );
  }
}

/** For each resource, what `slimObject` made of its objects, or why they could not be read. */
export function assemble(
  listOf: (resource: KubeResource) => Read<readonly KubeObject[]>,
  complete: boolean,
): KubeCluster {
  const read = RESOURCES.map((resource) => [resource, listOf(resource)] as const);
  const lists = Object.fromEntries(read.map(([resource, list]) => [resource, valueOf(list) ?? []]));
  const missing = Object.fromEntries(read.filter(([, list]) => !list.ok));
  return { ...(lists as unknown as Lists), missing, complete };
}
