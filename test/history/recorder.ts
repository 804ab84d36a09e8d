import { withDefaults } from '../../lib/config/config';
import type { Settings } from '../../lib/config/settings';
import { readHistory } from '../../lib/history/history';
import { RecordReader } from '../../lib/history/record/reader';
import { readSnapshot } from '../../lib/history/snapshot';
import type { ScanAlert } from '../../lib/model/alert';
import { ok } from '../../lib/model/read';
import { scan } from '../../lib/scan';
import { decideScan, type ScanState } from '../../lib/watch/alerts/scan';
import { encodeScan, keysOf, savedScanOf } from '../../lib/watch/store/record-format';
import { Account, accountServices } from '../sandbox/account';
import { deny, type Target } from '../sandbox/account/faults';
import { stayOnLoopback } from '../sandbox/env';
import { serve, type Server } from '../sandbox/server';

const servers: Server[] = [];
export const closeRecorders = () => Promise.all(servers.splice(0).map((server) => server.close()));

/** Real scans of one cluster on chosen days, saved as the comparator saves them, beside what Slack would hear. */
export async function recorder(initial: Settings = {}, id?: string) {
  const account = new Account(id);
  const server = await serve(accountServices(account));
  servers.push(server);
  let state: ScanState | undefined;
  const objects = new Map<string, Buffer>();
  const reader = () =>
    new RecordReader({ name: 'test', keys: [...objects.keys()].reverse(), read: async (key) => ok(objects.get(key)!) });

  const self = {
    account,
    objects,
    prod: account.region('eu-west-1').addCluster('prod'),
    settings: { checks: ['ami-behind', 'ami-end-of-life'], ...initial } as Settings,
    alerts: [] as ScanAlert[],
    now: new Date(0),

    /** Takes a day of 2026 as MM-DD, at noon unless a time follows. Gives the scan's key. */
    async scan(day: string, { denied = undefined as Target | undefined, ssmAsOf = '' } = {}) {
      const now = (self.now = new Date(`2026-${day.includes('T') ? day : `${day}T12:00`}Z`));
      account.publishUpTo(now);
      if (ssmAsOf) account.rollBackTo(ssmAsOf);
      stayOnLoopback(server.url);
      server.hooks.splice(0, Infinity, ...(denied ? [deny(denied)] : []));
      const config = withDefaults(self.settings);
      const result = await scan({ config, account: account.id, regions: ['eu-west-1'], now });
      const decision = decideScan(state, result, {
        config,
        account: account.id,
        now,
        amiTopic: 'off',
        noticesFor: () => [],
      });
      state = decision.state;
      self.alerts.push(...(decision.alerts as ScanAlert[]));
      const key = keysOf(now.toISOString()).scan;
      objects.set(key, encodeScan(savedScanOf(result, config, now, state.open)));
      return key;
    },
    history: (since?: string, more = {}) => readHistory(reader(), self.now, { since, ...more }),
    at: (day: string) => readSnapshot(reader(), self.now, day),
  };
  return self;
}
