import { failureOf } from '../../lib/aws/failures';
import { openSession } from '../../lib/aws/session';
import { SECOND } from '../../lib/model/time';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const TIME_OUT = Object.assign(new Error(), { name: 'TimeoutError' });
const stall = ({ requestTimeout }) => new Promise((_, reject) => setTimeout(reject, requestTimeout, TIME_OUT));
const answerIn =
  (seconds) =>
  ({ requestTimeout }) =>
    seconds * SECOND > requestTimeout
      ? stall({ requestTimeout })
      : new Promise((resolve) => setTimeout(resolve, seconds * SECOND));

/** Runs some calls on a simulated clock. */
async function simulate(work) {
  const session = openSession();
  const start = Date.now();
  const done = work(session.inRegion('eu-west-1'), session).then((result) => ({
    result,
    seconds: Math.round((Date.now() - start) / SECOND),
  }));
  await jest.runAllTimersAsync();
  session.close();
  return done;
}

test('a call that stalls is tried twice', async () => {
  expect(await simulate((api) => api.call('eks:A', stall))).toEqual({
    result: failureOf('eks:A', TIME_OUT),
    seconds: 40,
  });
});

test('thousands of calls that stall take no longer than one, and the calls behind them are still made', async () => {
  const { result, seconds } = await simulate((api) =>
    Promise.all([...Array.from({ length: 3000 }, () => api.call('eks:A', stall)), api.call('eks:B', answerIn(0))]),
  );
  expect(result.filter(({ reason }) => reason === 'eks:A timed out')).toHaveLength(3000);
  expect([result.at(-1).ok, seconds]).toEqual([true, 40]);
});

test('later stages that stall add little, and another region keeps its full time', async () => {
  const { result, seconds } = await simulate(async (api, session) => {
    for (const action of ['ec2:A', 'ec2:B', 'ssm:C']) await api.call(action, stall);
    return session.inRegion('us-east-1').call('ec2:A', answerIn(15));
  });
  expect([result.ok, seconds]).toEqual([true, 40 + 8 + 8 + 15]);
});

test('one stuck resource costs the others nothing', async () => {
  const { result } = await simulate(async (api) => [
    await api.call('s3:GetObject', stall),
    await api.call('s3:GetObject', answerIn(1)),
    await api.call('s3:GetObject', answerIn(15)),
  ]);
  expect(result.map(({ ok }) => ok)).toEqual([false, true, true]);
});
