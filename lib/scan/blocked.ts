/** Ties a blocked update to the findings whose fix is that update, so that their reader meets the blocker first. */
import { isFlawFinding } from '../model/alert';
import { locationId, type Finding } from '../model/finding';
import { checkOf, isAmiFinding } from './checks';
import { versionSkew } from './checks/version-skew';

export function isBlocker(finding: Finding): boolean {
  return checkOf(finding)?.kind === 'launch';
}

/** Finds what blocks a finding's fix. Of two blockers for one group, the later stands. */
export function blockersAmong(findings: readonly Finding[]): (finding: Finding) => Finding | undefined {
  const open = findings.filter((finding) => isBlocker(finding) && !finding.snoozed);
  const byGroup = new Map(open.map((blocker) => [locationId(blocker), blocker]));
  return (finding) =>
    isAmiFinding(finding) || isFlawFinding(finding) || finding.check === versionSkew.id
      ? byGroup.get(locationId(finding))
      : undefined;
}
