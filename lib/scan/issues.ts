import { unique } from '../model/collections';
import type { FixAction } from '../model/fix';
import type { Addon, Issue } from '../model/fleet';
import { someOf, truncate } from '../text/prose';
import type { Judgement } from './checks/check';

const MOST_ISSUES = 5;
const SOUND = ['ACTIVE', 'CREATING', 'UPDATING', 'DELETING'];

/** A line for each issue, in AWS's words. */
export function issueNotes(issues: readonly Issue[]): string[] {
  return issues.slice(0, MOST_ISSUES).map(({ code, message, resourceIds }) => {
    const where = resourceIds.length > 0 ? ` (${someOf(resourceIds)})` : '';
    return `${code}${message && `: ${truncate(message, 300)}`}${where}`;
  });
}

/** A node group and an add-on report their health alike. */
export function judgeHealth(
  { status = 'ACTIVE', issues = [] }: Partial<Pick<Addon, 'status' | 'issues'>>,
  fix: FixAction,
): Judgement {
  const failed = status === 'DEGRADED' || status.endsWith('_FAILED');
  if (!failed && issues.length === 0) {
    return SOUND.includes(status) ? {} : { unchecked: `unknown status ${status}: upgrade patchwatch` };
  }
  const codes = someOf(unique(issues.map(({ code }) => code)));
  return {
    finding: {
      severity: 'warning',
      summary: `${failed ? `status is ${status}` : 'unhealthy'}${codes && `: ${codes}`}`,
      fix,
      notes: issues.length > 0 ? issueNotes(issues) : undefined,
    },
  };
}

export const FLAPS = 'Such issues come and go, so two scans in a row must agree before an alert opens or ends.';
