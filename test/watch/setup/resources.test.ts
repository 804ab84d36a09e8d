import { handler } from '../../../lambda/setup';
import { withDefaults } from '../../../lib/config/config';
import { FIRST_SCAN_RESOURCE, SUBSCRIPTION_RESOURCE } from '../../../lib/model/deployment';
import { firstScan } from '../../../lib/watch/setup/first-scan';
import { answerRequest } from '../../../lib/watch/setup/resource';
import { amiTopicSubscription } from '../../../lib/watch/setup/subscription';
import { stayOnLoopback } from '../../sandbox/env';
import { serve, type Server } from '../../sandbox/server';
import { jsonCall, queryCall, queryInput } from '../../sandbox/wire';

const TOPIC = withDefaults().amiTopic.arn;
const FUNCTION = 'arn:aws:lambda:eu-west-1:111122223333:function:release';

let server: Server;
let subscriptions: Set<string>;
let answers;
let invocations;

beforeEach(async () => {
  [subscriptions, answers, invocations] = [new Set(), [], []];
  server = await serve({
    sns(request) {
      const { operation, input } = queryInput(request);
      return queryCall(`sns:${operation}`, ['*'], () => {
        if (operation === 'Unsubscribe') return void subscriptions.delete(input.get('SubscriptionArn'));
        const SubscriptionArn = `${input.get('TopicArn')}:${input.get('Endpoint').split(':').at(-1)}`;
        subscriptions.add(SubscriptionArn);
        return { SubscriptionArn };
      });
    },
    lambda: ({ url, headers }) =>
      jsonCall('lambda:InvokeFunction', ['*'], () => {
        invocations.push([decodeURIComponent(url.pathname.split('/')[3]), headers['x-amz-invocation-type']]);
      }),
    unsigned: ({ body, headers }) =>
      jsonCall('answer', ['*'], () => {
        answers.push({ ...JSON.parse(body.toString()), contentType: headers['content-type'] });
      }),
  });
  stayOnLoopback(server.url);
});
afterEach(() => server.close());

function fault(prefix: string, reply, times = Infinity) {
  server.hooks.push((call, _, next) => (call.action.startsWith(prefix) && times-- > 0 ? reply(call) : next()));
}
const missing = (call) => call.fail(404, 'NotFound', 'Topic does not exist');
const refusing = (call) => call.fail(403, 'AuthorizationError', 'Not authorized');
const hanging = () => new Promise(() => {});

/** Plays CloudFormation for one resource: an update that returns a new id is followed by a delete of the old. */
function resource(ResourceType: string, run = handler) {
  let state;
  async function send(RequestType, ResourceProperties, { id, properties } = {}) {
    const ids = { StackId: 'stack', RequestId: `request-${answers.length}`, LogicalResourceId: 'Resource' };
    const before = { PhysicalResourceId: id, OldResourceProperties: properties };
    await run({ ...ids, ...before, RequestType, ResourceType, ResourceProperties, ResponseURL: server.url });
    expect(answers.at(-1)).toMatchObject({ ...ids, contentType: undefined });
    return answers.at(-1);
  }
  return {
    async deploy(changes = {}) {
      const [old, properties] = [state, { TopicArn: TOPIC, FunctionArn: FUNCTION, Mode: 'try', ...changes }];
      const answer = await send(old ? 'Update' : 'Create', properties, old);
      state = { id: answer.PhysicalResourceId, properties };
      if (old && old.id !== state.id) await send('Delete', old.properties, old);
      return answer;
    },
    destroy: () => send('Delete', state.properties, state),
  };
}
const impatient = (work) => (event) => answerRequest(event, work, AbortSignal.timeout(100));

describe('the subscription', () => {
  test("is made in the topic's region, and removed by a destroy", async () => {
    const stack = resource(SUBSCRIPTION_RESOURCE);
    expect(await stack.deploy()).toMatchObject({ Status: 'SUCCESS', Data: { Status: 'subscribed' } });
    expect([...subscriptions]).toEqual([`${TOPIC}:release`]);
    await stack.destroy();
    expect([...subscriptions]).toEqual([]);
    expect(server.calls.filter((call) => call.region).map((call) => call.region)).toEqual(['us-east-1', 'us-east-1']);
  });

  test.each(Object.entries({ missing, refusing, hanging }))(
    'N1: with try, a %s topic fails no create, update or delete',
    async (_, reply) => {
      fault('sns:', reply);
      const stack = resource(SUBSCRIPTION_RESOURCE, impatient(amiTopicSubscription));
      const unavailable = {
        Status: 'SUCCESS',
        Data: { Status: 'unavailable' },
        Reason: expect.stringContaining(TOPIC),
      };
      expect(await stack.deploy()).toMatchObject(unavailable);
      expect(await stack.deploy({ FunctionArn: `${FUNCTION}2` })).toMatchObject(unavailable);
      expect(await stack.destroy()).toMatchObject({ Status: 'SUCCESS' });
    },
  );

  test.each(Object.entries({ refusing, hanging }))(
    'does not block a destroy once the topic is %s',
    async (_, reply) => {
      const stack = resource(SUBSCRIPTION_RESOURCE, (event) =>
        event.RequestType === 'Delete' ? impatient(amiTopicSubscription)(event) : handler(event),
      );
      await stack.deploy({ Mode: 'require' });
      fault('sns:', reply);
      expect(await stack.destroy()).toMatchObject({ Status: 'SUCCESS', Reason: expect.stringContaining('not remove') });
    },
  );

  test('with require, a refusal fails the deploy with its cause and the fix, and rolls back cleanly', async () => {
    fault('sns:', refusing);
    const stack = resource(SUBSCRIPTION_RESOURCE);
    const Reason = expect.stringMatching(/Not authorized.*amiTopic\.subscribe to try/);
    expect(await stack.deploy({ Mode: 'require' })).toMatchObject({ Status: 'FAILED', Reason });
    expect(await stack.destroy()).toMatchObject({ Status: 'SUCCESS' });
  });

  test('survives a switch between try and require, even while the topic refuses', async () => {
    const stack = resource(SUBSCRIPTION_RESOURCE);
    for (const Mode of ['try', 'require', 'try']) await stack.deploy({ Mode });
    fault('sns:Subscribe', refusing);
    expect(await stack.deploy({ Mode: 'require' })).toMatchObject({ Status: 'FAILED' });
    expect(await stack.deploy({ Mode: 'try' })).toMatchObject({ Data: { Status: 'subscribed' } });
    expect(server.calls.map((call) => call.action)).not.toContain('sns:Unsubscribe');
  });

  test('is reported unavailable once the topic is gone', async () => {
    const stack = resource(SUBSCRIPTION_RESOURCE);
    await stack.deploy({ Mode: 'require' });
    fault('sns:', missing);
    expect(await stack.deploy()).toMatchObject({ Status: 'SUCCESS', Data: { Status: 'unavailable' } });
  });

  test.each([
    ['function', { FunctionArn: `${FUNCTION}2` }, `${TOPIC}:release2`],
    ['topic', { TopicArn: `${TOPIC}2` }, `${TOPIC}2:release`],
  ])('moves with a changed %s', async (_, changes, expected) => {
    const stack = resource(SUBSCRIPTION_RESOURCE);
    await stack.deploy();
    await stack.deploy(changes);
    expect([...subscriptions]).toEqual([expected]);
  });

  test('is not attempted from another partition', async () => {
    const FunctionArn = 'arn:aws-cn:lambda:cn-north-1:111122223333:function:release';
    const answer = await resource(SUBSCRIPTION_RESOURCE).deploy({ FunctionArn });
    expect(answer).toMatchObject({ Data: { Status: 'unavailable' }, Reason: expect.stringContaining('partition') });
    expect(server.calls.map((call) => call.action)).toEqual(['answer']);
  });
});

describe('the first scan', () => {
  const denied = (call) => call.fail(403, 'AccessDeniedException', 'Not yet');

  test('starts asynchronously on a create and an update, and not on a destroy', async () => {
    const stack = resource(FIRST_SCAN_RESOURCE);
    await stack.deploy();
    await stack.deploy({ Settings: 'changed' });
    await stack.destroy();
    expect(invocations).toEqual(Array(2).fill([FUNCTION, 'Event']));
  });

  test('waits for a new grant to take effect', async () => {
    fault('lambda:', denied, 1);
    await resource(FIRST_SCAN_RESOURCE).deploy();
    expect(invocations).toHaveLength(1);
  });

  test('cannot roll the stack back', async () => {
    fault('lambda:', denied);
    const answer = await resource(FIRST_SCAN_RESOURCE, impatient(firstScan)).deploy();
    expect(answer).toMatchObject({ Status: 'SUCCESS', Reason: expect.stringContaining('Could not start') });
  });
});

test('an answer that CloudFormation did not take is sent again', async () => {
  fault('answer', (call) => call.fail(500, 'InternalError', 'Try again'), 1);
  expect(await resource(SUBSCRIPTION_RESOURCE).deploy()).toMatchObject({ Status: 'SUCCESS' });
});
