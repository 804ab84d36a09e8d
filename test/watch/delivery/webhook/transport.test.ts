import { Webhook } from 'standardwebhooks';
import { webhook } from '../../../../lib/watch/delivery/webhook/transport';
import { receiver, testAlert } from '../receiver';
import { alarm } from '../samples';

const secretOf = (bytes, fill = 's3cret') => `whsec_${Buffer.alloc(bytes, fill).toString('base64')}`;
const [NEW, OLD] = [secretOf(32), secretOf(24, 'older')];

afterEach(() => jest.restoreAllMocks());

test("the topic's bytes are signed with both secrets, under one id and a fresh time", async () => {
  const { requests, send, close } = await receiver(webhook, webhook.signing.parse(`${NEW}\n${OLD}\n`).value);
  const body = JSON.stringify({ ...testAlert, title: 'naïve 🔴', later: 1 }, null, 1);
  const now = Date.now();
  for (const at of [now - 60_000, now]) {
    jest.spyOn(Date, 'now').mockReturnValue(at);
    await send(body);
  }
  await close();
  for (const request of requests) {
    expect([request.body, request.headers['webhook-id']]).toEqual([body, testAlert.id]);
    for (const secret of [NEW, OLD]) expect(new Webhook(secret).verify(body, request.headers).later).toBe(1);
    expect(() => new Webhook(secretOf(32, 'other')).verify(body, request.headers)).toThrow();
  }
  expect(requests[1].headers['webhook-timestamp'] - requests[0].headers['webhook-timestamp']).toBe(60);
});

test('an alarm has the fields of an alert', async () => {
  const { requests, send, close } = await receiver(webhook, NEW);
  await send({ ...alarm(), StateChangeTime: '2026-07-20T12:00:00.000+0000' }).finally(close);
  const [{ body, headers }] = requests;
  expect(new Webhook(NEW).verify(body, headers)).toMatchObject({
    schemaVersion: 1,
    id: headers['webhook-id'],
    createdAt: '2026-07-20T12:00:00.000Z',
    kind: 'alarm',
    route: 'team',
    severity: 'critical',
    alarm: { AlarmName: alarm().AlarmName },
  });
});

test.each([
  [204, {}, 'sent', undefined],
  [307, { location: '/elsewhere' }, 'retry', undefined],
  [401, {}, 'retry', undefined],
  [410, {}, 'refused', undefined],
  [429, { 'retry-after': '90' }, 'retry', 90_000],
  [500, {}, 'retry', undefined],
  [502, {}, 'retry', 30_000],
  [503, { 'retry-after': '7' }, 'retry', 7000],
])('a %i with %j is %s, after one request', async (status, headers, outcome, after) => {
  const { requests, reply, send, close } = await receiver(webhook, NEW);
  Object.assign(reply, { status, headers });
  const result = await send(testAlert).finally(close);
  expect([result.outcome, result.after, requests.length]).toEqual([outcome, after, 1]);
  expect(JSON.stringify(result)).not.toContain('s3cret');
});

test.each([`"${NEW}"\n`, `{"secret":"${NEW}"}`])('a secret works as %j', (stored) =>
  expect(webhook.signing.parse(stored)).toEqual({ value: NEW }),
);

test.each([
  ['signing', '', 'empty.*openssl'],
  ['signing', 's3cret', 'begin with whsec_.*openssl'],
  ['signing', `${NEW} s3cret`, 'begin with whsec_'],
  ['signing', `whsec_s3cret${'!'.repeat(40)}`, 'not base64'],
  ['signing', secretOf(23), 'too short'],
  ['signing', secretOf(65), 'too long'],
  ['signing', `${NEW} ${NEW} ${OLD}`, 'more than two'],
  ['stored', 'example.com/s3cret', 'not a URL'],
  ['stored', 'http://example.com/s3cret', 'not HTTPS'],
  ['stored', 'http://127.0.0.1.example.com/s3cret', 'not HTTPS'],
  ['stored', 'https://me:s3cret@example.com/', 'password'],
])('as %s, %j is refused with the fix, and never quoted', (kind, stored, expected) => {
  const { problem } = webhook[kind].parse(stored);
  expect(problem).toMatch(new RegExp(expected));
  expect(problem).not.toMatch(/s3cret|czNjcmV0/);
});
