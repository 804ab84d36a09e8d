import type { Image, RegionFleet, Release } from '../model/fleet';
import { failure, ok, valueOf, type Read } from '../model/read';
import type { Policy } from '../model/scan';
import type { Severity } from '../model/severity';
import { hasEnded, isoDay, wholeDays } from '../model/time';
import { compareReleases } from './ami/families';
import { lagOf, type Lag } from './ami/lag';
import { calendarEntry, isOutOfSupport } from './calendar';
import type { AwsImage, Pool } from './pools';

/** A pool's release against the recommended one. */
export interface ReleaseComparison {
  readonly position: 'behind' | 'current' | 'ahead';
  readonly target: Release;
  /** Spelt as the pool's `releaseVersion` is: an image id when a launch template sets the image. */
  readonly recommended: string;
  readonly lag: Lag;
}

export function compareWithRecommended(image: AwsImage, now: Date): Read<ReleaseComparison> {
  const { release, pinned, history } = image;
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

/** The recommended release, spelt as the pool's `current` is. */
export function recommendedFor({ kind }: Pool, { recommended, target }: ReleaseComparison): string {
  return kind === 'nodegroup' ? recommended : target.releaseVersion;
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

export function ageOf({ createdAt }: Image, now: Date): number {
  return Math.max(0, wholeDays(createdAt, now));
}

export function severityAfter(days: number | undefined, { warnAfterDays, criticalAfterDays }: Policy): Severity {
  if (days === undefined) return 'info';
  if (days >= criticalAfterDays) return 'critical';
  return days >= warnAfterDays ? 'warning' : 'info';
}
