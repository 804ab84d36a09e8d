import type { Context } from 'aws-lambda';
import { SLOW_SCAN_METRIC, SLOW_SCAN_MINUTES, type AmiTopicStatus } from '../../model/deployment';
import type { Scan } from '../../model/scan';
import { MINUTE } from '../../model/time';
import type { Decision } from '../alerts/decision';
import type { Outlooks } from '../alerts/drains';
import { openNotices } from '../alerts/health';
import { decideScan, type ScanState } from '../alerts/scan';
import { environment, invokedIn } from '../environment';
import { preflight } from '../preflight/ask';
import { startRecording } from '../store/record';
import { savedScanOf } from '../store/record-format';
import { emit } from './metrics';
import type { Runtime } from './runtime';
import { scanInTime } from './scan-in-time';
import { scanOnce } from './scan-once';

async function announce(
  { config, store }: Runtime,
  scan: Scan,
  account: string,
  reportUrl?: string,
): Promise<ScanState> {
  const health = await store.read('health');
  const now = new Date();
  const decide = (before: ScanState | undefined, drains?: Outlooks): Decision<ScanState> =>
    decideScan(before, scan, {
      config,
      account,
      now,
      amiTopic: environment('amiTopic') as AmiTopicStatus,
      noticesFor: (route) => openNotices(health, route, { ...before, config, account, now }),
      reportUrl,
      drains,
    });
  // A dry run names the pools that are about to be posted, so that a quiet scan signs in to no cluster.
  const drains =
    config.drainClusters.length > 0 ? await preflight(decide(await store.read('scan')).alerts, config) : undefined;
  return (await store.update('scan', (before) => decide(before, drains))).state;
}

/** Keeps the record whether or not the rest succeeds. */
async function announceAndRecord(runtime: Runtime, result: Scan, context: Context): Promise<void> {
  const recording = await startRecording(result.report, context);
  let state: ScanState | undefined;
  try {
    state = await announce(runtime, result, invokedIn(context).account, recording.reportUrl);
  } finally {
    // The time at which the alerts were decided, so that a replay counts its waits as they did.
    const finishedAt = new Date(state?.finishedAt ?? Date.now());
    await recording.finish(savedScanOf(result, runtime.config, finishedAt, state?.open));
  }
}

/** One scan: read, judge, decide, publish and record. */
export async function compare(deployed: Runtime, event: unknown, context: Context): Promise<void> {
  const began = Date.now();
  const runtime = await deployed.withSnoozes();
  await scanOnce(
    runtime,
    event,
    () => scanInTime(runtime, context),
    (result) => announceAndRecord(runtime, result, context),
  );
  if (Date.now() - began > SLOW_SCAN_MINUTES * MINUTE) emit({ [SLOW_SCAN_METRIC]: 1 });
}
