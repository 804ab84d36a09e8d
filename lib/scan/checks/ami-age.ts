import type { FixAction } from '../../model/fix';
import { isLasting, valueOf } from '../../model/read';
import type { Policy } from '../../model/scan';
import { isoDay } from '../../model/time';
import { plural } from '../../text/prose';
import { ubuntuParameter } from '../ami/ubuntu';
import { STEP } from '../fixes/steps';
import { daysByAge, isCurrentUbuntu, severityAfter, UBUNTU_ABANDONED_DAYS } from '../image-status';
import type { Pool } from '../pools';
import { launchesAlready, replaceNodes } from '../release-moves';
import type { CustomImage, UbuntuImage } from '../running-image';
import { amiBehind, judgeBehind } from './ami-behind';
import type { Check, CheckContext, Judgement } from './check';
import { judgePools } from './judge-pools';

export function renewalOf(pool: Pool, runs: CustomImage | UbuntuImage): FixAction {
  if (runs.builder === 'custom') return { action: 'rebuild-image' };
  if (isCurrentUbuntu(runs)) return { action: 'leave-ubuntu-line' };
  const [id, imageParameter] = [valueOf(runs.recommended), ubuntuParameter(runs.line)];
  if (runs.base) return { action: 'rebuild-image', base: { id, imageParameter } };
  if (launchesAlready(pool, id, imageParameter)) return replaceNodes(pool);
  return { action: 'set-ubuntu-image', to: id, imageParameter };
}

export function judgeAge(pool: Pool, policy: Policy, context: CheckContext): Judgement {
  if (!pool.runs.ok) return { unchecked: pool.runs.reason };
  const runs = pool.runs.value;
  if (runs.builder === 'aws') {
    // Whoever runs this check alone still wants their own images judged.
    return runs.base && !context.checks.includes(amiBehind.id) ? judgeBehind(pool, policy, context) : {};
  }
  const daysBehind = daysByAge(runs, context.now);
  const severity = severityAfter(daysBehind, policy);
  if (severity === 'info') return {};
  const { id, name, createdAt } = runs.base ?? runs.image;
  const ubuntu = runs.builder === 'ubuntu' ? runs.recommended : undefined;
  const evidence = ubuntu ? '' : ' Its age is the only evidence, since it cannot be traced to an image of AWS.';
  return {
    // It might be Canonical's current image, so an outage must not raise an alert.
    unchecked: ubuntu?.ok === false && !isLasting(ubuntu) ? ubuntu.reason : undefined,
    finding: {
      severity,
      summary: `${ubuntu ? 'Ubuntu' : 'custom'} ${runs.base ? 'base ' : ''}image is ${plural(daysBehind, 'day')} old`,
      fix: renewalOf(pool, runs),
      current: runs.image.id,
      daysBehind,
      notes: [`${name || id} was created on ${isoDay(createdAt)}.${evidence}`],
    },
  };
}

export const amiAge: Check = {
  id: 'ami-age',
  kind: 'ami',
  needs: ['nodegroups', 'instances', 'releases'],
  step: STEP.patchNodes,
  docs: {
    finds: 'An Ubuntu image, or your own image of unknown origin, that is older than the policy',
    severity: '`warning` from `warnAfterDays`; `critical` from `criticalAfterDays`',
    details: `If your image [cannot be traced](#your-own-images) to one of AWS's, its age is the only evidence, and \`daysBehind\`
is simply that age. A new image can hold old packages, so the report has a note even while the image is young.

Canonical's Ubuntu images for EKS, and images built from them, count from the day on which Canonical built them. The one
that Canonical names as current is not behind, until it is ${UBUNTU_ABANDONED_DAYS} days old and so seems to be the last of its line.`,
  },
  run: (fleet, context) => judgePools(amiAge, fleet, context, judgeAge),
};
