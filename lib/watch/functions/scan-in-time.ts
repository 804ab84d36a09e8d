import type { Context } from 'aws-lambda';
import { messageOf } from '../../model/errors';
import { NO_MEMORIES, type Scan, type ScanMemory } from '../../model/scan';
import { MINUTE } from '../../model/time';
import { scan } from '../../scan';
import { log, placeOf } from '../environment';
import type { Revision, Table } from '../store/table';
import type { Source } from './runtime';

/** Kept back from the scan, for the drain preflight and to store and publish what it found. */
const RESERVE = 2 * MINUTE;
const MOST_GAPS_LOGGED = 50;
const MEMORY_KEY = 'scan-memory';

interface Recalled {
  readonly memory: ScanMemory;
  readonly revision?: Revision;
}

/** Nothing when the table fails. The scan then leaves no work to the next, which might never hear of it. */
async function recall(table: Table): Promise<Recalled | undefined> {
  try {
    const stored = await table.read<{ version?: number }>(MEMORY_KEY);
    const usable = stored?.value.version === NO_MEMORIES.version;
    return { memory: usable ? (stored.value as ScanMemory) : NO_MEMORIES, revision: stored?.revision };
  } catch (error) {
    log.warn('Could not read what earlier scans remembered', { reason: messageOf(error) });
    return undefined;
  }
}

/** When an overlapping scan wrote first, its memory serves as well. */
async function remember(table: Table, before: Recalled, memory: ScanMemory): Promise<void> {
  if (JSON.stringify(memory) === JSON.stringify(before.memory)) return;
  try {
    await table.write(MEMORY_KEY, memory, before.revision);
  } catch (error) {
    log.warn('Could not store what this scan remembered', { reason: messageOf(error) });
  }
}

/** Scans for as long as the invocation allows. What is left by then is unchecked. */
export async function scanInTime({ config, table }: Source, context: Context): Promise<Scan> {
  const { account, region } = placeOf(context);
  const recalled = await recall(table);
  const remaining = context.getRemainingTimeInMillis();
  const result = await scan({
    config,
    account,
    regions: config.regions ?? [region],
    now: new Date(),
    memory: recalled?.memory,
    signal: AbortSignal.timeout(Math.ceil(Math.max(remaining - RESERVE, remaining / 2))),
  });
  if (recalled && result.memory) await remember(table, recalled, result.memory);
  const { findings, unchecked, inventory } = result.report;
  log.info('Scanned', { resources: inventory.length, findings: findings.length, unchecked: unchecked.length });
  for (const { region, cluster, resource, check, reason } of unchecked.slice(0, MOST_GAPS_LOGGED)) {
    log.warn('Unchecked', { region, cluster, resource, check, reason });
  }
  return result;
}
