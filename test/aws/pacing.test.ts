import { openSession } from '../../lib/aws/session';
import { MINUTE, SECOND } from '../../lib/model/time';

const LATENCY = 50;
const DESCRIBE = 'eks:DescribeNodegroup';
const THROTTLED = { name: 'TooManyRequestsException', $metadata: { httpStatusCode: 429 } };

beforeEach(() => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask'] });
  jest.spyOn(Math, 'random').mockReturnValue(0.5);
});
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

/** A service behind a token bucket, on fake time. Tests may change its limit as they go. */
function service(perSecond = Infinity, burst = perSecond) {
  let [tokens, at, inFlight] = [burst, performance.now(), 0];
  const state = {
    perSecond,
    sent: 0,
    accepted: 0,
    mostInFlight: 0,
    async send() {
      if (burst < Infinity) tokens = Math.min(burst, tokens + ((performance.now() - at) / SECOND) * state.perSecond);
      at = performance.now();
      const allowed = tokens >= 1;
      if (allowed) tokens--;
      state.sent++;
      state.mostInFlight = Math.max(state.mostInFlight, ++inFlight);
      await new Promise((resolve) => setTimeout(resolve, LATENCY));
      inFlight--;
      if (!allowed) throw THROTTLED;
      return ++state.accepted;
    },
  };
  return state;
}

function start() {
  const stop = new AbortController();
  const session = openSession(stop.signal);
  async function ask(count: number, send: () => Promise<unknown>, action = DESCRIBE, region = 'eu-west-1') {
    const began = performance.now();
    const reads = await Promise.all(Array.from({ length: count }, () => session.inRegion(region).call(action, send)));
    return { took: performance.now() - began, failures: reads.flatMap((read) => (read.ok ? [] : read.kind)) };
  }
  return { ask, stop };
}

/** Runs the clock until the work is done. */
async function finish<T>(work: Promise<T>) {
  let done = false;
  void work.finally(() => (done = true));
  while (!done) await jest.advanceTimersByTimeAsync(SECOND);
  return work;
}

test('with no limit, calls wait only for a place: 32 at a time from the third round trip', async () => {
  const eks = service();
  const { took } = await finish(start().ask(8 + 16 + 10 * 32, eks.send));
  expect([took, eks.sent, eks.mostInFlight]).toEqual([12 * LATENCY, 344, 32]);
});

test('the services of a region share its 32 places', async () => {
  const all = service();
  const { ask } = start();
  await finish(Promise.all([ask(200, all.send), ask(200, all.send, 'ec2:DescribeImages')]));
  expect(all.mostInFlight).toBe(32);
});

test.each([5, 10, 20, 50].flatMap((limit) => [1, 10, 50].map((burst) => [limit, burst])))(
  'a limit of %i a second with a burst of %i is learnt for under 25%% extra calls and time',
  async (limit, burst) => {
    const calls = 241;
    const eks = service(limit, burst);
    const { took, failures } = await finish(start().ask(calls, eks.send));
    expect(failures).toEqual([]);
    expect(eks.sent / calls).toBeLessThan(1.25);
    expect(took / (((calls - burst) / limit) * SECOND + LATENCY)).toBeLessThan(1.25);
  },
);

test('a tight limit refuses only a few calls of the first burst', async () => {
  const eks = service(10, 1);
  const { ask, stop } = start();
  const work = ask(200, eks.send);
  await jest.advanceTimersByTimeAsync(2 * LATENCY);
  expect(eks.sent).toBeLessThanOrEqual(11);
  stop.abort();
  await finish(work);
});

test.each([1, 10])('the rate follows other tools as they take the limit and leave it (burst %i)', async (burst) => {
  const eks = service(30, burst);
  const { ask, stop } = start();
  const work = ask(3000, eks.send);
  async function settledAt(limit: number) {
    eks.perSecond = limit;
    await jest.advanceTimersByTimeAsync(20 * SECOND);
    const before = { ...eks };
    await jest.advanceTimersByTimeAsync(10 * SECOND);
    const accepted = eks.accepted - before.accepted;
    expect(accepted / 10).toBeGreaterThan(0.75 * limit);
    expect((eks.sent - before.sent) / accepted).toBeLessThan(1.2);
  }
  for (const limit of [30, 3, 30]) await settledAt(limit);
  stop.abort();
  await finish(work);
});

test('one stray refusal costs under a second', async () => {
  const eks = service();
  let calls = 0;
  const { took } = await finish(start().ask(344, () => (++calls === 50 ? Promise.reject(THROTTLED) : eks.send())));
  expect(took).toBeLessThan(12 * LATENCY + SECOND);
});

test('a throttled service delays neither another service nor another region', async () => {
  const { ask } = start();
  const slow = ask(100, service(5).send);
  await jest.advanceTimersByTimeAsync(SECOND);
  const others = [ask(8, service().send, 'ssm:GetParameters'), ask(8, service().send, DESCRIBE, 'us-east-1')];
  const [ssm, virginia] = await finish(Promise.all([...others, slow]));
  expect([ssm.took, virginia.took]).toEqual([LATENCY, LATENCY]);
});

test('a stop ends every waiting call at once, and sends no more', async () => {
  const eks = service(2);
  const { ask, stop } = start();
  const work = ask(500, eks.send);
  await jest.advanceTimersByTimeAsync(5 * SECOND);
  const { sent, accepted } = eks;
  stop.abort();
  const { took, failures } = await finish(work);
  expect([took, eks.sent]).toEqual([5 * SECOND, sent]);
  expect(failures).toEqual(Array(500 - accepted).fill('stopped'));
});

test('a service that refuses everything is given up within two minutes, and used again once it answers', async () => {
  const eks = service(0, 0);
  const { ask } = start();
  const { took, failures } = await finish(ask(1000, eks.send));
  expect(failures).toEqual(Array(1000).fill('throttled'));
  expect(took).toBeLessThan(2 * MINUTE);
  expect(eks.sent).toBeLessThan(100);
  expect((await finish(ask(20, service().send))).failures).toEqual([]);
});

test('an action that is always refused takes no other action with it', async () => {
  const { ask } = start();
  const work = [ask(500, service(0, 0).send, 'eks:ListUpdates'), ask(50, service().send)];
  const [refused, others] = await finish(Promise.all(work));
  expect([refused.failures.length, others.failures]).toEqual([500, []]);
});

test('a lone call outlasts 20 seconds of throttling, and then a server error', async () => {
  const began = performance.now();
  let errors = 1;
  const { failures } = await finish(
    start().ask(1, async () => {
      if (performance.now() - began < 20 * SECOND) throw THROTTLED;
      if (errors-- > 0) throw { name: 'ServerException', $metadata: { httpStatusCode: 500 } };
    }),
  );
  expect(failures).toEqual([]);
});
