/** When a line of images got a fix. Packages can be downgraded, so a fix can also be undone. */
import type { FlawStatus } from '../model/flaw';
import { lineId, type ImageLine } from '../model/fleet';
import { valueOf } from '../model/read';
import { wholeDays } from '../model/time';
import { compareLabels, type FlawData } from './data';
import { contentsOf } from './verdict';

/** A line may miss a release or two, and still be built. */
const DAYS_WITHOUT_RELEASE = 30;

export interface FirstFix {
  /** The first fixed release that no exposed one follows. */
  readonly lasting?: string;
  /** An earlier fix that did not last: its first and last release, and the release that undid it. */
  readonly undone?: { readonly first: string; readonly last: string; readonly by: string };
}

/** The labels of a line's releases whose packages are known and that people can move to, oldest first. */
export function knownReleases({ images }: FlawData, line: ImageLine): string[] {
  const all = [...(images.get(lineId(line)) ?? [])];
  const usable = all.filter(([, read]) => read.ok && !(read.value.os === 'al2023' && read.value.abandoned));
  return usable.map(([label]) => label).sort(compareLabels);
}

export function dayOfLabel(label: string): string {
  return label.replace(/(....)(..)/, '$1-$2-');
}

export function isStillBuilt(last: string, newest: string): boolean {
  return wholeDays(dayOfLabel(last), dayOfLabel(newest)) <= DAYS_WITHOUT_RELEASE;
}

/** `labels` go from old to new. A release whose status is unknown proves nothing either way. */
export function firstFix(labels: readonly string[], statusOf: (label: string) => FlawStatus): FirstFix {
  let undone: FirstFix['undone'];
  let run: { first: string; last: string } | undefined;
  for (const label of labels) {
    const status = statusOf(label);
    if (status === 'fixed') run = { first: run?.first ?? label, last: label };
    if (status !== 'exposed' || !run) continue;
    undone = { ...run, by: label };
    run = undefined;
  }
  return { lasting: run?.first, undone };
}

/** As `releaseVersion` spells it where the changelog says, and otherwise the label. */
export function spellRelease(data: FlawData, line: ImageLine, label: string): string {
  const image = valueOf(contentsOf(data, line, label));
  return (image?.os === 'al2023' ? image.releaseVersion : undefined) ?? label;
}
