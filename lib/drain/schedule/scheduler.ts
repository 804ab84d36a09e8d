/** The queue of Pending pods: places what fits, preempts, and asks the autoscalers for the rest. */
import { unique } from '../../model/collections';
import { isStarting } from '../budget';
import { needsNode } from '../causes/pods';
import type { LinkedPod, Workload } from '../cluster-index';
import type { DrainContext } from '../context';
import { offersFor, type Offer } from './autoscalers';
import type { Ledger } from './budgets';
import { launch, refusalOf } from './groups';
import { preempt } from './preempt';
import { relationsOf } from './relations';
import { prepare } from './rules';
import type { Filter } from './rules/rule';
import { unfollowed } from './scope';
import { best } from './score';
import type { Host, World } from './world';

/** A Pending pod, with what its last attempt found, so that the next need only look at what has changed. */
interface Ticket {
  readonly pod: LinkedPod;
  readonly node: Filter;
  readonly room: Filter;
  readonly stamp: () => number;
  /** It holds until the stamp changes. */
  peers?: Filter;
  /** How long `opened` was, and the stamp, at the last attempt. */
  tried?: { opened: number; stamp: number };
  /** The hosts that refused it only because of other pods, which may yet move. */
  readonly contested: Host[];
  /** The stamp at which no autoscaler had a node for it. */
  declined?: number;
}

/** How many of a large cluster's nodes that fit are scored. */
const SAMPLE = 30;

function ordinalOf({ name }: LinkedPod): number {
  return Number(/\d+$/.exec(name)?.[0]);
}

/** A StatefulSet recreates a pod only once the old one has gone, and only if it still wants so many. */
export function awaitsRecreation(pod: LinkedPod): boolean {
  const { kind, controller } = pod.workload;
  return pod.deleted !== undefined && kind === 'StatefulSet' && ordinalOf(pod) < (controller?.replicas ?? 0);
}

export class Scheduler {
  readonly waiting = new Map<LinkedPod, Ticket>();
  /** Each victim, and the pod that took its place. */
  readonly preempted = new Map<LinkedPod, LinkedPod>();
  readonly launched = new Map<LinkedPod, Offer>();
  /** The Pending pods of each StatefulSet that creates them in order. Only the first exists. */
  private readonly queues = new Map<Workload, LinkedPod[]>();
  private cursor = 0;

  constructor(
    private readonly context: DrainContext,
    private readonly world: World,
    private readonly ledger: Ledger,
    private readonly random: () => number,
  ) {}

  enqueue(pod: LinkedPod): void {
    const { world, queues } = this;
    const { workload } = pod;
    const [node, room] = [prepare('node', pod, world), prepare('room', pod, world)];
    this.waiting.set(pod, { pod, node, room, stamp: world.watch(relationsOf(world.index, pod)), contested: [] });
    if (workload.kind !== 'StatefulSet' || !workload.controller?.recreation.ordered) return;
    queues.set(
      workload,
      [...(queues.get(workload) ?? []), pod].sort((a, b) => ordinalOf(a) - ordinalOf(b)),
    );
  }

  /** The first Pending pod of its StatefulSet, if this one is not created until that one runs. */
  predecessorOf(pod: LinkedPod): LinkedPod | undefined {
    const first = pod.node === undefined ? undefined : this.queues.get(pod.workload)?.[0];
    return first === pod ? undefined : first;
  }

  /** Goes on until a whole round places nothing. */
  settle(): void {
    const place = (ticket: Ticket): boolean => this.place(ticket);
    const placeOrLaunch = (ticket: Ticket): boolean => this.place(ticket) || this.scaleUp(ticket);
    while (
      this.round((ticket) => this.isDue(ticket), place) ||
      this.round(({ declined, stamp }) => declined !== stamp(), placeOrLaunch)
    );
  }

  private round(isDue: (ticket: Ticket) => boolean, place: (ticket: Ticket) => boolean): boolean {
    const due = [...this.waiting.values()].filter((ticket) => isDue(ticket) && !this.predecessorOf(ticket.pod));
    let placed = false;
    for (const ticket of due.sort((a, b) => b.pod.placement.priority - a.pod.placement.priority)) {
      const { pod } = ticket;
      // A pod that cannot be followed takes room where there is some, and otherwise gets the benefit of the doubt.
      if (!place(ticket) && !unfollowed(this.context, pod)) continue;
      const queue = this.queues.get(pod.workload);
      queue?.splice(queue.indexOf(pod), 1);
      this.waiting.delete(pod);
      this.ledger.start(pod);
      placed = true;
    }
    return placed;
  }

  private isDue({ tried, stamp }: Ticket): boolean {
    return tried?.opened !== this.world.opened.length || tried.stamp !== stamp();
  }

  private untried(ticket: Ticket): readonly Host[] {
    const { world } = this;
    const { tried, contested, stamp } = ticket;
    if (!tried) {
      this.cursor = (this.cursor + SAMPLE) % Math.max(1, world.hosts.length);
      return world.hosts.slice(this.cursor).concat(world.hosts.slice(0, this.cursor));
    }
    const opened = unique(world.opened.slice(tried.opened));
    return opened.concat(tried.stamp === stamp() ? [] : contested.splice(0)).filter(({ gone }) => !gone);
  }

  private place(ticket: Ticket): boolean {
    const { world } = this;
    const { pod, node, room } = ticket;
    const enough = world.isLarge ? SAMPLE : Infinity;
    const suitable: Host[] = [];
    const fitting: Host[] = [];
    const stamp = ticket.stamp();
    if (ticket.tried?.stamp !== stamp) ticket.peers = undefined;
    for (const host of this.untried(ticket)) {
      if (node(host)) continue;
      suitable.push(host);
      if (room(host)) continue;
      if ((ticket.peers ??= prepare('peers', pod, world))(host)) ticket.contested.push(host);
      else if (fitting.push(host) === enough) break;
    }
    const choices = best(fitting, pod, world);
    const host =
      choices.length > 0 ? choices[Math.floor(this.random() * choices.length)] : this.makeRoom(pod, suitable);
    if (host) world.bind(pod, host);
    else ticket.tried = { opened: world.opened.length, stamp };
    return host !== undefined;
  }

  private makeRoom(pod: LinkedPod, hosts: readonly Host[]): Host | undefined {
    const { context, world, ledger } = this;
    // Karpenter has a node ready for each pod before it evicts any.
    if (hosts.length === 0 || context.by === 'karpenter' || unfollowed(context, pod)) return undefined;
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

  private scaleUp(ticket: Ticket): boolean {
    const { context, world } = this;
    const { pod } = ticket;
    // An autoscaler that has left a pod Pending for long is not going to help it.
    for (const offer of pod.node !== undefined || isStarting(context, pod) ? offersFor(context, pod) : []) {
      if (refusalOf(pod, offer, world)) continue;
      world.bind(pod, launch(world, offer));
      this.launched.set(pod, offer);
      return true;
    }
    ticket.declined = ticket.stamp();
    return false;
  }
}
