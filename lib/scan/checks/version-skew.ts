import { valueOf } from '../../model/read';
import { minorsBetween, nextMinor } from '../../model/versions';
import { plural } from '../../text/prose';
import { lineOf } from '../ami/types';
import { ubuntuParameter } from '../ami/ubuntu';
import { STEP } from '../fixes/steps';
import type { Pool } from '../pools';
import type { Check, Judgement } from './check';
import { judgePools } from './judge-pools';

/** The kubelet may trail the API server by this many minors. */
const MOST_SKEW = 3;

/** EKS moves a group only to its control plane's version. An operating system that has ended has no such image. */
export function upgradeOf(pool: Pool, to: string): Pick<NonNullable<Judgement['finding']>, 'fix' | 'step'> {
  const action = 'upgrade-nodes';
  const runs = valueOf(pool.runs);
  if (!runs || runs.builder === 'custom') return { fix: { action, to, image: 'custom' } };
  const ownImage = runs.base !== undefined;
  if (runs.builder === 'ubuntu') {
    const imageParameter = ubuntuParameter({ ...runs.line, kubernetesVersion: to });
    return { fix: { action, to, image: ownImage ? 'custom' : 'ubuntu', imageParameter } };
  }
  const { family, amiType, successor } = runs.line;
  if (family.endOfLife) return { fix: { action: 'replace-os', to: successor, ownImage }, step: STEP.patchNodes };
  if (!runs.image) return { fix: { action, to, image: 'release' } };
  const imageParameter = lineOf({ amiType, kubernetesVersion: to })?.imageParameter;
  return { fix: { action, to, image: ownImage ? 'custom' : 'aws', imageParameter } };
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
      ...upgradeOf(pool, controlPlane),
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
    details: `The Kubernetes version is read from the name of the public image, or of the one that yours was built from. If that is
unknown, EKS says which version a managed group has. For any other pool, put the version in your image's name, as in
\`acme-1.34-20260605\`, or the pool is unchecked. Nodes that are newer than the control plane, as after a rollback, get a
\`warning\`.

The fix moves the nodes straight to the control plane's version, because users report that EKS accepts no version in
between. The nodes are replaced, so skipping a minor does no harm. A Karpenter alias always follows the control plane.`,
  },
  run: (fleet, context) => judgePools(versionSkew, fleet, context, judge),
};
