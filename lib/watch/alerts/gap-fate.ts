/** A gap that a scan does not report has not always closed. Coverage is regained only of what was really read. */
import { splitResource, type Note, type Unchecked } from '../../model/finding';
import { listingId } from '../../model/scan';
import { checksHiddenBy } from '../../scan/gap-snooze';
import { gapKey, overlaps } from './gap-scope';
import { placeKey, presenceOf, type Sight } from './sight';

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
  readonly unchecked: readonly Unchecked[];
  /** The checks that the scan before this one ran. */
  readonly earlierChecks: readonly string[];
  /** Whether a gap is snoozed, or was announced on its own. */
  readonly isKnown: (gap: Unchecked) => boolean;
}

/** The clusters of a region, the node groups of a cluster, or the resources of a listing. */
function partsOf(gap: Unchecked, { inventory }: Sight): Unchecked[] {
  const { kind, name } = splitResource(gap.resource ?? (gap.cluster === undefined ? 'cluster/*' : 'nodegroup/*'));
  if (name !== '*') return [];
  return [...inventory.values()]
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

export function isUnwatched({ region, check }: Unchecked, { report }: Sight): boolean {
  return !report.regions.includes(region) || (check !== undefined && !report.checks.includes(check));
}

/** For a gap that this scan does not report, and that no wider one covers. */
export function fateOf(gap: Unchecked, evidence: GapEvidence): Fate {
  const { report, earlierChecks, isKnown } = evidence;
  if (isUnwatched(gap, evidence)) return { is: 'unwatched' };
  const place = gap.resource?.endsWith('/*') ? { ...gap, resource: undefined } : gap;
  const presence = gap.cluster === undefined ? 'there' : presenceOf(place, evidence);
  if (presence === 'gone') return { is: 'removed' };
  if (presence === 'idle') return { is: 'idle' };
  if (report.notes?.some((note) => standsFor(note, gap))) return { is: 'noted' };

  const left = evidence.unchecked.filter((item) => overlaps(item, gap));
  if (left.length > 0) {
    const parts = partsOf(gap, evidence).filter((part) => !left.some((item) => overlaps(item, part)));
    if (parts.length === 0) return { is: 'narrowed', to: left };
    if (!left.every(isKnown)) return { is: 'regained', parts };
  }
  const lostACheck = checksHiddenBy(gap, earlierChecks).some((check) => !report.checks.includes(check));
  if (wasRead(gap, lostACheck, evidence)) return { is: 'regained', parts: [gap] };
  return { is: lostACheck ? 'unwatched' : 'unproven' };
}
