import { MINUTE } from '../../../lib/model/time';
import { closeSandboxes, healthDetail } from '../../sandbox';
import { NEWEST, quietDeployment } from './fleets';

const settings = { routes: [{ name: 'pager', type: 'pagerduty', parameter: '/pager' }], accountName: 'acme' };
const QUIETLY = { schedules: false };

afterEach(closeSandboxes);

test('an alert that is too large for SNS opens every incident through an outage, and resolves each', async () => {
  const { sandbox, fallBehind } = await quietDeployment(settings);
  const { pagerduty } = sandbox;
  const groups = Array.from({ length: 130 }, (_, i) => fallBehind(`${i}-${'n'.repeat(58)}`));
  pagerduty.fail(503, { times: 2 });
  await sandbox.scan();
  await sandbox.advance(5 * MINUTE, QUIETLY);
  expect(sandbox.sns.published.filter(({ Message }) => Message.includes('"incidents"'))).toHaveLength(2);
  expect(pagerduty.open).toHaveLength(130);

  for (const group of groups.slice(1)) group.releaseVersion = NEWEST;
  await sandbox.scan();
  await sandbox.advance(5 * MINUTE, QUIETLY);
  expect(pagerduty.open).toMatchObject([{ summary: expect.stringContaining('prod nodegroup/0-n') }]);
  expect(pagerduty.incidents).toHaveLength(130);
  expect(pagerduty.posts.filter(({ status }) => status === 429)).toEqual([]);
  expect(sandbox.deadLetters).toEqual([]);
});

test('a notice, a test and an alarm each page and end, and a refused key shows in no log', async () => {
  const { sandbox } = await quietDeployment(settings);
  const { pagerduty } = sandbox;
  const open = () => pagerduty.open.map(({ summary }) => summary);

  await sandbox.healthEvent('eu-west-1', healthDetail());
  expect(open()).toEqual([expect.stringMatching(/^AWS Health: .*prod.* acme \(111122223333\)$/)]);
  await sandbox.healthEvent('eu-west-1', healthDetail({ statusCode: 'closed', lastUpdatedTime: '2026-07-01' }));

  const first = sandbox.sns.published.find(({ TopicArn }) => TopicArn === sandbox.outputs.AlertsTopicArn);
  const test = { ...JSON.parse(first.Message), id: 'test', source: 'doctor', kind: 'test' };
  sandbox.sns.publish('user', { ...first, Message: JSON.stringify(test) });
  await sandbox.advance(MINUTE);
  expect(open()).toEqual([expect.stringContaining('A test from patchwatch doctor')]);
  await sandbox.advance(20 * MINUTE);
  expect(open()).toEqual([]);

  pagerduty.revoke('pager');
  await sandbox.healthEvent('eu-west-1', healthDetail({ version: '1.34' }));
  expect(sandbox.deadLetters).toHaveLength(1);
  expect(JSON.stringify([sandbox.logs, sandbox.deadLetters, sandbox.items()])).not.toContain('s3cr3tT0ken');
  sandbox.storeWebhook('pager');
  await sandbox.advance(10 * MINUTE, QUIETLY);
  expect(open()).toEqual([expect.stringContaining('patchwatch needs attention in acme')]);
  await sandbox.redrive();
  await sandbox.advance(15 * MINUTE, QUIETLY);
  expect(open()).toEqual([expect.stringMatching(/^AWS Health: Kubernetes 1.34/)]);
});
