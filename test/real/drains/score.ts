/** What the product says of recorded drains and moves. */
import { analyse, type DrainOptions } from '../../../lib/drain/analyse';
import { indexCluster } from '../../../lib/drain/cluster-index';
import { readDumps } from '../../../lib/drain/kube/dump';
import type { Drainer } from '../../../lib/drain/result';
import { dumpOf, ownedBy, type KubeObject } from '../../sandbox/kube-objects';
import type { Move, Outcome, Recording } from './record';

function judge(items: KubeObject[], options: Partial<DrainOptions>) {
  const cluster = readDumps([{ name: 'dump', bytes: Buffer.from(dumpOf(items)) }], true);
  return analyse(indexCluster(cluster), { now: new Date(), ...options });
}

const OUTCOMES: Record<string, Outcome> = {
  clear: 'drained',
  slow: 'drained',
  'at-risk': 'stranded',
  blocked: 'stuck',
};

/** `unknown` is no outcome, so it is wrong whatever happened. */
export function foresee({ dump, args }: Recording) {
  const given = (flag: string) => args.filter((_, i) => args[i - 1] === flag);
  const by = given('--by')[0] as Drainer;
  const { verdict, workloads } = judge(dump.items, { by, nodes: given('--node'), nodegroups: given('--nodegroup') });
  return { foreseen: OUTCOMES[verdict] ?? verdict, said: workloads[0]?.causes[0].summary };
}

/** Asks about one pod alone, by making static pods of the others on its node, which no drain moves. */
export function foreseeMove({ items, pod }: Move) {
  const node = pod.spec!.nodeName!;
  const mirror = { ...ownedBy('Node', node, 'v1'), annotations: { 'kubernetes.io/config.mirror': 'static' } };
  const alone = items.map((item) =>
    item.kind === 'Pod' && item.metadata.uid !== pod.metadata!.uid && (item as typeof pod).spec!.nodeName === node
      ? { ...item, metadata: { ...item.metadata, ...mirror } }
      : item,
  );
  const { verdict, causes } = judge(alone, { by: 'kubectl', nodes: [node] }).pods.find(
    ({ uid }) => uid === pod.metadata!.uid,
  )!;
  return { foreseen: OUTCOMES[verdict] ?? verdict, said: causes[0]?.summary };
}
