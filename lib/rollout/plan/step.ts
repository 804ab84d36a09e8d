/** One update that `apply` may make. */
import { splitResource, type Finding } from '../../model/finding';
import type { Offer, WaveImage, WavePool } from '../../model/waves';
import { sentenceList } from '../../text/prose';
import { compareReleases } from '../../scan/ami/families';
import { checkOf } from '../../scan/checks';
import type { PlanStep } from '../plan-file';

/** What Terraform adds to a `name_prefix`: a timestamp and a counter. */
const TERRAFORM_SUFFIX = /20\d{16}[\da-f]{8}$/;

function notesOf(pool: WavePool, image: WaveImage, offer: Offer, findings: readonly Finding[]): string[] {
  const { recommended } = image;
  const to = offer.release.releaseVersion;
  const unfixed = pool.urgent.filter((id) => !offer.mends.includes(id));
  const failed = findings.find((finding) => checkOf(finding)?.kind === 'update');
  return [
    unfixed.length > 0 &&
      `${to} is not known to fix ${sentenceList(unfixed)}, which cannot wait. \`patchwatch cve ${unfixed[0] ?? ''}\` names a release that does, for --release.`,
    recommended &&
      compareReleases(offer.release, recommended) > 0 &&
      `AWS recommends the older ${recommended.releaseVersion} here, so ${to} may have been recalled.`,
    pool.group?.status === 'UPDATING' && 'EKS is updating the group now.',
    failed && `${failed.summary.replace(/^t/, 'T')}. Mend that first, or this one may fail too.`,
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
    blockers: blocking.map(({ check, summary, fix }) => ({ check, summary, fix })),
    notes: notesOf(pool, image, offer, findings),
  };
}
