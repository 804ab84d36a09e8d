import { valueOf } from '../../model/read';
import { minorsBetween, nextMinor } from '../../model/versions';
import { plural } from '../../text/prose';
import { lineOf } from '../ami/types';
import { STEP } from '../fixes/steps';
import { poolsOf, type Pool } from '../pools';
import { judgeEach, type Check, type Judgement } from './check';

/** The kubelet may trail the API server by this many minors. */
const MOST_SKEW = 3;

/** Moves a pool one minor towards its control plane, unless its operating system has no such image. */
function upgradeOf(
  pool: Pool,
  from: string,
  controlPlane: string,
): Pick<NonNullable<Judgement['finding']>, 'fix' | 'notes' | 'step'> {
  const [runs, to] = [valueOf(pool.runs), nextMinor(from)];
  if (runs?.builder !== 'aws') return { fix: { action: 'upgrade-nodes', to, image: 'custom' } };
  const { family, amiType, successor } = runs.line;
  if (family.endOfLife) return { fix: { action: 'replace-os', to: successor }, step: STEP.patchNodes };
  if (runs.pinned) {
    const imageParameter = lineOf({ amiType, kubernetesVersion: to })?.imageParameter;
    return { fix: { action: 'upgrade-nodes', to, image: 'aws', imageParameter } };
  }
  const repeat = `Repeat up to ${controlPlane}. If EKS accepts only the control plane's version, give it that: nodes are replaced.`;
  return { fix: { action: 'upgrade-nodes', to, image: 'release' }, notes: to === controlPlane ? undefined : [repeat] };
}

function judge(pool: Pool): Judgement {
  const { kubernetesVersion: nodes, controlPlane } = pool;
  // The scan itself reports a cluster that cannot be described.
  if (pool.provisional) return {};
  if (controlPlane === undefined) return { unchecked: 'EKS does not say which version the cluster runs' };
  if (nodes === undefined) {
    return { unchecked: pool.runs.ok ? 'the image does not name its Kubernetes version' : pool.runs.reason };
  }
  const skew = minorsBetween(nodes, controlPlane);
  if (skew === 0) return {};
  if (skew < 0) {
    return {
      finding: {
        current: nodes,
        severity: 'warning',
        summary: `nodes on ${nodes} are newer than the control plane (${controlPlane}), which Kubernetes does not support`,
        fix: { action: 'catch-up-control-plane', to: nextMinor(controlPlane) },
        step: STEP.controlPlane,
      },
    };
  }
  const blocks = skew >= MOST_SKEW ? ', which blocks its next upgrade' : '';
  return {
    finding: {
      current: nodes,
      severity: skew >= MOST_SKEW ? 'critical' : skew === 1 ? 'info' : 'warning',
      summary: `nodes on ${nodes} are ${plural(skew, 'minor')} behind the control plane (${controlPlane})${blocks}`,
      ...upgradeOf(pool, nodes, controlPlane),
      recommended: controlPlane,
    },
  };
}

export const versionSkew: Check = {
  id: 'version-skew',
  kind: 'version',
  needs: ['nodegroups', 'instances', 'releases'],
  step: STEP.upgradeNodes,
  summaryNamesVersions: true,
  docs: {
    finds: 'Nodes on an older minor than the control plane',
    severity: '`info` at one minor behind; `warning` at two; `critical` at three, which blocks the next upgrade',
    details: `For an AWS image, the Kubernetes version is read from the image's name. For your own image in a managed group, EKS
says which version it is. For your own image in a Karpenter or self-managed pool, put the version in its name, as in
\`acme-1.34-20260605\`, or the pool is unchecked. Nodes that are newer than the control plane, as after a rollback, get a
\`warning\`.

The fix moves the nodes up by one minor. Users report that EKS accepts only a group's own version or its control plane's,
so a note gives the control plane's version too. A Karpenter alias always follows the control plane.`,
  },
  run: (fleet, context) => judgeEach(versionSkew, poolsOf(fleet), context, judge),
};
