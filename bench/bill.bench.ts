/** The monthly bill for one account and for many: resources from the synthesised template, and use from simulated time. */
import { FEEDS_PREFIX } from '../lib/model/deployment';
import { DAY, HOUR, SECOND } from '../lib/model/time';
import { closeSandboxes, deploy, type Sandbox } from '../test/sandbox';
import { Account, Organization, SAMPLE_DATE } from '../test/sandbox/account';
import { throttle } from '../test/sandbox/account/faults';
import type { Json } from '../test/sandbox/cloud/state';
import { serveFlawFeeds } from '../test/sandbox/flaw-feeds';
import { addMembers, fullFleetOf, GROUPS_A_CLUSTER, REGIONS } from './fleets';
import { largeFeeds } from './large-feeds';
import { figure } from './measure';

const CLUSTERS = 40;
const ACCOUNTS = 100;
const DAYS_A_MONTH = 730 / 24;
const GB = 2 ** 30;

/** What the sandbox cannot show. Each is on the high side. */
const ASSUMED = {
  secondsAnInvocation: 2,
  /** On top of the simulated time of an invocation that scans, lists or decides. */
  extraSeconds: { comparator: 30, 'account-scanner': 10 } as Record<string, number>,
  logBytesAnInvocation: 500,
  alertsADay: 20,
  /** Lambda keeps five long polls of 20 seconds open on the queue. */
  pollsADay: 5 * (DAY / (20 * SECOND)),
};

/** A line of the bill: what, how many a month, and the list price of one in us-east-1. */
type Line = [what: string, quantity: number, price: number];

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The metrics that the logs emit. Each name has one dimension, with one value. */
function customMetrics({ logs }: Sandbox) {
  const entries = logs.filter(({ line }) => line.includes('"CloudWatchMetrics"')).map(({ line }) => JSON.parse(line));
  const metrics = entries.flatMap((entry) => entry._aws.CloudWatchMetrics).flatMap((group) => group.Metrics);
  return new Set(metrics.map(({ Name }) => Name)).size;
}

function standingLines(sandbox: Sandbox): Line[] {
  const all = (type: string) => sandbox.cloud.all(type);
  const metricsOf = ({ props }: Json) => props.Metrics?.filter((metric: Json) => metric.MetricStat).length ?? 1;
  const alarms = all('CloudWatch::Alarm');
  return [
    ['CloudWatch dashboards', all('CloudWatch::Dashboard').length, 3],
    ['CloudWatch custom metrics', customMetrics(sandbox), 0.3],
    [`CloudWatch metrics under ${alarms.length} alarms`, sum(alarms.map(metricsOf)), 0.1],
    ['KMS keys', all('KMS::Key').length, 1],
  ];
}

/** The days for which a version under this key is stored. Each scan replaces the copies of the feeds. */
function keptDays({ cloud }: Sandbox, key: string) {
  const rules: Json[] = cloud.all('S3::Bucket')[0].props.LifecycleConfiguration.Rules;
  const days = rules
    .filter(({ Prefix = '' }) => key.startsWith(Prefix))
    .map(
      (rule) =>
        (key.startsWith(FEEDS_PREFIX) ? 0 : rule.ExpirationInDays) + rule.NoncurrentVersionExpiration.NoncurrentDays,
    );
  return Math.min(...days);
}

/** Lets some time pass after the first scan, with EKS at 10 calls a second in each account, and prices what it used. */
async function usageLines(sandbox: Sandbox, span: number): Promise<Line[]> {
  const { cloud, lambda, logs, server, organization, stepFunctions } = sandbox;
  const used = { readUnits: 0, writeUnits: 0, gets: 0, puts: 0, byteDays: 0 };
  server.hooks.push(async ({ action, resources }, request, next) => {
    const reply = await next();
    if (action === 'dynamodb:GetItem') used.readUnits += Math.ceil(reply.body.length / 4096);
    else if (request.service === 'dynamodb') used.writeUnits += Math.ceil(request.body.length / 1024);
    if (action === 's3:GetObject') used.gets++;
    if (action === 's3:PutObject') {
      used.puts++;
      used.byteDays += request.body.length * keptDays(sandbox, resources[0].replace(/^[^/]*\//, ''));
    }
    return reply;
  });
  for (const id of organization.members.keys()) {
    server.hooks.push(throttle(10, organization.within(id, { action: 'eks:*' }), 10, () => cloud.now));
  }
  lambda.invocations.length = logs.length = stepFunctions.executions.length = 0;
  await sandbox.advance(span);
  const unchecked = logs.find(({ line }) => line.includes('"Unchecked"'));
  if (unchecked) throw new Error(`A scan left something out: ${unchecked.line}`);

  const { invocations } = lambda;
  const failed = invocations.find(({ error }) => error);
  if (failed) throw new Error(`The ${failed.function} failed: ${failed.error}`);
  const logBytes = sum(logs.map(({ line }) => line.length)) + invocations.length * ASSUMED.logBytesAnInvocation;
  const alerts = (ASSUMED.alertsADay * span) / DAY;
  const gigabytes = (bundle: Json) => sandbox.function(bundle).props.MemorySize / 1024;
  const gbSeconds = invocations.map(({ function: bundle, took }) => {
    const extra = ASSUMED.extraSeconds[bundle];
    return gigabytes(bundle) * (extra ? took / SECOND + extra : ASSUMED.secondsAnInvocation);
  });
  const lines: Line[] = [
    ['SQS requests', (ASSUMED.pollsADay * span) / DAY + 3 * alerts, 0.4e-6],
    [
      'Lambda GB-seconds',
      sum(gbSeconds) + alerts * gigabytes('slack-notifier') * ASSUMED.secondsAnInvocation,
      0.0000133334,
    ],
    ['Lambda invocations', invocations.length + alerts, 0.2e-6],
    ['Step Functions transitions', sum(stepFunctions.executions.map(({ transitions }) => transitions)), 0.025e-3],
    ['DynamoDB write units', used.writeUnits + 4 * alerts, 0.625e-6],
    ['DynamoDB read units', used.readUnits + 4 * alerts, 0.125e-6],
    ['S3 PUT requests', used.puts, 0.005e-3],
    ['S3 GET requests', used.gets, 0.0004e-3],
    ['CloudWatch Logs GB written', logBytes / GB, 0.5],
    ['SNS publishes', alerts, 0.5e-6],
    ['KMS requests', 3 * alerts, 0.03e-4],
  ];
  const aDay = DAY / span;
  return [
    ...lines.map(([what, quantity, price]): Line => [what, quantity * aDay * DAYS_A_MONTH, price]),
    ['S3 GB stored, once the oldest expire', (used.byteDays * aDay) / GB, 0.023],
    ['DynamoDB GB stored and backed up', JSON.stringify(await sandbox.items()).length / GB, 0.25 + 0.2],
  ];
}

async function bill(what: string, sandbox: Sandbox, span: number, target: number) {
  const usage = await usageLines(sandbox, span);
  const lines = [...standingLines(sandbox), ...usage].filter(([, quantity]) => quantity > 0);
  for (const [item, quantity, price] of lines) {
    const count = quantity.toLocaleString('en-US', { maximumSignificantDigits: 3 });
    console.log(`       ${item}: ${count}, $${(quantity * price).toFixed(3)}`);
  }
  const total = sum(lines.map(([, quantity, price]) => quantity * price));
  // Each of a key's first two yearly rotations adds the price of a key.
  const rotated = total + 2 * sandbox.cloud.all('KMS::Key').filter(({ props }) => props.EnableKeyRotation).length;
  const result = `$${total.toFixed(2)}, and $${rotated.toFixed(2)} from the third year`;
  figure(`A month for ${what}, with no free tier`, result, `under $${target}`, rotated < target);
}

async function main() {
  const feeds = await serveFlawFeeds(largeFeeds());
  try {
    const one = await deploy({ account: fullFleetOf(CLUSTERS, 1), settings: { regions: REGIONS }, feeds });
    await bill(`${CLUSTERS} clusters`, one, DAY, 10);

    const organization = new Organization(new Account().publishUpTo(SAMPLE_DATE));
    addMembers(organization, ACCOUNTS);
    // Invocations that run at once share the simulated clock, so each would be billed for the others' calls.
    const settings = { regions: REGIONS, accounts: 'all', accountConcurrency: 1 } as const;
    const many = await deploy({ organization, settings, feeds, prepare: (sandbox) => (sandbox.fireAtCreation = []) });
    await bill(`${ACCOUNTS} accounts of ${GROUPS_A_CLUSTER} groups`, many, 6 * HOUR, 15);
  } finally {
    await feeds.close();
  }
}

void main().finally(closeSandboxes);
