import { pipeline, Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { openRequests } from '../../lib/feeds/requests';
import { drip, flood } from '../sandbox/account/faults';
import { listen } from '../sandbox/server';

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map(({ close }) => close())));

async function serve(listener) {
  servers.push(await listen(listener));
  return servers.at(-1).url;
}
const outcome = (request) => request.then(String, ({ failure }) => `${failure.kind}: ${failure.reason}`);
const ask = async (answer, limits?, signal?) =>
  outcome(openRequests(signal)('a')(`${await serve((_, response) => answer(response))}/?token=secret`, limits));
const stream = (chunks, headers?) => (response) =>
  pipeline(Readable.from(chunks), response.writeHead(200, headers), () => {});

test('a redirect is followed, with a user agent', async () => {
  const url = await serve(({ url, headers }, response) =>
    url === '/' ? response.writeHead(302, { location: '/moved' }).end() : response.end(headers['user-agent']),
  );
  expect(await outcome(openRequests()('a')(url))).toBe('eks-patchwatch');
});

test.each([
  ['never ends', stream(flood())],
  ['unpacks to too much', stream([gzipSync(Buffer.alloc(2 ** 21))], { 'content-encoding': 'gzip' })],
  ['announces too much', (response) => response.writeHead(200, { 'content-length': 2 ** 21 }).flushHeaders()],
])('an answer that %s is refused', async (_, answer) => {
  expect(await ask(answer, { megabytes: 1 })).toBe("other: the feed's answer is larger than 1 MB");
});

test.each([{ 'content-length': 100 }, { 'content-length': 100, connection: 'close' }, {}])(
  'an answer with %j that is cut short is a failure',
  async (headers) => {
    const cut = (response) => response.writeHead(200, headers).write('half', () => response.socket.end());
    expect(await ask(cut)).toBe("transient: the feed's answer was cut short");
  },
);

test.each([
  [404, {}, 'secret', 'absent: the feed answered HTTP 404'],
  [403, {}, 'secret', 'transient: the feed answered HTTP 403'],
  [206, {}, 'part', "transient: the feed's answer was cut short"],
  [429, {}, '', 'throttled: the feed answered HTTP 429 (rate limited)'],
  [403, { 'x-ratelimit-remaining': '0' }, '', 'throttled: the feed answered HTTP 403 (rate limited)'],
  [403, {}, 'a secondary rate limit', 'throttled: the feed answered HTTP 403 (rate limited)'],
])('HTTP %i with %j and %j has a fixed reason', async (status, headers, body, reason) => {
  expect(await ask((response) => response.writeHead(status, headers).end(body))).toBe(reason);
});

test("the time-out and the run's signal both cover the body", async () => {
  expect(await ask(stream(drip()), { seconds: 0.1 })).toBe('transient: the feed timed out');
  expect(await ask(stream(drip()), {}, AbortSignal.timeout(50))).toMatch(/^stopped/);
});

test('a URL that a feed names must be one of the web', async () => {
  expect(await outcome(openRequests()('a')('data:,text'))).toBe("other: the feed's answer is not understood");
});

test.each([
  ['rate limit', (response) => response.writeHead(429).end(), {}],
  ['time-out', () => {}, { seconds: 0.2 }],
])('after a %s a family sends no more, and another on the same host is still read', async (_, fail, limits) => {
  let asked = 0;
  const url = await serve(({ url }, response) => (url === '/good' ? response.end('read') : (asked++, fail(response))));
  const getFor = openRequests();
  const bad = Array.from({ length: 60 }, (_, i) => outcome(getFor('bad')(`${url}/${i}`, limits)));
  expect(await outcome(getFor('good')(`${url}/good`))).toBe('read');
  expect(new Set(await Promise.all(bad)).size).toBe(1);
  expect(asked).toBeLessThanOrEqual(8);
});
