/** A drain over time: each look at the cluster, and what is remembered between looks. */
import { groupBy } from '../model/collections';
import { analyseNodes, surveyNodes, type DrainOptions } from './analyse';
import { isFinished, type ClusterIndex } from './cluster-index';
import { cordonedAt, drainerOf, expiryOf, findNodes, isCordoned } from './nodes';
import type { Drainer, DrainReport, PodResult } from './result';

export interface WaitingPod {
  /** As last seen, but with the causes that it had before it began to stop, if it has none now. */
  readonly pod: PodResult;
  /** When its node was cordoned or expired, or else when the watch first saw the pod there. Epoch milliseconds. */
  readonly since: number;
  readonly until: number;
  /** `stayed` is a pod whose node was uncordoned before it left. */
  readonly state: 'waiting' | 'left' | 'stayed';
}

export interface WatchedNode {
  readonly name: string;
  readonly cordoned: boolean;
  /** How it stands past its Karpenter `expireAfter`, and what holds it. */
  readonly expired?: string;
  readonly pods: readonly WaitingPod[];
}

/** Its drainers and holds are those of all the chosen nodes, cordoned or not. */
export interface Watch extends Pick<DrainReport, 'drainers' | 'holds'> {
  readonly nodes: readonly WatchedNode[];
  /** Every pod that the drain has waited for. */
  readonly awaited: ReadonlyMap<string, WaitingPod>;
  readonly cordonedSince: ReadonlyMap<string, number>;
  /** Some node has been seen cordoned or expired. */
  readonly begun: boolean;
}

export const NOT_BEGUN: Watch = {
  drainers: [],
  holds: [],
  nodes: [],
  awaited: new Map(),
  cordonedSince: new Map(),
  begun: false,
};

const LONGEST = 10;

/** A StatefulSet's replacement has the same name. */
function idOf({ namespace, name, uid = '' }: Pick<PodResult, 'namespace' | 'name' | 'uid'>): string {
  return `${namespace}/${name}/${uid}`;
}

function fateOf(index: ClusterIndex, { pod }: WaitingPod): WaitingPod['state'] {
  const node = index.nodes.get(pod.node);
  if (!node || isCordoned(node)) return 'left';
  const running = index.podsOn.get(pod.node)?.find((other) => other.name === pod.name && idOf(other) === idOf(pod));
  return running && !isFinished(running) && running.deleted === undefined ? 'stayed' : 'left';
}

export function advance(before: Watch, index: ClusterIndex, options: DrainOptions): Watch {
  const now = options.now.getTime();
  const cordonedSince = new Map<string, number>();
  const starts = new Map<string, number>();
  const byOf = (name: string): Drainer => options.by ?? drainerOf(index.nodes.get(name));
  const chosen = findNodes(index, options);
  for (const name of chosen) {
    const node = index.nodes.get(name);
    const expiry = byOf(name) === 'karpenter' ? expiryOf(index, name, now) : undefined;
    if (node && isCordoned(node)) cordonedSince.set(name, before.cordonedSince.get(name) ?? cordonedAt(node) ?? now);
    const start = expiry ? now - expiry.age + expiry.expireAfter : cordonedSince.get(name);
    if (start !== undefined) starts.set(name, Math.min(start, now));
  }
  const report = analyseNodes(index, [...starts.keys()], { ...options, cordonedSince });

  const followed = new Set(before.nodes.map(({ name }) => name));
  const waiting = new Map<string, WaitingPod>();
  for (const pod of report.pods.filter((result) => result.awaited)) {
    const known = before.awaited.get(idOf(pod));
    const newcomer = !known && followed.has(pod.node);
    // kubectl waits only for the pods that it listed at the start.
    if (newcomer && ['kubectl', 'suc'].includes(byOf(pod.node))) continue;
    const since = known?.state === 'waiting' ? known.since : newcomer ? now : (starts.get(pod.node) ?? now);
    const causes = pod.terminating && pod.causes.length === 0 ? (known?.pod.causes ?? []) : pod.causes;
    waiting.set(idOf(pod), { pod: { ...pod, causes }, since, until: now, state: 'waiting' });
  }
  const awaited = new Map([...before.awaited, ...waiting]);
  for (const [id, entry] of awaited) {
    if (entry.state === 'left' || waiting.has(id)) continue;
    const until = entry.state === 'waiting' ? now : entry.until;
    awaited.set(id, { ...entry, until, state: fateOf(index, entry) });
  }

  const podsOn = groupBy(waiting.values(), ({ pod }) => pod.node);
  const expired = new Map(
    report.notes.filter(({ note }) => note === 'node-expired').map((note) => [note.subject, note.summary]),
  );
  const nodes = report.nodes.map((name) => ({
    name,
    cordoned: cordonedSince.has(name),
    expired: expired.get(name),
    pods: podsOn.get(name) ?? [],
  }));
  return {
    ...surveyNodes(index, chosen, options),
    nodes,
    awaited,
    cordonedSince,
    begun: before.begun || nodes.length > 0,
  };
}

export function isDrained({ begun, nodes }: Watch): boolean {
  return begun && nodes.every(({ pods }) => pods.length === 0);
}

/** The pods that the drain has not moved. */
export function remaining({ awaited }: Watch): WaitingPod[] {
  return [...awaited.values()].filter(({ state }) => state !== 'left');
}

export function longest({ awaited }: Watch): WaitingPod[] {
  return [...awaited.values()].sort((a, b) => b.until - b.since - (a.until - a.since)).slice(0, LONGEST);
}

/** `abandoned` is a drain whose nodes were uncordoned with pods still on them; `lost`, a cluster that stopped answering. */
export type Ending = 'drained' | 'abandoned' | 'interrupted' | 'lost';
