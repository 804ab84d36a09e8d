import { checkAlarms } from './probes/alarms';
import { deliveryProbes } from './probes/delivery';
import { good, runProbes, type Patient } from './probes/probe';
import { scanProbes } from './probes/scans';
import { signalProbes } from './probes/signals';
import type { Result, Verdict } from './result';

function stackStatus({ status }: Patient): Verdict {
  if (/FAILED|ROLLBACK|DELETE/.test(status)) {
    const fix = "Read the stack's events in the CloudFormation console, mend the cause and deploy again.";
    return { status: 'warning', summary: `${status}: your last change may not be in force.`, fix };
  }
  if (status.endsWith('_COMPLETE')) return good(status);
  return {
    status: 'info',
    summary: `${status}: the other results may change.`,
    fix: 'Run this again when the deploy ends.',
  };
}

/** Every check that only reads. */
export function examine(patient: Patient): Promise<Result[]> {
  return runProbes([
    { check: 'stack', run: () => stackStatus(patient) },
    ...signalProbes(patient),
    ...scanProbes(patient),
    ...deliveryProbes(patient),
    { check: 'alarms', run: () => checkAlarms(patient) },
  ]);
}
