import { DAY } from '../../model/time';
import type { Revision, Table } from './table';

/** Longer than a message can wait in the queue and then among the dead letters, 14 days each. */
const REMEMBER = 35 * DAY;

interface Lease {
  /** `working` ends early when its holder finishes, `waiting` lasts its whole time, and `done` is for good. */
  readonly status: 'working' | 'waiting' | 'done';
  /** Epoch milliseconds. */
  readonly until: number;
}

export interface HeldLease {
  readonly status: 'ours';
  /** Lets the next holder in after a pause. */
  release(pause: number): Promise<void>;
  /** Lets nobody in again. */
  finish(): Promise<void>;
}

/** Takes a key for some milliseconds, or says what keeps it. A holder that dies loses it when the time is up. */
export async function takeLease(table: Table, key: string, duration: number): Promise<HeldLease | Lease> {
  const write = (status: Lease['status'], time: number, expected?: Revision): Promise<Revision | undefined> =>
    table.write(key, { status, until: Date.now() + time } satisfies Lease, expected, new Date(Date.now() + REMEMBER));

  const stored = await table.read<Lease>(key);
  if (stored && (stored.value.status === 'done' || stored.value.until > Date.now())) return stored.value;
  const revision = await write('working', duration, stored?.revision);
  if (!revision) return { status: 'working', until: Date.now() + duration };
  return {
    status: 'ours',
    async release(pause): Promise<void> {
      await write('waiting', pause, revision);
    },
    async finish(): Promise<void> {
      await write('done', 0, revision);
    },
  };
}
