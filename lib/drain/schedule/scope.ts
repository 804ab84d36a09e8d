/** What a play can follow, and what it cannot. */
import type { LinkedPod } from '../cluster-index';
import { missingData, once, type DrainContext } from '../context';
import type { Cause } from '../result';

const hasCapacities = once(({ index, chosen }) => [...chosen].some((name) => index.nodes.get(name)?.capacity));

/** Without the nodes' allocatable resources there is nothing to place pods in. */
export function isSimulated(context: DrainContext): boolean {
  return hasCapacities(context, undefined);
}

function unknown(brief: string, why: string): Cause {
  return {
    cause: 'placement-unknown',
    brief,
    summary: `${why}, so whether its replacement finds a node cannot be told.`,
    fixes: [
      { text: 'Before the drain, cordon one node, evict one of these pods, and see that its replacement starts.' },
    ],
  };
}

/** Why the default scheduler's rules do not say where this pod goes. */
export function unfollowed(context: DrainContext, { placement, workload }: LinkedPod): Cause | undefined {
  const { scheduler, claimsDevices, gated, affinity, antiAffinity } = placement;
  if (scheduler !== undefined) return unknown(`placed by ${scheduler}`, `Scheduler ${scheduler} has rules of its own`);
  if (claimsDevices) return unknown('claims devices', 'It has resourceClaims, and devices are not read');
  if (gated || workload.controller?.recreation.gated) {
    return unknown('has scheduling gates', 'Its schedulingGates hold a new pod until a controller lifts them');
  }
  if (!('namespaces' in context.index.cluster.missing) || !isSimulated(context)) return undefined;
  const byLabel = [...affinity, ...antiAffinity].some(({ namespaceSelector }) =>
    namespaceSelector?.some(({ key }) => key !== 'kubernetes.io/metadata.name'),
  );
  return byLabel ? missingData(context, 'namespaces') : undefined;
}
