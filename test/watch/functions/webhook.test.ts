import { HOUR, MINUTE, SECOND } from '../../../lib/model/time';
import { closeSandboxes } from '../../sandbox';
import { PAYMENTS, quietDeployment } from './fleets';

afterEach(closeSandboxes);

const twoRoutes = { slack: { routes: [PAYMENTS] } };
const logged = (sandbox) => JSON.stringify(sandbox.logs);

test('N3: a 429 is left alone for its Retry-After', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  fallBehind('web');
  sandbox.slack.fail(429, { times: 1, retryAfter: 120 });
  await sandbox.scan();
  await sandbox.advance(5 * MINUTE);
  const [refused, accepted] = sandbox.slack.posts.slice(-2);
  expect([refused.status, alerts().length]).toEqual([429, 1]);
  expect(accepted.at - refused.at).toBeGreaterThanOrEqual(120 * SECOND);
});

test.each([
  ['5xx', (slack) => slack.fail(503, { route: 'payments' })],
  ['time-out', (slack) => slack.hang({ route: 'payments' })],
])('a %s that lasts hours holds up only its own message, which then arrives once', async (_, breakSlack) => {
  const { sandbox, fallBehind, alerts } = await quietDeployment(twoRoutes);
  fallBehind('web');
  fallBehind('cards', { team: 'payments' });
  breakSlack(sandbox.slack);
  await sandbox.scan();
  await sandbox.advance(2 * HOUR, { schedules: false });
  expect(alerts()).toMatchObject([{ route: 'default' }]);
  sandbox.slack.recover();
  await sandbox.advance(20 * MINUTE, { schedules: false });
  expect(alerts()).toMatchObject([{ route: 'payments' }]);
});

test.each([
  ['a revoked webhook', (sandbox) => sandbox.slack.revoke(), '404 no_service'],
  ['an archived channel', (sandbox) => sandbox.slack.archive(), '410 channel_is_archived'],
  [
    'a value that is no webhook',
    (sandbox) => sandbox.storeWebhook('default', 'xoxb-s3cr3tT0ken'),
    'not an incoming-webhook URL',
  ],
])(
  '%s is dead-lettered, logged and e-mailed, blocks no other route, and can be redriven',
  async (_, breakIt, cause) => {
    const { sandbox, fallBehind, alerts } = await quietDeployment(twoRoutes);
    fallBehind('web');
    fallBehind('cards', { team: 'payments' });
    breakIt(sandbox);
    await sandbox.scan();
    await sandbox.advance(HOUR);
    expect(alerts()).toMatchObject([{ route: 'payments' }]);
    expect(JSON.stringify(sandbox.deadLetters).match(/schemaVersion|AlarmName/g)).toEqual(['schemaVersion']);
    expect(JSON.stringify(sandbox.emails)).toContain('DeliveriesDead');
    expect(sandbox.emails).toHaveLength(1);
    expect(logged(sandbox)).toMatch(new RegExp(`Dead-lettered[^}]*messageId[^}]*${cause}`));
    expect(logged(sandbox)).not.toContain('s3cr3tT0ken');

    sandbox.slack.recover();
    sandbox.storeWebhook();
    await sandbox.redrive();
    expect(alerts()).toMatchObject([{ route: 'default', text: expect.stringContaining('prod / web') }]);
  },
);

test('a webhook rotated with quotes and a newline is used for the next message', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  sandbox.jump(MINUTE);
  sandbox.slack.revoke();
  sandbox.storeWebhook('default', ` "${sandbox.slack.url()}"\n`);
  fallBehind('web');
  await sandbox.scan();
  expect(alerts()).toHaveLength(1);
});

test('a queued message that is no alert is kept, and the rest of its batch is posted', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  sandbox.sns.fanOut({ TopicArn: sandbox.outputs.AlertsTopicArn, Message: 'not JSON' });
  fallBehind('web');
  await sandbox.scan();
  expect(alerts()).toHaveLength(1);
  expect(JSON.stringify(sandbox.deadLetters)).toContain('not JSON');
});
