/** A gap that a scan does not report has not always closed. Coverage is regained only of what was really read. */
import { EVERY, splitResource, type Note, type Unchecked } from '../../model/finding';
import { ACCOUNTS_LISTING, listingId } from '../../model/scan';
import { checksHiddenBy } from '../../scan/gap-snooze';
import { gapKey, overlaps } from './gap-scope';
import { isWatched, isWholeAccount, placeKey, presenceOf, type Sight } from './sight';

/** How the first release worded its gap for an UNKNOWN insight. Any other gap in insights is a failed read. */
const UNKNOWN_INSIGHT = 'EKS could not evaluate';

export type Fate =
  /** `parts` is the gap itself, or those of its parts that were read. */
  | { readonly is: 'regained'; readonly parts: readonly Unchecked[] }
  /** Smaller gaps hide all that it did. */
  | { readonly is: 'narrowed'; readonly to: readonly Unchecked[] }
  /** `idle` and `unproven`: nothing failed, and nothing was read either. */
  | { readonly is: 'removed' | 'unwatched' | 'noted' | 'idle' | 'unproven' };

export interface GapEvidence extends Sight {
  /** This scan's gaps, by account. */
  readonly unchecked: ReadonlyMap<string, readonly Unchecked[]>;
  /** The checks that the scan before this one ran. */
  readonly earlierChecks: readonly string[];
  /** Whether a gap is snoozed, or was announced on its own. */
  readonly isKnown: (gap: Unchecked) => boolean;
}

/** The clusters of a region, the node groups of a cluster, or the resources of a listing. */
function partsOf(gap: Unchecked, { accounts }: Sight): Unchecked[] {
  const { kind, name } = splitResource(gap.resource ?? (gap.cluster === undefined ? 'cluster/*' : 'nodegroup/*'));
  if (name !== '*') return [];
  return (accounts.get(gap.account)?.inventory ?? [])
    .filter((item) => item.kind === kind && overlaps(gap, item))
    .map(({ cluster, resource, tags }) => ({
      ...gap,
      cluster,
      resource: kind === 'cluster' ? undefined : resource,
      tags,
    }));
}

function wasRead(gap: Unchecked, lostACheck: boolean, { listed, judged, inventory }: Sight): boolean {
  const { cluster, resource, check } = gap;
  if (cluster === undefined) return listed.has(listingId(gap));
  const { kind, name } = splitResource(resource ?? 'nodegroup/*');
  if (name === '*' && listed.has(listingId(gap, { cluster, kind }))) return true;
  if (resource !== undefined && check !== undefined) return judged.has(`${placeKey(gap)}/${check}`);
  return inventory.has(placeKey(gap)) && !lostACheck;
}

/** Whether a note says that what the gap hid is as unknown as before, though that is no gap. */
function standsFor(note: Note, gap: Unchecked): boolean {
  if (gapKey(note) !== gapKey(gap)) return false;
  if (note.code === 'insight-unknown') return gap.reason.startsWith(UNKNOWN_INSIGHT);
  return note.code === 'fargate-unread' || note.check !== undefined;
}

export function isUnwatched(gap: Unchecked, sight: Sight): boolean {
  return !isWatched(gap, sight) || (gap.check !== undefined && !sight.report.checks.includes(gap.check));
}

/** An account is back as soon as any of its regions is. What is still unread in it then speaks for itself. */
function fateOfAccount(gap: Unchecked, { accounts, listed, unchecked }: GapEvidence): Fate {
  const { account } = gap;
  const lists =
    account === EVERY
      ? [ACCOUNTS_LISTING]
      : accounts.get(account)?.regions?.map((region) => listingId({ account, region }));
  if (lists?.some((list) => listed.has(list))) return { is: 'regained', parts: [gap] };
  const left = unchecked.get(account);
  return left ? { is: 'narrowed', to: left } : { is: 'unproven' };
}

/** For a gap that this scan does not report, and that no wider one covers. */
export function fateOf(gap: Unchecked, evidence: GapEvidence): Fate {
  const { report, earlierChecks, isKnown } = evidence;
  if (isUnwatched(gap, evidence)) return { is: 'unwatched' };
  if (isWholeAccount(gap)) return fateOfAccount(gap, evidence);
  const place = gap.resource?.endsWith('/*') ? { ...gap, resource: undefined } : gap;
  const presence = gap.cluster === undefined ? 'there' : presenceOf(place, evidence);
  if (presence === 'gone') return { is: 'removed' };
  if (presence === 'idle') return { is: 'idle' };
  if (evidence.accounts.get(gap.account)?.notes.some((note) => standsFor(note, gap))) return { is: 'noted' };

  const left = (evidence.unchecked.get(gap.account) ?? []).filter((item) => overlaps(item, gap));
  if (left.length > 0) {
    const parts = partsOf(gap, evidence).filter((part) => !left.some((item) => overlaps(item, part)));
    if (parts.length === 0) return { is: 'narrowed', to: left };
    if (!left.every(isKnown)) return { is: 'regained', parts };
  }
  const lostACheck = checksHiddenBy(gap, earlierChecks).some((check) => !report.checks.includes(check));
  if (wasRead(gap, lostACheck, evidence)) return { is: 'regained', parts: [gap] };
  return { is: lostACheck ? 'unwatched' : 'unproven' };
}
