import type { Config } from '../../config/config';
import type { FeedReader } from '../../feeds/feed';
import { openFeeds } from '../../feeds/reader';
import { parseArn } from '../../model/arn';
import { deployedConfig, environment, log } from '../environment';
import { bucketCache } from '../store/feed-cache';
import { openStore, type Store } from '../store/outbox';
import { readSnoozes, UnreadableSnoozes, type StoredSnooze } from '../store/snoozes';
import { openTable, type Table } from '../store/table';
import { alertsTopic, type Publish } from '../store/topic';

/** What each of the three sources of alerts works with. */
export interface Runtime {
  readonly config: Config;
  readonly table: Table;
  readonly store: Store;
  /** A reader remembers its answers and its failures, so each invocation opens its own. */
  readonly feeds: (signal?: AbortSignal) => FeedReader;
  /** The same, with the table's snoozes after the file's. They change without a deploy, so each invocation asks. */
  readonly withSnoozes: () => Promise<Runtime>;
}

/**
 * A bad item must not blind the watch, so the work goes on with nothing silenced by it, and the tick raises the alarm.
 * A table that does not answer is a failure: to go on would announce all that is snoozed.
 */
function withoutThem(error: unknown): StoredSnooze[] {
  if (!(error instanceof UnreadableSnoozes)) throw error;
  log.error(error.message);
  return [];
}

export function deployedRuntime(): Runtime {
  const table = openTable(environment('table'));
  const publish = alertsTopic(environment('alertsTopic'));
  const publishAndLog: Publish = async (alert) => {
    await publish(alert);
    log.info('Published', { alertId: alert.id, route: alert.route, title: alert.title });
  };
  const store = openStore(table, publishAndLog, parseArn(environment('alertsTopic')).account ?? '');
  const config = deployedConfig();
  const feeds: Runtime['feeds'] = (signal) =>
    openFeeds({ cache: bucketCache(), offline: config.feeds.offline, signal });
  const withSnoozes = async (): Promise<Runtime> => {
    const stored = await readSnoozes(table, new Date()).catch(withoutThem);
    return { config: { ...config, snoozes: [...config.snoozes, ...stored] }, table, store, feeds, withSnoozes };
  };
  return { config, table, store, feeds, withSnoozes };
}
