import { setTimeout as sleep } from 'node:timers/promises';
import type { Alert, TestAlert } from '../../model/alert';
import type { Decision } from '../alerts/decision';
import type { HealthState } from '../alerts/health';
import type { ReleaseState } from '../alerts/releases';
import type { ScanState } from '../alerts/scan';
import { migrate } from './migrations';
import type { Stored, Table } from './table';
import type { Publish } from './topic';

/** The state that each source keeps, by its key in the table. */
interface States {
  readonly scan: ScanState;
  readonly health: HealthState;
  readonly releases: ReleaseState;
  readonly 'test-incidents': readonly TestAlert[];
}

/** A state and its unsent alerts share one value, so no crash can record a change and lose its message. */
interface Document<State> {
  readonly state: State;
  readonly outbox: readonly Alert[];
}

export interface Store {
  read<K extends keyof States>(key: K): Promise<States[K] | undefined>;
  /**
   * Stores a decision, then publishes whatever the outbox holds, a crashed run's alerts included. When another writer
   * gets in first, `decide` runs again on what that one stored, which is how overlapping runs announce once.
   */
  update<K extends keyof States>(
    key: K,
    decide: (state: States[K] | undefined) => Decision<States[K]>,
  ): Promise<Decision<States[K]>>;
  /** Publishes what a crashed run left in the outbox. */
  flush(key: keyof States): Promise<void>;
}

const WRITE_ATTEMPTS = 20;

async function readDocument<K extends keyof States>(
  table: Table,
  key: K,
  account: string,
): Promise<Stored<Document<States[K]>> | undefined> {
  const stored = await table.read<Document<States[K]>>(key);
  if (stored?.olderVersion === undefined) return stored;
  const state = migrate(key, stored.value.state, stored.olderVersion, account) as States[K];
  return { ...stored, value: { ...stored.value, state } };
}

/** A state in today's shape, whichever release stored it. `account` is the deployment's own. */
export async function readState<K extends keyof States>(
  table: Table,
  key: K,
  account: string,
): Promise<States[K] | undefined> {
  return (await readDocument(table, key, account))?.value.state;
}

export function openStore(table: Table, publish: Publish, account: string): Store {
  async function send(key: string, stored: Stored<Document<unknown>> | undefined): Promise<void> {
    if (!stored?.value.outbox.length) return;
    const { state, outbox } = stored.value;
    const unsent: Alert[] = [];
    const errors: unknown[] = [];
    for (const alert of outbox) {
      await publish(alert).catch((error: unknown) => {
        unsent.push(alert);
        errors.push(error);
      });
    }
    // Losing this write is harmless: the winner publishes the same ids again, and the notifier posts each id once.
    if (unsent.length < outbox.length) await table.write(key, { state, outbox: unsent }, stored.revision);
    if (errors.length > 0) throw errors[0];
  }

  return {
    read: (key) => readState(table, key, account),

    async update<K extends keyof States>(
      key: K,
      decide: (state: States[K] | undefined) => Decision<States[K]>,
    ): Promise<Decision<States[K]>> {
      for (let attempt = 1; attempt <= WRITE_ATTEMPTS; attempt++) {
        const stored = await readDocument(table, key, account);
        const decision = decide(stored?.value.state);
        const value = { state: decision.state, outbox: [...(stored?.value.outbox ?? []), ...decision.alerts] };
        const unchanged = decision.alerts.length === 0 && JSON.stringify(value) === JSON.stringify(stored?.value);
        const revision = unchanged ? stored?.revision : await table.write(key, value, stored?.revision);
        if (revision) {
          await send(key, { value, revision });
          return decision;
        }
        await sleep(Math.random() * 50 * attempt);
      }
      throw new Error(`Table item ${key} changed under ${WRITE_ATTEMPTS} writes in a row`);
    },

    async flush(key): Promise<void> {
      await send(key, await readDocument(table, key, account));
    },
  };
}
