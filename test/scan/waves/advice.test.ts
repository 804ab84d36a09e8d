import type { Settings } from '../../../lib/config/settings';
import { listAccounts } from '../../../lib/scan/accounts/list';
import { mergeScans } from '../../../lib/scan/accounts/merge';
import { scanAccount } from '../../../lib/scan/accounts/scan';
import { renderTable } from '../../../lib/scan/report/table';
import { decideScan } from '../../../lib/watch/alerts/scan';
import { renderAlert as email } from '../../../lib/watch/delivery/email/render';
import { renderAlert as slackMessage } from '../../../lib/watch/delivery/slack/render';
import { renderAlert as teamsMessage } from '../../../lib/watch/delivery/teams/render';
import { withDefaults } from '../../../lib/config/config';
import { JUNE, planWith, startWaves, updated, WAVES } from '../../rollout/plan/world';
import { SAMPLE_DATE } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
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

test('the alert names it at every kind of destination', async () => {
  const { scan } = await startWaves();
  const routes = [{ name: 'pager', type: 'pagerduty', parameter: '/pager', continue: true } as const];
  const snoozes = [{ match: { cluster: 'staging' }, until: '2027-01-01', reason: 'Not this test' }];
  const all = { ...settings, routes, snoozes };
  const context = { config: withDefaults(all), now: SAMPLE_DATE, account: HOME, noticesFor: () => [] };
  const { alerts } = decideScan(undefined, await scan({ settings: all, checks }), context);
  const alert = alerts.find(({ route }) => route === 'default')!;
  const incidents = alerts.flatMap(({ incidents = [] }) => incidents);
  for (const message of [slackMessage(alert), teamsMessage(alert), email(alert), incidents]) {
    expect(JSON.stringify(message).match(/--release-version [\d.-]+/g)).toEqual([`--release-version ${JUNE}`]);
  }
});

test('without waves, or with one, a scan says the same and makes the same calls', async () => {
  const { scan, server, canary } = await startWaves();
  canary.releaseVersion = NEWEST;
  const run = async (settings?: Settings) => {
    const { report } = await scan({ settings });
    return [
      report,
      server.calls
        .splice(0)
        .map(({ action }) => action)
        .sort(),
    ];
  };
  const [plain, one, two] = [await run(), await run({ rollout: { waves: [{ name: 'all' }] } }), await run(settings)];
  expect(one).toEqual(plain);
  expect(of(plain[0]).fix).toContain(`--release-version ${NEWEST}`);
  // Waves read the updates of a current group too, by a call that every policy has.
  expect(new Set(two[1])).toEqual(new Set(plain[1]));
});

test('a pool whose wave is not known is not sent to the newest release', async () => {
  const { scan, server } = await startWaves();
  server.hooks.push(deny({ action: 'eks:DescribeCluster', resource: 'prod' }));
  const finding = of(await scan({ settings, checks }));
  expect(finding.fix).toContain('Its wave, and so its release, is not known');
  expect(JSON.stringify(finding)).not.toContain('20260714');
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
  const table = renderTable(mergeScans(list, scans.slice(0, 1), options).report, { width: Infinity, colour: false });
  expect(table).toContain('`patchwatch plan` shows the whole round.\n');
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
      expect((await planWith({ settings })).last.notes).toEqual([
        expect.stringMatching(`not known to fix ${ID}.*plan --release 20260714`),
      ]);
      expect((await planWith({ settings, now: new Date('2026-07-02') })).last.held).toMatchObject([
        { code: 'soaking', command: 'patchwatch plan --release 20260714' },
      ]);
    });
  });
});
