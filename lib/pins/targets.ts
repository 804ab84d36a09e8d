/** What one use of a pin should become. Nothing means that it is right as it is; a failure, that this cannot be told. */
import type { Link } from '../model/finding';
import { lineId, type Recommended, type Release } from '../model/fleet';
import { failure, ok, valueOf, type Read } from '../model/read';
import { isoDay } from '../model/time';
import { compareAddonVersions } from '../model/versions';
import { compareReleases } from '../scan/ami/families';
import { lineOf } from '../scan/ami/types';
import { addonUpdateOf, compatibleWith } from '../scan/checks/addon-behind';
import { endOfLifeOf, compareWithRecommended } from '../scan/image-status';
import type { AwsImage } from '../scan/running-image';
import { addonFactsOf, fleetOf, followedMinor, newestBuild, regionFactsOf, runsOf, type Facts } from './facts';
import type { Use } from './found';
import { minorInImageName, nameLike } from './image-names';
import { compareBuilds, isBuild, isDistribution, minorOf, spelledLike, type Platform } from './versions';

export interface Target {
  readonly to: string;
  readonly links: readonly Link[];
}

type TargetRead = Read<Target | undefined>;

const notes = (url: string): Link[] => [{ label: 'release notes', url }];

/** `next` is the minor to move to, if any. */
export function versionTarget(use: Use, platform: Platform, facts: Facts, next?: string): TargetRead {
  const { text, bare } = use.literal;
  const calendar = facts.feeds.calendars.get(platform.product);
  const target = (to: string): TargetRead => ok({ to, links: notes(platform.notesUrl(to)) });
  if (isBuild(text)) {
    const newest = newestBuild(use, next ?? minorOf(text) ?? '', facts);
    if (!newest.ok) return newest;
    return compareBuilds(text, newest.value) < 0 ? target(spelledLike(text, newest.value)) : ok(undefined);
  }
  if (next === undefined) return ok(undefined);
  if (isDistribution(use.kind)) {
    const channel = newestBuild(use, next, facts);
    if (!channel.ok) return channel;
    return target(spelledLike(text, /^v?1\.\d+$/.test(text) ? `v${next}` : channel.value.replace(/\+.*/, '')));
  }
  const released = calendar?.minors.find(({ version }) => version === next)?.released;
  if (released === undefined || released > isoDay(facts.now)) {
    return failure('absent', `${calendar?.name ?? ''} has no ${platform.name} ${next} yet`);
  }
  if (/^1\.\d+\.\d/.test(text)) {
    if (use.kind !== 'gke-version') {
      const reason = `it names a patch, and no feed lists those of AKS ${next}: choose one with \`az aks get-upgrades\``;
      return failure('absent', reason);
    }
    const build = newestBuild(use, next, facts);
    return build.ok ? target(build.value.replace(/-gke.*/, text.endsWith('-') ? '-' : '')) : build;
  }
  if (bare && next.endsWith('0'))
    return failure('other', `unquoted, ${next} would be read as ${Number(next)}: quote the pin`);
  return target(text.endsWith('.') ? `${next}.` : next);
}

/** A release, written as the pin is: as an alias, a name, an id or a release version. */
function spelt(
  { alias, kind, literal }: Use,
  image: AwsImage,
  minor: string,
  release: Release,
  id?: string,
): TargetRead {
  const line = lineOf({ amiType: image.line.amiType, kubernetesVersion: minor }) ?? image.line;
  let to = image.image ? id : release.releaseVersion;
  if (alias) to = literal.text.replace(/(?<=@v?)\d.*/, release.label);
  if (kind === 'ami-name') to = nameLike(literal.text, line, release);
  if (to === undefined) return failure('absent', `SSM has no image for ${minor}`);
  return ok(to === literal.text ? undefined : { to, links: notes(line.family.notesUrl(release)) });
}

export function imageTarget(use: Use, facts: Facts, next?: string): TargetRead {
  const [runs, known] = [runsOf(use, facts), regionFactsOf(use, facts)];
  if (!runs.ok) return runs;
  const { amiType = '', releaseVersion } = runs.value;
  if (releaseVersion === undefined && next === undefined) return ok(undefined);
  if (!known.ok) return failure(known.kind, `AMI releases come from AWS, and ${known.reason}`);
  const recommendedFor = (type: string, kubernetesVersion: string): Read<Recommended> =>
    known.value.releases.lines.get(lineId({ amiType: type, kubernetesVersion }))?.recommended ??
    failure('absent', `SSM has no release for ${kubernetesVersion}`);
  const whyApart = (minor: string): TargetRead | undefined => {
    if (minor === next) return ok(undefined);
    return minor === followedMinor(use) ? undefined : failure('other', `the image is for ${minor}`);
  };

  if (releaseVersion === undefined && next !== undefined) {
    const [minor = '', recommended] = [minorInImageName(use.literal.text), recommendedFor(amiType, next)];
    return (
      whyApart(minor) ?? (recommended.ok ? ok({ to: use.literal.text.replace(minor, next), links: [] }) : recommended)
    );
  }

  const { pool } = fleetOf(use, runs.value, facts);
  if (!pool?.runs.ok) return pool?.runs.ok === false ? pool.runs : ok(undefined);
  const image = pool.runs.value;
  // Only AWS's own images may be swapped for another of AWS's.
  if (image.builder !== 'aws' || image.base)
    return next ? failure('other', `the image is not one of AWS's: find or build one for ${next}`) : ok(undefined);
  const minor = image.line.kubernetesVersion;

  if (next === undefined) {
    const comparison = compareWithRecommended(image, facts.now);
    if (!comparison.ok)
      return valueOf(endOfLifeOf(image, pool.region.calendar, facts.now)) ? ok(undefined) : comparison;
    const { position, recommended, target } = comparison.value;
    return position === 'behind' ? spelt(use, image, minor, target, recommended) : ok(undefined);
  }

  const [apart, recommended] = [whyApart(minor), recommendedFor(image.line.amiType, next)];
  if (apart) return apart;
  if (!recommended.ok) return recommended;
  const { release, imageId } = recommended.value;
  const isOlder = image.release.ok && compareReleases(release, image.release.value) < 0;
  if (isOlder && (!release.date || use.alias)) {
    return failure('other', `the release for ${next}, ${release.releaseVersion}, is older than the pin`);
  }
  return spelt(use, image, next, release, imageId);
}

/** An add-on that must not skip a minor of its own takes such a step only when `mayStep`. */
export function addonTarget(use: Use, facts: Facts, mayStep: boolean, next?: string): TargetRead {
  const [known, minor] = [addonFactsOf(use, facts), next ?? followedMinor(use)];
  if (!known.ok) return known;
  if (minor === undefined) return failure('other', "its cluster's version cannot be resolved");
  const { running, versions } = known.value;
  const update = addonUpdateOf(use.addon ?? '', running, versions, minor);
  if (!update.ok) return update;
  // One that is above the next minor's default may still not be listed for that minor.
  const nearest = compatibleWith(versions, next ?? '')
    .filter((version) => compareAddonVersions(version, running) >= 0)
    .sort(compareAddonVersions)[0];
  const step = update.value?.next ?? nearest ?? running;
  if (update.value && step !== update.value.recommended && !mayStep)
    return failure('other', `it moves one minor at a time: --minor takes it to ${step}`);
  if (step === running) return ok(undefined);
  return ok({
    to: asPreciseAs(use.literal.text, step),
    links: notes('https://docs.aws.amazon.com/eks/latest/userguide/workloads-add-ons-available-eks.html'),
  });
}

/** eksctl completes `v1.11.4` and `1.11` itself, so such a pin stays as short as it is. */
function asPreciseAs(pinned: string, version: string): string {
  if (!/^v?[\d.]+$/.test(pinned)) return version;
  const numbers = version.replace(/^v|-.*/g, '').split('.');
  return (pinned.startsWith('v') ? 'v' : '') + numbers.slice(0, pinned.split('.').length).join('.');
}

/** Why a cluster of this minor could not install an add-on's pin, as far as EKS's list shows. */
export function whyUnlisted(use: Use, facts: Facts, minor: string | undefined): string | undefined {
  const known = valueOf(addonFactsOf(use, facts));
  if (!known || minor === undefined || compatibleWith(known.versions, minor).includes(known.running)) return undefined;
  return `EKS does not list ${use.addon ?? ''} ${use.literal.text} for Kubernetes ${minor}`;
}
