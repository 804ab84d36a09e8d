import { deny, fail } from '../../sandbox/account/faults';
import { OLD, TARGET } from './fleet';
import { startWorld } from './world';

const SEND = 'eks:UpdateNodegroupVersion';
const THROTTLED = { status: 429, code: 'TooManyRequestsException' };
const EXPIRED = { status: 403, code: 'ExpiredTokenException' };
const skipDrainCheck = true;

test('a spell of throttling on each call only delays the wave', async () => {
  const { apply, server, history } = await startWorld(['prod/web']);
  for (const action of [SEND, 'eks:ListUpdates', 'eks:DescribeUpdate', 'eks:ListNodegroups', 'ec2:*']) {
    server.hooks.push(fail({ action }, { ...THROTTLED, times: 5 }));
  }
  expect((await apply()).code).toBe(0);
  expect(history).toEqual(['start prod/web', 'Successful prod/web']);
});

test('a retry after a lost reply gets the same update, even if EKS does not show it yet', async () => {
  const { apply, server, history, requests, groups } = await startWorld(['prod/web']);
  let hidden;
  server.hooks.push(async (call, _request, next) => {
    if (call.action !== SEND) return next();
    if (hidden) return (Object.assign(groups['prod/web'], hidden), next());
    await next();
    hidden = { status: 'UPDATING', updates: groups['prod/web'].updates };
    Object.assign(groups['prod/web'], { status: 'ACTIVE', updates: [] });
    return call.fail(500, 'ServerException', 'Try again');
  });
  expect((await apply({ skipDrainCheck })).code).toBe(0);
  expect(requests).toEqual([requests[0], requests[0]]);
  expect(history).toEqual(['start prod/web', 'Successful prod/web']);
});

test.each([
  ['is never answered', fail({ action: SEND }), 'so the update may have started'],
  ['is always throttled', fail({ action: SEND }, THROTTLED), `did not start the update: ${SEND} was throttled`],
  ['is denied', deny({ action: SEND }), `${SEND} is denied: User: user is not authorized`],
  ['is invalid', fail({ action: SEND }, { status: 400, code: 'InvalidParameterException' }), 'The request failed'],
  ['always meets another', fail({ action: SEND }, { status: 409, code: 'ResourceInUseException' }), 'ResourceInUse'],
  ['cannot be prepared', deny({ action: 'eks:ListUpdates' }), 'It was not started: eks:ListUpdates is denied'],
])('a request that %s stops the wave', async (_, fault, said) => {
  const { apply, server } = await startWorld(['prod/web', 'prod/next']);
  server.hooks.push(fault);
  const { code, output } = await apply({ skipDrainCheck });
  expect(output).toContain(said);
  expect(output).toContain(`NOT STARTED  prod/next · eu-west-1 · ACTIVE on ${OLD}`);
  expect(code).toBe(1);
});

test.each([
  ['expired credentials', '*', EXPIRED, /credentials have expired[^]*sign in again and run apply again/],
  ['lasting throttling', 'eks:DescribeUpdate', THROTTLED, /DescribeUpdate was throttled[^]*run apply again/],
])('after %s it says that the update goes on, and the next run picks it up', async (_, action, error, said) => {
  const { apply, server, updates, history } = await startWorld(['prod/web', 'prod/next']);
  let broken = false;
  server.hooks.push(fail({ action, when: () => broken }, error));
  updates.script('prod/web', { onStart: () => (broken = true), until: () => !broken, takes: 4 * 60_000 });
  const { code, output } = await apply({ skipDrainCheck });
  expect(output).toMatch(said);
  expect(output).toMatch(/The update goes on in EKS.*\n *aws eks describe-update .* --update-id [\da-f-]{36}/);
  expect([code, history]).toEqual([1, ['start prod/web']]);

  broken = false;
  expect((await apply({ skipDrainCheck })).code).toBe(0);
  expect(history).toEqual(['start prod/web', 'Successful prod/web', 'start prod/next', 'Successful prod/next']);
});

test('an update that EKS does not know at first is asked for again', async () => {
  const { apply, server } = await startWorld(['prod/web']);
  const unknown = { status: 404, code: 'ResourceNotFoundException', times: 2 };
  server.hooks.push(fail({ action: 'eks:DescribeUpdate' }, unknown));
  expect((await apply({ skipDrainCheck })).code).toBe(0);
});

test('Ctrl-C at any call starts nothing more, says what is running, and leaves the rest to the next run', async () => {
  const { apply, server, updates, groups, history } = await startWorld(['prod/web', 'prod/next'], ({ groups }) => {
    for (const group of Object.values(groups)) group.nodes = 0;
  });
  let [left, ctrlC, allowed] = [0, new AbortController(), 0];
  server.hooks.push((call, _request, next) => {
    if (--left === 0) {
      ctrlC.abort();
      allowed = starts().length + Number(call.action === SEND);
    }
    return next();
  });
  const starts = () => history.filter((entry) => entry.startsWith('start'));
  const interruptedAt = new Set<string>();

  // The calls of the second turn repeat those of the first.
  for (let nth = 1; allowed < 1 || !interruptedAt.has('after'); nth++) {
    for (const name of Object.keys(groups)) {
      Object.assign(groups[name], { releaseVersion: OLD, updates: [] });
      updates.script(name, { takes: 400 });
    }
    history.length = 0;
    [left, ctrlC] = [nth, new AbortController()];
    const { code, output } = await apply({ signal: ctrlC.signal });
    expect([code, starts().length]).toEqual([1, allowed]);
    expect(output).toContain('Wave prod was interrupted');
    expect(output).not.toContain('FAILED');
    if (groups['prod/web'].status === 'UPDATING') expect(output).toContain('The update goes on in EKS');
    interruptedAt.add(output.includes('\nUPDATED') ? 'after' : allowed ? 'during' : 'before');
    if (allowed === 0) continue;

    expect((await apply()).code).toBe(0);
    expect(starts()).toEqual(['start prod/web', 'start prod/next']);
    expect(groups['prod/next'].releaseVersion).toBe(TARGET);
  }
  expect([...interruptedAt]).toEqual(['before', 'during', 'after']);
});

test.each([
  ['checked', 0, 'NOT STARTED  prod/web'],
  ['watched', 1, 'UNFINISHED   prod/web'],
])('Ctrl-C while the cluster is being %s is no fault of the cluster', async (_, started, said) => {
  const { apply, kubes, requests } = await startWorld(['prod/web']);
  const ctrlC = new AbortController();
  kubes.prod.fault = () => void (requests.length === started && ctrlC.abort());
  const { code, output } = await apply({ signal: ctrlC.signal });
  expect(output).toContain(said);
  expect(output).not.toMatch(/cannot be (checked|named)/);
  expect([code, requests.length]).toEqual([1, started]);
});
