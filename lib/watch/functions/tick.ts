import type { Gauges } from '../../model/deployment';
import { elapsed, SECOND } from '../../model/time';
import { endTests } from '../delivery/pagerduty/test-incidents';
import { readSnoozes } from '../store/snoozes';
import type { Table } from '../store/table';
import { emit } from './metrics';
import { reviewNotices } from './notices';
import { announceReleases } from './releases';
import type { Runtime } from './runtime';

const FIRST_TICK = 'first-tick';

/** Stands in for the time of the deploy until a scan completes. */
async function firstTick(table: Table): Promise<string> {
  const stored = await table.read<string>(FIRST_TICK);
  if (stored) return stored.value;
  const now = new Date().toISOString();
  await table.write(FIRST_TICK, now, undefined);
  return now;
}

async function emitGauges({ store, table }: Runtime): Promise<void> {
  const scan = await store.read('scan');
  const since = scan?.finishedAt ?? (await firstTick(table));
  const gauges: Partial<Gauges> = {
    ...scan?.gauges,
    SecondsSinceScan: Math.round(elapsed(since, new Date()) / SECOND),
  };
  emit(gauges);
}

/** The 15-minute round. Each job runs even when another fails, and any failure fails the invocation. */
export async function tick(runtime: Runtime, account: string): Promise<void> {
  const results = await Promise.allSettled([
    emitGauges(runtime),
    runtime.store.flush('scan'),
    reviewNotices(runtime, account),
    announceReleases(runtime, account),
    endTests(runtime),
    // A scan goes on without snoozes that it cannot read, so this is what raises the alarm.
    readSnoozes(runtime.table, new Date()),
  ]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
