/** What each drainer does to the nodes, around the evictions. */
import type { DrainContext } from '../context';
import type { Node, Taint } from '../kube/objects';
import { CORDON, DISRUPTED } from '../nodes';
import { isInFixedPool } from './autoscalers';
import { launch, modelOf, modelsOf } from './groups';
import type { Host, World } from './world';

export interface Target {
  readonly node: Node;
  readonly host: Host;
}

export interface Procedure {
  /** It takes the nodes in an order of its own. */
  readonly anyOrder?: true;
  /** The node is deleted once it is drained, with whatever is still on it. */
  readonly deletes?: true;
  readonly begin?: (world: World, targets: readonly Target[], context: DrainContext) => void;
  readonly before?: (world: World, target: Target) => void;
  readonly after?: (world: World, target: Target) => void;
}

/** How many nodes EKS adds to each zone before it drains any. */
export const SURGE = 2;

function close(world: World, { host }: Target, taint: Taint): void {
  world.taint(host, [taint, ...host.taints]);
}

function cordonAll(world: World, targets: readonly Target[]): void {
  for (const target of targets) close(world, target, CORDON);
}

function replace(world: World, { node }: Target): void {
  launch(world, modelOf(world.index, node));
}

const KUBECTL: Procedure = { begin: cordonAll };

const IN_PLACE: Procedure = {
  before: (world, target) => {
    close(world, target, CORDON);
  },
  after: (world, { host }) => {
    world.taint(
      host,
      host.taints.filter(({ key }) => key !== CORDON.key),
    );
    world.opened.push(host);
  },
};

const EKS: Procedure = {
  anyOrder: true,
  deletes: true,
  begin: (world, targets, { cordonedSince }) => {
    // An update that is being watched has added them already.
    const nodes = cordonedSince.size > 0 ? [] : targets.map(({ node }) => node);
    for (const model of modelsOf(world.index, nodes)) for (let i = 0; i < SURGE; i++) launch(world, model);
    cordonAll(world, targets);
  },
  after: replace,
};

/** Its other new nodes are launched as the pods need them. */
const KARPENTER: Procedure = {
  anyOrder: true,
  deletes: true,
  before: (world, target) => {
    if (isInFixedPool(world.index, target.node)) replace(world, target);
    close(world, target, DISRUPTED);
  },
};

export function procedureOf({ by, rolling }: DrainContext): Procedure {
  return { eks: EKS, karpenter: KARPENTER, suc: IN_PLACE, kubectl: rolling ? IN_PLACE : KUBECTL }[by];
}
