/** `--release`: the releases that override the waves, one for each kind of image. */
import { labelsOf, releaseFix } from '../../config/cves';
import { groupBy, unique } from '../../model/collections';
import { UserError } from '../../model/errors';
import type { Release } from '../../model/fleet';
import type { WaveImage } from '../../model/waves';
import { AL2, AL2023, BOTTLEROCKET, WINDOWS, type Family } from '../../scan/ami/families';
import { exactRelease, lineOf } from '../../scan/ami/types';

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

export function isFor({ family }: Chosen, image: WaveImage): boolean {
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
