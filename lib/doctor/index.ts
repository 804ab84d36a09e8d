import { accountProbes } from './probes/accounts';
import { checkAlarms } from './probes/alarms';
import { withCauses } from './probes/causes';
import { deliveryProbes } from './probes/delivery';
import { checkFeeds } from './probes/feeds';
import { passed, runProbes, type LiveDeployment } from './probes/probe';
import { routeProbes } from './probes/routes';
import { readLastScan, readSavedScan, scanProbes } from './probes/scans';
import { signalProbes } from './probes/signals';
import { FEEDS_CHECK, type DiagnosisItem, type ProbeResult } from './result';

function stackStatus({ status }: LiveDeployment): ProbeResult {
  if (/FAILED|ROLLBACK|DELETE/.test(status)) {
    const fix = "Read the stack's events in the CloudFormation console, mend the cause and deploy again.";
    return { status: 'warning', summary: `${status}: your last change may not be in force.`, fix };
  }
  if (status.endsWith('_COMPLETE')) return passed(status);
  return {
    status: 'info',
    summary: `${status}: the other results may change.`,
    fix: 'Run this again when the deploy ends.',
  };
}

/** Every check that only reads. */
export async function examine(deployment: LiveDeployment): Promise<DiagnosisItem[]> {
  const lastScan = readLastScan(deployment);
  const state = lastScan.catch(() => undefined);
  const saved = state.then((last) => readSavedScan(deployment, last));
  const results = await runProbes([
    { check: 'stack', run: () => stackStatus(deployment) },
    ...signalProbes(deployment),
    ...scanProbes(deployment, lastScan),
    ...accountProbes(deployment, saved),
    { check: FEEDS_CHECK, run: async () => checkFeeds(await saved) },
    ...routeProbes(deployment),
    ...deliveryProbes(deployment),
    { check: 'alarms', run: () => checkAlarms(deployment) },
  ]);
  return withCauses(deployment, results, (await state)?.startedAt);
}
