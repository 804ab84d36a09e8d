/** One update that `apply` may make. */
import { splitResource, type Finding, type Snoozed } from '../../model/finding';
import type { Offer, WaveImage, WavePool } from '../../model/waves';
import { compareReleases } from '../../scan/ami/families';
import { checkOf } from '../../scan/checks';
import { wantsImage } from '../../scan/report/flaws';
import { partsOfFix, snoozeOf } from '../../text/findings';
import { sentenceOf } from '../../text/prose';
import type { PlanStep } from '../plan-file';

/** What Terraform adds to a `name_prefix`: a timestamp and a counter. */
const TERRAFORM_SUFFIX = /20\d{16}[\da-f]{8}$/;

/** The snooze that covers all that a pool is told of its image. */
export function snoozeIn(findings: readonly Finding[]): Snoozed | undefined {
  const wanting = findings.filter(wantsImage);
  return wanting.every(({ snoozed }) => snoozed) ? wanting[0]?.snoozed : undefined;
}

function notesOf(pool: WavePool, image: WaveImage, offer: Offer, findings: readonly Finding[]): string[] {
  const { recommended } = image;
  const to = offer.release.releaseVersion;
  const failed = findings.find((finding) => checkOf(finding)?.kind === 'update');
  const snoozed = snoozeIn(findings);
  return [
    snoozed && `--release overrides its snooze. ${snoozeOf(snoozed)}`,
    recommended &&
      compareReleases(offer.release, recommended) > 0 &&
      `AWS recommends the older ${recommended.releaseVersion} here, so ${to} may have been recalled.`,
    pool.group?.status === 'UPDATING' && 'EKS is updating the group now.',
    failed && `${sentenceOf(failed.summary)} Mend that first, or this one may fail too.`,
    TERRAFORM_SUFFIX.test(pool.resource) && "Its name looks like one of Terraform's.",
  ].filter((note) => typeof note === 'string');
}

/** `findings` are the pool's own. */
export function stepOf(pool: WavePool, image: WaveImage, offer: Offer, findings: readonly Finding[]): PlanStep {
  const { account, region, cluster, resource, group, launch } = pool;
  const blocking = findings.filter((finding) => ['launch', 'health'].includes(checkOf(finding)?.kind ?? ''));
  return {
    ...{ account, region, cluster, resource, nodegroup: splitResource(resource).name },
    ...{ from: image.release.releaseVersion, to: offer.release.releaseVersion },
    ...{ kubernetesVersion: image.kubernetesVersion, amiType: image.amiType },
    ...{ createdAt: group?.createdAt, launchTemplate: launch.template, nodes: group?.nodes, minutes: group?.minutes },
    fixes: { releases: offer.releases, ...offer.fixes, urgent: [...offer.mends] },
    blockers: blocking.map(({ check, summary, ...words }) => {
      const { advice = '', command } = partsOfFix(words);
      return { check, summary, fix: advice, command };
    }),
    notes: notesOf(pool, image, offer, findings),
  };
}
