/** Which pods each pod's rules are about. Labels never change in a drain, so this is worked out once for a cluster. */
import { groupBy, memo } from '../../model/collections';
import { isFinished, type ClusterIndex, type LinkedPod } from '../cluster-index';
import type { PodSet, PodTerm, Spread } from '../kube/placement';
import { indexLabels, matches } from '../selectors';
import { byLabel, HOSTNAME, spreadTopology, ZONE, type Topology } from './topology';

/** Terms that select alike share one, so a play counts it once. */
export type Crowd = ReadonlySet<LinkedPod>;

export interface Tie {
  readonly crowd: Crowd;
  readonly topology: Topology;
}

export interface Leaning extends Tie {
  readonly weight: number;
}

export interface SpreadTie extends Tie {
  readonly maxSkew: number;
  readonly minDomains: number;
}

export interface Relations {
  /** Each has the same crowd: the pods that match all the terms. */
  readonly affinity: readonly Tie[];
  /** The pods that it refuses, and those that refuse it. */
  readonly antiAffinity: readonly Tie[];
  readonly spread: readonly SpreadTie[];
  readonly softSpread: readonly SpreadTie[];
  /** Its own preferences, and those of other pods for it. */
  readonly leanings: readonly Leaning[];
}

const NOBODY: Crowd = new Set();
/** What the scheduler prefers for the replicas of a pod that sets no constraint. */
const DEFAULT_SPREAD = [
  { topologyKey: HOSTNAME, maxSkew: 3 },
  { topologyKey: ZONE, maxSkew: 5 },
].map((own) => ({ ...own, namespaces: [], required: false, minDomains: 1, honorsAffinity: true, honorsTaints: false }));

const anywhere = memo(({ pods }: ClusterIndex) => indexLabels(pods));

function membersOf(index: ClusterIndex, { selector, namespaces, namespaceSelector }: PodSet): LinkedPod[] {
  if (!selector) return [];
  const covers = (name: string): boolean =>
    namespaceSelector === undefined ||
    namespaces.includes(name) ||
    matches(namespaceSelector, { 'kubernetes.io/metadata.name': name, ...index.namespaces.get(name)?.labels });
  const candidates = namespaceSelector
    ? anywhere(index)(selector)
    : namespaces.flatMap((namespace) => index.podCandidates(namespace, selector));
  return candidates.filter((pod) => matches(selector, pod.labels) && covers(pod.namespace));
}

function crowdFinder(index: ClusterIndex): (sets: readonly PodSet[]) => Crowd {
  const known = new Map<string, Crowd>();
  return (sets) => {
    const key = JSON.stringify(sets.map((set) => [set.selector, set.namespaces, set.namespaceSelector]));
    let crowd = known.get(key);
    if (!crowd) {
      crowd = sets
        .map((set) => new Set(membersOf(index, set)))
        .reduce((all, next) => new Set([...all].filter((pod) => next.has(pod))));
      known.set(key, crowd);
    }
    return crowd;
  };
}

/** For each pod, the terms of other pods that select it, each with the pods that carry it. A refusal weighs nothing. */
function incomingTerms(index: ClusterIndex, crowdOf: (sets: readonly PodSet[]) => Crowd): Map<LinkedPod, Leaning[]> {
  const carried: { pod: LinkedPod; targets: Crowd; topologyKey: string; weight: number }[] = [];
  for (const pod of index.pods) {
    if (isFinished(pod)) continue;
    const carry = (term: PodTerm, weight: number): number =>
      carried.push({ pod, targets: crowdOf([term]), topologyKey: term.topologyKey, weight });
    for (const term of pod.placement.antiAffinity) carry(term, 0);
    for (const term of pod.placement.affinity) carry(term, 1);
    for (const { term, weight } of pod.placement.preferredPods) if (weight !== 0) carry(term, weight);
  }
  const incoming = new Map<LinkedPod, Leaning[]>();
  for (const [targets, terms] of groupBy(carried, (term) => term.targets)) {
    for (const alike of groupBy(terms, ({ topologyKey, weight }) => `${weight} ${topologyKey}`).values()) {
      const carriers = new Set(alike.map(({ pod }) => pod));
      const mutual = carriers.size === targets.size && alike.every(({ pod }) => targets.has(pod));
      const tie = {
        crowd: mutual ? targets : carriers,
        topology: byLabel(alike[0].topologyKey),
        weight: alike[0].weight,
      };
      for (const pod of targets) if (!incoming.get(pod)?.push(tie)) incoming.set(pod, [tie]);
    }
  }
  return incoming;
}

const relationsIn = memo((index: ClusterIndex): ((pod: LinkedPod) => Relations) => {
  const crowdOf = crowdFinder(index);
  const incoming = incomingTerms(index, crowdOf);
  const replicas = memo((pods: LinkedPod[]): Crowd => new Set(pods));
  const tie = (term: PodTerm, all: readonly PodTerm[] = [term]): Tie => ({
    crowd: crowdOf(all),
    topology: byLabel(term.topologyKey),
  });
  const spreadOf = (pod: LinkedPod, required: boolean): SpreadTie[] => {
    const own = pod.placement.spread.filter((one) => one.required === required);
    const defaults = !required && pod.placement.spread.length === 0 && pod.workload.scalable;
    const keys = own.map(({ topologyKey }) => topologyKey);
    return (defaults ? DEFAULT_SPREAD : own).map((one: Spread) => ({
      // The scheduler counts no pod for an empty selector.
      crowd: defaults ? replicas(pod.workload.pods) : one.selector?.length ? crowdOf([one]) : NOBODY,
      topology: spreadTopology(pod, one, keys),
      maxSkew: one.maxSkew,
      minDomains: one.minDomains,
    }));
  };
  return memo((pod) => {
    const { placement } = pod;
    const others = incoming.get(pod) ?? [];
    const refusals = [
      ...placement.antiAffinity.map((term) => tie(term)),
      ...others.filter(({ weight }) => weight === 0),
    ];
    return {
      affinity: placement.affinity.map((term) => tie(term, placement.affinity)),
      antiAffinity: refusals,
      spread: spreadOf(pod, true),
      softSpread: spreadOf(pod, false),
      leanings: [
        ...placement.preferredPods.map(({ term, weight }) => ({ weight, ...tie(term) })),
        ...others.filter(({ weight }) => weight !== 0),
      ],
    };
  });
});

export function relationsOf(index: ClusterIndex, pod: LinkedPod): Relations {
  return relationsIn(index)(pod);
}
