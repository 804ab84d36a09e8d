/** The queue of Pending pods: places what fits, preempts, and asks the autoscalers for the rest. */
import { isStarting } from '../budget';
import { needsNode } from '../causes/pods';
import type { LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import { offersFor, type Offer } from './autoscalers';
import type { Ledger } from './budgets';
import { launch, refusalOf } from './groups';
import { preempt } from './preempt';
import { prepare } from './rules';
import { unfollowed } from './scope';
import { best } from './score';
import type { Host, World } from './world';

/** What a pod's last attempt found, so that the next need only look at what has changed. */
interface Attempt {
  readonly opened: number;
  readonly stamp: number;
  /** The hosts that it was refused only because of other pods. */
  readonly contested: Set<Host>;
}

/** The scheduler scores only some of a large cluster's nodes, and never fewer than this. */
const ENOUGH = 100;

function ordinalOf({ name }: LinkedPod): number {
  return Number(/\d+$/.exec(name)?.[0]);
}

/** A StatefulSet recreates a pod only once the old one has gone, and only if it still wants so many. */
export function awaitsRecreation(pod: LinkedPod): boolean {
  const { kind, controller } = pod.workload;
  return pod.deleted !== undefined && kind === 'StatefulSet' && ordinalOf(pod) < (controller?.replicas ?? 0);
}

export class Scheduler {
  readonly waiting = new Map<LinkedPod, Attempt | undefined>();
  /** Each victim, and the pod that took its place. */
  readonly preempted = new Map<LinkedPod, LinkedPod>();
  readonly launched = new Map<LinkedPod, Offer>();
  /** The stamp at which no autoscaler had a node for the pod. */
  private readonly declined = new Map<LinkedPod, number>();
  private cursor = 0;

  constructor(
    private readonly context: DrainContext,
    private readonly world: World,
    private readonly ledger: Ledger,
    private readonly random: () => number,
  ) {}

  enqueue(pod: LinkedPod): void {
    this.waiting.set(pod, undefined);
  }

  /** The first Pending pod of its StatefulSet, if this one is not created until that one runs. */
  predecessorOf(pod: LinkedPod): LinkedPod | undefined {
    const { kind, controller, pods } = pod.workload;
    if (kind !== 'StatefulSet' || !controller?.recreation.ordered || pod.node === undefined) return undefined;
    const earlier = pods.filter((other) => this.waiting.has(other) && ordinalOf(other) < ordinalOf(pod));
    return earlier.sort((a, b) => ordinalOf(a) - ordinalOf(b))[0];
  }

  /** Goes on until a whole round places nothing. */
  settle(): void {
    while (this.round((pod) => this.place(pod)) || this.round((pod) => this.place(pod) || this.scaleUp(pod)));
  }

  private round(place: (pod: LinkedPod) => boolean): boolean {
    const queue = [...this.waiting.keys()].sort((a, b) => b.placement.priority - a.placement.priority);
    let placed = false;
    for (const pod of queue) {
      // A pod that cannot be followed takes room where there is some, and otherwise gets the benefit of the doubt.
      if (this.predecessorOf(pod) || !(place(pod) || unfollowed(this.context, pod))) continue;
      this.waiting.delete(pod);
      this.declined.delete(pod);
      this.ledger.start(pod);
      placed = true;
    }
    return placed;
  }

  private untried(last: Attempt | undefined, stamp: number): readonly Host[] {
    const { world } = this;
    if (!last) {
      this.cursor = (this.cursor + ENOUGH) % Math.max(1, world.hosts.length);
      return world.hosts.slice(this.cursor).concat(world.hosts.slice(0, this.cursor));
    }
    const hosts = new Set([...world.opened.slice(last.opened), ...(stamp === last.stamp ? [] : last.contested)]);
    return [...hosts].filter((host) => world.host(host.name) === host);
  }

  private place(pod: LinkedPod): boolean {
    const { world } = this;
    const last = this.waiting.get(pod);
    const stamp = world.stampOf(pod);
    if (last?.opened === world.opened.length && last.stamp === stamp) return false;
    const [node, room, peers] = [
      prepare('node', pod, world),
      prepare('room', pod, world),
      prepare('peers', pod, world),
    ];
    const contested = last?.contested ?? new Set<Host>();
    const suitable: Host[] = [];
    const fitting: Host[] = [];
    for (const host of this.untried(last, stamp)) {
      if (node(host)) continue;
      suitable.push(host);
      if (room(host)) continue;
      if (peers(host)) contested.add(host);
      else if (fitting.push(host) === ENOUGH) break;
    }
    const choices = best(fitting, pod, world);
    const host = choices[Math.floor(this.random() * choices.length)] ?? this.makeRoom(pod, suitable);
    if (host) world.bind(pod, host);
    else this.waiting.set(pod, { opened: world.opened.length, stamp, contested });
    return host !== undefined;
  }

  private makeRoom(pod: LinkedPod, hosts: readonly Host[]): Host | undefined {
    const { context, world, ledger } = this;
    // Karpenter has a node ready for each pod before it evicts any.
    if (context.by === 'karpenter' || unfollowed(context, pod)) return undefined;
    const found = preempt(pod, hosts, world, (pods) => ledger.guarded(pods));
    if (!found) return undefined;
    for (const victim of found.victims) {
      world.unbind(victim, found.host);
      ledger.stop(victim);
      this.preempted.set(victim, pod);
      if (victim.owner && needsNode(victim)) this.enqueue(victim);
    }
    world.opened.push(found.host);
    return found.host;
  }

  private scaleUp(pod: LinkedPod): boolean {
    const { context, world } = this;
    const stamp = world.stampOf(pod);
    // An autoscaler that has left a pod Pending for long is not going to help it.
    if (this.declined.get(pod) === stamp || (pod.node === undefined && !isStarting(context, pod))) return false;
    for (const offer of offersFor(context, pod)) {
      if (refusalOf(pod, offer, world)) continue;
      world.bind(pod, launch(world, offer));
      this.launched.set(pod, offer);
      return true;
    }
    this.declined.set(pod, stamp);
    return false;
  }
}
