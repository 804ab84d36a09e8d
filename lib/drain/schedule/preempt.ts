/** Finds the node where removing pods of lower priority makes room, at the least cost. */
import { memo } from '../../model/collections';
import type { ClusterIndex, LinkedPod } from '../cluster-index';
import { relationsOf } from './relations';
import { prepare } from './rules';
import { allocatable } from './rules/resources';
import type { Host, World } from './world';

export interface Preemption {
  readonly host: Host;
  readonly victims: readonly LinkedPod[];
  /** Compared in order, and lower is better. */
  readonly cost: readonly number[];
}

/** In a large cluster, the search stops once there are so many to choose from. */
const MOST_CANDIDATES = 2;

const lowestPriority = memo(({ cluster }: ClusterIndex) =>
  cluster.pods.reduce((lowest, { placement }) => Math.min(lowest, placement.priority), Infinity),
);

function hasRoomWithout(host: Host, pod: LinkedPod, lower: readonly LinkedPod[]): boolean {
  for (const [resource, amount] of pod.placement.requests) {
    const freed = lower.reduce((sum, { placement }) => sum + (placement.requests.get(resource) ?? 0), 0);
    if (amount > 0 && (host.used.get(resource) ?? 0) - freed + amount > allocatable(host, resource)) return false;
  }
  return true;
}

function cheaper(a: Preemption, b: Preemption): number {
  return a.cost.map((one, i) => one - (b.cost[i] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** `guarded` picks, from some pods in order, those whose removal would break a budget. */
export function preempt(
  pod: LinkedPod,
  hosts: readonly Host[],
  world: World,
  guarded: (pods: readonly LinkedPod[]) => ReadonlySet<LinkedPod>,
): Preemption | undefined {
  const { priority, preempts } = pod.placement;
  if (!preempts || priority <= lowestPriority(world.index)) return undefined;
  const room = prepare('room', pod, world);
  const peers = prepare('peers', pod, world);
  const { affinity, antiAffinity, spread } = relationsOf(world.index, pod);
  const ties = [...affinity, ...antiAffinity, ...spread];

  const tryOn = (host: Host): Preemption | undefined => {
    const lower = host.pods.filter((other) => other.placement.priority < priority && !other.mirror);
    const entangled = lower.some((other) => ties.some(({ crowd }) => crowd.has(other)));
    if (lower.length === 0 || (!entangled && peers(host)) || !hasRoomWithout(host, pod, lower)) return undefined;
    const fits = (): boolean => !room(host) && !(entangled && prepare('peers', pod, world)(host));
    const spared = guarded(lower.sort((a, b) => b.placement.priority - a.placement.priority));
    for (const other of lower) world.unbind(other, host);
    const possible = fits();
    const victims = lower
      .sort((a, b) => Number(spared.has(b)) - Number(spared.has(a)))
      .filter((other) => {
        world.bind(other, host);
        if (!possible || fits()) return false;
        world.unbind(other, host);
        return true;
      });
    for (const victim of victims) world.bind(victim, host);
    const priorities = victims.map(({ placement }) => placement.priority);
    const broken = victims.filter((victim) => spared.has(victim)).length;
    const cost = [broken, Math.max(...priorities), victims.length, priorities.reduce((sum, one) => sum + one, 0)];
    return possible ? { host, victims, cost } : undefined;
  };

  const candidates: Preemption[] = [];
  for (const host of hosts) {
    const candidate = world.trial(() => tryOn(host));
    if (candidate && candidates.push(candidate) === MOST_CANDIDATES && world.isLarge) break;
  }
  return candidates.sort(cheaper)[0];
}
