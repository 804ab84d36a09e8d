/** What a scan could not check. */
import type { CoverageItem, EndedGaps } from '../../../model/alert';
import { unique, uniqueBy } from '../../../model/collections';
import { EVERY, type Unchecked } from '../../../model/finding';
import { someOf } from '../../../text/prose';
import { placeName, snoozeTerms } from './finding-lines';
import { dotted, line, literal, prose, strong, type Line } from './lines';
import { accountIn, inAccount, placeList, type View } from './view';

export type GapItem = CoverageItem | EndedGaps;

const GAP: Record<GapItem['change'], Line> = {
  lost: line`❔ ${strong('Coverage lost:')}`,
  open: line`❔ Not checked:`,
  regained: line`✅ Checked again:`,
  snoozed: line`💤 Not checked, snoozed:`,
  removed: line`⚪ Not checked, and since removed:`,
  unwatched: line`⚪ Not checked, and no longer watched:`,
};

function nameOf(view: View, { account }: Unchecked): string {
  return accountIn(view, account) ?? literal(account);
}

function where(view: View, { unchecked, count }: GapItem): Line {
  const [{ account, region }] = unchecked;
  if (account === EVERY) return ["the list of the organization's accounts"];
  if (region === EVERY) {
    const names = unchecked.map((gap) => nameOf(view, gap));
    return [`${count > 1 ? 'the accounts' : 'the account'} ${someOf(names, 3, count)}`];
  }
  const places = uniqueBy(unchecked, (gap) => `${gap.account}/${placeName(gap)}`)
    .map((gap) => ({ account: gap.account, name: placeName(gap) || (view.accountNames ? 'every cluster' : '') }))
    .filter(({ name }) => name);
  const regions = unique((view.accountNames ? unchecked : [{ region }]).map((gap) => literal(gap.region)));
  return dotted(
    places.length > 0 && placeList(view, places, 3, places.length + count - unchecked.length),
    someOf(regions, 3),
  );
}

export function gapLine(view: View, item: GapItem): Line {
  const { change, unchecked } = item;
  const [{ account, reason, fix, snoozed }] = unchecked;
  const isOpen = change === 'lost' || change === 'open';
  const differ = unchecked.some((other) => other.fix !== fix);
  const label = differ ? `To fix it${inAccount(view, account)}, and likewise in the others` : 'To fix it';
  return dotted(
    line`${GAP[change]} ${where(view, item)}`,
    (isOpen || change === 'snoozed') && literal(reason, 200),
    snoozed && unchecked.every((other) => other.snoozed?.until === snoozed.until) && snoozeTerms(snoozed),
    isOpen && fix && line`${label}: ${prose(fix, 500)}`,
  );
}
