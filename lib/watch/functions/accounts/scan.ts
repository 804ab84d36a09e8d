/** The step that runs once for each account. It leaves its result in the bucket, and decides nothing. */
import type { Context } from 'aws-lambda';
import type { Config } from '../../../config/config';
import { openFeeds } from '../../../feeds/reader';
import type { AccountOutcome, AccountTask } from '../../../model/deployment';
import { messageOf } from '../../../model/errors';
import { EMPTY_UPDATE_CACHE, type Scan, type UpdateCache } from '../../../model/scan';
import { elapsed, HOUR, MINUTE } from '../../../model/time';
import { unreadAccount } from '../../../scan/accounts/merge';
import { scanAccount } from '../../../scan/accounts/scan';
import { invokedIn, log } from '../../environment';
import { bucketCache } from '../../store/feed-cache';
import { resultOf, termsOf, updateCacheOf } from '../../store/runs';
import { logScan, signalWithin } from '../scan-in-time';
import { TOO_LATE } from './troubles';

/**
 * No account is begun this close to the next run. Runs that always overlapped would never count as two scans in a row,
 * so nothing that waits for a second scan would be announced.
 */
const LAST_ACCOUNT = 20 * MINUTE;

/** Nothing when the bucket fails. The scan then leaves no work to the next, which might never hear of it. */
async function readCache(account: string): Promise<UpdateCache | undefined> {
  const read = await updateCacheOf(account).read();
  if (read.ok) return (read.value.version as number) === EMPTY_UPDATE_CACHE.version ? read.value : EMPTY_UPDATE_CACHE;
  return read.kind === 'absent' || read.kind === 'other' ? EMPTY_UPDATE_CACHE : undefined;
}

async function scanWithCache(config: Config, id: string, context: Context): Promise<Scan> {
  const { account: caller, region } = invokedIn(context);
  const signal = signalWithin(context);
  const { updateCache, ...result } = await scanAccount(
    { id },
    {
      ...{ config, caller, signal, now: new Date(), regions: config.regions ?? [region] },
      updateCache: await readCache(id),
      feeds: openFeeds({ cache: bucketCache(), offline: config.feeds.offline, signal }),
    },
  );
  try {
    if (updateCache) await updateCacheOf(id).write(updateCache);
  } catch (error) {
    log.warn('Could not store what this scan remembered', { reason: messageOf(error) });
  }
  return result;
}

export async function scanStep(
  deployed: Config,
  { run, account }: AccountTask,
  context: Context,
): Promise<AccountOutcome> {
  log.appendKeys({ run, account });
  // Before anything can fail, so that a crash or a time-out can be traced to its account.
  log.info('Scanning');
  const { startedAt, snoozes } = await termsOf(run).need();
  const [config, now] = [{ ...deployed, snoozes }, new Date()];
  const isLate = elapsed(startedAt, now) > config.scanEveryHours * HOUR - LAST_ACCOUNT;
  const result = isLate
    ? unreadAccount({ id: account }, TOO_LATE, { config, now })
    : await scanWithCache(config, account, context);
  await resultOf(run, account).write(result);
  logScan(result.report);
  return 'ended';
}
