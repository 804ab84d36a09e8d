/** Each function keeps what the analysis needs of one kind. No environment variable or command line is among it. */
import {
  conditionOf,
  controllerOf,
  count,
  equalities,
  flag,
  labels,
  labelSelector,
  list,
  nameOf,
  nodeTerms,
  record,
  reference,
  refuse,
  requirements,
  text,
  time,
  word,
  type Fields,
} from './fields';
import type {
  Amount,
  Autoscaler,
  Budget,
  Claim,
  Controller,
  Lifetime,
  KubeObject,
  Namespace,
  Node,
  Pod,
  Toleration,
  Volume,
  Webhook,
  WebhookConfiguration,
} from './objects';
import { capacityOf, nodeTemplateOf, placementOf, recreationOf, volumeZonesOf } from './placement';

const DO_NOT_DISRUPT = 'karpenter.sh/do-not-disrupt';

export function slimNamed(object: Fields): KubeObject {
  return nameOf(object, 'default');
}

export function slimNode(object: Fields): Node {
  const metadata = record(object.metadata);
  const spec = record(object.spec);
  const { namespace, name } = nameOf(object);
  return {
    namespace,
    name,
    labels: { ...labels(metadata.labels), 'metadata.name': name },
    created: time(metadata.creationTimestamp),
    deleted: time(metadata.deletionTimestamp),
    ready: flag(conditionOf(record(object.status), 'Ready').status ?? true),
    unschedulable: flag(spec.unschedulable),
    taints: list(spec.taints, record).map(({ key, value, effect, timeAdded }) => ({
      key: word(key),
      value: word(value),
      effect: word(effect),
      added: time(timeAdded),
    })),
    doNotDisrupt: flag(record(metadata.annotations)[DO_NOT_DISRUPT]),
    capacity: capacityOf(object),
  };
}

function toleration(item: unknown): Toleration {
  const { key, operator, value, effect } = record(item);
  return { key: word(key), value: operator === 'Exists' ? undefined : word(value), effect: word(effect) };
}

function troubleOf(status: Fields): Pick<Pod, 'waiting' | 'restarts'> {
  const containers = [...list(status.initContainerStatuses, record), ...list(status.containerStatuses, record)];
  const reasons = containers.map(({ state }) => text(record(record(state).waiting).reason));
  return {
    waiting: reasons.find(Boolean) ?? text(conditionOf(status, 'PodScheduled').reason),
    restarts: Math.max(0, ...containers.map(({ restartCount }) => count(restartCount) ?? 0)),
  };
}

export function slimPod(object: Fields): Pod {
  const metadata = record(object.metadata);
  const spec = record(object.spec);
  const status = record(object.status);
  const annotations = record(metadata.annotations);
  const { namespace, name } = slimNamed(object);
  const owner = controllerOf(object);
  const readiness = conditionOf(status, 'Ready');
  const ready = flag(readiness.status);
  const trouble = ready ? undefined : troubleOf(status);
  const volumes = list(spec.volumes, record);
  return {
    namespace,
    name,
    uid: text(metadata.uid),
    labels: labels(metadata.labels),
    node: word(spec.nodeName) || undefined,
    owner,
    mirror: 'kubernetes.io/config.mirror' in annotations || owner?.kind === 'Node',
    phase: text(status.phase),
    ready,
    readyChanged: ready ? undefined : time(readiness.lastTransitionTime),
    waiting: trouble?.waiting,
    restarts: trouble?.restarts ?? 0,
    created: ready ? undefined : time(metadata.creationTimestamp),
    started: DO_NOT_DISRUPT in annotations ? time(status.startTime) : undefined,
    deleted: time(metadata.deletionTimestamp),
    finalizers: list(metadata.finalizers, word),
    graceSeconds: count(spec.terminationGracePeriodSeconds) ?? 30,
    runsOnce: owner ? owner.kind === 'Job' : spec.restartPolicy === 'Never',
    doNotDisrupt: text(annotations[DO_NOT_DISRUPT]),
    tolerations: list(spec.tolerations, toleration),
    nodeSelector: equalities(spec.nodeSelector),
    nodeAffinity: nodeTerms(record(record(spec.affinity).nodeAffinity).requiredDuringSchedulingIgnoredDuringExecution),
    placement: placementOf(object),
    claims: volumes.flatMap((volume) => text(record(volume.persistentVolumeClaim).claimName) ?? []),
    emptyDirs: volumes.flatMap((volume) => ('emptyDir' in volume ? word(volume.name) : [])),
    hostPaths: volumes.flatMap((volume) => text(record(volume.hostPath).path) ?? []),
  };
}

function amount(value: unknown): Amount | undefined {
  if (typeof value !== 'string' || /^\d+$/.test(value)) return count(value);
  return /^\d+%$/.test(value) ? value : refuse(value, 'a whole number or a percentage');
}

export function slimBudget(object: Fields): Budget {
  const spec = record(object.spec);
  const status = record(object.status);
  const condition = conditionOf(status, 'DisruptionAllowed');
  const selector = spec.selector === undefined || spec.selector === null ? undefined : labelSelector(spec.selector);
  const allowed = count(status.disruptionsAllowed);
  const generation = count(record(object.metadata).generation) ?? 0;
  return {
    ...slimNamed(object),
    owner: controllerOf(object),
    // Before policy/v1, an empty selector matched nothing.
    selector: object.apiVersion === 'policy/v1beta1' && selector?.length === 0 ? undefined : selector,
    expressions: requirements(record(spec.selector).matchExpressions),
    minAvailable: amount(spec.minAvailable),
    maxUnavailable: amount(spec.maxUnavailable),
    alwaysAllow: spec.unhealthyPodEvictionPolicy === 'AlwaysAllow',
    stale: allowed !== undefined && (count(status.observedGeneration) ?? 0) < generation,
    syncFailure: condition.reason === 'SyncFailed' ? word(condition.message) : undefined,
    disrupted: Object.keys(record(status.disruptedPods)).length,
    allowed,
    healthy: count(status.currentHealthy),
    desired: count(status.desiredHealthy),
    expected: count(status.expectedPods),
  };
}

export function slimController(object: Fields): Controller {
  const status = record(object.status);
  const progress = conditionOf(status, 'Progressing');
  return {
    ...slimNamed(object),
    owner: controllerOf(object),
    replicas: count(record(object.spec).replicas) ?? 1,
    rolling:
      flag(progress.status) &&
      (count(status.updatedReplicas) ?? 0) < (count(status.replicas) ?? 0) &&
      progress.reason !== 'NewReplicaSetAvailable',
    recreation: recreationOf(object),
  };
}

export function slimClaim(object: Fields): Claim {
  return { ...slimNamed(object), volume: word(record(object.spec).volumeName) || undefined };
}

export function slimVolume(object: Fields): Volume {
  const spec = record(object.spec);
  return {
    ...nameOf(object),
    local: 'local' in spec,
    hostPath: text(record(spec.hostPath).path),
    zones: volumeZonesOf(object),
    nodeAffinity: nodeTerms(record(spec.nodeAffinity).required),
  };
}

export function slimAutoscaler(object: Fields): Autoscaler {
  const { scaleTargetRef, minReplicas, maxReplicas } = record(object.spec);
  const min = count(minReplicas) ?? 1;
  return {
    ...slimNamed(object),
    owner: controllerOf(object),
    target: reference(record(scaleTargetRef)),
    min,
    max: count(maxReplicas) ?? min,
  };
}

export function slimNamespace(object: Fields): Namespace {
  const terminating = record(object.status).phase === 'Terminating';
  return { ...nameOf(object), labels: labels(record(object.metadata).labels), terminating };
}

function evictionWebhook(hook: Fields): Webhook[] {
  const covers = (value: unknown, wanted: string): boolean =>
    list(value, word).some((one) => one === wanted || one === '*');
  const resources = list(hook.rules, record)
    .filter((rule) => covers(rule.operations, 'CREATE') && covers(rule.apiGroups, '') && rule.scope !== 'Cluster')
    .flatMap((rule) => list(rule.resources, word));
  if (!resources.some((resource) => /^(pods|\*)\/(eviction|\*)$/.test(resource))) return [];
  return [
    {
      name: word(hook.name),
      // Gatekeeper lists `pods/eviction` too, beside `*`.
      aimed: resources.some((one) => one.endsWith('/eviction')) && !resources.some((one) => /^\*(\/\*)?$/.test(one)),
      namespaceSelector: labelSelector(hook.namespaceSelector),
      objectSelector: labelSelector(hook.objectSelector),
    },
  ];
}

export function slimWebhooks(object: Fields): WebhookConfiguration {
  return { ...nameOf(object), webhooks: list(object.webhooks, record).flatMap(evictionWebhook) };
}

export function slimLifetime(object: Fields): Lifetime {
  const spec = record(object.spec);
  const { expireAfter, terminationGracePeriod } = record(record(spec.template).spec ?? spec);
  return {
    ...nameOf(object),
    node: text(record(object.status).nodeName),
    created: time(record(object.metadata).creationTimestamp),
    expireAfter: text(expireAfter),
    terminationGracePeriod: text(terminationGracePeriod),
    template: spec.template ? nodeTemplateOf(object) : undefined,
  };
}
