/** The scheduler's hard rules, in its own order. A node is refused for the first one that it breaks. */
import type { LinkedPod } from '../../cluster-index';
import type { World } from '../world';
import { antiAffinity } from './anti-affinity';
import { hostPorts } from './host-ports';
import { nodeAffinity } from './node-affinity';
import { podAffinity } from './pod-affinity';
import { resources } from './resources';
import { firstOf, IS, type Filter, type Rule } from './rule';
import { spread } from './spread';
import { taints } from './taints';
import { volumes } from './volumes';

/** By what the answer depends on: the node alone, the pods on it, or pods anywhere. */
const RULES = {
  node: [taints, nodeAffinity, volumes],
  room: [hostPorts, resources],
  peers: [spread, podAffinity, antiAffinity],
} as const satisfies Record<string, readonly Rule[]>;

export type Stage = keyof typeof RULES;

export const STAGES = Object.keys(RULES) as readonly Stage[];

const ANY: Filter = () => undefined;

/** A template that names a node bypasses the scheduler. */
function named(node: string): Filter {
  const fix = 'Remove nodeName from the pod template.';
  const reason = { verb: IS, rest: `not ${node}, which its template names`, fix };
  return ({ name }) => (name === node ? undefined : reason);
}

/** The filter for `peers` holds until a pod moves or a node changes. The others stay true. */
export function prepare(stage: Stage, pod: LinkedPod, world: World): Filter {
  const node = pod.workload.controller?.recreation.node;
  if (node !== undefined) return stage === 'node' ? named(node) : ANY;
  return firstOf(RULES[stage].flatMap((rule) => rule(pod, world) ?? [])) ?? ANY;
}
