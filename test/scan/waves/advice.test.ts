import type { Settings } from '../../../lib/config/settings';
import { listAccounts } from '../../../lib/scan/accounts/list';
import { mergeScans } from '../../../lib/scan/accounts/merge';
import { scanAccount } from '../../../lib/scan/accounts/scan';
import { decideScan } from '../../../lib/watch/alerts/scan';
import { withDefaults } from '../../../lib/config/config';
import { JUNE, planWith, startWaves, updated, WAVES } from '../../rollout/plan/world';
import { serveFlawFeeds } from '../../sandbox/flaw-feeds';
import { A, HOME, optionsWith, startOrganization } from '../accounts/world';
import { APRIL, NEWEST } from '../harness';

const settings: Settings = { rollout: { waves: WAVES } };
const checks = ['ami-behind', 'ami-vulnerable'];
const of = ({ findings }, cluster = 'prod', check = 'ami-behind') =>
  findings.find((one) => one.cluster === cluster && one.check === check);

test("a fix names the release of the pool's wave, and nowhere the newest", async () => {
  const result = await (await startWaves()).scan({ settings, checks });
  expect(of(result, 'staging').fix).toContain(`--release-version ${NEWEST}`);
  expect(of(result)).toMatchObject({
    fixKind: 'command',
    fix: expect.stringContaining(`--release-version ${JUNE}`),
    recommended: JUNE,
    daysBehind: 88,
  });
  expect(JSON.stringify(of(result))).not.toContain('20260714');
});

test('a scan that leaves out the earlier wave says so', async () => {
  const finding = of(await (await startWaves()).scan({ settings, checks, cluster: ['prod'] }));
  expect(finding).toMatchObject({ fixKind: 'advice', fix: expect.stringContaining('not every cluster was scanned') });
  expect(JSON.stringify(finding)).not.toContain('20260714');
});

test('the alert says that nothing is proved yet, and does not repeat when that changes', async () => {
  const world = await startWaves();
  const config = withDefaults(settings);
  let state;
  const told = async (time: string) => {
    const now = new Date(time);
    const context = { config, now, account: HOME, noticesFor: () => [] };
    const decision = decideScan(state, await world.scan({ settings, checks, now }), context);
    state = decision.state;
    return decision.alerts;
  };
  expect(JSON.stringify(await told('2026-07-02T12:00:00Z'))).toContain(
    'Wave prod has no proven release to move to yet',
  );
  expect(await told('2026-07-04T12:00:00Z')).toEqual([]);
  expect(state.open[0].finding.fix).toContain(`--release-version ${JUNE}`);
  world.canary.status = 'DEGRADED';
  expect(await told('2026-07-04T18:00:00Z')).toEqual([]);
});

test('waves in accounts that are scanned apart meet when the scans are merged', async () => {
  const { add } = await startOrganization();
  add(HOME).cluster.tags = { env: 'prod' };
  const { cluster } = add(A);
  cluster.tags = { env: 'staging' };
  updated(cluster, 'web', JUNE, '2026-07-01T00:00:00Z');
  const options = optionsWith({ ...settings, accounts: 'all' });
  const list = await listAccounts({ ...options, accounts: 'all' });
  const scans = JSON.parse(JSON.stringify(await Promise.all(list.accounts.map((one) => scanAccount(one, options)))));
  const fixIn = (some) => mergeScans(list, some, options).report.findings.find(({ account }) => account === HOME)!.fix;
  expect(fixIn(scans)).toContain(`--release-version ${JUNE}`);
  expect(fixIn(scans.slice(0, 1))).toContain(`account ${A} could not be read`);
});

describe('an exploited flaw', () => {
  const ID = 'CVE-2099-0001';
  async function withFlaw(fixedIn: string, work: (settings: Settings) => Promise<void>) {
    const feeds = (await serveFlawFeeds()).kernelFlaw(ID, fixedIn).exploit(ID);
    feeds.releases = feeds.releases.filter(
      ({ date, kubernetesVersion }) => date >= '2026-04' && kubernetesVersion === '1.35',
    );
    process.env.PATCHWATCH_OFFLINE = '';
    await work({ ...settings, feeds: feeds.urls }).finally(() => feeds.close());
  }

  test("takes the wave's release if that fixes it, or else the one that is soaking", async () => {
    const { scan } = await startWaves();
    await withFlaw('20260505', async (settings) => {
      const proved = await scan({ settings, checks });
      expect(of(proved, 'prod', 'ami-vulnerable').fix).toBe(of(proved).fix);
      const early = of(await scan({ settings, checks, now: new Date('2026-07-02') }), 'prod', 'ami-vulnerable');
      expect(early).toMatchObject({
        severity: 'critical',
        fixParts: { command: 'patchwatch plan --release 20260625' },
      });
      expect((await planWith({ settings })).last.steps).toMatchObject([
        { from: APRIL, fixes: { cves: 1, exploited: 1, urgent: [ID] } },
      ]);
      // The changelog gives the patch version.
      expect((await planWith({ settings, release: ['v20260505'] })).last.steps).toMatchObject([
        { to: '1.35.4-20260505' },
      ]);
    });
  });

  test('is never sent to a proven release that still has it', async () => {
    const { scan } = await startWaves();
    await withFlaw('20260714', async (settings) => {
      const result = await scan({ settings, checks });
      expect(of(result, 'prod', 'ami-vulnerable').fix).toMatch(
        /has proved only 1.35.6-20260625.*patchwatch plan --release 20260714$/,
      );
      expect(of(result).updateFixes).toBeUndefined();
      expect(of(result).notes.join()).not.toContain('exploited');
      expect((await planWith({ settings })).last.steps[0]?.notes[0]).toContain(`not known to fix ${ID}`);
    });
  });
});
