import { minorsBetween } from '../../model/versions';
import { AL2 } from '../../scan/ami/families';
import { CUSTOM, lineOf } from '../../scan/ami/types';
import type { Found, Site, Use } from '../found';
import { asText, isBlank, type Text, type Value } from '../value';
import { minorOf } from '../versions';

const FIRST_AL2023_DEFAULT = '1.30';

/** An EKS node group, however it is declared. */
export interface DeclaredGroup {
  readonly site: Site;
  readonly controlPlane?: Text;
  readonly version: Value;
  readonly amiType: Value;
  readonly release: Value;
  readonly image: Value;
  /** What the release's setting is called here. */
  readonly releaseKey: string;
  /** Why the release is ignored. */
  readonly ineffective?: Use['ineffective'];
  /** Something other than a release version keeps its image current. */
  readonly floats?: boolean;
}

function amiTypeOf(amiType: Value, version: Text | undefined): string | undefined {
  if (!isBlank(amiType)) return asText(amiType)?.text;
  const minor = minorOf(version?.text ?? '');
  return minor && minorsBetween(minor, FIRST_AL2023_DEFAULT) > 0 ? 'AL2_x86_64' : 'AL2023_x86_64_STANDARD';
}

export function findInGroup(found: Found, group: DeclaredGroup): void {
  const { site, controlPlane, release, image, releaseKey, ineffective } = group;
  const own = found.pin('eks-version', group.version, site, { follows: controlPlane });
  const follows = isBlank(group.version) ? controlPlane : own;
  const amiType = amiTypeOf(group.amiType, follows);
  // EC2 looks such a parameter up at each launch.
  if (!asText(image)?.text.startsWith('resolve:ssm:')) found.pin('ami-id', image, site, { follows });
  const pinned = found.pin('eks-ami-release', release, site, { follows, amiType, ineffective });
  if (!isBlank(image) || amiType === CUSTOM) return;

  const line = lineOf({ amiType: asText(group.amiType)?.text, kubernetesVersion: '' });
  if (line?.family === AL2) {
    const reason = `${site.address} runs ${AL2.name}, which has no images after ${AL2.lastMinor ?? ''}`;
    if (follows) found.blockers.push({ literal: follows, reason, lastMinor: AL2.lastMinor });
    if (!pinned || ineffective) {
      found.finding(site, {
        check: 'ami-end-of-life',
        severity: 'critical',
        summary: `${site.address} runs ${AL2.name}, which gets no more patches`,
        fix: `Create a node group with ${line.successor ?? ''}, move the workloads and their data, then delete this one.`,
      });
    }
  } else if (isBlank(release) && !group.floats) {
    found.finding(site, {
      check: 'pin-missing',
      severity: 'info',
      summary: `${site.address} has no ${releaseKey}, so it stays on the release that it was created or last upgraded with`,
      fix: `See what it runs with \`patchwatch scan\`, then set ${releaseKey} so that updates arrive by pull request.`,
    });
  }
}
