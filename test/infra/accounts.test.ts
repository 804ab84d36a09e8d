import aslValidator from 'asl-validator';
import { Key } from 'aws-cdk-lib/aws-kms';
import { AwsSolutionsChecks } from 'cdk-nag';
import { MOST_ACCOUNTS, SCANNER_ROLE_PATH } from '../../lib/model/deployment';
import { interpret, MOST_EVENTS, MOST_PAYLOAD_BYTES, requireKnown, StatesError } from '../sandbox/cloud/asl';
import { synthApp, synthConstruct, text } from './synth';

const ids = (count) => Array.from({ length: count }, (_, i) => String(200000000000 + i));
const all = synthApp({ accounts: 'all', accountConcurrency: 7 });
const definition = JSON.parse(
  text(all.props('AccountScan').DefinitionString).replace(
    /<(\w+)>/g,
    'arn:aws:lambda:eu-west-1:111122223333:function:$1',
  ),
);
const policyOf = (stack, role, pattern) =>
  stack.grants(`${role}RoleDefaultPolicy`).filter((grant) => pattern.test(grant));

test('the definition is valid, and the sandbox knows every field of it', () => {
  // It fills in defaults, so it gets a copy.
  expect(aslValidator(JSON.parse(JSON.stringify(definition)))).toMatchObject({ isValid: true, errors: [] });
  expect(() => requireKnown(definition)).not.toThrow();
  expect(() => requireKnown({ ...definition, QueryLanguage: 'JSONata' })).toThrow('cannot run QueryLanguage');
  expect(definition.States['Each account'].MaxConcurrency).toBe(7);
});

test.each([
  ['Lambda.TooManyRequestsException', 'throttled'],
  ['Lambda.ServiceException', 'crashed'],
  ['Sandbox.Timedout', 'timed-out'],
  ['Runtime.OutOfMemory', 'crashed'],
])('the most accounts, all failing with %s, fit the history and the payload', async (error, outcome) => {
  const seen = { events: 2, bytes: 0, tries: 0 };
  const invoke = async (_, { step, outcomes }) => {
    // The two other steps use up their retries too.
    if (step && ++seen.tries % 11 !== 0) throw new StatesError('Lambda.TooManyRequestsException');
    if (step) return outcomes ?? { run: 'r'.repeat(40), accounts: ids(MOST_ACCOUNTS) };
    throw new StatesError(error, 'x'.repeat(32_768));
  };
  const outcomes = await interpret(
    definition,
    {},
    {
      invoke,
      sleep: async () => {},
      random: () => 1,
      record: (...events) => (seen.events += events.length),
      carry: (bytes) => (seen.bytes = Math.max(seen.bytes, bytes)),
    },
  );
  expect(outcomes).toEqual(Array(MOST_ACCOUNTS).fill(outcome));
  expect(seen.events).toBeLessThan(MOST_EVENTS);
  expect(seen.bytes).toBeLessThan(MOST_PAYLOAD_BYTES / 4);
});

test('a longer list is refused at synthesis', () => {
  expect(() => synthApp({ accounts: ids(MOST_ACCOUNTS + 1) })).toThrow(/at most 1100.*excludeAccounts/);
});

test('turning accounts on only adds resources, and to the bucket one rule', () => {
  const own = synthApp();
  expect(Object.keys(all.resources)).toEqual(expect.arrayContaining(Object.keys(own.resources)));
  expect(own.ofType('AWS::StepFunctions::StateMachine')).toEqual([]);
  for (const name of ['State', 'Deliveries', 'DeadLetters', 'FailedEvents', 'Alerts', 'Alarms', 'Key']) {
    expect(all.props(name)).toEqual(own.props(name));
  }
  const { Rules } = own.props('Record').LifecycleConfiguration;
  const runs = expect.objectContaining({ Prefix: 'runs/', ExpirationInDays: 2 });
  expect(all.props('Record')).toEqual({ ...own.props('Record'), LifecycleConfiguration: { Rules: [...Rules, runs] } });
});

test('only the account-scanner can assume a role, and it can touch neither the state nor the record', () => {
  expect(all.ofType('AWS::IAM::Role').filter(({ Path }) => Path)).toEqual([all.props('AccountScannerRole')]);
  expect(all.props('AccountScannerRole').Path).toBe(SCANNER_ROLE_PATH);
  expect(policyOf(all, 'AccountScanner', /^(?!eks|ec2|ssm|servicequotas|logs)/)).toEqual([
    's3:GetObject on <Record>/feeds/*',
    's3:GetObject on <Record>/runs/*',
    's3:PutObject on <Record>/feeds/*',
    's3:PutObject on <Record>/runs/*',
    'sts:AssumeRole on arn:aws:iam::*:role/PatchWatchRead',
  ]);
  expect(policyOf(all, 'Comparator', /^(sts|eks|ec2|organizations|states)/)).toEqual([
    'organizations:ListAccounts on *',
    `states:StartExecution on arn:aws:states:eu-west-1:111122223333:stateMachine:${all.props('AccountScan').StateMachineName}`,
  ]);
});

test("in a user's stack with a key, a list limits the grant to its accounts, and cdk-nag finds nothing", () => {
  const [one, two, out] = ids(3);
  const listed = synthConstruct((stack) => ({
    ...{ accounts: [one, two, out], excludeAccounts: [out], accountRole: 'audit/Read' },
    encryptionKey: new Key(stack, 'Own', { enableKeyRotation: true }),
  }));
  expect(policyOf(listed, 'AccountScanner', /^(sts|kms)/)).toEqual([
    'kms:Decrypt on <Own>',
    'kms:GenerateDataKey* on <Own>',
    ...[one, two].map((id) => `sts:AssumeRole on arn:aws:iam::${id}:role/audit/Read`),
  ]);
  for (const { app } of [all, listed]) expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
});

test('a long list, every region and an old record still fit one policy, and cdk-nag finds nothing', () => {
  const long = synthApp({ accounts: ids(MOST_ACCOUNTS), regions: 'all', recordBucket: 'old-record' });
  expect(policyOf(long, 'AccountScanner', /^sts/)).toEqual(['sts:AssumeRole on arn:aws:iam::*:role/PatchWatchRead']);
  expect(policyOf(long, 'AccountScanner', /^s3:Put/)).toContain('s3:PutObject on arn:aws:s3:::old-record/runs/*');
  expect(new AwsSolutionsChecks(long.app).validateScope(long.app).violations).toEqual([]);
});
