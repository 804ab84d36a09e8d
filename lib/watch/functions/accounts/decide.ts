/** The last step of a run: one scan out of all the accounts' results, announced and recorded as any other. */
import { setMaxListeners } from 'node:events';
import type { Context } from 'aws-lambda';
import pLimit from 'p-limit';
import type { Config } from '../../../config/config';
import type { AccountOutcome } from '../../../model/deployment';
import type { Scan } from '../../../model/scan';
import { MINUTE } from '../../../model/time';
import type { NamedAccount } from '../../../scan/accounts/choose';
import { mergeScans, ofAccount, unreadAccount } from '../../../scan/accounts/merge';
import { log } from '../../environment';
import { planOf, resultOf, type Plan } from '../../store/runs';
import { announceAndRecord } from '../announce';
import type { Runtime } from '../runtime';
import { logScan } from '../scan-in-time';
import { scanOnce, settingsDigest } from '../scan-once';
import { troubleOf } from './troubles';

const AT_ONCE = 16;
const COLLECT_WITHIN = 5 * MINUTE;

async function collect(run: string, plan: Plan, outcomes: readonly AccountOutcome[], config: Config): Promise<Scan> {
  const occasion = { config, now: new Date(plan.startedAt) };
  const signal = AbortSignal.timeout(COLLECT_WITHIN);
  setMaxListeners(0, signal);
  const scanOf = async (account: NamedAccount, index: number): Promise<Scan> => {
    // An invocation that died after it had stored its result still counts.
    const read = await resultOf(run, account.id).read(signal);
    return read.ok
      ? ofAccount(account, read.value)
      : unreadAccount(account, troubleOf(outcomes[index], read), occasion);
  };
  const limit = pLimit(AT_ONCE);
  const scans = await Promise.all(plan.list.accounts.map((account, index) => limit(scanOf, account, index)));
  const merged = mergeScans(plan.list, scans, occasion);
  logScan(merged.report);
  return merged;
}

/** Safe to repeat: the scan keeps the time at which its run began, so a second try finds nothing new in it. */
export async function decideStep(
  deployed: Runtime,
  { run, outcomes }: { readonly run: string; readonly outcomes: readonly AccountOutcome[] },
  context: Context,
): Promise<void> {
  const plan = await planOf(run).need();
  if (plan.settings !== settingsDigest(deployed.config)) {
    log.info('Passed over, since a deploy has changed the settings, and starts a scan of its own', { run });
    return;
  }
  const runtime = { ...deployed, config: { ...deployed.config, snoozes: plan.snoozes } };
  await scanOnce(
    runtime,
    { source: plan.source, began: Date.parse(plan.startedAt) },
    () => collect(run, plan, outcomes, runtime.config),
    (result) => announceAndRecord(runtime, result, context),
  );
}
