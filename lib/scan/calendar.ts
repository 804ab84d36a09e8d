import type { VersionSupport } from '../model/fleet';
import type { Policy } from '../model/scan';
import type { Severity } from '../model/severity';
import { daysLeft, hasEnded } from '../model/time';
import { minorsBetween } from '../model/versions';
import { plural } from '../text/prose';

const CRITICAL_DAYS = 30;
/** $0.60 a cluster-hour in place of $0.10, over 730 hours. */
const EXTRA_COST = 'about $365 a month more';

export interface SupportWarning {
  readonly severity: Severity;
  readonly summary: string;
  readonly deadline?: string;
}

/** A version's dates, if the calendar knows it. EKS may leave its oldest versions off, and those are unsupported. */
export function calendarEntry(calendar: readonly VersionSupport[], version: string): VersionSupport | undefined {
  const isOlderThanAll = calendar.every((listed) => minorsBetween(version, listed.version) > 0);
  return isOlderThanAll ? { version, unsupported: true } : calendar.find((listed) => listed.version === version);
}

/** EKS builds no more images for such a version, and may upgrade its clusters by force. */
export function isOutOfSupport({ unsupported, endOfExtendedSupport }: VersionSupport, now: Date): boolean {
  return unsupported || hasEnded(endOfExtendedSupport, now);
}

/** What a Kubernetes version's dates mean under an upgrade policy (by default `EXTENDED`); nothing while they are far off. */
export function supportWarning(
  entry: VersionSupport,
  upgradePolicy: string | undefined,
  { supportWarnDays }: Pick<Policy, 'supportWarnDays'>,
  now: Date,
): SupportWarning | undefined {
  const { version, endOfStandardSupport: standard, endOfExtendedSupport: extended } = entry;
  const name = `Kubernetes ${version}`;
  const left = (day: string): number => daysLeft(day, now);
  const ahead = (day: string): string => `${day}, in ${plural(left(day), 'day')}`;
  const forced = (deadline: string, summary: string): SupportWarning => {
    return { severity: left(deadline) <= CRITICAL_DAYS ? 'critical' : 'warning', summary, deadline };
  };
  const anyTime = 'EKS may force an upgrade at any time';

  if (isOutOfSupport(entry, now)) {
    const summary = `support for ${name} ended${extended ? ` on ${extended}` : ''}: ${anyTime}`;
    return { severity: 'critical', summary, deadline: extended };
  }
  if (standard === undefined) return undefined;
  if (upgradePolicy === 'STANDARD') {
    if (hasEnded(standard, now))
      return forced(standard, `standard support for ${name} ended on ${standard}: ${anyTime}`);
    if (left(standard) > Math.max(supportWarnDays, CRITICAL_DAYS)) return undefined;
    return forced(standard, `standard support for ${name} ends on ${ahead(standard)}: then EKS forces an upgrade`);
  }
  if (!hasEnded(standard, now)) {
    if (left(standard) > supportWarnDays) return undefined;
    const summary = `standard support for ${name} ends on ${ahead(standard)}: then each cluster costs ${EXTRA_COST}`;
    return { severity: 'warning', summary, deadline: standard };
  }
  const paying = `${name} is in extended support since ${standard}, at ${EXTRA_COST} for each cluster`;
  if (extended === undefined) return { severity: 'warning', summary: paying };
  return forced(extended, `${paying}: EKS forces an upgrade from ${ahead(extended)}`);
}
