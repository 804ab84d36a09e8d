import { teams } from '../../../../lib/watch/delivery/teams/transport';
import { receiver, testAlert } from '../receiver';

const PATH = '/powerautomate/automations/direct/workflows/1/triggers/manual/paths/invoke?api-version=1&sig=s3cret';
const URL = `https://default1.2.environment.api.powerplatform.com${PATH}`;

test.each([URL, `"${URL}"\n`, `{"url":"${URL}"}`, URL.replace('.com', '.com:443')])('%j is a Workflows URL', (stored) =>
  expect(teams.stored.parse(stored)).toEqual({ value: URL }),
);

test.each([`https://prod-1.westeurope.logic.azure.com${PATH}`, 'http://127.0.0.1:1/hook'])('so is %j', (value) =>
  expect(teams.stored.parse(value)).toEqual({ value }),
);

test.each([
  ['', 'empty'],
  ['s3cret', 'not a URL'],
  ['https://acme.webhook.office.com/webhookb2/s3cret', 'retired'],
  ['https://outlook.office.com/webhook/s3cret', 'retired'],
  ['https://hooks.slack.com/services/s3cret', 'not a Workflows URL'],
  [URL.replace('https', 'http'), 'not a Workflows URL'],
  [URL.replace('.com', '.com.example.com'), 'not a Workflows URL'],
  [URL.replace('//', '//me:s3cret@'), 'password'],
  [URL.split('&')[0], 'no sig'],
])('%j is named for what it is, and never quoted', (stored, problem) => {
  expect(teams.stored.parse(stored)).toEqual({ problem: expect.stringContaining(problem) });
  expect(teams.stored.parse(stored).problem).not.toContain('s3cret');
});

test('only 429, 5xx and silence are retried, and no cause holds the URL', async () => {
  const { reply, send, close } = await receiver(teams);
  const results = {};
  for (reply.status of [202, 302, 400, 401, 404, 408, 429, 500, 503]) results[reply.status] = await send(testAlert);
  await close();
  results.none = await send(testAlert);
  const having = (wanted) => Object.keys(results).filter((status) => results[status].outcome === wanted);
  expect([having('sent'), having('retry')]).toEqual([['202'], ['429', '500', '503', 'none']]);
  expect(JSON.stringify(results)).not.toMatch(/s3cret|127\.0/);
});

test('the 26th post waits for the window, and one that failed does not count', async () => {
  const { requests, reply, send, close } = await receiver(teams);
  for (reply.status of [500, ...Array(25).fill(202)]) await send(testAlert);
  const result = await send(testAlert);
  await close();
  expect([requests.length, result.outcome]).toEqual([26, 'retry']);
  expect(result.after).toBeGreaterThan(200_000);
  expect(requests[0].headers.authorization).toBeUndefined();
});
