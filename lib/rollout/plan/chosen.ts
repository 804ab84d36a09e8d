/** `--release`: the releases that override the waves, one for each kind of image. */
import { labelsOf, releaseFix } from '../../config/cves';
import { groupBy, unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import type { Release } from '../../model/fleet';
import type { WaveImage, WavePool } from '../../model/waves';
import { AL2, AL2023, BOTTLEROCKET, WINDOWS, type Family } from '../../scan/ami/families';
import { exactRelease, lineOf } from '../../scan/ami/types';
import type { Standing } from '../../scan/waves/standing';
import { sentenceList } from '../../text/prose';

export interface Chosen {
  readonly typed: string;
  readonly family: Family;
  readonly label: string;
}

function chosenOf(typed: string): Chosen {
  const windows = WINDOWS.parse(typed) ?? WINDOWS.parseSuffix(typed, '1.0');
  if (windows) return { typed, family: WINDOWS, label: windows.label };
  const [label] = labelsOf(typed);
  if (label === undefined) throw new UserError(`--release is "${typed}". ${releaseFix(typed) ?? ''}`);
  return { typed, family: label.includes('.') ? BOTTLEROCKET : AL2023, label };
}

/** One release may be named several times, as each Kubernetes version spells it. */
export function parseChosen(typed: readonly string[]): Chosen[] {
  const chosen = typed.map(chosenOf);
  for (const [{ name }, same] of groupBy(chosen, ({ family }) => family)) {
    const labels = unique(same.map(({ label }) => label));
    if (labels.length > 1)
      throw new UserError(`--release names ${labels.join(' and ')} for ${name}. Keep one of them.`);
  }
  return chosen;
}

function isFor({ family }: Chosen, image: WaveImage): boolean {
  const own = lineOf(image)?.family;
  return family === (own === AL2 ? AL2023 : own);
}

/** A release's date or number is the same for every Kubernetes version, so `1.35.6-20260714` names one for 1.34 too. */
export function chosenFor(chosen: readonly Chosen[], image: WaveImage): Release | undefined {
  const [line, own] = [lineOf(image), chosen.filter((one) => isFor(one, image))];
  if (!line || !own[0]) return undefined;
  const exact = own.map(({ typed }) => exactRelease(line, typed)).find(Boolean);
  // Only the date orders it, so that a mistyped patch version cannot make an older release seem newer.
  return exact?.date
    ? { ...exact, version: undefined }
    : (exact ?? line.family.parseSuffix(own[0].label, line.kubernetesVersion));
}

/** A mistyped release must not pass for a round in which nothing needs to move. */
export function refuseUnknown(
  chosen: Chosen,
  pools: readonly WavePool[],
  standingOf: (pool: WavePool) => Standing | undefined,
): void {
  const { typed, label, family } = chosen;
  const own = pools.filter(({ images: [lead], wave }) => lead && wave !== undefined && isFor(chosen, lead));
  if (own.length === 0) {
    throw new UserError(`--release is "${typed}", but no pool of any wave here runs ${family.name}. Leave it out.`);
  }
  const standings = own.map(standingOf);
  const spelt = /^\d+\.\d+\.\d+-/.test(typed) ? typed : undefined;
  const minorOf = (release: string): string | undefined => /^\d+\.\d+\./.exec(release)?.[0];
  const sameMinor = standings
    .flatMap((one) => (one?.kind === 'move' ? one.offer.release.releaseVersion : []))
    .filter((to) => minorOf(to) === minorOf(typed));
  if (spelt !== undefined && sameMinor[0] !== undefined && !sameMinor.includes(spelt)) {
    throw new UserError(
      `--release is "${typed}", but AWS calls that release ${sameMinor[0]}. Use that, or ${label} alone.`,
    );
  }
  const isLacking = (one?: Standing): boolean => one?.kind === 'held' && one.hold.code === 'release-not-offered';
  const isRun = own.some(({ images }) => images.some(({ release }) => release.label === label));
  if (isRun || !standings.some(isLacking) || !standings.every((one) => isLacking(one) || one?.kind === 'reached'))
    return;
  const known = own.flatMap(({ offers, images }) => [...offers, ...images]).map(({ release }) => release.label);
  const newest = unique(known)
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .slice(0, 3);
  throw new UserError(
    `--release is "${typed}", but AWS has no such release for any of these pools. The newest ${newest.length > 1 ? 'are' : 'is'} ${sentenceList(newest)}.`,
  );
}
