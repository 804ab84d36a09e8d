/** What the cluster shows of an update. EKS itself says only that one is in progress, and never names a pod. */
import { analyseNodes } from '../../drain/analyse';
import type { ClusterIndex } from '../../drain/cluster-index';
import { findNodes, isCordoned } from '../../drain/nodes';
import { verdictOf } from '../../drain/result';

export interface Holder {
  /** As `namespace/name`. */
  readonly pod: string;
  readonly node: string;
  readonly why: string;
}

/** The pods that cannot leave these nodes now, worst first. */
function holdersOn(index: ClusterIndex, nodes: readonly string[], now: Date): Holder[] {
  const { pods } = analyseNodes(index, nodes, { now, by: 'eks' });
  return pods.flatMap(({ namespace, name, node, awaited, eviction, verdict, causes }) => {
    const risks = causes.filter(({ cause }) => cause === 'tolerates-drain' || cause === 'long-grace-period');
    if (risks.length === 0 && !(awaited && (eviction === 'refused' || verdict === 'blocked'))) return [];
    // A local volume outranks a spent budget, but is not what keeps the pod on its node.
    const cause = causes.find((one) => verdictOf(one) !== 'at-risk') ?? risks[0];
    return { pod: `${namespace}/${name}`, node, why: cause?.brief ?? 'its eviction is refused' };
  });
}

export interface NodeProgress {
  /** The group's nodes that are older than the update. */
  readonly old: number;
  readonly holders: readonly Holder[];
}

export function progressOf(index: ClusterIndex, nodegroup: string, began: number, now: Date): NodeProgress {
  const nodes = findNodes(index, { nodegroups: [nodegroup] }).flatMap((name) => index.nodes.get(name) ?? []);
  const cordoned = nodes.filter(isCordoned).map(({ name }) => name);
  return { old: nodes.filter(({ created = 0 }) => created < began).length, holders: holdersOn(index, cordoned, now) };
}

/** After a failed eviction. `named` is what EKS blames, which may be instance ids, or nodes that have gone since. */
export function culpritsOf(index: ClusterIndex, nodegroup: string, named: readonly string[], now: Date): Holder[] {
  const nodes = findNodes(index, { nodegroups: [nodegroup] });
  const blamed = nodes.filter((node) => named.includes(node));
  return holdersOn(index, blamed.length > 0 ? blamed : nodes, now);
}

export function describeHolder({ pod, node, why }: Holder): string {
  return `Pod ${pod} is holding node ${node}: ${why}.`;
}
