import { HOUR, MINUTE } from '../../../lib/model/time';
import { closeSandboxes, deploy } from '../../sandbox';
import { Account } from '../../sandbox/account';
import { serveFlawFeeds } from '../../sandbox/flaw-feeds';

const FLAW = 'CVE-2026-99001';
let feeds, sandbox, web, account;

const heard = async () => {
  await sandbox.advance(MINUTE, { schedules: false });
  return sandbox.slack.take().map(({ text }) => text);
};

async function scanAfter(time) {
  sandbox.jump(time);
  await sandbox.scan();
  return (await heard()).filter((text) => !text.includes('needs attention'));
}

beforeEach(async () => {
  feeds = await serveFlawFeeds();
  feeds.kernelFlaw([FLAW, 'CVE-2026-99002'], '20260714').exploit(FLAW);
  account = new Account().publishUpTo('2026-07-13');
  web = account
    .region('eu-west-1')
    .addCluster('prod', { version: '1.35' })
    .addNodegroup('web', { releaseVersion: '1.35.6-20260625' });
  sandbox = await deploy({ account, now: '2026-07-14T02:00:00Z', feeds });
  await sandbox.tick();
  await heard();
});
afterEach(() => Promise.all([closeSandboxes(), feeds.close()]));

test('a release says what it fixes, and its flaw is posted once, outlasts an outage and ends as patched', async () => {
  feeds.requests.length = 0;
  sandbox.jump(HOUR);
  await sandbox.tick();
  expect(feeds.requests).toEqual([]);

  account.publishUpTo('2026-07-14');
  await sandbox.tick();
  expect(await heard()).toContainEqual(expect.stringContaining('This release fixes 2 CVEs, 1 known exploited.'));
  expect(await scanAfter(HOUR)).toEqual([
    expect.stringMatching(`1 node group exposed to ${FLAW}[^]*--release-version 1.35.6-20260714`),
  ]);

  feeds.broken.amazonLinux = 503;
  expect(await scanAfter(HOUR)).toEqual([]);
  const [digest] = await scanAfter(168 * HOUR);
  expect(digest).toContain("Amazon Linux's advisories could not be read since 2026-07-14");

  feeds.broken = {};
  web.releaseVersion = '1.35.6-20260714';
  expect(await scanAfter(HOUR)).toEqual([expect.stringMatching(`1 patched[^]*was exposed to ${FLAW}`)]);
});

test('a run that dies while it reads the feeds leaves the next one to announce the release without them', async () => {
  account.publishUpTo('2026-07-14');
  const kill = sandbox.kill('ami-release', { before: 's3:GetObject' });
  await sandbox.tick();
  await sandbox.tick();
  expect(kill.happened).toBe(true);
  expect(await heard()).toEqual([expect.stringMatching(/New EKS node image(?![^]*fixes)/)]);
});
