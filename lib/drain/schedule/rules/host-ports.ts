import type { HostPort } from '../../kube/placement';
import { firstOf, HAS, type Rule } from './rule';

function clash(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && a.protocol === b.protocol && (!a.address || !b.address || a.address === b.address);
}

export const hostPorts: Rule = ({ placement }) =>
  firstOf(
    placement.ports.map((wanted) => {
      const reason = {
        verb: HAS,
        rest: `host port ${wanted.port} in use`,
        fix: `Reach it through a Service rather than host port ${wanted.port}, which only one pod on a node can have.`,
      };
      return ({ pods }) =>
        pods.some((pod) => pod.placement.ports.some((held) => clash(held, wanted))) ? reason : undefined;
    }),
  );
