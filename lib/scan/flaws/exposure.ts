/** Whether one part of a pool has one flaw, and what fixes it. */
import { compareLabels, osOf, type FlawData } from '../../cve/data';
import { dayOfLabel, firstFix, isStillBuilt, knownReleases, spellRelease } from '../../cve/timeline';
import { earned, verdictOn } from '../../cve/verdict';
import { describeUndone } from '../../cve/words';
import { unique } from '../../model/collections';
import type { FixAction } from '../../model/fix';
import type { FlawStatus, Verdict, WatchedFlaw } from '../../model/flaw';
import { lineId } from '../../model/fleet';
import { isLasting, valueOf, type Failure } from '../../model/read';
import { compareWithRecommended, type ReleaseComparison } from '../image-status';
import type { Pool } from '../pools';
import { moveToOlder, moveToRecommended, replaceNodes } from '../release-moves';
import { coveredImageOf, type CoveredImage } from './covered';

export interface Flaws {
  readonly data: FlawData;
  readonly watch: readonly WatchedFlaw[];
}

export interface ImageExposure extends Verdict {
  /** For `exposed`: the first release after the running one that fixes it, as `releaseVersion` spells it if known. */
  readonly fixedIn?: string;
  /** The label of the release to move to: the recommended one, unless that has the flaw again. */
  readonly moveTo?: string;
  /** For `exposed` with nowhere to move to: why, as a whole sentence. */
  readonly waiting?: string;
  /** A newer release is recommended, and nothing says whether it has the fix. */
  readonly unsure?: boolean;
  /** Whole sentences on how sure the fix is. `exposureOf` puts them among the notes. */
  readonly caveats?: readonly string[];
}

export interface Exposure extends ImageExposure {
  readonly fix?: FixAction;
}

export const IN_PLACE_NOTE = 'This goes by the launch image. Nodes that update in place may have the fix already.';

const noRecommended = ({ reason }: Failure): string => `The recommended release is not known, since ${reason}.`;

/** The `fixedIn` of `cveWatch` for this image's family, unless the feeds show a release from it on to be exposed. */
function claimedFix({ line }: CoveredImage, id: string, { data, watch }: Flaws): string | undefined {
  const isOfFamily = (label: string): boolean => label.includes('.') === (osOf(line) === 'bottlerocket');
  const claim = watch.find((entry) => entry.id === id)?.fixedIn.find(isOfFamily);
  if (claim === undefined) return undefined;
  const later = knownReleases(data, line).filter((label) => compareLabels(label, claim) >= 0);
  return later.some((label) => verdictOn(data, line, label, id).status === 'exposed') ? undefined : claim;
}

function spelling({ line, recommended, history }: CoveredImage, data: FlawData): (label: string) => string {
  const releases = [valueOf(recommended), ...(valueOf(history) ?? [])].flatMap((one) => one?.release ?? []);
  return (label) => {
    const listed = spellRelease(data, line, label);
    return listed === label ? (releases.find((release) => release.label === label)?.releaseVersion ?? label) : listed;
  };
}

/** The release before `label`, among those that EC2 lists or that a feed failed to give. */
function releaseBefore({ line, history }: CoveredImage, data: FlawData, label: string): string | undefined {
  const listed = (valueOf(history) ?? []).map(({ release }) => release.label);
  const asked = [...(data.images.get(lineId(line)) ?? [])].filter(([, read]) => read.ok || !isLasting(read));
  return [...listed, ...asked.map(([other]) => other)]
    .sort(compareLabels)
    .findLast((other) => compareLabels(other, label) < 0);
}

/** Waiting is no plan for a pool whose kind of image AWS has stopped building. */
function noFixFor({ line, label, target = label }: CoveredImage, data: FlawData): string {
  const last = [...knownReleases(data, line), target].sort(compareLabels).at(-1) ?? target;
  if (osOf(line) !== 'al2023' || isStillBuilt(last, data.newest ?? last)) return 'There is no fixed image yet.';
  return `There is no fixed image yet, and there may never be one: AWS last built this image for Kubernetes ${line.kubernetesVersion} on ${dayOfLabel(last)}. Upgrade to a version of Kubernetes that still gets releases.`;
}

function remedyFor(
  image: CoveredImage,
  data: FlawData,
  claim: string | undefined,
  statusOf: (label: string) => FlawStatus,
): Omit<ImageExposure, 'status'> {
  const { line, label: running, target = running, recommended } = image;
  const spell = spelling(image, data);
  const later = unique([...knownReleases(data, line), target, claim ?? target])
    .filter((label) => compareLabels(label, running) > 0)
    .sort(compareLabels);
  const offered = later.filter((label) => compareLabels(label, target) <= 0);
  const { lasting, undone } = firstFix(offered, statusOf);
  const isTargetUnknown = offered.length > 0 && statusOf(target) === 'unknown';
  const before = lasting && releaseBefore(image, data, lasting);
  const caveats = [
    before &&
      compareLabels(before, running) > 0 &&
      statusOf(before) === 'unknown' &&
      `The fix may have come earlier: the feeds do not say whether ${spell(before)} has it.`,
    undone && describeUndone(undone, spell),
    lasting &&
      isTargetUnknown &&
      `${spell(lasting)} has the fix, but the feeds do not say whether ${spell(target)} kept it.`,
  ].filter((note) => typeof note === 'string');
  if (lasting !== undefined) return { fixedIn: spell(lasting), moveTo: target, caveats };
  if (undone) return { fixedIn: spell(undone.first), moveTo: undone.last, caveats };

  const coming = firstFix(later, statusOf).lasting;
  const fixedIn = coming && spell(coming);
  if (!recommended.ok) return { fixedIn, waiting: noRecommended(recommended) };
  if (isTargetUnknown) {
    const waiting = `No fixed image is known yet. The feeds do not say whether ${spell(target)} has the fix. If AWS says that it does, give it as the flaw's fixedIn in cveWatch.`;
    return { fixedIn, waiting, unsure: true };
  }
  if (!fixedIn) return { waiting: noFixFor(image, data) };
  return {
    fixedIn,
    waiting: `There is no fixed image yet in this region: ${fixedIn} has the fix, but SSM does not recommend it.`,
  };
}

/** Whether each release of an image's line has a flaw, by the feeds or else by `cveWatch`. */
export function statusByRelease(image: CoveredImage, id: string, flaws: Flaws): (label: string) => FlawStatus {
  const claim = claimedFix(image, id, flaws);
  return (label) => {
    const { status } = verdictOn(flaws.data, image.line, label, id);
    if (status !== 'unknown' || claim === undefined) return status;
    return compareLabels(label, claim) < 0 ? 'exposed' : 'fixed';
  };
}

/** The same for every pool of one region that runs this image. */
export function imageExposure(image: CoveredImage, id: string, flaws: Flaws): ImageExposure {
  const { data } = flaws;
  const { line, label: running } = image;
  const claim = claimedFix(image, id, flaws);
  const statusOf = statusByRelease(image, id, flaws);

  const verdict = earned(verdictOn(data, line, running, id), data, line);
  const onWord = claim !== undefined && verdictOn(data, line, running, id).status === 'unknown';
  const caveats = onWord ? [`Only your cveWatch says that release ${claim} fixes ${id}.`] : [];
  if (statusOf(running) !== 'exposed') return { ...verdict, caveats };
  const remedy = remedyFor(image, data, claim, statusOf);
  return {
    ...verdict,
    ...remedy,
    status: 'exposed',
    reason: undefined,
    caveats: [...caveats, ...(remedy.caveats ?? [])],
  };
}

/** The fix that takes a pool to the release with the label `to`. */
export function moveOf(
  pool: Pool,
  image: CoveredImage,
  comparison: ReleaseComparison,
  to: string,
  data: FlawData,
  now: Date,
): FixAction {
  if (to !== image.target) return moveToOlder(pool, image, { label: to, releaseVersion: spelling(image, data)(to) });
  if (!pool.launches) return moveToRecommended(pool, image, comparison);
  // Whatever moves the pool's new nodes replaces the left-over ones too. If those are up to date, only these must go.
  const launched = valueOf(coveredImageOf(pool.launches));
  const standing = launched && valueOf(compareWithRecommended(launched, now));
  return standing?.position === 'behind' && launched
    ? moveToRecommended(pool.launches, launched, standing)
    : replaceNodes(pool);
}

export function exposureOf(pool: Pool, id: string, flaws: Flaws, now: Date): Exposure {
  const covered = coveredImageOf(pool);
  if (!covered.ok) return { status: 'unknown', reason: covered.reason };
  const image = covered.value;
  const { caveats = [], guess, ...exposure } = imageExposure(image, id, flaws);
  const isOld = exposure.status === 'exposed';
  const notes = [
    ...caveats,
    ...(exposure.notes ?? []),
    ...(guess === undefined ? [] : [guess]),
    ...(image.base
      ? [`This goes by its base image, ${image.base.name}. Your build may have changed the package.`]
      : []),
    ...(isOld && image.line.family.updatesInPlace ? [IN_PLACE_NOTE] : []),
  ];
  if (exposure.moveTo === undefined) return { ...exposure, notes };
  const comparison = compareWithRecommended(image, now);
  if (!comparison.ok) return { ...exposure, notes, waiting: noRecommended(comparison) };
  return { ...exposure, notes, fix: moveOf(pool, image, comparison.value, exposure.moveTo, flaws.data, now) };
}
