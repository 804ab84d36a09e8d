import type { Config } from '../../config/config';
import { deployedConfig, environment, log } from '../environment';
import { openStore, type Store } from '../store/outbox';
import { openTable, type Table } from '../store/table';
import { alertsTopic } from '../store/topic';

/** What each of the three sources of alerts works with. */
export interface Runtime {
  readonly config: Config;
  readonly table: Table;
  readonly store: Store;
}

export function deployedRuntime(): Runtime {
  const table = openTable(environment('table'));
  const publish = alertsTopic(environment('alertsTopic'));
  const store = openStore(table, async (alert) => {
    await publish(alert);
    log.info('Published', { alertId: alert.id, route: alert.route, title: alert.title });
  });
  return { config: deployedConfig(), table, store };
}
