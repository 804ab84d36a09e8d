import { HOUR } from '../../../lib/model/time';
import { folderWith, runCli } from '../../cli/run';
import { closeSandboxes } from '../../sandbox';
import { deny } from '../../sandbox/account/faults';
import { serveFlawFeeds } from '../../sandbox/flaw-feeds';
import { quietDeployment } from './fleets';

let feeds;
beforeAll(async () => (feeds = await serveFlawFeeds()));
afterAll(() => Promise.all([closeSandboxes(), feeds.close()]));

test('the bucket caches the feeds beside the record, and a failed feed or cache fails nothing', async () => {
  feeds.kernelFlaw('CVE-2026-0001', '20260505').exploit('CVE-2026-0001');
  const { sandbox } = await quietDeployment({ checks: ['ami-vulnerable'] }, { feeds });
  const cli = (...args) => runCli(args, { endpoint: sandbox.server.url, now: sandbox.now });
  const logged = (text) => sandbox.logs.filter(({ line }) => line.includes(text)).map(({ line }) => JSON.parse(line));

  expect(feeds.requests.splice(0)).toContain('knownExploited');
  await sandbox.lambda.runtime.recycle();
  await sandbox.scan();
  expect([feeds.requests, sandbox.iam.denied, logged('Could not')]).toEqual([[], [], []]);

  feeds.broken.knownExploited = 503;
  sandbox.server.hooks.push(deny({ action: 's3:PutObject', when: (_, { url }) => url.pathname.includes('/feeds/') }));
  sandbox.jump(3 * HOUR);
  await sandbox.scan();
  expect(logged('Could not')).toMatchObject([
    { message: 'Could not write the cache of the feeds' },
    { feed: 'knownExploited', reason: 'the feed answered HTTP 503', copyOf: expect.any(String) },
  ]);

  const copy = folderWith(Object.fromEntries([...sandbox.record].map(([key, { body }]) => [key, body])));
  const [doctor, ...histories] = await Promise.all([
    cli('doctor'),
    cli('history', '--format', 'json'),
    cli('history', copy, '--format', 'json'),
  ]);
  expect(doctor).toMatchObject({ code: 0, stdout: expect.stringMatching(/WARNING +feeds knownExploited/) });
  for (const { stdout } of histories) expect(JSON.parse(stdout)).toMatchObject({ scans: { count: 3 }, unchecked: [] });
});
