import { randomBytes } from 'node:crypto';
import { PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import {
  addSnooze,
  MOST_SNOOZES,
  readSnoozes,
  removeSnoozes,
  UnreadableSnoozes,
} from '../../../lib/watch/store/snoozes';
import { openTable } from '../../../lib/watch/store/table';
import { withEachTable } from './local-table';

let client, table, TableName;
withEachTable((fresh) => ({ client, table, TableName } = fresh));

const NOW = new Date('2026-07-20T12:00:00Z');
const snooze = (id, fields = {}) => ({
  id,
  match: { cluster: 'prod' },
  until: '2026-08-01',
  reason: 'Freeze',
  by: 'arn:aws:sts::111122223333:assumed-role/Ops/ana',
  addedAt: NOW.toISOString(),
  ...fields,
});
const ids = async (now = NOW) => (await readSnoozes(table, now)).map(({ id }) => id).sort();
const items = async () => (await client.send(new ScanCommand({ TableName }))).Items;
const holding = (value) => ({ json: { S: JSON.stringify(value) } });

test('people who add and remove at once lose nothing', async () => {
  for (const id of ['x', 'y']) await addSnooze(table, snooze(id), NOW);
  await Promise.all([
    ...[...'abcdef'].map((id) => addSnooze(table, snooze(id), NOW)),
    ...[...'xy'].map((id) => removeSnoozes(table, [id], NOW)),
  ]);
  expect(await ids()).toEqual([...'abcdef']);
});

test('a write that landed but was taken for lost neither doubles a snooze nor fails its removal', async () => {
  const doubting = () => {
    let writes = 0;
    return { ...table, write: (...args) => table.write(...args).then((revision) => (writes++ ? revision : undefined)) };
  };
  await addSnooze(doubting(), snooze('a'), NOW);
  expect(await ids()).toEqual(['a']);
  expect(await removeSnoozes(doubting(), ['a'], NOW)).toEqual([snooze('a')]);
});

test('a snooze ends as its day begins, and the next write drops it', async () => {
  await addSnooze(table, snooze('ended'), NOW);
  const day = new Date('2026-08-01T00:00:00Z');
  expect([await ids(new Date(day - 1)), await ids(day)]).toEqual([['ended'], []]);
  await addSnooze(table, snooze('b', { until: '2026-09-01' }), day);
  expect(await ids()).toEqual(['b']);
});

test('one unknown id removes nothing', async () => {
  await addSnooze(table, snooze('a'), NOW);
  await expect(removeSnoozes(table, ['a', 'b'], NOW)).rejects.toThrow('the id b, so nothing was removed');
  expect(await ids()).toEqual(['a']);
});

test('a change keeps the fields that a later release added', async () => {
  await addSnooze(table, snooze('a', { ticket: 'OPS-1' }), NOW);
  await addSnooze(table, snooze('b'), NOW);
  expect((await readSnoozes(table, NOW))[0].ticket).toBe('OPS-1');
});

test('too many are refused, and so is more than one item can hold', async () => {
  const noise = (bytes) => ({ reason: randomBytes(bytes).toString('base64') });
  await addSnooze(table, snooze('a', noise(220_000)), NOW);
  await expect(addSnooze(table, snooze('b', noise(10_000)), NOW)).rejects.toThrow('300 KB');
  expect(await items()).toHaveLength(1);

  const snoozes = Array.from({ length: MOST_SNOOZES }, (_, index) => snooze(String(index)));
  await table.write('snoozes', { version: 1, snoozes }, (await table.read('snoozes')).revision);
  await expect(addSnooze(table, snooze('b'), NOW)).rejects.toThrow('at most 200 snoozes');
});

test.each([
  ['a later version', holding({ version: 2, snoozes: [] }), 'format version 2'],
  ['a later version of the table', { ...holding({}), version: { N: '99' } }, 'format version 99'],
  ['broken JSON', { json: { S: '{' } }, 'damaged'],
  ['broken gzip', { gzip: { B: Buffer.from('no gzip') } }, 'damaged'],
  ['no value', {}, 'damaged'],
  ['null', holding(null), 'damaged'],
  ...[
    { match: {} },
    { match: { tags: {} } },
    { match: { cluster: 'a', pool: 'b' } },
    { match: { cluster: 1 } },
    { until: 'never' },
  ].map((fields) => [JSON.stringify(fields), holding({ version: 1, snoozes: [snooze('a', fields)] }), 'damaged']),
])('an item with %s is neither used nor overwritten', async (_, fields, says) => {
  const Item = { pk: { S: 'snoozes' }, version: { N: '1' }, revision: { S: 'r' }, ...fields };
  await client.send(new PutItemCommand({ TableName, Item }));
  const before = await items();
  await expect(readSnoozes(table, NOW)).rejects.toBeInstanceOf(UnreadableSnoozes);
  await expect(addSnooze(table, snooze('b'), NOW)).rejects.toThrow(says);
  await expect(removeSnoozes(table, ['a'], NOW)).rejects.toThrow(says);
  expect(await items()).toEqual(before);
});

test('a table that cannot be reached is not taken for a damaged item', async () => {
  await expect(readSnoozes(openTable('absent'), NOW)).rejects.toMatchObject({ name: 'ResourceNotFoundException' });
});
