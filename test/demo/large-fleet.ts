/** Forty clusters in five accounts, with exceptions, scanned every day of a year by the real scan and alert code. */
import { withDefaults } from '../../lib/config/config';
import type { Settings } from '../../lib/config/settings';
import { openFeeds } from '../../lib/feeds/reader';
import { DAY, isoDay } from '../../lib/model/time';
import { scanAccounts } from '../../lib/scan/accounts';
import { decideScan } from '../../lib/watch/alerts/scan';
import { savedScanOf } from '../../lib/watch/store/record-format';
import { Account, Organization, releasesOf, SAMPLE_DATE, SAMPLE_REGIONS } from '../sandbox/account';
import { stayOnLoopback, withFeedsOn } from '../sandbox/env';
import { serveFlawFeeds } from '../sandbox/flaw-feeds';
import { serve } from '../sandbox/server';

const ACCOUNTS = ['shop-prod', 'payments-prod', 'staging', 'dev', 'research'];
const TEAMS = ['web', 'search', 'orders', 'ledger', 'data', 'ml', 'edge', 'tools'];
const POOLS = ['system', 'web', 'batch', 'cache', 'queue'];
/** The days between one team's patch rounds. */
const ROUNDS = [7, 14, 14, 21, 28, 28, 45, 70, 120];
const AL2023 = 'AL2023_x86_64_STANDARD';
const newestOn = (day, version, amiType = AL2023) => releasesOf(amiType, version).findLast(({ date }) => date <= day)!;

const SETTINGS: Settings = {
  accounts: 'all',
  accountName: 'acme-platform',
  regions: SAMPLE_REGIONS,
  overrides: [
    {
      match: { tags: { env: 'dev' } },
      warnAfterDays: 90,
      criticalAfterDays: 180,
      reason: 'Dev holds no customer data',
    },
    {
      match: { cluster: 'ml-prod', resource: 'nodegroup/batch' },
      warnAfterDays: 365,
      criticalAfterDays: 400,
      reason: 'The GPU driver is certified once a year',
    },
  ],
  snoozes: [
    {
      match: { cluster: 'ledger-prod', check: 'ami-behind' },
      until: '2026-08-15',
      reason: 'Change freeze for the audit',
    },
  ],
};

/** Calls `each` with every day's scan, as it is saved, and its alerts. The account `research` loses its role at times. */
export async function largeFleet(days: number, each) {
  const start = new Date(SAMPLE_DATE.getTime() - days * DAY);
  const organization = new Organization(new Account().publishUpTo(start));
  const feeds = await serveFlawFeeds();
  feeds
    .kernelFlaw('CVE-2026-99001', '20260114')
    .kernelFlaw('CVE-2026-99002', '20260415')
    .exploit('CVE-2021-99000', '2021-11-03');
  const ids = ACCOUNTS.map((_, i) => String(i + 2).repeat(12));
  const pools = ACCOUNTS.flatMap((name, a) => {
    const [account, env] = [organization.add(ids[a], { name }), name.replace(/.*-/, '')];
    return TEAMS.flatMap((team, t) => {
      const n = 8 * a + t;
      const version = n === 5 ? '1.30' : n % 7 === 3 ? '1.32' : '1.33';
      const supportType = n % 10 === 1 ? 'STANDARD' : 'EXTENDED';
      const cluster = account
        .region(SAMPLE_REGIONS[n % 2])
        .addCluster(`${team}-${env}`, { version, supportType, tags: { env, team } });
      cluster.addAddon('vpc-cni', n % 5 ? 'v1.22.1-eksbuild.1' : 'v1.18.6-eksbuild.1');
      return POOLS.map((pool, p) => {
        const amiType = n === 10 && p === 2 ? 'AL2_x86_64' : AL2023;
        const { releaseVersion } = newestOn(isoDay(start), version, amiType);
        const group = cluster.addNodegroup(pool, { amiType, releaseVersion, nodes: 2 });
        const every = n === 13 && p === 2 ? 1000 : ROUNDS[(n + (p === 2 ? 4 : 0)) % ROUNDS.length];
        return { cluster, group, every, offset: 3 * n, isReplaced: p === 3 && n % 4 === 0 };
      });
    });
  });

  const server = await serve(organization.services());
  const config = withDefaults({ ...SETTINGS, feeds: feeds.urls });
  let state;
  for (let day = 0; day <= days; day++) {
    const now = new Date(start.getTime() + day * DAY);
    const today = isoDay(now);
    organization.home.publishUpTo(now);
    if (today >= '2026-02-02') feeds.exploit('CVE-2026-99001', '2026-02-02');
    if (today >= '2026-07-09') feeds.exploit('CVE-2026-99002', '2026-07-09');
    for (const pool of pools.filter(({ every, offset }) => (day + offset) % every === 0)) {
      const { cluster, group, isReplaced } = pool;
      const { releaseVersion } = newestOn(today, group.version, group.amiType);
      if (!isReplaced || releaseVersion === group.releaseVersion) group.releaseVersion = releaseVersion;
      else {
        cluster.nodegroups.delete(group.name);
        pool.group = cluster.addNodegroup(`cache-${today.replaceAll('-', '')}`, {
          releaseVersion,
          nodes: 2,
          createdAt: now.toISOString(),
        });
      }
    }
    const isDark = (today >= '2026-04-06' && today <= '2026-04-17') || today >= '2026-07-18';
    organization.member(ids[4]).role = isDark ? undefined : 'PatchWatchRead';
    if (today >= '2026-05-11' && today <= '2026-05-15') continue;

    stayOnLoopback(server.url);
    server.calls.length = 0;
    const asked = { config, now, accounts: 'all' as const, excludeAccounts: [], regions: SAMPLE_REGIONS };
    const scan = await scanAccounts({ ...asked, feeds: withFeedsOn(openFeeds) });
    const decision = decideScan(state, scan, {
      config,
      account: organization.home.id,
      now,
      amiTopic: 'off',
      noticesFor: () => [],
    });
    state = decision.state;
    each({ scan, saved: savedScanOf(scan, config, now, state.open), alerts: decision.alerts });
  }
  await Promise.all([server.close(), feeds.close()]);
}
