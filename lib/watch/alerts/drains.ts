import { isFlawFinding, isOutstanding, type AlertFinding, type DrainOutlook } from '../../model/alert';
import { locationId } from '../../model/finding';
import { atLeast } from '../../model/severity';
import { checkOf, isAmiFinding } from '../../scan/checks';
import { drainCommand } from '../../scan/fixes/commands';

/** By `locationId`. */
export type Outlooks = ReadonlyMap<string, DrainOutlook>;

/** Whether mending this finding means draining its pool. */
export function needsDrain(finding: AlertFinding): boolean {
  const { change, severity } = finding;
  const open = isOutstanding(change) && atLeast(severity, 'warning');
  return open && (isAmiFinding(finding) || isFlawFinding(finding) || checkOf(finding)?.kind === 'update');
}

/** Adds the command that checks the drain, and what the preflight found, if it ran. */
export function withDrain(finding: AlertFinding, outlooks: Outlooks | undefined): AlertFinding {
  if (!needsDrain(finding)) return finding;
  return { ...finding, drain: { ...outlooks?.get(locationId(finding)), command: drainCommand(finding) } };
}
