import type { Policy } from '../../model/scan';
import { isoDay } from '../../model/time';
import { plural } from '../../text/prose';
import { STEP } from '../fixes/steps';
import { ageOf, severityAfter } from '../image-status';
import { poolsOf, shareNote, type Pool } from '../pools';
import { judgeEach, type Check, type CheckContext, type Judgement } from './check';

export function judgeAge(pool: Pool, policy: Policy, { now }: CheckContext): Judgement {
  if (!pool.runs.ok) return { unchecked: pool.runs.reason };
  if (pool.runs.value.builder !== 'custom') return {};
  const { image } = pool.runs.value;
  const daysBehind = ageOf(image, now);
  const severity = severityAfter(daysBehind, policy);
  if (severity === 'info') return {};
  return {
    finding: {
      severity,
      summary: `custom image is ${plural(daysBehind, 'day')} old`,
      fix: { action: 'rebuild-image' },
      current: image.id,
      daysBehind,
      notes: [`${image.name || image.id} was created on ${isoDay(image.createdAt)}.`, ...shareNote(pool, image)],
    },
  };
}

export const amiAge: Check = {
  id: 'ami-age',
  kind: 'ami',
  needs: ['nodegroups', 'instances', 'releases'],
  step: STEP.patchNodes,
  docs: {
    finds: 'A custom image older than the policy',
    severity: '`warning` from `warnAfterDays`; `critical` from `criticalAfterDays`',
    details: `AWS recommends no release for an image that you built, so \`daysBehind\` is simply the image's age. A copy of an AWS
image counts as your own, and its age counts from the day of the copy. If a launch template sets one of AWS's own images,
\`ami-behind\` judges it instead. An image that has been deregistered, or is no longer shared with you, is unchecked.`,
  },
  run: (fleet, context) =>
    judgeEach(amiAge, poolsOf(fleet), context, (pool, policy) => judgeAge(pool, policy, context)),
};
