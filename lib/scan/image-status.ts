import type { RegionFleet, Release } from '../model/fleet';
import { failure, ok, valueOf, type Read } from '../model/read';
import type { Policy } from '../model/scan';
import type { Severity } from '../model/severity';
import { hasEnded, isoDay, wholeDays } from '../model/time';
import { compareReleases } from './ami/families';
import { lagOf, type Lag } from './ami/lag';
import { isImageId } from './ami/types';
import { calendarEntry, isOutOfSupport } from './calendar';
import type { Pool } from './pools';
import type { AwsImage, CustomImage, UbuntuImage } from './running-image';

/** Canonical builds every few weeks, and leaves a line's last image named as current when it stops. */
export const UBUNTU_ABANDONED_DAYS = 180;

/** A pool's release against the recommended one. */
export interface ReleaseComparison {
  readonly position: 'behind' | 'current' | 'ahead';
  readonly target: Release;
  /** Spelt as the pool's `releaseVersion` is: an image id when a launch template sets the image. */
  readonly recommended: string;
  readonly lag: Lag;
}

export function compareWithRecommended(image: AwsImage, now: Date): Read<ReleaseComparison> {
  const { release, history } = image;
  const pinned = image.base ?? image.image;
  if (!release.ok) return release;
  if (!image.recommended.ok) return image.recommended;
  const { release: target, imageId } = image.recommended.value;
  const recommended = pinned ? imageId : target.releaseVersion;
  if (recommended === undefined) {
    return image.owner.ok ? failure('absent', `SSM has no parameter ${image.line.imageParameter}`) : image.owner;
  }

  const order = compareReleases(release.value, target);
  if (order >= 0) return ok({ position: order ? 'ahead' : 'current', target, recommended, lag: { daysBehind: 0 } });
  const running = { ...release.value, date: release.value.date ?? (pinned && isoDay(pinned.createdAt)) };
  return ok({ position: 'behind', target, recommended, lag: lagOf(running, target, valueOf(history) ?? [], now) });
}

/** The recommended release, spelt as the pool's `current` is, or as a release where it is only the base to build on. */
export function recommendedFor({ current, base }: Pool, { recommended, target }: ReleaseComparison): string {
  return isImageId(current) && base === undefined ? recommended : target.releaseVersion;
}

export type EndOfLife =
  { readonly of: 'os'; readonly on: string } | { readonly of: 'kubernetes'; readonly on?: string };

/** Why a pool's images are no longer built, or nothing while they are. */
export function endOfLifeOf(
  { line }: AwsImage,
  calendar: RegionFleet['calendar'],
  now: Date,
): Read<EndOfLife | undefined> {
  const { endOfLife } = line.family;
  if (endOfLife !== undefined && hasEnded(endOfLife, now)) return ok({ of: 'os', on: endOfLife });
  if (!calendar) return ok(undefined);
  if (!calendar.ok) return calendar;

  const entry = calendarEntry(calendar.value, line.kubernetesVersion);
  return ok(entry && isOutOfSupport(entry, now) ? { of: 'kubernetes', on: entry.endOfExtendedSupport } : undefined);
}

export function isCurrentUbuntu({ image, base = image, recommended }: UbuntuImage): boolean {
  return valueOf(recommended) === base.id;
}

/** How far behind an image is that has no releases to compare. */
export function daysByAge(runs: CustomImage | UbuntuImage, now: Date): number {
  const age = Math.max(0, wholeDays((runs.base ?? runs.image).createdAt, now));
  return runs.builder === 'ubuntu' && isCurrentUbuntu(runs) && age < UBUNTU_ABANDONED_DAYS ? 0 : age;
}

export function severityAfter(days: number | undefined, { warnAfterDays, criticalAfterDays }: Policy): Severity {
  if (days === undefined) return 'info';
  if (days >= criticalAfterDays) return 'critical';
  return days >= warnAfterDays ? 'warning' : 'info';
}
