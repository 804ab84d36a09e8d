import { pipeline, Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { CloudWatchClient, DescribeAlarmsCommand, SetAlarmStateCommand } from '@aws-sdk/client-cloudwatch';
import { CloudWatchLogsClient, FilterLogEventsCommand } from '@aws-sdk/client-cloudwatch-logs';
import { DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { DescribeInstanceImageMetadataCommand, DescribeInstancesCommand, EC2Client } from '@aws-sdk/client-ec2';
import { DescribeClusterCommand, EKSClient, ListClustersCommand } from '@aws-sdk/client-eks';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { PublishCommand, SNSClient, UnsubscribeCommand } from '@aws-sdk/client-sns';
import { GetParametersCommand, SSMClient } from '@aws-sdk/client-ssm';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { openClient } from '../../lib/aws/client';
import { failureOf } from '../../lib/aws/failures';
import { drip, flood, PROXY_PAGE } from '../sandbox/account/faults';
import { listen } from '../sandbox/server';

const query = (call, result) => `<${call}Response><${call}Result>${result}</${call}Result></${call}Response>`;
const ec2 = (call, set) => `<?xml version="1.0"?>\n<${call}Response xmlns="x">\n  ${set}\n</${call}Response>`;
const object = { Bucket: 'bucket', Key: 'key' };

/** Each call, with the emptiest answer that AWS gives to it. */
const CALLS = {
  ListClusters: [EKSClient, new ListClustersCommand({}), '{"clusters":[],"nextToken":null}'],
  DescribeCluster: [EKSClient, new DescribeClusterCommand({ name: 'a' }), '{"cluster":{"name":"a"},"new":1}'],
  DescribeInstances: [EC2Client, new DescribeInstancesCommand({}), ec2('DescribeInstances', '<reservationSet/>')],
  DescribeInstanceImageMetadata: [
    EC2Client,
    new DescribeInstanceImageMetadataCommand({}),
    ec2('DescribeInstanceImageMetadata', '<instanceImageMetadataSet>\n  </instanceImageMetadataSet>'),
  ],
  GetParameters: [SSMClient, new GetParametersCommand({ Names: ['a'] }), '{"InvalidParameters":["a"]}'],
  GetCallerIdentity: [STSClient, new GetCallerIdentityCommand({}), query('GetCallerIdentity', '<Account>1</Account>')],
  DescribeStacks: [CloudFormationClient, new DescribeStacksCommand({}), query('DescribeStacks', '<Stacks/>')],
  DescribeAlarms: [CloudWatchClient, new DescribeAlarmsCommand({}), '{"MetricAlarms":[]}'],
  SetAlarmState: [
    CloudWatchClient,
    new SetAlarmStateCommand({ AlarmName: 'a', StateValue: 'OK', StateReason: 'b' }),
    '',
  ],
  FilterLogEvents: [CloudWatchLogsClient, new FilterLogEventsCommand({}), '{"events":[]}'],
  Publish: [SNSClient, new PublishCommand({ Message: 'a' }), query('Publish', '<MessageId>1</MessageId>')],
  Unsubscribe: [SNSClient, new UnsubscribeCommand({ SubscriptionArn: 'a' }), '<UnsubscribeResponse xmlns="x"/>'],
  GetItem: [DynamoDBClient, new GetItemCommand({ TableName: 'a', Key: {} }), '{}'],
  PutItem: [DynamoDBClient, new PutItemCommand({ TableName: 'a', Item: {} }), '{}'],
  ListObjectsV2: [
    S3Client,
    new ListObjectsV2Command(object),
    '<ListBucketResult><KeyCount>0</KeyCount></ListBucketResult>',
  ],
  PutObject: [S3Client, new PutObjectCommand({ ...object, Body: 'a' }), ''],
  GetObject: [S3Client, new GetObjectCommand(object), 'any bytes'],
};
const ANSWERED_WITH_NOTHING = ['SetAlarmState', 'Unsubscribe', 'PutObject'];

let reply;
let requests = 0;
let server;
beforeAll(async () => {
  server = await listen((request, response) => {
    requests++;
    const { status = 200, headers, body } = reply;
    request.resume();
    response.writeHead(status, headers);
    if (typeof body === 'string') response.end(body);
    else pipeline(Readable.from(body()), response, () => {});
  });
});
afterAll(() => server.close());

/** Why the call failed, or nothing if it passed. */
async function outcome(call, given, { maxAttempts = 1, timeout = 60_000 } = {}) {
  reply = given;
  const [type, command] = CALLS[call];
  const client = openClient(type, { endpoint: server.url, maxAttempts }, timeout);
  try {
    await client.send(command);
    return undefined;
  } catch (error) {
    return failureOf(call, error);
  } finally {
    client.destroy();
  }
}

const foreign = (call, status = 200) => ({
  ok: false,
  kind: 'transient',
  code: 'BadReply',
  reason: `${call} got a reply that is not AWS's (HTTP ${status}); check for a proxy or firewall in the way`,
});

describe.each(Object.keys(CALLS))('%s', (call) => {
  const answer = CALLS[call][2];

  test('takes the emptiest real answer, with no header', async () => {
    expect(await outcome(call, { body: answer })).toBeUndefined();
  });

  test('refuses a 200 that is not its answer', async () => {
    const bodies = [PROXY_PAGE];
    if (call !== 'GetObject') bodies.push('OK', 'null', '[]', '{"status":"ok"}', '<ok><a>1</a></ok>', '<p>Sign in');
    if (![...ANSWERED_WITH_NOTHING, 'GetObject'].includes(call)) {
      bodies.push('', '\n', answer.slice(0, -1), answer.replace(/<\/\w+>$|}$/, ''));
      if (answer !== '{}') bodies.push('{}');
    }
    for (const body of bodies) expect([body, await outcome(call, { body })]).toEqual([body, foreign(call)]);
  });

  test('takes no error page or redirect for an error of AWS', async () => {
    for (const status of [302, 403, 404, 407, 502]) {
      for (const body of [PROXY_PAGE, '', '{"message":"Forbidden","code":403}']) {
        const headers = { location: `${server.url}/sign-in` };
        expect(await outcome(call, { status, headers, body })).toEqual(foreign(call, status));
      }
    }
  });
});

test.each([
  ['ListClusters', '{"clusters":"prod"}'],
  ['ListClusters', '{"clusters":[{"name":"prod"}]}'],
  ['ListClusters', '{"clusters":null,"nextToken":""}'],
  ['DescribeCluster', '{"cluster":{}}'],
  ['DescribeCluster', '{"cluster":"a"}'],
  ['GetParameters', '{"Parameters":{}}'],
  ['DescribeInstances', ec2('DescribeImages', '<imagesSet/>')],
  ['Publish', query('Publish', '')],
])('%s refuses the near miss %s', async (call, body) => {
  expect(await outcome(call, { body })).toEqual(foreign(call));
});

test('a member that DynamoDB adds later fails no write', async () => {
  const headers = { 'x-amzn-requestid': '1' };
  expect(await outcome('PutItem', { headers, body: '{"New":1}' })).toBeUndefined();
  expect(await outcome('PutItem', { headers, body: '{"message":"blocked"}' })).toEqual(foreign('PutItem'));
});

test.each([
  ['ListClusters', 403, { 'x-amzn-errortype': 'AccessDeniedException' }, '', 'denied'],
  ['ListClusters', 403, {}, '{"message":"User: a is not authorized to perform: eks:ListClusters"}', 'denied'],
  ['DescribeCluster', 404, {}, '{"code":"ResourceNotFoundException"}', 'absent'],
  ['GetParameters', 400, {}, '{"__type":"AccessDeniedException"}', 'denied'],
  ['ListObjectsV2', 403, {}, '<Error><Code>AccessDenied</Code></Error>', 'denied'],
  ['ListClusters', 429, {}, 'Too Many Requests', 'throttled'],
])("an error of AWS's own to %s keeps its meaning: %d %j %s", async (call, status, headers, body, kind) => {
  expect(await outcome(call, { status, headers, body })).toMatchObject({ kind });
});

async function* cut() {
  yield '{"clusters":[';
  await sleep(20);
  throw new Error('The connection is cut');
}

test.each([
  [drip, 500, /timed out in the middle of its reply; .* proxy/],
  [flood, undefined, /got a reply of more than 32 MB; .* proxy/],
  [cut, undefined, /got a reply that was cut off; .* proxy/],
])('a body that does not end as it should is a failure: %p', async (body, timeout, reason) => {
  expect((await outcome('ListClusters', { body }, { timeout })).reason).toMatch(reason);
});

test("the pipeline's clients try again after a reply that is not AWS's", async () => {
  requests = 0;
  await outcome('Publish', { body: '' }, { maxAttempts: 2 });
  expect(requests).toBe(2);
});
