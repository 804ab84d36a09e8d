import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { cacheFolder } from '../../lib/cli/feeds';
import { entryName } from '../../lib/feeds/cache';
import { OFFLINE_CODE } from '../../lib/feeds/feed';
import { folderCache } from '../../lib/feeds/folder-cache';
import { openFeeds } from '../../lib/feeds/reader';
import { HOUR } from '../../lib/model/time';
import { folderWith } from '../cli/run';
import { stayOnLoopback, withFeedsOn } from '../sandbox/env';
import { listen } from '../sandbox/server';

let server, answer, asked, folder, feed;
beforeAll(async () => {
  server = await listen((_, response) => (asked++, response.writeHead(answer.status ?? 200).end(answer.body)));
});
afterAll(() => server.close());
beforeEach(() => {
  [answer, asked, folder] = [{ body: '1' }, 0, folderWith()];
  feed = { url: `${server.url}/?token=secret`, load: async (get) => JSON.parse(await get(feed.url)) };
});
afterEach(() => stayOnLoopback());

const open = (options = {}) => withFeedsOn(() => openFeeds({ cache: folderCache(folder), ...options }));
const read = (options?, more?) => open(options).read({ ...feed, ...more });
const entry = () => join(folder, entryName(feed));
const edited = (bytes, change) => gzipSync(JSON.stringify({ ...JSON.parse(gunzipSync(bytes).toString()), ...change }));
function age(ms) {
  const readAt = new Date(Date.now() - ms).toISOString();
  writeFileSync(entry(), edited(readFileSync(entry()), { readAt }));
  return readAt;
}

test('a fresh copy costs no request, proves nothing offline, and holds no URL', async () => {
  const first = await read();
  expect([await read(), asked]).toEqual([first, 1]);
  expect(await read({ offline: true })).toMatchObject({ ...first, stale: { code: OFFLINE_CODE } });
  expect(entry() + gunzipSync(readFileSync(entry()))).not.toContain('secret');
});

test('a run asks once, whatever the answer, and families share no copy', async () => {
  answer = { status: 500 };
  const reader = open();
  await Promise.all([reader.read(feed), reader.read({ ...feed })]);
  expect([await reader.read(feed), asked]).toMatchObject([{ ok: false }, 1]);
  answer = { body: '2' };
  expect(await reader.read({ ...feed, source: 'other' })).toMatchObject({ value: 2 });
});

test.each([HOUR, -HOUR])('a copy that is %i ms old is refreshed, and lent to the loader', async (ms) => {
  await read();
  age(ms);
  expect(await read({}, { load: async (_, earlier) => earlier + 1 })).toMatchObject({ value: 2 });
  expect(await read()).toMatchObject({ value: 2 });
});

test('refresh passes over a fresh copy, unless its feed says how long it serves', async () => {
  await read();
  answer.body = '2';
  expect(await read({ refresh: true }, { freshFor: () => HOUR })).toMatchObject({ value: 1 });
  expect(await read({ refresh: true })).toMatchObject({ value: 2 });
});

test.each([
  [{ status: 503 }, {}, 'the feed answered HTTP 503'],
  [{ body: '<html>secret' }, {}, "the feed's answer is not understood"],
  [{}, { offline: true }, 'the feeds are switched off by feeds.offline'],
  [{}, { offline: '--offline' }, 'the feeds are switched off by --offline'],
])('with %j and %j the old copy stands in, and is kept', async (next, options, reason) => {
  await read();
  const [readAt, bytes] = [age(HOUR), readFileSync(entry())];
  answer = next;
  expect(await read(options)).toMatchObject({ ok: true, value: 1, readAt, stale: { reason } });
  expect(readFileSync(entry())).toEqual(bytes);
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, -4)],
  ['changed by a bit', (bytes) => bytes.map((byte, i) => (i === bytes.length - 6 ? byte ^ 1 : byte))],
  ['other JSON', () => gzipSync('null')],
  ['of a later version', (bytes) => edited(bytes, { version: 99 })],
  ["another feed's", (bytes) => edited(bytes, { name: 'other' })],
  ['undated', (bytes) => edited(bytes, { readAt: 'soon' })],
])('an entry that is %s is a miss', async (_, damage) => {
  await read();
  writeFileSync(entry(), damage(readFileSync(entry())));
  expect(await read({ offline: true })).toMatchObject({ ok: false, code: OFFLINE_CODE });
  expect([await read(), asked]).toMatchObject([{ value: 1 }, 2]);
});

test.each([
  ...['1', 'true', 'yes'].map((value) => [value, 0]),
  ...['', ' ', '0', 'false', 'Off'].map((value) => [value, 1]),
])('PATCHWATCH_OFFLINE=%j makes %i requests', async (value, requests) => {
  process.env.PATCHWATCH_OFFLINE = value;
  await openFeeds().read(feed);
  expect(asked).toBe(requests);
});

test('a cache that cannot be used costs only speed', async () => {
  folder = join(folderWith({ file: '' }), 'file');
  expect([await read(), await read(), asked]).toMatchObject([{ value: 1 }, { value: 1 }, 2]);
});

test('runs at once leave one whole entry', async () => {
  await Promise.all([read(), read(), read()]);
  expect(readdirSync(folder)).toEqual([entryName(feed)]);
  expect(await read({ offline: true })).toMatchObject({ value: 1 });
});

test('a full cache drops its oldest entry, and no file that is not its own', async () => {
  const names = Array.from({ length: 500 }, (_, i) => entryName({ url: String(i) }));
  folder = folderWith(Object.fromEntries([...names, 'notes'].map((name) => [name, ''])));
  for (const name of [names[7], 'notes']) utimesSync(join(folder, name), 0, 0);
  await read();
  expect(readdirSync(folder).sort()).toEqual([...names.toSpliced(7, 1), 'notes', entryName(feed)].sort());
});

test.each([
  ['/var/cache', '/var/cache'],
  ['', join(homedir(), '.cache')],
  ['relative', join(homedir(), '.cache')],
])('XDG_CACHE_HOME=%j puts the cache under the right folder', (value, base) => {
  process.env.XDG_CACHE_HOME = value;
  expect(cacheFolder()).toBe(join(base, 'patchwatch/feeds'));
});
