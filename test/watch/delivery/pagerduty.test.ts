import fc from 'fast-check';
import { withDefaults } from '../../../lib/config/config';
import { ENV } from '../../../lib/model/deployment';
import { MINUTE, SECOND } from '../../../lib/model/time';
import { deliver } from '../../../lib/watch/delivery/deliver';
import { postJson } from '../../../lib/watch/delivery/http';
import { routingKey } from '../../../lib/watch/delivery/pagerduty/routing-key';
import { parseQueuedMessage } from '../../../lib/watch/delivery/queued-message';
import { PagerDuty } from '../../sandbox/destinations/pagerduty';
import { pager } from '../alerts/pager';
import { ACCOUNT, group, overdue, timeline } from '../alerts/timeline';

// The double is called directly, so that thousands of posts cost little. The sandbox's tests go over HTTP.
jest.mock('../../../lib/watch/delivery/http', () => ({
  ...jest.requireActual('../../../lib/watch/delivery/http'),
  postJson: jest.fn(),
}));
jest.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));
jest.mock('../../../lib/watch/environment', () => ({
  ...jest.requireActual('../../../lib/watch/environment'),
  log: { warn() {} },
}));

const settings = { routes: [pager({ continue: false })] };
const patched = (name) => group(name, {}, { current: 'new' });
afterEach(() => jest.restoreAllMocks());

/** A notifier with a table in memory. After `crashIn` more calls, a try does nothing further. */
function world() {
  process.env[ENV.table] = 'table';
  const items = new Map();
  const clock = { now: Date.UTC(2026, 6, 20) };
  jest.spyOn(Date, 'now').mockImplementation(() => clock.now);
  const pagerduty = new PagerDuty({ url: () => '', now: () => clock.now, hang: async () => undefined as never });
  const [key] = pagerduty.stored('pager');
  jest
    .mocked(postJson)
    .mockImplementation(async (_, body) => pagerduty.service({ body: Buffer.from(body) } as never).run() as never);

  async function attempt(message, { crashIn = Infinity, config = withDefaults(settings) } = {}) {
    const alive = () => {
      if (crashIn-- <= 0) throw new Error('Crashed');
    };
    const table = {
      read: async (name) => (alive(), items.get(name)),
      async write(name, value, expected) {
        alive();
        if (items.get(name)?.revision !== expected) return undefined;
        items.set(name, { value: structuredClone(value), revision: { id: '', parts: 0 } });
        return items.get(name).revision;
      },
    };
    const courier = { config, table, readStored: async () => ({ ok: true as const, value: key }) };
    const context = { getRemainingTimeInMillis: () => MINUTE };
    const queued = parseQueuedMessage(JSON.stringify(message));
    return deliver(courier, queued, config.routes[0], context).catch(() => ({ outcome: 'retry' }));
  }
  return { pagerduty, clock, attempt, key };
}

const isDone = ({ outcome }) => outcome === 'sent' || outcome === 'duplicate';

test('whatever the order, repeats, failures and crashes, just the right incidents are open in the end', async () => {
  const pools = ['a', 'b', 'c'];
  const step = fc.record({
    picks: fc.array(fc.nat(), { minLength: 1, maxLength: 2 }),
    crashIn: fc.option(fc.nat(14), { nil: undefined, freq: 2 }),
    fault: fc.option(fc.tuple(fc.constantFrom(0, 400, 429, 503), fc.boolean()), { freq: 2 }),
    wait: fc.constantFrom(0, SECOND, MINUTE),
  });
  const history = fc.array(fc.subarray(pools), { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(history, fc.array(step, { minLength: 5 }), async (scans, steps) => {
    const { pagerduty, clock, attempt } = world();
    const line = timeline(settings);
    const alerts = scans.flatMap((late) =>
      line.scan(pools.map((name) => (late.includes(name) ? overdue : patched)(name))),
    );
    for (const { picks, crashIn, fault, wait } of steps) {
      if (fault) pagerduty.fail(fault[0], { times: 1, posted: fault[1] });
      await Promise.all(picks.map((pick) => attempt(alerts[pick % alerts.length], { crashIn })));
      clock.now += wait;
    }
    pagerduty.recover();
    for (const alert of alerts.toReversed()) {
      clock.now += MINUTE;
      expect(isDone(await attempt(alert))).toBe(true);
    }
    const open = pagerduty.open.map(({ summary }) => /nodegroup\/(\w)/.exec(summary)[1]);
    expect(open.sort()).toEqual(scans.at(-1));
  });
  await fc.assert(property, { seed: 15, numRuns: 200 });
});

test.each([
  ['trigger', 'resolve', 0],
  ['resolve', 'trigger', 1],
])('a late %s never follows a %s that was posted, wherever its notifier crashed', async (_, newer, index) => {
  const line = timeline(settings);
  const alerts = [overdue, patched, overdue].flatMap((make) => line.scan([make('a')]));
  const sequences = new Set();
  for (let crashIn = 0; crashIn < 14; crashIn++) {
    const { pagerduty, clock, attempt } = world();
    await attempt(alerts[index + 1], { crashIn });
    const wasPosted = pagerduty.messages.length > 0;
    clock.now += MINUTE;
    await attempt(alerts[index]);
    if (wasPosted) sequences.add(pagerduty.messages.map(({ event }) => event.event_action).join());
  }
  expect([...sequences]).toEqual([newer]);
});

test('a large alert keeps within the rate, and no event is posted twice', async () => {
  const { pagerduty, clock, attempt } = world();
  const [alert] = timeline(settings).scan(Array.from({ length: 150 }, (_, i) => overdue(`pool-${i}`)));
  expect(await attempt(alert)).toMatchObject({ outcome: 'retry', progressed: true, after: MINUTE });
  clock.now += MINUTE;
  expect(await attempt(alert)).toEqual({ outcome: 'sent' });
  expect(pagerduty.posts.map(({ status }) => status)).toEqual(alert.incidents.events.map(() => 202));
});

test('one refused event holds back no other, and a redrive sends only that one', async () => {
  const { pagerduty, attempt } = world();
  const [alert] = timeline(settings).scan([overdue('a'), overdue('b')]);
  pagerduty.fail(400, { times: 1 });
  expect(await attempt(alert)).toEqual({ outcome: 'refused', cause: 'PagerDuty answered 400' });
  expect(pagerduty.open).toHaveLength(1);
  await attempt(alert);
  expect([pagerduty.open.length, pagerduty.posts.length]).toEqual([2, 3]);
});

test("a removed route's events open nothing at another service, and a renamed route's go through", async () => {
  const [alert] = timeline(settings).scan([overdue('a')]);
  const opened = [];
  for (const parameter of ['/other', '/pager']) {
    const { pagerduty, attempt } = world();
    await attempt(alert, { config: withDefaults({ routes: [pager({ name: 'new', parameter })] }) });
    opened.push(pagerduty.open.length);
  }
  expect(opened).toEqual([0, 1]);
});

test('two deployments that see one finding have an incident each', async () => {
  const [alert] = timeline(settings).scan([overdue('a')]);
  const keys = new Set();
  for (const [account, table] of [
    [ACCOUNT, 'one'],
    [ACCOUNT, 'two'],
    ['444455556666', 'one'],
  ]) {
    const { pagerduty, attempt } = world();
    process.env[ENV.table] = table;
    await attempt({ ...alert, account });
    keys.add(pagerduty.open[0].dedupKey);
  }
  expect(keys.size).toBe(3);
});

test('a summary is one line within the limit, and keeps its place and account', async () => {
  const { pagerduty, attempt } = world();
  const finding = { severity: 'critical', summary: `bad\n\u202e${'x'.repeat(5000)}` };
  await attempt(timeline(settings).scan([group('n'.repeat(2000), { insight: finding })])[0]);
  expect(pagerduty.open[0].summary).toMatch(new RegExp(`^prod .* account ${ACCOUNT}: bad \ufffdx+…$`));
});

describe('a stored key', () => {
  const KEY = 'R0123456789abcdef0123456789abcde';

  test.each([KEY, ` "${KEY}"\n`, JSON.stringify({ routing_key: KEY, note: 'prod' })])('is read from %j', (stored) => {
    expect(routingKey.parse(stored)).toEqual({ value: KEY });
  });

  test.each([
    ['', 'it is empty'],
    ['u+0123456789abcdefgh', 'it looks like a REST API key'],
    [`https://events.example/integration/${KEY}/enqueue`, 'it is a URL'],
    [KEY.slice(1), 'it is not a key'],
  ])('%j is refused with the fix, and is not quoted', (stored, problem) => {
    const fix = "copy the Integration Key, of 32 characters, from the service's Events API v2 integration";
    expect(routingKey.parse(stored)).toEqual({ problem: `${problem}; ${fix}` });
  });
});
