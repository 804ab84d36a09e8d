import type { Policy } from '../../model/scan';
import { minorsBetween, nextMinor } from '../../model/versions';
import { STEP } from '../fixes/steps';
import { endOfLifeOf } from '../image-status';
import type { Pool } from '../pools';
import type { Check, CheckContext, Judgement } from './check';
import { judgePools } from './judge-pools';

const AL2_NOTICE = 'https://docs.aws.amazon.com/eks/latest/userguide/eks-ami-deprecation-faqs.html';

export function judgeEndOfLife(pool: Pool, _policy: Policy, { now }: CheckContext): Judgement {
  if (!pool.runs.ok) return { unchecked: pool.runs.reason };
  const image = pool.runs.value;
  if (image.builder !== 'aws') return {};
  const end = endOfLifeOf(image, pool.region.calendar, now);
  if (!end.ok) return { unchecked: end.reason };
  if (!end.value) return {};

  const { family, amiType, kubernetesVersion } = image.line;
  const { of, on } = end.value;
  const ownImage = image.base !== undefined;
  const cause = `${amiEndOfLife.id}/${of === 'os' ? amiType : kubernetesVersion}`;
  const common = { severity: 'critical', cause, current: pool.current } as const;
  if (of === 'os') {
    return {
      finding: {
        ...common,
        summary: `${family.name} gets no more patches: EKS support ended on ${on}`,
        fix: { action: 'replace-os', to: image.line.successor, ownImage },
        notes: ['Amazon Linux 2023 joins a cluster through nodeadm, so user data that calls bootstrap.sh must change.'],
        links: [{ label: 'deprecation notice', url: AL2_NOTICE }],
      },
    };
  }
  // EKS moves a group only to its control plane's version.
  const { controlPlane = nextMinor(kubernetesVersion) } = pool;
  const waits = minorsBetween(kubernetesVersion, controlPlane) <= 0;
  return {
    finding: {
      ...common,
      summary: `Kubernetes ${kubernetesVersion} gets no more images: EKS support ended${on ? ` on ${on}` : ''}`,
      fix: {
        action: 'leave-unsupported-version',
        to: waits ? nextMinor(kubernetesVersion) : controlPlane,
        byImageId: image.image !== undefined,
        ownImage,
        afterControlPlane: waits,
      },
      step: waits ? STEP.follow : STEP.upgradeNodes,
    },
  };
}

export const amiEndOfLife: Check = {
  id: 'ami-end-of-life',
  kind: 'ami',
  needs: ['nodegroups', 'instances', 'releases', 'calendar'],
  step: STEP.patchNodes,
  docs: {
    finds: 'Images that are no longer built: Amazon Linux 2, or a Kubernetes version out of support',
    severity: '`critical`',
    details: `AWS builds no more images for such a pool, so it can run the recommended release for ever and still get no
patch. This finding therefore replaces \`ami-behind\`. EKS support for Amazon Linux 2 ended on 2025-11-26. For a Kubernetes
version, support ends at 00:00 UTC on the day that EKS gives, and it is the pool's version that counts, not the control
plane's. An image that you built from such an image is at its end of life too.`,
  },
  run: (fleet, context) => judgePools(amiEndOfLife, fleet, context, judgeEndOfLife),
};
