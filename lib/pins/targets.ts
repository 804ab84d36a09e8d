/** What one use of a pin should become. Nothing means that it is right as it is; a failure, that this cannot be told. */
import type { Link } from '../model/finding';
import { lineId } from '../model/fleet';
import { failure, ok, valueOf, type Read } from '../model/read';
import { isoDay } from '../model/time';
import { compareReleases } from '../scan/ami/families';
import { addonUpdateOf } from '../scan/checks/addon-behind';
import { endOfLifeOf, compareWithRecommended } from '../scan/image-status';
import { addonFactsOf, fleetOf, followedMinor, newestBuild, regionFactsOf, runsOf, type Facts } from './facts';
import type { Use } from './found';
import { compareBuilds, isBuild, minorOf, spelledLike, type Platform } from './versions';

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
  if (use.kind === 'k3s-version') {
    const channel = newestBuild(use, next, facts);
    return channel.ok ? target(`v${next}`) : channel;
  }
  const released = calendar?.minors.find(({ version }) => version === next)?.released;
  if (released === undefined || released > isoDay(facts.now)) {
    return failure('absent', `${calendar?.name ?? ''} has no ${platform.name} ${next} yet`);
  }
  if (bare && next.endsWith('0'))
    return failure('other', `unquoted, ${next} would be read as ${Number(next)}: quote the pin`);
  // The next minor's patches are not known, and GKE and AKS both take a minor alone.
  return target(text.endsWith('.') ? `${next}.` : next);
}

export function imageTarget(use: Use, facts: Facts, next?: string): TargetRead {
  const [runs, known] = [runsOf(use, facts), regionFactsOf(use, facts)];
  if (!runs.ok) return runs;
  if (!known.ok) return failure(known.kind, `AMI releases come from AWS, and ${known.reason}`);
  const { pool } = fleetOf(use, runs.value, facts);
  if (!pool?.runs.ok) return pool?.runs.ok === false ? pool.runs : ok(undefined);
  const image = pool.runs.value;
  // Only AWS's own images may be swapped for another of AWS's.
  if (image.builder !== 'aws' || image.base)
    return next ? failure('other', `the image is not one of AWS's: find or build one for ${next}`) : ok(undefined);
  const { family, amiType } = image.line;

  if (next === undefined) {
    const comparison = compareWithRecommended(image, facts.now);
    if (!comparison.ok)
      return valueOf(endOfLifeOf(image, pool.region.calendar, facts.now)) ? ok(undefined) : comparison;
    const { position, recommended, target } = comparison.value;
    if (position !== 'behind') return ok(undefined);
    const to = use.alias ? use.literal.text.replace(/(?<=@v?)\d.*/, target.label) : recommended;
    return ok({ to, links: notes(family.notesUrl(target)) });
  }

  if (image.line.kubernetesVersion !== followedMinor(use))
    return failure('other', `the image is for ${image.line.kubernetesVersion}`);
  const recommended = known.value.releases.lines.get(lineId({ amiType, kubernetesVersion: next }))?.recommended;
  if (!recommended?.ok) return recommended ?? failure('absent', `SSM has no release for ${next}`);
  const { release, imageId } = recommended.value;
  if (image.release.ok && compareReleases(release, image.release.value) < 0 && !release.date) {
    return failure('other', `the release for ${next}, ${release.releaseVersion}, is older than the pin`);
  }
  const to = image.image ? imageId : release.releaseVersion;
  if (to === undefined) return failure('absent', `SSM has no image for ${next}`);
  return ok(to === use.literal.text ? undefined : { to, links: notes(family.notesUrl(release)) });
}

/** An add-on that must not skip a minor of its own takes such a step only when `mayStep`. */
export function addonTarget(use: Use, facts: Facts, mayStep: boolean, next?: string): TargetRead {
  const [known, minor] = [addonFactsOf(use, facts), next ?? followedMinor(use)];
  if (!known.ok) return known;
  if (minor === undefined) return failure('other', "its cluster's version cannot be resolved");
  const { running, versions } = known.value;
  const update = addonUpdateOf(use.addon ?? '', running, versions, minor);
  if (!update.ok) return update;
  if (!update.value) return ok(undefined);
  const { next: to, recommended } = update.value;
  if (to !== recommended && !mayStep)
    return failure('other', `it moves one minor at a time: --minor takes it to ${to}`);
  return ok({
    to,
    links: notes('https://docs.aws.amazon.com/eks/latest/userguide/workloads-add-ons-available-eks.html'),
  });
}
