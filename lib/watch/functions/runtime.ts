import type { Config } from '../../config/config';
import type { FeedReader } from '../../feeds/feed';
import { openFeeds } from '../../feeds/reader';
import { deployedConfig, environment, log } from '../environment';
import { bucketCache } from '../store/feed-cache';
import { openStore, type Store } from '../store/outbox';
import { openTable, type Table } from '../store/table';
import { alertsTopic } from '../store/topic';

/** What each of the three sources of alerts works with. */
export interface Runtime {
  readonly config: Config;
  readonly table: Table;
  readonly store: Store;
  /** A reader remembers its answers and its failures, so each invocation opens its own. */
  readonly feeds: (signal?: AbortSignal) => FeedReader;
}

export function deployedRuntime(): Runtime {
  const table = openTable(environment('table'));
  const publish = alertsTopic(environment('alertsTopic'));
  const store = openStore(table, async (alert) => {
    await publish(alert);
    log.info('Published', { alertId: alert.id, route: alert.route, title: alert.title });
  });
  const config = deployedConfig();
  const feeds: Runtime['feeds'] = (signal) =>
    openFeeds({ cache: bucketCache(), offline: config.feeds.offline, signal });
  return { config, table, store, feeds };
}
