import { DynamoDBClient, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { HOUR, MINUTE } from '../../../lib/model/time';
import items from '../../data/table-v1/items.json';
import messages from '../../data/table-v1/messages.json';
import { closeSandboxes, healthDetail } from '../../sandbox';
import { NEWEST, quietDeployment } from './fleets';

afterEach(closeSandboxes);

const queue = (sandbox, message) =>
  sandbox.sns.fanOut({ TopicArn: sandbox.outputs.AlertsTopicArn, Message: JSON.stringify(message) });

test('a table of format version 1 opens whole: nothing repeats, the outbox is sent and open findings resolve', async () => {
  const { sandbox, fallBehind, alerts } = await quietDeployment();
  const client = new DynamoDBClient({ endpoint: sandbox.server.url });
  for (const { gzip, ...item } of items) {
    const Item = { ...item, ...(gzip && { gzip: { B: Buffer.from(gzip.B, 'base64') } }) };
    await client.send(new PutItemCommand({ TableName: sandbox.outputs.TableName, Item }));
  }
  client.destroy();
  const web = fallBehind('web');
  fallBehind('api');
  fallBehind('batch');

  sandbox.jump(10 * MINUTE);
  for (const message of messages) queue(sandbox, message);
  await sandbox.tick();
  await sandbox.scan();
  await sandbox.healthEvent('eu-west-1', healthDetail());
  expect(alerts()).toMatchObject([{ text: expect.stringMatching(/1 node group overdue.*prod \/ batch/s) }]);

  web.releaseVersion = NEWEST;
  await sandbox.advance(6 * HOUR);
  expect(alerts()).toMatchObject([{ text: expect.stringMatching(/prod \/ web.*patched/) }]);
});

test('messages of schema version 1 that were still queued are posted', async () => {
  const { sandbox, alerts } = await quietDeployment();
  for (const message of messages) queue(sandbox, { ...message, id: `queued-${message.id}` });
  await sandbox.advance(MINUTE);
  expect(
    alerts()
      .map(({ text }) => /\*(.*?)\*/.exec(text)[1])
      .sort(),
  ).toEqual(messages.map(({ title }) => title).sort());
  expect(messages.map(({ kind }) => kind).sort()).toEqual(['changes', 'digest', 'health', 'release']);
});
