import type { Blueprint } from '../world';
import { firstOf, HAS, LACKS, type Filter, type Reason, type Rule } from './rule';

/** Every real node states these, so only a dump written by hand leaves one out. */
const UNIVERSAL = new Set(['cpu', 'memory', 'pods']);
const FULL: Reason = { verb: HAS, rest: 'no room for one more pod', fix: "Raise the nodes' maxPods." };
const UNSTATED: Reason = { verb: ['states', 'state'], rest: 'no capacity' };

export function allocatable({ capacity }: Blueprint, resource: string): number {
  return capacity?.get(resource) ?? (UNIVERSAL.has(resource) ? Infinity : 0);
}

function amountOf(resource: string, amount: number): string {
  if (resource === 'cpu') return `${amount / 1000} CPU`;
  if (!/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) return `${amount} ${resource}`;
  const mebibytes = Math.ceil(amount / 2 ** 20);
  return `${mebibytes % 256 === 0 && mebibytes >= 1024 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi`} of ${resource}`;
}

const podCount: Filter = (host) =>
  host.capacity ? (host.pods.length < allocatable(host, 'pods') ? undefined : FULL) : UNSTATED;

export const resources: Rule = ({ placement }) => {
  const filters = [podCount];
  for (const [resource, amount] of placement.requests) {
    if (amount === 0) continue;
    const reason = {
      verb: LACKS,
      rest: amountOf(resource, amount),
      fix: `Free that much on a node, use larger nodes, or lower its ${resource} request if it needs less.`,
    };
    filters.push((host) =>
      (host.used.get(resource) ?? 0) + amount > allocatable(host, resource) ? reason : undefined,
    );
  }
  return firstOf(filters);
};
