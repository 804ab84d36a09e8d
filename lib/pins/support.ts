import { failure, ok, type Read } from '../model/read';
import type { Policy } from '../model/scan';
import { daysLeft, hasEnded } from '../model/time';
import { calendarEntry, supportWarning, type SupportWarning } from '../scan/calendar';
import { plural } from '../text/prose';
import type { Facts } from './facts';
import type { Use } from './found';
import type { Platform } from './versions';

/** A minor against its own provider's calendar; nothing while its end is far off. */
export function supportOf(
  { kind, supportType }: Use,
  { name, product }: Platform,
  minor: string,
  policy: Policy,
  { feeds, now }: Facts,
): Read<SupportWarning | undefined> {
  const calendar = feeds.calendars.get(product);
  const entry = calendarEntry(calendar?.minors ?? [], minor);
  if (!entry?.unsupported && !entry?.endOfStandardSupport) {
    return failure('absent', `${calendar?.name ?? ''} has no support dates for ${name} ${minor}`);
  }
  if (kind === 'eks-version') return ok(supportWarning(entry, supportType, policy, now));

  const longTerm = supportType === 'AKSLongTermSupport' ? entry.endOfExtendedSupport : undefined;
  const deadline = longTerm ?? entry.endOfStandardSupport;
  const subject = `${longTerm ? 'long-term ' : ''}support for ${name} ${minor}`;
  if (deadline === undefined || hasEnded(deadline, now)) {
    return ok({ severity: 'critical', summary: `${subject} ended${deadline ? ` on ${deadline}` : ''}`, deadline });
  }
  const left = daysLeft(deadline, now);
  if (left > policy.supportWarnDays) return ok(undefined);
  return ok({ severity: 'warning', summary: `${subject} ends on ${deadline}, in ${plural(left, 'day')}`, deadline });
}
