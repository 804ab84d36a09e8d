import { isOutstanding, RESOLUTIONS, type AlertFinding, type Resolution, type ScanAlert } from '../../model/alert';
import { unique } from '../../model/collections';
import { locationId, splitResource } from '../../model/finding';
import { atLeast } from '../../model/severity';
import { isAmiFinding } from '../../scan/checks';
import { plural } from '../../text/prose';

const RESOLVED: Record<Resolution, string> = {
  patched: 'patched',
  fixed: 'fixed',
  cleared: 'no longer overdue',
  removed: 'removed',
  unwatched: 'no longer watched',
};

function problems(findings: readonly AlertFinding[]): string[] {
  const serious = findings.filter(({ change, severity }) => isOutstanding(change) && atLeast(severity, 'warning'));
  const pools = serious.filter(isAmiFinding);
  const noun = pools.every(({ resource }) => splitResource(resource).kind === 'nodegroup') ? 'node group' : 'node pool';
  const others = unique(serious.filter((finding) => !isAmiFinding(finding)).map(({ cause, id }) => cause ?? id)).length;
  return [
    ...(pools.length > 0 ? [`${plural(unique(pools.map(locationId)).length, noun)} overdue`] : []),
    ...(others > 0 ? [plural(others, pools.length > 0 ? 'other problem' : 'problem')] : []),
  ];
}

function resolutions(findings: readonly AlertFinding[]): string[] {
  return RESOLUTIONS.flatMap((resolution) => {
    const count = findings.filter(({ change }) => change === resolution).length;
    return count > 0 ? [`${count} ${RESOLVED[resolution]}`] : [];
  });
}

/** What a digest says when it has no problem to name. It says that all is well only when that is known. */
function calm(
  findings: readonly AlertFinding[],
  { coverage, notices = [] }: Pick<ScanAlert, 'coverage' | 'notices'>,
): string {
  if (coverage.items.some(({ change }) => change === 'lost' || change === 'open')) {
    return coverage.clusters === 0 ? 'nothing could be checked' : 'not everything could be checked';
  }
  if (coverage.clusters === 0) return 'no clusters found';
  if (notices.length > 0) return plural(notices.length, 'open AWS Health notice');
  const snoozed =
    findings.filter(({ change }) => change === 'snoozed').length +
    coverage.items.reduce((sum, { change, count }) => sum + (change === 'snoozed' ? count : 0), 0);
  return snoozed > 0 ? `all is well but for ${snoozed} snoozed` : 'all is well';
}

export function scanTitle(
  findings: readonly AlertFinding[],
  alert: Pick<ScanAlert, 'kind' | 'coverage' | 'notices' | 'amiTopic'>,
): string {
  const open = problems(findings);
  const parts = [
    ...(alert.kind === 'digest' && open.length === 0 ? [calm(findings, alert)] : open),
    ...resolutions(findings),
    ...(['lost', 'regained'] as const)
      .filter((change) => alert.coverage.items.some((item) => item.change === change))
      .map((change) => `coverage ${change}`),
  ].join(', ');
  if (alert.kind === 'digest') return `${alert.amiTopic ? 'First scan' : 'Weekly digest'}: ${parts}`;
  return parts.charAt(0).toUpperCase() + parts.slice(1);
}
