/** Why a pod fits on no node, and what would give it one. */
import { groupBy, unique } from '../../model/collections';
import { plural, sentenceList } from '../../text/prose';
import type { LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import { groupModels, modelOf, refusalOf, type Model } from './groups';
import { ZONE } from './topology';
import { prepare, STAGES } from './rules';
import type { Advice, Reason } from './rules/rule';
import type { World } from './world';

export interface Diagnosis {
  /** Such as `3 hold another api pod`, starting with the nodes that came closest to taking it. */
  readonly reasons: readonly string[];
  readonly fixes: readonly string[];
}

interface Refusal {
  readonly reason: Reason;
  readonly stage: number;
  nodes: number;
}

const MOST_REASONS = 5;

function refusalsOf(pod: LinkedPod, world: World): Refusal[] {
  const filters = STAGES.map((stage) => prepare(stage, pod, world));
  const refusals = new Map<string, Refusal>();
  for (const host of world.hosts) {
    filters.some((filter, stage) => {
      const reason = filter(host);
      if (!reason) return false;
      const refusal = refusals.get(reason.rest) ?? { reason, stage, nodes: 0 };
      refusals.set(reason.rest, refusal);
      return ++refusal.nodes;
    });
  }
  return [...refusals.values()].sort((a, b) => b.stage - a.stage || b.nodes - a.nodes);
}

function adviceOf({ fix }: Reason): Advice[] {
  if (fix === undefined) return [];
  return [typeof fix === 'string' ? { text: fix } : fix()];
}

function addNode({ by }: DrainContext, takers: readonly Model[], home: Model | undefined): Advice[] {
  const [first] = groupBy(takers, ({ group }) => group);
  if (!first) return [];
  const [group, models] = first;
  const zones = sentenceList(unique(models.flatMap(({ labels }) => labels[ZONE] ?? [])).sort()).replace(
    ' and ',
    ' or ',
  );
  const where = zones && ` in ${zones}`;
  if (group === home?.group && by === 'karpenter') {
    return [
      { text: `Widen the requirements of NodePool ${group}, so that it can launch a node like the old one${where}.` },
    ];
  }
  return [{ text: `Add a node${where}${group && group !== home?.group ? `, to node group ${group}` : ''}.` }];
}

export function diagnose(context: DrainContext, pod: LinkedPod, world: World): Diagnosis {
  const { index } = context;
  const refusals = refusalsOf(pod, world);
  const node = index.nodes.get(pod.node ?? '');
  const home = node && modelOf(index, node);
  const others = [...groupModels(index)].sort(
    (a, b) => Number(b.group === home?.group) - Number(a.group === home?.group),
  );
  const takers = [...(home ? [home] : []), ...others].filter((model) => !refusalOf(pod, model, world));
  // What even a fresh node like its own would refuse is the root of the trouble.
  const root = home && refusalOf(pod, home, world);
  const closest = refusals.find(({ stage, reason }) => stage > 0 || (!home && reason.fix))?.reason;
  const cures = [root, closest].flatMap((reason) => (reason ? adviceOf(reason) : []));
  const advice = cures.some(({ sole }) => sole) ? cures : [...addNode(context, takers, home), ...cures];
  const rest = refusals.slice(MOST_REASONS).reduce((sum, { nodes }) => sum + nodes, 0);
  const counted = (nodes: number, [one, many]: Reason['verb']): string => plural(nodes, one, many);
  return {
    reasons: [
      ...refusals.slice(0, MOST_REASONS).map(({ nodes, reason }) => `${counted(nodes, reason.verb)} ${reason.rest}`),
      ...(rest > 0 ? [`${counted(rest, ['has', 'have'])} other reasons`] : []),
    ],
    fixes: unique(advice.map(({ text }) => text)),
  };
}
