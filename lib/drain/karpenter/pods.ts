/** What Karpenter does to pods that no other drainer does. */
import { formatDuration } from '../../text/durations';
import { isActive, isAutoMode, type LinkedPod } from '../cluster-index';
import { shared, type DrainContext } from '../context';
import { forcedAfter } from '../nodes';
import { verdictOf, type Cause } from '../result';

function isController({ labels, images }: LinkedPod): boolean {
  return (
    labels['app.kubernetes.io/name'] === 'karpenter' || images.some((image) => image.includes('karpenter/controller'))
  );
}

const controllers = shared(({ index }) => index.pods.filter((pod) => isActive(pod) && isController(pod)));

const EVICTS_ITSELF: Cause = {
  cause: 'karpenter-evicts-itself',
  brief: 'Karpenter runs on the nodes that it replaces',
  summary:
    'Karpenter evicts its own controller, and has no Ready one outside these nodes. Nothing launches a node until it runs again.',
  fixes: [
    {
      text: "Move it out of the pool, to a managed node group or Fargate. The chart's default node affinity keeps it there.",
    },
  ],
};

/** AWS runs the Karpenter that replaces Auto Mode's nodes. */
export function evictsItself(context: DrainContext, pod: LinkedPod): Cause[] {
  const { by, index, chosen } = context;
  if (by !== 'karpenter' || !isActive(pod) || !isController(pod)) return [];
  const node = index.nodes.get(pod.node ?? '');
  const survives = controllers(context, undefined).some((one) => one.ready && !chosen.has(one.node ?? ''));
  return survives || (node && isAutoMode(node)) ? [] : [EVICTS_ITSELF];
}

/** These hold a pod by refusing or putting off its eviction. */
const PROTECTIONS = new Set<Cause['cause']>([
  'pdb-overlap',
  'pdb-sync-failed',
  'pdb-no-budget',
  'pdb-unhealthy-pods',
  'do-not-disrupt',
  'operator-managed',
]);

/** With a `terminationGracePeriod`, what would have stopped the drain only delays the pod's deletion. */
export function withDeadline(context: DrainContext, pod: LinkedPod, causes: Cause[]): Cause[] {
  const limit = causes.length > 0 ? forcedAfter(context, pod) : undefined;
  const overridden = (cause: Cause): boolean => PROTECTIONS.has(cause.cause) && verdictOf(cause) !== 'slow';
  const protection = causes.find(overridden);
  if (limit === undefined || !protection) return causes;
  const after = formatDuration(limit);
  const shield = protection.cause === 'do-not-disrupt' ? 'annotation' : 'budget';
  return [
    {
      cause: 'forced-termination',
      brief: `deleted after ${after}, despite its ${shield}`,
      summary: `Its node has a terminationGracePeriod of ${after}. Karpenter goes ahead, and deletes the pod after about that long, despite its ${shield}.`,
      fixes: [{ text: 'Mend what holds the pod before the update, so that it leaves in good order.' }],
    },
    ...causes.map((cause): Cause =>
      overridden(cause) && verdictOf(cause) === 'blocked' ? { ...cause, verdict: 'at-risk' } : cause,
    ),
  ];
}
