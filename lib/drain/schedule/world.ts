/** The nodes and where each pod is, as one play of a drain changes them. Every count is kept up as pods move. */
import { isActive, type ClusterIndex, type LinkedPod } from '../cluster-index';
import type { Labels, Node, Taint } from '../kube/objects';
import type { Capacity } from '../kube/placement';
import { CORDON } from '../nodes';
import { labelOf } from '../selectors';
import { memo, relationsIn, type Crowd, type Relations } from './relations';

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
}

interface Tally {
  readonly byHost: Map<Host, number>;
  moves: number;
}

export const NOT_READY: Taint = { key: 'node.kubernetes.io/not-ready', value: '', effect: 'NoSchedule' };

function charge(used: Map<string, number>, { placement }: LinkedPod, sign: number): void {
  placement.requests.forEach((amount, name) => used.set(name, (used.get(name) ?? 0) + sign * amount));
}

function count({ byHost }: Tally, host: Host, change: number): void {
  const pods = (byHost.get(host) ?? 0) + change;
  if (pods > 0) byHost.set(host, pods);
  else byHost.delete(host);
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
  readonly relationsOf: (pod: LinkedPod) => Relations;
  /** A host is added here whenever it may have gained room, so a Pending pod need not try the others again. */
  readonly opened: Host[] = [];
  /** How often a node has come, gone or had its taints changed. */
  nodeChanges = 0;
  private counting = true;
  private readonly byName: Map<string, Host>;
  /** A DaemonSet's pod stands for its copies on new nodes too, so it has several hosts. */
  private readonly moved = new Map<LinkedPod, readonly Host[]>();
  private readonly tallies = new Map<Crowd, Tally>();
  private readonly talliesOf = new Map<LinkedPod, Tally[]>();

  constructor(readonly index: ClusterIndex) {
    this.hosts = startingHosts(index).map((host) => ({ ...host, pods: [...host.pods], used: new Map(host.used) }));
    this.byName = new Map(this.hosts.map((host) => [host.name, host]));
    this.relationsOf = relationsIn(index);
  }

  host(name: string | undefined): Host | undefined {
    return this.byName.get(name ?? '');
  }

  bind(pod: LinkedPod, host: Host): void {
    this.moved.set(pod, [...this.hostsOf(pod), host]);
    host.pods.push(pod);
    this.record(pod, host, 1);
  }

  unbind(pod: LinkedPod, host: Host): void {
    this.moved.set(
      pod,
      this.hostsOf(pod).filter((one) => one !== host),
    );
    host.pods.splice(host.pods.indexOf(pod), 1);
    this.record(pod, host, -1);
  }

  add({ name, labels, taints, capacity }: Blueprint, pods: readonly LinkedPod[]): Host {
    const host: Host = { name, labels, capacity, pods: [], used: new Map(), taints };
    this.hosts.push(host);
    this.byName.set(name, host);
    for (const pod of pods) this.bind(pod, host);
    if (this.counting) this.nodeChanges++;
    return host;
  }

  remove(host: Host): void {
    for (const pod of [...host.pods]) this.unbind(pod, host);
    this.hosts.splice(this.hosts.lastIndexOf(host), 1);
    this.byName.delete(host.name);
    if (this.counting) this.nodeChanges++;
  }

  taint(host: Host, taints: readonly Taint[]): void {
    host.taints = taints;
    if (this.counting) this.nodeChanges++;
  }

  /** How many of the crowd each domain holds, on the hosts that count. One that holds none is absent. */
  domains(crowd: Crowd, topologyKey: string, counts?: (host: Host) => boolean): Map<string | undefined, number> {
    const domains = new Map<string | undefined, number>();
    this.tally(crowd).byHost.forEach((pods, host) => {
      const domain = labelOf(host.labels, topologyKey);
      if (domain !== undefined && (counts?.(host) ?? true)) domains.set(domain, (domains.get(domain) ?? 0) + pods);
    });
    return domains;
  }

  /** Changes whenever something has happened that the pod's rules about other pods depend on. */
  stampOf(pod: LinkedPod): number {
    const { watched, spread } = this.relationsOf(pod);
    return watched.reduce((sum, crowd) => sum + this.tally(crowd).moves, spread.length > 0 ? this.nodeChanges : 0);
  }

  /** Runs a trial that leaves everything as it was, so that what it did counts as no change. */
  trial<T>(work: () => T): T {
    const outer = this.counting;
    this.counting = false;
    const result = work();
    this.counting = outer;
    return result;
  }

  private hostsOf(pod: LinkedPod): readonly Host[] {
    const moved = this.moved.get(pod);
    if (moved) return moved;
    const home = isActive(pod) ? this.host(pod.node) : undefined;
    return home ? [home] : [];
  }

  private record(pod: LinkedPod, host: Host, sign: number): void {
    charge(host.used, pod, sign);
    for (const tally of this.talliesOf.get(pod) ?? []) {
      count(tally, host, sign);
      if (this.counting) tally.moves++;
    }
  }

  private tally(crowd: Crowd): Tally {
    let tally = this.tallies.get(crowd);
    if (tally) return tally;
    this.tallies.set(crowd, (tally = { byHost: new Map(), moves: 0 }));
    for (const pod of crowd) {
      for (const host of this.hostsOf(pod)) count(tally, host, 1);
      if (!this.talliesOf.get(pod)?.push(tally)) this.talliesOf.set(pod, [tally]);
    }
    return tally;
  }
}
