/** Karpenter's NodeClaims and NodePools. */
import { conditionOf, count, list, nameOf, record, text, time, word, type Fields } from './fields';
import type { Lifetime, NodeBudget, NodePool } from './objects';
import { nodeTemplateOf, type Resources } from './placement';
import { quantity } from './quantity';
import { amount } from './slim';

export function slimLifetime(object: Fields): Lifetime {
  const spec = record(object.spec);
  const { expireAfter, terminationGracePeriod } = record(record(spec.template).spec ?? spec);
  return {
    ...nameOf(object),
    node: text(record(object.status).nodeName),
    created: time(record(object.metadata).creationTimestamp),
    expireAfter: text(expireAfter),
    terminationGracePeriod: text(terminationGracePeriod),
  };
}

function nodeBudget(item: unknown): NodeBudget {
  const { nodes, reasons, schedule, duration } = record(item);
  return {
    nodes: amount(nodes) ?? '10%',
    coversDrift: !reasons || list(reasons, word).includes('Drifted'),
    schedule: text(schedule),
    duration: text(duration),
  };
}

function quantities(value: unknown): Resources {
  return new Map(Object.entries(record(value)).map(([name, one]) => [name, quantity(name, one)]));
}

export function slimNodePool(object: Fields): NodePool {
  const { disruption, replicas, limits } = record(object.spec);
  const status = record(object.status);
  const readiness = conditionOf(status, 'Ready');
  return {
    ...slimLifetime(object),
    template: nodeTemplateOf(object),
    budgets: list(record(disruption).budgets ?? [{}], nodeBudget),
    replicas: count(replicas),
    limits: quantities(limits),
    used: quantities(status.resources),
    failure: word(readiness.status).toLowerCase() === 'false' ? word(readiness.message ?? readiness.reason) : undefined,
  };
}
