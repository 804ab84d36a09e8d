/** The nodes and where each pod is, as one play of a drain changes them. Every count is kept up as pods move. */
import { memo } from '../../model/collections';
import { isActive, type ClusterIndex, type LinkedPod } from '../cluster-index';
import type { Labels, Node, Taint } from '../kube/objects';
import type { Capacity } from '../kube/placement';
import { CORDON } from '../nodes';
import type { Crowd, Relations, SpreadTie, Tie } from './relations';
import type { Topology } from './topology';

/** A node before any pod is on it. */
export interface Blueprint {
  readonly name: string;
  readonly labels: Labels;
  readonly taints: readonly Taint[];
  readonly capacity?: Capacity;
}

export interface Host extends Blueprint {
  taints: readonly Taint[];
  readonly pods: LinkedPod[];
  readonly used: Map<string, number>;
  gone?: boolean;
}

/** How many of something each domain holds. One that holds none is absent. */
export type Counts = ReadonlyMap<string | undefined, number>;

interface Tally {
  readonly topology: Topology;
  readonly counts: Map<string | undefined, number>;
  /** How often a count has fallen, and how often a domain has been entered or emptied. */
  departures: number;
  turnovers: number;
}

export const NOT_READY: Taint = { key: 'node.kubernetes.io/not-ready', value: '', effect: 'NoSchedule' };

function charge(used: Map<string, number>, { placement }: LinkedPod, sign: number): void {
  placement.requests.forEach((amount, name) => used.set(name, (used.get(name) ?? 0) + sign * amount));
}

function count({ topology, counts }: Tally, host: Host, change: number): void {
  const domain = topology.domainOf(host);
  if (domain === undefined) return;
  const total = (counts.get(domain) ?? 0) + change;
  if (total > 0) counts.set(domain, total);
  else counts.delete(domain);
}

/** A pod that is terminating is taken to be gone. */
const startingHosts = memo((index: ClusterIndex): readonly Host[] =>
  index.cluster.nodes.map(({ name, labels, taints, capacity, ready, unschedulable }: Node) => {
    const pods = (index.podsOn.get(name) ?? []).filter(isActive);
    const used = new Map<string, number>();
    for (const pod of pods) charge(used, pod, 1);
    const states = [...(unschedulable ? [CORDON] : []), ...(ready ? [] : [NOT_READY])];
    return { name, labels, capacity, pods, used, taints: [...states, ...taints] };
  }),
);

export class World {
  readonly hosts: Host[];
  /** A host is added here whenever it may have gained room, so a Pending pod need not try the others again. */
  readonly opened: Host[] = [];
  private inTrial = false;
  private readonly byName: Map<string, Host>;
  /** A DaemonSet's pod stands for its copies on new nodes too, so it has several hosts. */
  private readonly moved = new Map<LinkedPod, readonly Host[]>();
  private readonly hostTallies = new Map<string, Tally>();
  private readonly podTallies = new Map<Crowd, Map<string, Tally>>();
  private readonly talliesOf = new Map<LinkedPod, Tally[]>();

  constructor(readonly index: ClusterIndex) {
    this.hosts = startingHosts(index).map(({ name, labels, taints, capacity, pods, used }) => {
      return { name, labels, taints, capacity, pods: [...pods], used: new Map(used) };
    });
    this.byName = new Map(this.hosts.map((host) => [host.name, host]));
  }

  /** The scheduler weighs every node of a cluster of up to 100, and only some of a larger one. */
  get isLarge(): boolean {
    return this.hosts.length > 100;
  }

  host(name: string | undefined): Host | undefined {
    return this.byName.get(name ?? '');
  }

  bind(pod: LinkedPod, host: Host): void {
    this.moved.set(pod, [...this.hostsOf(pod), host]);
    host.pods.push(pod);
    charge(host.used, pod, 1);
    this.record(this.talliesOf.get(pod), host, 1);
  }

  unbind(pod: LinkedPod, host: Host): void {
    const others = this.hostsOf(pod).filter((one) => one !== host);
    this.moved.set(pod, others);
    host.pods.splice(host.pods.indexOf(pod), 1);
    charge(host.used, pod, -1);
    this.record(this.talliesOf.get(pod), host, -1);
  }

  add({ name, labels, taints, capacity }: Blueprint, pods: readonly LinkedPod[]): Host {
    const host: Host = { name, labels, taints, capacity, pods: [], used: new Map() };
    this.hosts.push(host);
    this.byName.set(name, host);
    this.record(this.hostTallies.values(), host, 1);
    for (const pod of pods) this.bind(pod, host);
    return host;
  }

  remove(host: Host): void {
    for (const pod of [...host.pods]) this.unbind(pod, host);
    this.record(this.hostTallies.values(), host, -1);
    this.hosts.splice(this.hosts.lastIndexOf(host), 1);
    this.byName.delete(host.name);
    host.gone = true;
  }

  /** A topology may leave tainted hosts out, so all that is on this one is counted afresh. */
  taint(host: Host, taints: readonly Taint[]): void {
    const tallies = [...this.hostTallies.values(), ...host.pods.flatMap((pod) => this.talliesOf.get(pod) ?? [])];
    const after = { ...host, taints };
    const affected = tallies.filter(({ topology }) => topology.domainOf(after) !== topology.domainOf(host));
    this.record(affected, host, -1);
    host.taints = taints;
    this.record(affected, host, 1);
  }

  /** These two stay true as the play goes on. */
  podsBy({ crowd, topology }: Tie): Counts {
    return this.podTally(crowd, topology).counts;
  }

  hostsBy(topology: Topology): Counts {
    return this.hostTally(topology).counts;
  }

  /** The fewest pods in any domain. */
  lowest(tie: SpreadTie): number {
    const held = this.podsBy(tie);
    return held.size < Math.max(1, tie.minDomains, this.hostsBy(tie.topology).size) ? 0 : Math.min(...held.values());
  }

  /** Gives a number that changes whenever these rules may let a pod onto a host that they refused. */
  watch({ affinity, antiAffinity, spread }: Relations): () => number {
    const tallyOf = ({ crowd, topology }: Tie): Tally => this.podTally(crowd, topology);
    const counted = spread.map(tallyOf);
    const present = [...affinity, ...antiAffinity].map(tallyOf);
    return () => {
      const events =
        counted.reduce((sum, one) => sum + one.departures, 0) + present.reduce((sum, one) => sum + one.turnovers, 0);
      return spread.reduce((stamp, tie) => (Math.imul(stamp, 65599) + this.lowest(tie)) | 0, events);
    };
  }

  /** Runs something that leaves everything as it was, so that what it did counts as no change. */
  trial<T>(work: () => T): T {
    this.inTrial = true;
    const result = work();
    this.inTrial = false;
    return result;
  }

  private hostsOf(pod: LinkedPod): readonly Host[] {
    const moved = this.moved.get(pod);
    if (moved) return moved;
    const home = isActive(pod) ? this.host(pod.node) : undefined;
    return home ? [home] : [];
  }

  private record(tallies: Iterable<Tally> | undefined, host: Host, change: number): void {
    for (const tally of tallies ?? []) {
      const { size } = tally.counts;
      count(tally, host, change);
      if (this.inTrial) continue;
      if (change < 0) tally.departures++;
      if (tally.counts.size !== size) tally.turnovers++;
    }
  }

  private hostTally(topology: Topology): Tally {
    let tally = this.hostTallies.get(topology.id);
    if (tally) return tally;
    this.hostTallies.set(topology.id, (tally = { topology, counts: new Map(), departures: 0, turnovers: 0 }));
    for (const host of this.hosts) count(tally, host, 1);
    return tally;
  }

  private podTally(crowd: Crowd, topology: Topology): Tally {
    const known = this.podTallies.get(crowd) ?? new Map<string, Tally>();
    let tally = known.get(topology.id);
    if (tally) return tally;
    tally = { topology, counts: new Map(), departures: 0, turnovers: 0 };
    this.podTallies.set(crowd, known.set(topology.id, tally));
    for (const pod of crowd) {
      for (const host of this.hostsOf(pod)) count(tally, host, 1);
      if (!this.talliesOf.get(pod)?.push(tally)) this.talliesOf.set(pod, [tally]);
    }
    return tally;
  }
}
