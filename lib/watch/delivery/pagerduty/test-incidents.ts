/** A test incident must stay open for long enough to page, so the notifier leaves its resolve for a later tick to send. */
import type { Config } from '../../../config/config';
import type { TestAlert } from '../../../model/alert';
import { elapsed, MINUTE } from '../../../model/time';
import { fingerprint } from '../../alerts/decision';
import type { Store } from '../../store/outbox';
import type { Table } from '../../store/table';

const KEY = 'test-incidents';
const OPEN_FOR = 2 * MINUTE;

export async function planEndOfTest(table: Table, test: TestAlert, service: string): Promise<void> {
  const end: TestAlert = {
    ...test,
    id: fingerprint(test.id, 'end'),
    createdAt: new Date().toISOString(),
    title: 'A test from patchwatch doctor has ended',
    incidents: { service, events: [{ key: test.id, order: 1, action: 'resolve' }] },
  };
  const stored = await table.read<{ state: readonly TestAlert[] }>(KEY);
  const others = stored?.value.state.filter(({ id }) => id !== end.id) ?? [];
  const written = await table.write(KEY, { outbox: [], ...stored?.value, state: [...others, end] }, stored?.revision);
  if (!written) throw new Error('Another test is being recorded');
}

export async function endTests({ config, store }: { config: Config; store: Store }): Promise<void> {
  if (!config.routes.some(({ type }) => type === 'pagerduty') || !(await store.read(KEY))) return;
  await store.update(KEY, (ends = []) => {
    const alerts = ends.filter(({ createdAt }) => elapsed(createdAt, new Date()) >= OPEN_FOR);
    return { state: ends.filter((end) => !alerts.includes(end)), alerts };
  });
}
