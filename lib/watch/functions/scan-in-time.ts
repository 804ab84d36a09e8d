import type { Context } from 'aws-lambda';
import { messageOf } from '../../model/errors';
import { EMPTY_UPDATE_CACHE, type Scan, type ScanReport, type UpdateCache } from '../../model/scan';
import { MINUTE } from '../../model/time';
import { scan } from '../../scan';
import { log, invokedIn } from '../environment';
import type { Revision, Table } from '../store/table';
import type { Runtime } from './runtime';

/** Kept back from the scan, for the drain preflight and to store and publish what it found. */
const RESERVE = 2 * MINUTE;
const MOST_GAPS_LOGGED = 50;
/** The table's key for the update cache, as every release has spelt it. */
const CACHE_KEY = 'scan-memory';

interface StoredCache {
  readonly cache: UpdateCache;
  readonly revision?: Revision;
}

/** Nothing when the table fails. The scan then leaves no work to the next, which might never hear of it. */
async function readCache(table: Table): Promise<StoredCache | undefined> {
  try {
    const stored = await table.read<{ version?: number }>(CACHE_KEY);
    const usable = stored?.value.version === EMPTY_UPDATE_CACHE.version;
    return { cache: usable ? (stored.value as UpdateCache) : EMPTY_UPDATE_CACHE, revision: stored?.revision };
  } catch (error) {
    log.warn('Could not read what earlier scans remembered', { reason: messageOf(error) });
    return undefined;
  }
}

/** When an overlapping scan wrote first, its cache serves as well. */
async function writeCache(table: Table, before: StoredCache, cache: UpdateCache): Promise<void> {
  if (JSON.stringify(cache) === JSON.stringify(before.cache)) return;
  try {
    await table.write(CACHE_KEY, cache, before.revision);
  } catch (error) {
    log.warn('Could not store what this scan remembered', { reason: messageOf(error) });
  }
}

/** Ends a scan's reading in time for what must follow it. */
export function signalWithin(context: Context): AbortSignal {
  const remaining = context.getRemainingTimeInMillis();
  return AbortSignal.timeout(Math.ceil(Math.max(remaining - RESERVE, remaining / 2)));
}

export function logScan({ findings, unchecked, inventory, feeds = [] }: ScanReport): void {
  log.info('Scanned', { resources: inventory.length, findings: findings.length, unchecked: unchecked.length });
  for (const { account, region, cluster, resource, check, reason, fix } of unchecked.slice(0, MOST_GAPS_LOGGED)) {
    log.warn('Unchecked', { account, region, cluster, resource, check, reason, fix });
  }
  for (const { feed, failure, readAt } of feeds) {
    if (failure !== undefined) log.warn('Could not read a feed', { feed, reason: failure, copyOf: readAt });
  }
}

/** Scans for as long as the invocation allows. What is left by then is unchecked. */
export async function scanInTime({ config, table, feeds }: Runtime, context: Context): Promise<Scan> {
  const { account, region } = invokedIn(context);
  const cached = await readCache(table);
  const signal = signalWithin(context);
  const result = await scan({
    config,
    account,
    regions: config.regions ?? [region],
    now: new Date(),
    updateCache: cached?.cache,
    feeds: feeds(signal),
    signal,
  });
  if (cached && result.updateCache) await writeCache(table, cached, result.updateCache);
  logScan(result.report);
  return result;
}
