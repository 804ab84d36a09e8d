import type { Context } from 'aws-lambda';
import { isRecord } from '../../model/collections';
import { SLOW_SCAN_METRIC, SLOW_SCAN_MINUTES, type RunStep } from '../../model/deployment';
import { MINUTE } from '../../model/time';
import { decideStep } from './accounts/decide';
import { listStep } from './accounts/list';
import { startRun } from './accounts/start';
import { announceAndRecord, record } from './announce';
import { emit } from './metrics';
import type { Runtime } from './runtime';
import { scanInTime } from './scan-in-time';
import { scanOnce } from './scan-once';

/** One scan of the deployment's own account: read, judge, decide, publish and record. */
async function scanOwnAccount(deployed: Runtime, source: string | undefined, context: Context): Promise<void> {
  const began = Date.now();
  const runtime = await deployed.withSnoozes().catch(async (error: unknown) => {
    // Nothing can be announced without the table, but the record need have no hole.
    await record(deployed, await scanInTime(deployed, context), context);
    throw error;
  });
  await scanOnce(
    runtime,
    { source, began },
    () => scanInTime(runtime, context),
    (result) => announceAndRecord(runtime, result, context),
  );
  if (Date.now() - began > SLOW_SCAN_MINUTES * MINUTE) emit({ [SLOW_SCAN_METRIC]: 1 });
}

const sourceOf = (event: unknown): string | undefined =>
  isRecord(event) && typeof event.source === 'string' ? event.source : undefined;

/** Any event but a step of the state machine asks for a scan: the schedule's, a deploy's or a person's. */
export function compare(runtime: Runtime, event: unknown, context: Context): Promise<unknown> {
  const task = isRecord(event) ? (event as RunStep | { step?: undefined }) : undefined;
  if (task?.step === 'list') return listStep(runtime, sourceOf(task.cause), context);
  if (task?.step === 'decide') return decideStep(runtime, task, context);
  return runtime.config.accounts ? startRun(sourceOf(event)) : scanOwnAccount(runtime, sourceOf(event), context);
}
