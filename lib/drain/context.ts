import { failure } from '../model/read';
import { shellCommand } from '../text/shell';
import type { ClusterIndex } from './cluster-index';
import type { KubeObject, KubeResource } from './kube/objects';
import type { Cause, Drainer } from './result';

/** One analysis: a cluster, a drainer, some nodes and a moment. */
export interface DrainContext {
  readonly index: ClusterIndex;
  readonly by: Drainer;
  readonly now: number;
  /** In the order to drain them. */
  readonly chosen: ReadonlySet<string>;
  /** A whole pool that nobody named, so kubectl is taken to uncordon each node before it drains the next. */
  readonly rolling?: boolean;
  readonly kubectlFlags: readonly string[];
  readonly cordonedSince: ReadonlyMap<string, number>;
}

/** Works a thing out once an analysis, however many pods ask for it. */
export function once<K, V>(work: (context: DrainContext, key: K) => V): (context: DrainContext, key: K) => V {
  const caches = new WeakMap<DrainContext, Map<K, V>>();
  return (context, key) => {
    let cache = caches.get(context);
    if (!cache) caches.set(context, (cache = new Map<K, V>()));
    if (!cache.has(key)) cache.set(key, work(context, key));
    return cache.get(key) as V;
  };
}

/** As `once`, for what depends only on the cluster and the moment, and so is the same for each of its pools. */
export function shared<K, V>(work: (context: DrainContext, key: K) => V): (context: DrainContext, key: K) => V {
  const caches = new WeakMap<ClusterIndex, { now: number; values: Map<K, V> }>();
  return (context, key) => {
    let cache = caches.get(context.index);
    if (cache?.now !== context.now) caches.set(context.index, (cache = { now: context.now, values: new Map<K, V>() }));
    if (!cache.values.has(key)) cache.values.set(key, work(context, key));
    return cache.values.get(key) as V;
  };
}

export function kubectl({ kubectlFlags }: DrainContext, namespace: string, ...words: string[]): string {
  return shellCommand(['kubectl', ...kubectlFlags, ...(namespace ? ['-n', namespace] : []), ...words]);
}

export function patch(
  context: DrainContext,
  resource: string,
  { namespace, name }: KubeObject,
  change: object,
): string {
  return kubectl(context, namespace, 'patch', resource, name, '--type', 'merge', '-p', JSON.stringify(change));
}

/** An older ClusterRole or dump command lacks these, and must still give the exit code that it gave. */
const OPTIONAL: readonly KubeResource[] = ['jobs', 'services'];

export const missingData = once(({ index }, resource: KubeResource): Cause => {
  const { kind, reason } = index.cluster.missing[resource] ?? failure('absent', 'some are not in the dump');
  const text =
    kind === 'absent'
      ? `Add all ${resource} to the dump, or pass --assume-complete if there are none.`
      : kind === 'denied'
        ? `Allow listing ${resource}, as examples/drain-rbac.yaml does.`
        : 'Run it again when the API server is well.';
  return {
    cause: 'missing-data',
    ...(OPTIONAL.includes(resource) && { excused: true }),
    brief: `${resource} not read`,
    summary: `The verdict depends on ${resource}, which could not be read: ${reason}.`,
    fixes: [{ text }],
  };
});
