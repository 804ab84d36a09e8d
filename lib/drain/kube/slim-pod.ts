/** Keeps what the analysis needs of a pod. No environment variable or command line is among it. */
import { DO_NOT_DISRUPT } from '../nodes';
import {
  conditionOf,
  controllerOf,
  count,
  equalities,
  flag,
  labels,
  list,
  nodeTerms,
  record,
  text,
  time,
  word,
  type Fields,
} from './fields';
import type { EmptyDir, Pod, Toleration } from './objects';
import { placementOf } from './placement';
import { breachesOf } from './pod-security';
import { slimNamed } from './slim';

const PULL_FAILED = /^(ImagePullBackOff|ErrImagePull|ErrImageNeverPull|InvalidImageName)$/;
const NO_SUCH_IMAGE = /: not found|manifest unknown/;

function toleration(item: unknown): Toleration {
  const { key, operator, value, effect } = record(item);
  return { key: word(key), value: operator === 'Exists' ? undefined : word(value), effect: word(effect) };
}

function troubleOf(status: Fields, containers: readonly Fields[]): Pick<Pod, 'waiting' | 'restarts' | 'failedPulls'> {
  const statuses = [...list(status.initContainerStatuses, record), ...list(status.containerStatuses, record)];
  const waits = statuses.map(({ name, image, state }) => {
    const { reason, message } = record(record(state).waiting);
    return { name, image, reason: word(reason), message };
  });
  return {
    waiting: waits.find(({ reason }) => reason)?.reason ?? text(conditionOf(status, 'PodScheduled').reason),
    restarts: Math.max(0, ...statuses.map(({ restartCount }) => count(restartCount) ?? 0)),
    failedPulls: waits
      .filter(({ reason }) => PULL_FAILED.test(reason))
      .map(({ name, image, message }) => ({
        image: word(containers.find((container) => container.name === name)?.image ?? image),
        gone: NO_SUCH_IMAGE.test(word(message)),
      })),
  };
}

function emptyDirsOf(volumes: readonly Fields[], containers: readonly Fields[]): EmptyDir[] {
  const emptyDirs = volumes.filter((volume) => 'emptyDir' in volume);
  if (emptyDirs.length === 0) return [];
  const mounts = containers.flatMap(({ volumeMounts }) => list(volumeMounts, record));
  const pathsOf = ({ name }: Fields): string[] =>
    mounts.filter((mount) => mount.name === name).map(({ mountPath }) => word(mountPath));
  const lasting = volumes.filter((volume) => 'persistentVolumeClaim' in volume).flatMap(pathsOf);
  return emptyDirs.map((volume) => ({
    name: word(volume.name),
    inMemory: record(volume.emptyDir).medium === 'Memory',
    paths: pathsOf(volume).filter((path) => !lasting.some((claimed) => claimed.startsWith(path))),
  }));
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
  const containers = [...list(spec.initContainers, record), ...list(spec.containers, record)];
  const trouble = ready ? undefined : troubleOf(status, containers);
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
    failing: word(readiness.status).toLowerCase() === 'false',
    readyChanged: ready ? undefined : time(readiness.lastTransitionTime),
    waiting: trouble?.waiting,
    restarts: trouble?.restarts ?? 0,
    failedPulls: trouble?.failedPulls,
    created: ready ? undefined : time(metadata.creationTimestamp),
    started: DO_NOT_DISRUPT in annotations ? time(status.startTime) : undefined,
    deleted: time(metadata.deletionTimestamp),
    finalizers: list(metadata.finalizers, word),
    graceSeconds: count(spec.terminationGracePeriodSeconds) ?? 30,
    runsOnce: owner ? owner.kind === 'Job' : spec.restartPolicy === 'Never',
    indexFailures: count(annotations['batch.kubernetes.io/job-index-failure-count']),
    images: containers.map(({ image }) => word(image)),
    breaches: breachesOf(spec, containers, annotations),
    doNotDisrupt: text(annotations[DO_NOT_DISRUPT]),
    tolerations: list(spec.tolerations, toleration),
    nodeSelector: equalities(spec.nodeSelector),
    nodeAffinity: nodeTerms(record(record(spec.affinity).nodeAffinity).requiredDuringSchedulingIgnoredDuringExecution),
    placement: placementOf(object),
    claims: volumes.flatMap((volume) => text(record(volume.persistentVolumeClaim).claimName) ?? []),
    emptyDirs: emptyDirsOf(volumes, containers),
    hostPaths: volumes.flatMap((volume) => text(record(volume.hostPath).path) ?? []),
  };
}
