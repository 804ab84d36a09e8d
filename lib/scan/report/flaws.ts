/** What every format says of flaws. */
import { isFlawFinding } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { locationId, type Finding } from '../../model/finding';
import { FLAW_NOTE } from '../../model/flaw';
import type { ScanReport } from '../../model/scan';
import { plural, sentenceList } from '../../text/prose';
import { isAmiFinding } from '../checks';

/** Whether the finding calls for a newer image, so that one update ends it and its pool's other such findings. */
export function wantsImage(finding: Finding): boolean {
  return isFlawFinding(finding) || isAmiFinding(finding);
}

/** A summary has room for few ids, and a report for all. */
export function withAllIds(finding: Finding): Finding {
  const { cves = [], summary, notes = [] } = finding;
  const named = new Set([summary, ...notes].join(' ').match(/CVE-\d+-\d+/g));
  const rest = cves.filter((id) => !named.has(id));
  if (rest.length === 0) return finding;
  return { ...finding, notes: [`${rest.length < cves.length ? 'Also ' : ''}${rest.join(', ')}.`, ...notes] };
}

/** For a format that is read from the top: a pool's update, and what is said of it, stand only at its first finding. */
export function withOneFix(findings: readonly Finding[]): Finding[] {
  const pools = groupBy(findings.filter(wantsImage), locationId);
  return findings.map((finding) => {
    const [first] = pools.get(locationId(finding)) ?? [finding];
    const isPair = wantsImage(finding) && isFlawFinding(first) !== isFlawFinding(finding);
    if (!isPair || first.fix !== finding.fix) return finding;
    return {
      ...finding,
      ...{ fix: `The same as for ${first.check}, above.`, fixKind: 'advice', fixParts: null },
      recommended: finding.recommended === first.recommended ? undefined : finding.recommended,
      notes: finding.notes?.filter((note) => !first.notes?.includes(note)),
    };
  });
}

/** How many pools have an open finding for a flaw, and which flaws those are. */
export function urgentFlaws({ findings, flaws = [] }: ScanReport): string | undefined {
  const open = findings.filter((finding) => isFlawFinding(finding) && !finding.snoozed);
  const named = new Set(open.flatMap(({ cves = [] }) => cves));
  const ids = unique([...flaws.map(({ id }) => id).filter((id) => named.has(id)), ...named]);
  if (ids.length === 0) return undefined;
  return `${plural(open.length, 'node pool has', 'node pools have')} an urgent flaw that an update fixes: ${sentenceList(ids)}.`;
}

/** Says so if an urgent flaw is in no finding, because no release fixes it. */
function unfixedFlaws({ notes = [] }: ScanReport): string | undefined {
  const ids = unique(notes.flatMap(({ code, names = [] }) => (code === FLAW_NOTE.unfixed ? names : [])));
  return ids.length > 0 ? `Some nodes have ${sentenceList(ids)}, with no known fixed image.` : undefined;
}

/** Says so if a feed failed, or all are switched off. */
export function uncheckedFlaws({ notes = [], feeds = [] }: ScanReport): string | undefined {
  if (!notes.some(({ code }) => code === FLAW_NOTE.unchecked)) return undefined;
  return `Flaws were not checked${feeds.some(({ readAt }) => readAt !== undefined) ? ' in full' : ''}.`;
}

/** Why having no finding for a flaw does not mean having no flaw. Empty if nothing suggests that. */
export function doubtsOnFlaws(report: ScanReport): string {
  return [unfixedFlaws(report), uncheckedFlaws(report)].filter(Boolean).join(' ');
}
