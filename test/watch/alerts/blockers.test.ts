import { withDefaults } from '../../../lib/config/config';
import { HOUR } from '../../../lib/model/time';
import { decideScan } from '../../../lib/watch/alerts/scan';
import { renderAlert } from '../../../lib/watch/delivery/slack/render';
import { SAMPLE_DATE } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
import { NEWEST } from '../../scan/harness';
import { REFUSED, STANDARD, startLaunching, TEMPLATE } from '../../scan/launch/world';

/** Real scans of one group, each decided as the comparator does and put into Slack's words. */
async function watch(fields = {}) {
  const world = await startLaunching(fields);
  let [state, now] = [undefined, SAMPLE_DATE];
  async function next({ hours = 6, settings = {} } = {}) {
    now = new Date(now.getTime() + hours * HOUR);
    const context = { config: withDefaults(settings), account: world.account.id, now, noticesFor: () => [] };
    const decision = decideScan(state, await world.scan({ now, settings }), { ...context, amiTopic: 'off' });
    state = JSON.parse(JSON.stringify(decision.state));
    return decision.alerts
      .flatMap((alert) => [
        alert.title,
        ...renderAlert(alert)
          .blocks.slice(1)
          .map((block) => block.text?.text ?? ''),
      ])
      .join('\n');
  }
  return { ...world, next };
}

const ABOVE_COMMAND = /⛔ An update will fail: eu-west-1b has no free IP address.*update-nodegroup-version/s;
const times = (text, part) => text.split(part).length - 1;

test('a message tells of a blocker once, above the first command, and counts it as shown', async () => {
  const { cluster, free, next } = await watch();
  cluster.version = '1.37';
  free('subnet-b', 0);
  const text = await next();
  expect(text).toContain('1 node group overdue, 1 update blocked');
  expect(text.indexOf('⛔')).toBeLessThan(text.indexOf('update-nodegroup-version'));
  expect([times(text, 'no free IP'), times(text, 'Free up addresses in'), times(text, 'more finding')]).toEqual([
    1, 1, 0,
  ]);
});

test('a blocker that was announced earlier stands above a later command, unless it is snoozed', async () => {
  const { free, next } = await watch({ releaseVersion: '1.35.6-20260625' });
  free('subnet-b', 0);
  const first = await next();
  expect([times(first, 'no free IP'), times(first, 'Free up addresses in')]).toEqual([1, 1]);
  const policy = { warnAfterDays: 1 };
  expect(await next({ settings: { policy } })).toMatch(ABOVE_COMMAND);
  expect(await next({ settings: { policy }, hours: 7 * 24 })).toMatch(ABOVE_COMMAND);
  const snoozes = [{ match: { check: 'update-blocked' }, until: '2026-09-01', reason: 'Known' }];
  expect(await next({ settings: { policy, snoozes }, hours: 7 * 24 })).not.toContain('⛔');
});

test('a deleted template gets its advice once, and no update command', async () => {
  const { region, next } = await watch({ launchTemplate: TEMPLATE });
  region.launchTemplates.set(TEMPLATE.id, {});
  const text = await next();
  expect([times(text, 'is deleted'), times(text, 'a new group'), times(text, 'aws eks')]).toEqual([1, 1, 0]);
});

test('a shortage that comes and goes is posted once, and ends when two scans find room', async () => {
  const { free, next } = await watch();
  await next();
  const posts = [];
  for (const count of [0, 3, 0, 50, 0, 50, 50]) {
    free('subnet-b', count);
    posts.push((await next()).split('\n')[0]);
  }
  expect(posts).toEqual(['1 update blocked', '', '', '', '', '', '1 fixed']);
});

test('a finding outlasts the loss of a read that it rests on, and ends at once with the update', async () => {
  const { group, region, server, next } = await watch({ labels: REFUSED });
  region.quotas.set(STANDARD, 8);
  await next();
  server.hooks.push(deny({ action: 'servicequotas:*' }));
  expect(await next()).toBe('');
  group.labels = {};
  expect([await next(), await next()]).toEqual(['', '']);
  expect(await next({ hours: 7 * 24 })).toMatch(/⛔ As last seen, an update will fail.*quota/);
  group.releaseVersion = NEWEST;
  expect(await next()).toMatch(/^1 patched, 1 fixed/);
});

test('a finding opens and ends without a read that it does not rest on', async () => {
  const { group, server, next } = await watch();
  server.hooks.push(deny({ action: 'servicequotas:*' }), deny({ action: 'ec2:DescribeSubnets' }));
  await next();
  group.labels = REFUSED;
  expect(await next()).toMatch(/^1 update blocked/);
  group.labels = {};
  expect(await next()).toMatch(/^1 fixed/);
});
