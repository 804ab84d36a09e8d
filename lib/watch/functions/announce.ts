import type { Context } from 'aws-lambda';
import type { AmiTopicStatus } from '../../model/deployment';
import type { Scan } from '../../model/scan';
import type { Decision } from '../alerts/decision';
import type { Outlooks } from '../alerts/drains';
import { openNotices } from '../alerts/health';
import { decideScan, type ScanState } from '../alerts/scan';
import { environment, invokedIn } from '../environment';
import { preflight } from '../preflight/ask';
import { startRecording } from '../store/record';
import { savedScanOf } from '../store/record-format';
import type { Runtime } from './runtime';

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
    config.drainClusters.length > 0
      ? await preflight(decide(await store.read('scan')).alerts, config, account)
      : undefined;
  return (await store.update('scan', (before) => decide(before, drains))).state;
}

/** Keeps the record whether or not `act` succeeds. */
export async function record(
  { config }: Runtime,
  result: Scan,
  context: Context,
  act?: (reportUrl?: string) => Promise<ScanState>,
): Promise<void> {
  const recording = await startRecording(result.report, context);
  let state: ScanState | undefined;
  try {
    state = await act?.(recording.reportUrl);
  } finally {
    // The time at which the alerts were decided, so that a replay counts its waits as they did.
    const finishedAt = new Date(state?.finishedAt ?? Date.now());
    await recording.finish(savedScanOf(result, config, finishedAt, state?.open));
  }
}

export function announceAndRecord(runtime: Runtime, result: Scan, context: Context): Promise<void> {
  return record(runtime, result, context, (url) => announce(runtime, result, invokedIn(context).account, url));
}
