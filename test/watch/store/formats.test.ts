import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { withDefaults } from '../../../lib/config/config';
import { decodeScan } from '../../../lib/history/record/decode';
import { openStore } from '../../../lib/watch/store/outbox';
import { encodeScan, savedScanOf } from '../../../lib/watch/store/record-format';
import itemsV1 from '../../data/table-v1/items.json';
import itemsV2 from '../../data/table-v2/items.json';
import { ACCOUNT, group, OTHER, overdue, START, THIRD, timeline } from '../alerts/timeline';
import { withEachTable } from './local-table';

let local;
withEachTable((opened) => (local = opened));

/** A deployment on these items, whose state goes through the table between its scans. */
async function deployedOn(items, settings) {
  const { client, TableName, table } = local;
  for (const { gzip, ...item } of items) {
    const Item = { ...item, ...(gzip && { gzip: { B: Buffer.from(gzip.B, 'base64') } }) };
    await client.send(new PutItemCommand({ TableName, Item }));
  }
  const published = [];
  const store = openStore(table, async ({ title }) => void published.push(title), ACCOUNT);
  const line = Object.assign(timeline(settings), { now: START });
  const heard = async (fleet, hours = 6) => {
    line.state = await store.read('scan');
    const news = line.heard(fleet, { hours });
    await store.update('scan', () => ({ state: line.state, alerts: [] }));
    return news;
  };
  return { line, store, published, heard };
}

const versionOf = async (key) =>
  (await local.client.send(new GetItemCommand({ TableName: local.TableName, Key: { pk: { S: key } } }))).Item.version.N;
const critical = (name, fields = {}) => group(name, { 'ami-behind': 'critical' }, fields);
const patched = (name, fields = {}) => group(name, {}, { current: 'new', ...fields });

describe('a table of version 1', () => {
  const ours = ['web', 'api', 'batch'].map((name) => critical(name));

  test.each([true, false])(
    'repeats and loses nothing as accounts go on and off (a scan first: %s)',
    async (scanFirst) => {
      const { line, heard, published } = await deployedOn(itemsV1, {});
      if (scanFirst) expect(await heard(ours)).toEqual([]);
      line.settings = { accounts: [ACCOUNT, OTHER] };
      const both = [...ours, overdue('web', { account: OTHER })];
      expect([await heard(both), await heard(both, 49)]).toEqual([['default: opened 4 web'], []]);
      line.settings = {};
      expect([await heard(ours), await heard(ours, 49)]).toEqual([['default: unwatched 4 web'], []]);
      expect(await heard([patched('web'), ...ours.slice(1)])).toEqual(['default: patched 1 web']);
      expect(published).toEqual(['1 node group overdue']);
    },
  );

  test('is migrated by the write that empties its outbox, and only its scan changes version', async () => {
    const { store } = await deployedOn(itemsV1, {});
    const before = await store.read('scan');
    await store.flush('scan');
    expect(Object.keys(before.clusterTags)).toEqual([`${ACCOUNT}/eu-west-1/prod`]);
    expect(await store.read('scan')).toEqual(before);
    await store.update('releases', (state) => ({ state: { ...state, known: [] }, alerts: [] }));
    expect([await versionOf('scan'), await versionOf('releases')]).toEqual(['2', '1']);
  });
});

test('a table of version 2 opens whole', async () => {
  const routes = [{ name: 'copy', type: 'teams', parameter: '/copy', continue: true }];
  const { heard } = await deployedOn(itemsV2, { accounts: [ACCOUNT, OTHER, THIRD], routes });
  expect(await heard([critical('web'), patched('web', { account: OTHER })])).toEqual(
    ['copy', 'default'].flatMap((route) => [`${route}: patched 4 web`, `${route}: regained 7 *`]),
  );
});

test.each([1, 2])('a saved scan of version %i opens with its accounts, and is saved again as it was', (version) => {
  const bytes = readFileSync(join(__dirname, `../../data/record-v${version}/2026-07-20T12-00-00.000Z.json.gz`));
  const opened = decodeScan(bytes);
  expect(opened.listed).toContain(`${ACCOUNT}/eu-west-1/prod/nodegroup`);
  const [written, again] = [bytes, encodeScan(savedScanOf(opened, withDefaults(), START, []))].map((zipped) =>
    JSON.parse(gunzipSync(zipped).toString()),
  );
  expect([again.recordVersion, again.listed, again.report]).toEqual([version, written.listed, written.report]);
});
