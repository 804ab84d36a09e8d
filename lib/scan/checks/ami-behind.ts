import { countFixes } from '../../cve/verdict';
import { describeFixes } from '../../cve/words';
import type { FixCount } from '../../model/flaw';
import { isLasting, valueOf } from '../../model/read';
import type { Policy } from '../../model/scan';
import { minorsBetween } from '../../model/versions';
import { plural } from '../../text/prose';
import type { Lag } from '../ami/lag';
import { STEP } from '../fixes/steps';
import { coveredImageOf } from '../flaws/covered';
import { compareWithRecommended, endOfLifeOf, recommendedFor, severityAfter } from '../image-status';
import type { Pool } from '../pools';
import { moveToRecommended } from '../release-moves';
import type { AwsImage } from '../running-image';
import { amiEndOfLife } from './ami-end-of-life';
import type { Check, CheckContext, Judgement } from './check';
import { judgePools } from './judge-pools';

export const RELEASE_NOTES = 'release notes';

export const fixesNote = (fixes: FixCount): string => `The update ${describeFixes(fixes)}.`;

function summaryOf({ daysBehind, releasesBehind }: Lag): string {
  if (daysBehind === undefined) return 'behind for an unknown time';
  if (releasesBehind === undefined) return `up to ${plural(daysBehind, 'day')} behind`;
  return `${plural(daysBehind, 'day')}, ${plural(releasesBehind, 'release')} behind`;
}

function whyNoHistory({ history }: AwsImage): string {
  return history.ok || history.kind === 'absent' ? 'the image history is hidden or too short' : history.reason;
}

function fixesOf(pool: Pool, { flaws }: CheckContext): FixCount | undefined {
  const { line, label, target } = valueOf(coveredImageOf(pool)) ?? {};
  return flaws && line && label && target ? countFixes(flaws.data, line, label, target) : undefined;
}

function notesOf(pool: Pool, image: AwsImage, { estimated }: Lag, context: CheckContext): string[] | undefined {
  const { kubernetesVersion } = image.line;
  const fixes = fixesOf(pool, context);
  const skewed =
    context.checks.includes('version-skew') &&
    minorsBetween(kubernetesVersion, pool.controlPlane ?? kubernetesVersion) > 0;
  const notes = [
    fixes && fixesNote(fixes),
    estimated && `Counted from the running release, since ${whyNoHistory(image)}.`,
    pool.onImage.length === 0 && image.image && !image.base && `The launch template sets ${image.image.name}.`,
    skewed &&
      !pool.launches &&
      pool.kind !== 'karpenter' &&
      `The fix stays on ${kubernetesVersion}. Moving the nodes to a later minor patches them too: skip the fix then.`,
    image.line.family.updatesInPlace &&
      'The launch image is old. If these nodes update in place they may be newer: give the group an override or a snooze.',
  ].filter((note) => typeof note === 'string');
  return notes.length > 0 ? notes : undefined;
}

export function judgeBehind(pool: Pool, policy: Policy, context: CheckContext): Judgement {
  const { now, checks } = context;
  if (!pool.runs.ok) return { unchecked: pool.runs.reason };
  const image = pool.runs.value;
  if (image.builder !== 'aws') return {};
  const end = endOfLifeOf(image, pool.region.calendar, now);
  if (valueOf(end) && checks.includes(amiEndOfLife.id)) return {};
  const comparison = compareWithRecommended(image, now);
  if (!comparison.ok) return { unchecked: comparison.reason };

  const { position, lag, target } = comparison.value;
  if (position !== 'behind') {
    return valueOf(end) ? { unchecked: `its images are no longer built: run ${amiEndOfLife.id}` } : {};
  }
  // An outage must not raise an alert that the next scan would take back.
  const [outage] = [image.history, end].flatMap((read) => (read.ok || isLasting(read) ? [] : read.reason));
  const undated = lag.daysBehind === undefined ? `the release has no date, and ${whyNoHistory(image)}` : undefined;
  return {
    unchecked: outage ?? undated,
    finding: {
      severity: severityAfter(lag.daysBehind, policy),
      summary: `${image.base ? 'its base image is ' : ''}${summaryOf(lag)}`,
      fix: moveToRecommended(pool, image, comparison.value),
      current: pool.current,
      recommended: recommendedFor(pool, comparison.value),
      ...lag,
      updateFixes: fixesOf(pool, context),
      notes: notesOf(pool, image, lag, context),
      links: [{ label: RELEASE_NOTES, url: image.line.family.notesUrl(target) }],
    },
  };
}

export const amiBehind: Check = {
  id: 'ami-behind',
  kind: 'ami',
  needs: ['nodegroups', 'instances', 'releases', 'flaws'],
  step: STEP.patchNodes,
  docs: {
    finds: 'A pool on an older release than the one that AWS recommends',
    severity: '`info`; `warning` from `warnAfterDays`; `critical` from `criticalAfterDays`',
    details: `A pool is behind when AWS recommends a newer release for its Kubernetes version, AMI type and region.
\`daysBehind\` counts from the day on which the first release that the pool missed was built. A further release does not reset it. A pool on the
newest release is not behind, however old that release is. \`releasesBehind\` is the number of releases that it has missed.

The dates come from EC2's list of AWS's images, which says only when each was built. A release comes out some days later,
about five by AWS's changelog, so you have had that much less time to install it. What you get depends on whether the list
can be read:

| The list of images | \`daysBehind\` | Can raise an alert |
|---|---|---|
| Reaches back to the running release | Is exact | Yes |
| Is denied, hidden by Allowed AMIs, or too short | Counts from the running release, is marked \`estimated\`, and may be too high | Yes |
| Is throttled, fails or times out | Is the same estimate, and the pool is also unchecked | No |
| Is missing for a managed group that names a Bottlerocket release, which has no date in its name | Is absent, and the pool is also unchecked | No |

Where [the feeds of flaws](cve.md) cover both releases, a note says what the update fixes, such as "41 CVEs, 1 known
exploited". That counts only the packages whose versions AWS publishes, so the true number is higher.

The fix keeps the group's Kubernetes version and its launch template. If the template sets an AWS image, \`current\` and
\`recommended\` are image ids, and the fix makes a new version of the template. With \`fixStyle: iac\`, the fix is the value
to pin instead of a command. If [another tool owns the group](#who-owns-the-group), the fix goes through that tool.
With [waves](plan.md#waves-in-scans-and-alerts), the fix and \`recommended\` name the release of the pool's wave.

Bottlerocket nodes can update themselves, and this check sees only the image that they were launched from. If yours do,
give the pool an override or a snooze. Note also that a recommended release is not always a sound one: AWS has recalled
releases while SSM still recommended them.`,
  },
  run: (fleet, context) => judgePools(amiBehind, fleet, context, judgeBehind),
};
