/** Picks among the nodes that fit, with the scheduler's default scores and weights. */
import type { LinkedPod } from '../cluster-index';
import { labelOf, matches, tolerates } from '../selectors';
import { relationsOf } from './relations';
import { allocatable } from './rules/resources';

import type { Host, World } from './world';

/** From 0 to 100 for each host, or nothing where all would score alike. */
type Score = (hosts: readonly Host[], pod: LinkedPod, world: World) => readonly number[] | undefined;

/** What the scheduler supposes of a pod that requests none. */
const NOMINAL = { cpu: 100, memory: 200 * 2 ** 20 };

function shares(points: readonly number[]): number[] {
  const most = Math.max(...points);
  return points.map((one) => (most > 0 ? Math.floor((100 * one) / most) : 0));
}

function load(host: Host, resource: string, more: number): number {
  return Math.min(1, ((host.used.get(resource) ?? 0) + more) / (allocatable(host, resource) || 1));
}

const leastAllocated: Score = (hosts, { placement: { requests } }) => {
  const cpu = requests.get('cpu') ?? NOMINAL.cpu;
  const memory = requests.get('memory') ?? NOMINAL.memory;
  const free = (share: number): number => Math.floor(100 * (1 - share));
  return hosts.map((host) => Math.floor((free(load(host, 'cpu', cpu)) + free(load(host, 'memory', memory))) / 2));
};

const balanced: Score = (hosts, { placement: { requests } }) => {
  const cpu = requests.get('cpu') ?? 0;
  const memory = requests.get('memory') ?? 0;
  if (cpu + memory === 0) return undefined;
  return hosts.map((host) => Math.floor(100 - 50 * Math.abs(load(host, 'cpu', cpu) - load(host, 'memory', memory))));
};

const softTaints: Score = (hosts, pod) => {
  if (hosts.every(({ taints }) => taints.length === 0)) return undefined;
  const unwelcome = ({ taints }: Host): number =>
    taints.filter((taint) => taint.effect === 'PreferNoSchedule' && !tolerates(pod, taint)).length;
  return shares(hosts.map(unwelcome)).map((share) => 100 - share);
};

const preferredNodes: Score = (hosts, { placement: { preferredNodes: wishes } }) => {
  if (wishes.length === 0) return undefined;
  const met = ({ labels }: Host): number =>
    wishes.reduce((sum, { term, weight }) => sum + (term.length > 0 && matches(term, labels) ? weight : 0), 0);
  return shares(hosts.map(met));
};

const preferredPods: Score = (hosts, pod, world) => {
  const { leanings } = relationsOf(world.index, pod);
  if (leanings.length === 0) return undefined;
  const points = leanings.reduce(
    (sums, tie) => {
      const held = world.podsBy(tie);
      return hosts.map((host, i) => (sums[i] ?? 0) + tie.weight * (held.get(tie.topology.domainOf(host)) ?? 0));
    },
    hosts.map(() => 0),
  );
  const least = Math.min(...points);
  return shares(points.map((one) => one - least));
};

const softSpread: Score = (hosts, pod, world) => {
  const ties = relationsOf(world.index, pod).softSpread;
  if (ties.length === 0) return undefined;
  // Only a constraint that the pod sets itself rules out a node that lacks its key.
  const unlabelled = pod.placement.spread.length > 0 ? NaN : 0;
  const crowding = ties.reduce(
    (sums, tie) => {
      const held = world.podsBy(tie);
      const domains = hosts.map(({ labels }) => labelOf(labels, tie.topology.key));
      const weight = Math.log(new Set(domains).size + 2);
      const points = (domain?: string): number =>
        domain === undefined ? unlabelled : (held.get(domain) ?? 0) * weight + tie.maxSkew - 1;
      return sums.map((sum, i) => sum + points(domains[i]));
    },
    hosts.map(() => 0),
  );
  const rounded = crowding.map(Math.round);
  const scored = rounded.filter((one) => !Number.isNaN(one));
  const [least, most] = [Math.min(...scored), Math.max(...scored)];
  return rounded.map((one) =>
    Number.isNaN(one) ? 0 : most === 0 ? 100 : Math.floor((100 * (most + least - one)) / most),
  );
};

const WEIGHTS: readonly (readonly [Score, number])[] = [
  [softTaints, 3],
  [preferredNodes, 2],
  [preferredPods, 2],
  [softSpread, 2],
  [leastAllocated, 1],
  [balanced, 1],
];

/** The hosts that share the best score. */
export function best(hosts: readonly Host[], pod: LinkedPod, world: World): readonly Host[] {
  if (hosts.length < 2) return hosts;
  const totals = hosts.map(() => 0);
  for (const [score, weight] of WEIGHTS) {
    score(hosts, pod, world)?.forEach((points, i) => (totals[i] = (totals[i] ?? 0) + weight * points));
  }
  const top = Math.max(...totals);
  return hosts.filter((_, i) => totals[i] === top);
}
