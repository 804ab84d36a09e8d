/**
 * A deploy can ask for two scans: its own, and that of a new schedule, which may fire as soon as it exists. Counted as
 * two in a row, they would confirm a brief fault. So the first scan under new settings leaves a note, by which the
 * other of that pair is passed over. No other scan ever is, and any doubt lets the scan count.
 */
import { createHash } from 'node:crypto';
import type { Config } from '../../config/config';
import { DEPLOY_SCAN_SOURCE } from '../../model/deployment';
import { messageOf } from '../../model/errors';
import type { Scan } from '../../model/scan';
import { MINUTE } from '../../model/time';
import { log } from '../environment';
import type { Stored } from '../store/table';
import type { Runtime } from './runtime';

const KEY = 'first-scan';
const PAIRED_WITHIN = 10 * MINUTE;

type Starter = 'deploy' | 'schedule';

interface Note {
  /** A digest of the settings. */
  readonly settings: string;
  /** Absent once any other scan has followed. */
  readonly unpaired?: {
    readonly starter: Starter;
    /** Epoch milliseconds. */
    readonly finishedAt: number;
    /** A digest of what it saw. */
    readonly saw: string;
  };
}

const digest = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');
const seenIn = ({ report }: Scan): string => digest([report.inventory, report.findings, report.unchecked]);

/** Of the deployed settings alone, since a stored snooze comes without a deploy. */
export function settingsDigest(config: Config): string {
  return digest({ ...config, snoozes: config.snoozes.filter(({ id }) => id === undefined) });
}

/** Nothing for a person's own invocation. */
function starterOf(source: string | undefined): Starter | undefined {
  if (source === DEPLOY_SCAN_SOURCE) return 'deploy';
  return source === 'aws.events' ? 'schedule' : undefined;
}

function carryOn(error: unknown): undefined {
  log.warn('Could not use the note of the first scan', { reason: messageOf(error) });
}

/** Reads the fleet and acts on it, unless that would repeat the other scan of the same deploy. */
export async function scanOnce(
  { config, table }: Runtime,
  { source, began }: { readonly source: string | undefined; readonly began: number },
  read: () => Promise<Scan>,
  act: (result: Scan) => Promise<void>,
): Promise<void> {
  const [starter, settings] = [starterOf(source), settingsDigest(config)];
  const readNote = (): Promise<Stored<Note> | undefined> => table.read<Note>(KEY).catch(carryOn);
  const twinIn = (stored?: Stored<Note>): Note['unpaired'] => {
    const first = stored?.value.settings === settings ? stored.value.unpaired : undefined;
    return first && starter && first.starter !== starter && began - first.finishedAt < PAIRED_WITHIN
      ? first
      : undefined;
  };

  // The deploy only asks that there be a scan. The schedule looks in any case, so that it misses no change.
  let stored = starter === 'deploy' ? await readNote() : undefined;
  const result = twinIn(stored) ? undefined : await read();
  // Read afterwards, since the other scan may have finished meanwhile.
  if (result) stored = await readNote();
  if (result && twinIn(stored)?.saw !== seenIn(result)) await act(result);
  else log.info('Passed over, since this deploy has just been scanned');

  const isFirst = stored?.value.settings !== settings;
  if (!isFirst && !stored?.value.unpaired) return;
  const unpaired = isFirst && starter && result ? { starter, finishedAt: Date.now(), saw: seenIn(result) } : undefined;
  await table.write(KEY, { settings, unpaired } satisfies Note, stored?.revision).catch(carryOn);
}
