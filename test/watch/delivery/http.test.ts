import { postJson } from '../../../lib/watch/delivery/http';
import { listen } from '../../sandbox/server';

async function answerOf(respond) {
  const { url, close } = await listen((_, response) => respond(response));
  return postJson(url, '{}').finally(close);
}

test('only the start of a reply that never ends is read', async () => {
  const answer = await answerOf((response) => response.writeHead(200).write('x'.repeat(100_000)));
  expect([answer.status, answer.body.length]).toEqual([200, 4096]);
});

test('a reply that breaks off still has its status', async () => {
  const answer = await answerOf((response) => response.writeHead(202).write('{', () => response.socket.end()));
  expect(answer.status).toBe(202);
});

test.each([
  ['0', 1000],
  ['999999999', 3_600_000],
  ['Mon, 01 Jan 2001 00:00:00 GMT', 1000],
  ['Fri, 01 Jan 2100 00:00:00 GMT', 3_600_000],
  ['soon', undefined],
])('a Retry-After of %j is a wait of %j', async (header, after) => {
  expect((await answerOf((response) => response.writeHead(503, { 'retry-after': header }).end())).after).toBe(after);
});
