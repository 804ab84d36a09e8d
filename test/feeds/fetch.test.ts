import { pipeline, Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import * as z from 'zod';
import { fetchJson } from '../../lib/feeds/fetch';
import { drip, flood } from '../sandbox/account/faults';
import { listen } from '../sandbox/server';

afterEach(() => jest.restoreAllMocks());

async function read(chunks, headers = {}) {
  const { url, close } = await listen((_, response) => {
    pipeline(Readable.from(chunks), response.writeHead(200, headers), () => {});
  });
  return fetchJson(url, z.object({})).finally(close);
}

test('a feed that never ends is refused at its size limit, packed or not', async () => {
  const tooLarge = { ok: false, reason: "the feed's answer is larger than 8 MB" };
  expect(await read(flood())).toMatchObject(tooLarge);
  expect(await read([gzipSync(Buffer.alloc(9 * 2 ** 20))], { 'content-encoding': 'gzip' })).toMatchObject(tooLarge);
});

test("the time-out covers a feed's body", async () => {
  const short = AbortSignal.timeout(300);
  jest.spyOn(AbortSignal, 'timeout').mockReturnValue(short);
  expect(await read(drip())).toMatchObject({ ok: false, reason: 'the feed timed out' });
});
