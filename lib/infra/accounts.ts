/** The scan of several accounts: a state machine, and the function that it runs for each of them. */
import { ArnFormat, Duration, Names, Stack, Validations } from 'aws-cdk-lib/core';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import type { Config } from '../config/config';
import { configError } from '../config/problems';
import {
  ENV,
  MOST_ACCOUNTS,
  SCANNER_ROLE_PATH,
  TOO_MANY_ACCOUNTS,
  tooManyAccounts,
  type AccountOutcome,
} from '../model/deployment';
import { bundledFunction } from './functions';
import {
  explainWildcards,
  grantAssumeRole,
  grantFeedCache,
  grantListAccounts,
  grantRuns,
  grantStartRun,
} from './grants';
import type { Storage } from './storage';

export interface AccountScan {
  readonly machine: sfn.StateMachine;
  readonly scanner: lambda.Function;
}

const THROTTLED = 'Lambda.TooManyRequestsException';

/** Lambda did not run the function. They share one retrier, since each retrier counts its own attempts. */
const NOT_RUN = {
  errors: [
    THROTTLED,
    'Lambda.ServiceException',
    'Lambda.AWSLambdaException',
    'Lambda.SdkClientException',
    'Lambda.ClientExecutionTimeoutException',
  ],
  interval: Duration.seconds(4),
  backoffRate: 3,
  maxDelay: Duration.minutes(5),
  jitterStrategy: sfn.JitterType.FULL,
};

function invoke(scope: Construct, id: string, lambdaFunction: lambda.IFunction, payload?: object): LambdaInvoke {
  return new LambdaInvoke(scope, id, {
    lambdaFunction,
    payload: payload && sfn.TaskInput.fromObject(payload),
    payloadResponseOnly: true,
    retryOnServiceExceptions: false,
    // A minute more than Lambda allows a function.
    taskTimeout: sfn.Timeout.duration(Duration.minutes(16)),
  });
}

/** A step without which the run is lost. It is retried as Lambda retries a scan of one account. */
function vital(step: LambdaInvoke): LambdaInvoke {
  step.addRetry({ errors: [TOO_MANY_ACCOUNTS], maxAttempts: 0 });
  step.addRetry({ ...NOT_RUN, maxAttempts: 10 });
  step.addRetry({ errors: [sfn.Errors.ALL], interval: Duration.minutes(1), maxAttempts: 2 });
  return step;
}

/**
 * Never fails, and gives one short word, so that the Map's output stays small. It adds at most 21 events to the
 * history: 3 for each of 5 attempts, and 2 each for the iteration, the task and the Pass.
 */
function scanOneAccount(scope: Construct, scanner: lambda.IFunction): LambdaInvoke {
  const outcome = (id: string, word: AccountOutcome): sfn.Pass =>
    new sfn.Pass(scope, id, { result: sfn.Result.fromString(word) });
  const task = invoke(scope, 'Scan the account', scanner);
  task.addRetry({ ...NOT_RUN, maxAttempts: 4 });
  task.addCatch(outcome('Throttled', 'throttled'), { errors: [THROTTLED] });
  task.addCatch(outcome('Timed out', 'timed-out'), { errors: ['Sandbox.Timedout', sfn.Errors.TIMEOUT] });
  task.addCatch(outcome('Crashed', 'crashed'));
  return task;
}

function definitionOf(
  scope: Construct,
  comparator: lambda.IFunction,
  scanner: lambda.IFunction,
  config: Config,
): sfn.Chain {
  const run = sfn.JsonPath.stringAt('$.run');
  const eachAccount = new sfn.Map(scope, 'Each account', {
    itemsPath: '$.accounts',
    itemSelector: { run, account: sfn.JsonPath.stringAt('$$.Map.Item.Value') },
    maxConcurrency: config.accountConcurrency,
    resultPath: '$.outcomes',
  }).itemProcessor(scanOneAccount(scope, scanner));
  const outcomes = sfn.JsonPath.listAt('$.outcomes');
  return vital(invoke(scope, 'List the accounts', comparator, { step: 'list', cause: sfn.JsonPath.entirePayload }))
    .next(eachAccount)
    .next(vital(invoke(scope, 'Decide', comparator, { step: 'decide', run, outcomes })));
}

/** Nothing without `accounts`. With them, the comparator starts each run, and is its first and last step. */
export function addAccountScan(
  parent: Construct,
  comparator: lambda.Function,
  storage: Storage,
  config: Config,
): AccountScan | undefined {
  if (!config.accounts) return undefined;
  const listed = config.accounts === 'all' ? [] : config.accounts.filter((id) => !config.excludeAccounts.includes(id));
  if (listed.length > MOST_ACCOUNTS) throw configError([{ path: ['accounts'], text: tooManyAccounts(listed.length) }]);

  const stack = Stack.of(parent);
  const scanner = bundledFunction(parent, 'AccountScanner', {
    bundle: 'account-scanner',
    description: 'PatchWatch: scans one account',
    config,
    rolePath: SCANNER_ROLE_PATH,
    timeout: Duration.minutes(15),
    memorySize: 1024,
    environment: { [ENV.recordBucket]: storage.record.bucketName, [ENV.account]: stack.account },
  });
  grantAssumeRole(scanner, config);
  grantFeedCache(scanner, storage);
  for (const step of [comparator, scanner]) grantRuns(step, storage);
  grantListAccounts(comparator);

  const scope = new Construct(parent, 'AccountScan');
  // The machine refers to the comparator, which can therefore know it only by a name that is fixed beforehand.
  const stateMachineName = Names.uniqueResourceName(scope, { maxLength: 80 });
  const machine = new sfn.StateMachine(scope, 'Default', {
    stateMachineName,
    definitionBody: sfn.DefinitionBody.fromChainable(definitionOf(scope, comparator, scanner, config)),
    // When ScanOverdue gives it up too.
    timeout: Duration.hours(2 * config.scanEveryHours),
  });
  const arn = stack.formatArn({
    service: 'states',
    resource: 'stateMachine',
    resourceName: stateMachineName,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  comparator.addEnvironment(ENV.stateMachine, arn);
  grantStartRun(comparator, arn);

  const versions = [comparator, scanner].map(({ functionArn }) => `${functionArn}:*`);
  explainWildcards(scope, versions, "The CDK's grant to invoke a function covers its versions.");
  Validations.of(machine).acknowledge(
    { id: 'AwsSolutions-SF1', reason: "Step Functions keeps each run's history for 90 days, and each step has a log." },
    { id: 'AwsSolutions-SF2', reason: "The run's history already times each step." },
  );
  return { machine, scanner };
}
