/** Each function keeps what the analysis needs of one kind. */
import { DO_NOT_DISRUPT } from '../nodes';
import {
  conditionOf,
  controllerOf,
  count,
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
  Job,
  KubeObject,
  Namespace,
  Node,
  Volume,
} from './objects';
import { capacityOf, recreationOf, volumeZonesOf } from './placement';

export function slimNamed(object: Fields): KubeObject {
  return nameOf(object, 'default');
}

export function slimNode(object: Fields): Node {
  const metadata = record(object.metadata);
  const spec = record(object.spec);
  const { namespace, name } = nameOf(object);
  const readiness = conditionOf(record(object.status), 'Ready');
  return {
    namespace,
    name,
    labels: { ...labels(metadata.labels), 'metadata.name': name },
    created: time(metadata.creationTimestamp),
    deleted: time(metadata.deletionTimestamp),
    ready: flag(readiness.status ?? true),
    readyChanged: time(readiness.lastTransitionTime),
    unschedulable: flag(spec.unschedulable),
    taints: list(spec.taints, record).map(({ key, value, effect, timeAdded }) => ({
      key: word(key),
      value: word(value),
      effect: word(effect),
      added: time(timeAdded),
    })),
    doNotDisrupt: flag(record(metadata.annotations)[DO_NOT_DISRUPT]),
    kubeletVersion: text(record(record(object.status).nodeInfo).kubeletVersion),
    capacity: capacityOf(object),
  };
}

export function amount(value: unknown): Amount | undefined {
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

/** The exit code of a container that an eviction stops. */
const SIGTERM = 143;

function coversEviction({ onExitCodes, onPodConditions }: Fields): boolean {
  if (onExitCodes) {
    const { operator, values } = record(onExitCodes);
    return list(values, count).includes(SIGTERM) === (operator === 'In');
  }
  return list(onPodConditions, record).some(({ type, status }) => type === 'DisruptionTarget' && flag(status ?? true));
}

export function slimJob(object: Fields): Job {
  const spec = record(object.spec);
  const status = record(object.status);
  const perIndex = count(spec.backoffLimitPerIndex);
  return {
    ...slimNamed(object),
    backoffLimit: count(spec.backoffLimit) ?? (perIndex === undefined ? 6 : Infinity),
    backoffLimitPerIndex: perIndex,
    failed: (count(status.failed) ?? 0) + list(record(status.uncountedTerminatedPods).failed, word).length,
    onEviction: text(list(record(spec.podFailurePolicy).rules, record).find(coversEviction)?.action) ?? 'Count',
  };
}
