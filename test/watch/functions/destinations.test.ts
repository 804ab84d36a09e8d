import { HOUR, MINUTE, SECOND } from '../../../lib/model/time';
import { closeSandboxes } from '../../sandbox';
import { testAlert } from '../delivery/receiver';
import { quietDeployment } from './fleets';

afterEach(closeSandboxes);

const TEAMS = { name: 'team', type: 'teams', parameter: '/teams' };
const HOOK = { name: 'hook', type: 'webhook', secret: 'hook/url', signingParameter: '/hook/signing' };
const MAIL = { name: 'mail', type: 'email', address: 'team@example.com' };
const also = (route) => ({ ...route, continue: true });

function enqueue(sandbox, route, count) {
  for (let i = 0; i < count; i++) {
    const Message = JSON.stringify({ ...testAlert, id: `${route}-${i}`, route });
    sandbox.sns.fanOut({ TopicArn: sandbox.outputs.AlertsTopicArn, Message });
  }
}

test('without Slack, alerts and alarms reach each kind once, and no failure shows a URL or a secret', async () => {
  const { sandbox, fallBehind } = await quietDeployment({ routes: [also(HOOK), also(MAIL), TEAMS] });
  const { teams, webhooks } = sandbox;
  const mails = () => sandbox.emails.filter(({ to }) => to === MAIL.address);
  expect([teams.take().length, webhooks.take().length, mails().length]).toEqual([1, 1, 1]);

  fallBehind('web');
  webhooks.fail(401, { times: 1 }, webhooks.stored('hook').join(' '));
  webhooks.hang({ times: 1 });
  teams.fail(500, { times: 1 }, teams.url('team'));
  await sandbox.scan();
  await sandbox.advance(5 * MINUTE, { schedules: false });
  expect(teams.take()).toMatchObject([{ text: expect.stringContaining('prod / web') }]);
  expect(webhooks.take().map(({ body }) => body)).toEqual(
    sandbox.sns.published.map(({ Message }) => Message).filter((body) => /"route":"hook".*"nodegroup\/web"/.test(body)),
  );
  expect(mails()[1]).toMatchObject({
    subject: expect.stringMatching(/^patchwatch: /),
    body: expect.stringMatching(/^[^{].*prod \/ web/s),
  });

  sandbox.storeWebhook('hook', undefined, 'whsec_s3cr3tT0ken0');
  enqueue(sandbox, 'hook', 1);
  await sandbox.advance(10 * MINUTE, { schedules: false });
  expect(sandbox.deadLetters).toHaveLength(1);
  expect(teams.take()).toMatchObject([{ text: expect.stringContaining('DeliveriesDead') }]);
  expect(mails().slice(2)).toMatchObject([{ body: expect.stringContaining('DeliveriesDead') }]);

  sandbox.storeWebhook('hook');
  await sandbox.redrive();
  expect(webhooks.take()).toMatchObject([{ id: 'hook-0' }]);

  teams.revoke('team');
  webhooks.revoke('hook');
  fallBehind('batch');
  await sandbox.scan();
  expect(sandbox.deadLetters).toHaveLength(2);
  expect([sandbox.slack.posts, teams.failedRuns, sandbox.iam.denied]).toEqual([[], [], []]);
  const seen = [sandbox.logs, sandbox.deadLetters, sandbox.emails, sandbox.outputs, await sandbox.items()];
  expect(JSON.stringify(seen)).not.toContain('s3cr3tT0ken');
});

test('dozens of messages for two routes that hang delay no other, and all arrive once when those recover', async () => {
  const match = { cluster: 'none' };
  const routes = [HOOK, TEAMS].map((route) => ({ ...route, match }));
  const { sandbox } = await quietDeployment({ routes });
  const { slack, teams, webhooks } = sandbox;
  sandbox.chaos.overlap = true;
  for (const double of [teams, webhooks]) {
    double.take();
    double.hang();
  }
  enqueue(sandbox, 'hook', 12);
  enqueue(sandbox, 'team', 30);
  enqueue(sandbox, 'default', 1);
  const began = sandbox.now;
  await sandbox.settle();
  // One time-out each. Trying every message would take seven minutes.
  expect(slack.take()[0].at - began).toBeLessThan(25 * SECOND);

  await sandbox.advance(MINUTE, { schedules: false });
  for (const double of [teams, webhooks]) double.recover();
  await sandbox.advance(HOUR / 4, { schedules: false });
  expect([teams.take().length, webhooks.take().length]).toEqual([30, 12]);
  expect([sandbox.deadLetters, teams.failedRuns]).toEqual([[], []]);
});
