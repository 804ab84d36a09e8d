import { randomBytes } from 'node:crypto';
import { PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { takeLease } from '../../../lib/watch/store/lease';
import { openStore } from '../../../lib/watch/store/outbox';
import { withEachTable } from './local-table';

let client, table, TableName;
withEachTable((fresh) => ({ client, table, TableName } = fresh));

const items = async () => (await client.send(new ScanCommand({ TableName }))).Items;

describe('the table', () => {
  test("holds a value past DynamoDB's item size, and leaves no part of it behind", async () => {
    const large = randomBytes(800_000).toString('base64');
    const revision = await table.write('key', large, undefined);
    expect(await table.read('key')).toEqual({ value: large, revision: { id: revision.id, parts: 2 } });
    expect(await table.write('key', large, undefined)).toBeUndefined();
    await table.write('key', 'small', revision);
    expect(await items()).toMatchObject([{ pk: { S: 'key' }, version: { N: '1' }, json: { S: '"small"' } }]);
  });

  test('refuses a write that is based on an outdated read', async () => {
    const first = await table.write('key', 1, undefined);
    await table.write('key', 2, first);
    expect(await table.write('key', 3, first)).toBeUndefined();
    expect((await table.read('key')).value).toBe(2);
  });

  test("names a later release's item instead of misreading it", async () => {
    await client.send(new PutItemCommand({ TableName, Item: { pk: { S: 'key' }, version: { N: '2' } } }));
    await expect(table.read('key')).rejects.toThrow('format version 2');
  });
});

describe('the outbox', () => {
  const once = (state) => ({ state: 'told', alerts: state ? [] : [{ id: 'a' }, { id: 'b' }] });

  test('keeps an alert that could not be published, and only that one, until a flush succeeds', async () => {
    const published = [];
    const publish = async ({ id }) => void published.push(id);
    const flaky = (alert) => (alert.id === 'a' ? Promise.reject(new Error('SNS is down')) : publish(alert));
    await expect(openStore(table, flaky, '1').update('scan', once)).rejects.toThrow('SNS is down');
    await openStore(table, publish, '1').flush('scan');
    await openStore(table, publish, '1').flush('scan');
    expect(published).toEqual(['b', 'a']);
  });

  test('lets overlapping writers each build on the one before', async () => {
    const store = openStore(table, async () => {}, '1');
    const count = () => store.update('scan', (state = 0) => ({ state: state + 1, alerts: [{ id: `n${state}` }] }));
    const decisions = await Promise.all([count(), count(), count(), count()]);
    expect(decisions.map(({ alerts }) => alerts[0].id).sort()).toEqual(['n0', 'n1', 'n2', 'n3']);
  });
});

describe('a lease', () => {
  test('goes to one of those who ask at once', async () => {
    const leases = await Promise.all([1, 2, 3].map(() => takeLease(table, 'key', 60_000)));
    expect(leases.map(({ status }) => status).sort()).toEqual(['ours', 'working', 'working']);
  });

  test('passes on when its time is up, unless the work was finished', async () => {
    await takeLease(table, 'key', -1);
    await (await takeLease(table, 'key', -1)).finish();
    expect((await takeLease(table, 'key', 1)).status).toBe('done');
  });
});
