/** Every check on 300 clusters and 3,000 groups in three regions, with answers of real size, against a tenth of that. */
import { join } from 'node:path';
import { groupBy } from '../lib/model/collections';
import { MINUTE } from '../lib/model/time';
import { closeSandboxes, deploy } from '../test/sandbox';
import { Account } from '../test/sandbox/account';
import { loopbackEnv } from '../test/sandbox/env';
import type { Server } from '../test/sandbox/server';
import { fullFleetOf, GROUPS_A_CLUSTER, REGIONS, serveFleet } from './fleets';
import { figure, median } from './measure';
import { runNode, runScan, seconds } from './process';
import { realSize } from './real-size';

const [SMALL, LARGE] = [30, 300];
const UPDATES_A_GROUP = 1;
const SHARED_READS = [
  'ssm:GetParameters',
  'ec2:DescribeImages',
  'eks:DescribeAddonVersions',
  'eks:DescribeClusterVersions',
];

async function scanFleet(clusters: number) {
  const server = await serveFleet(fullFleetOf(clusters, UPDATES_A_GROUP), realSize);
  const asked: string[] = [];
  server.hooks.push(({ action }, { region, url, body }, next) => {
    if (SHARED_READS.includes(action)) asked.push(`${region} ${url} ${body}`);
    return next();
  });
  const args = REGIONS.flatMap((region) => ['--region', region]);
  const { report, ...run } = await runScan(server.url, args).finally(server.close);
  const behind = report.findings.filter(({ check, resource }) => check === 'ami-behind' && /^nodegroup/.test(resource));
  if (behind.length !== clusters * GROUPS_A_CLUSTER || report.unchecked.length > 0) {
    throw new Error(`${behind.length} groups were judged. Unchecked: ${JSON.stringify(report.unchecked[0])}`);
  }
  return { ...run, calls: server.calls, repeats: asked.length - new Set(asked).size };
}

/** The most calls of each shared read that any region got. */
function sharedReads(calls: Server['calls']) {
  const byRegion = [...groupBy(calls, ({ region }) => region).values()];
  const most = (action: string) => Math.max(...byRegion.map((own) => own.filter((c) => c.action === action).length));
  return SHARED_READS.map((action) => `${most(action)} ${action.split(':')[1]}`).join(', ');
}

/** The deployed bundle in a process of its own, from its first scan of the fleet to the published alerts. */
async function runComparator(clusters: number) {
  const sandbox = await deploy({ account: new Account(), settings: { regions: REGIONS } });
  fullFleetOf(clusters, UPDATES_A_GROUP, sandbox.account);
  sandbox.server.hooks.push(realSize);
  const { arn, attributes, props } = sandbox.function('comparator');
  const context = `{ invokedFunctionArn: '${arn}', getRemainingTimeInMillis: () => ${15 * MINUTE} }`;
  const invoke = `require(process.argv[1]).handler({}, ${context}).then(() => process.exit())`;
  const env = { ...loopbackEnv(sandbox.server.url), ...props.Environment.Variables };
  const run = await runNode(['-e', invoke, join(attributes.directory, 'index.js')], env);
  if (run.code !== 0 || !run.stdout.includes('"unchecked":0')) throw new Error(`The comparator failed: ${run.stdout}`);
  return { ...run, deployedWith: props.MemorySize as number };
}

async function main() {
  const smalls = [await scanFleet(SMALL), await scanFleet(SMALL), await scanFleet(SMALL)];
  const large = await scanFleet(LARGE);

  const reads = sharedReads(large.calls);
  figure(
    'Shared reads in a region',
    `${reads}; ${large.repeats} repeated`,
    'none repeated, and no more than for a tenth of the fleet',
    large.repeats === 0 && reads === sharedReads(smalls[0].calls),
  );

  const small = median(smalls.map(({ wall }) => wall));
  const ratio = large.wall / small;
  figure(
    `Time for ${LARGE} clusters against ${SMALL}`,
    `${ratio.toFixed(1)} times: ${seconds(large.wall)} for ${large.calls.length} calls, ` +
      `against ${seconds(small)} for ${smalls[0].calls.length}`,
    'at most 11 times',
    ratio <= 11,
  );

  const comparator = await runComparator(LARGE);
  const half = comparator.deployedWith / 2;
  for (const [name, { megabytes, cpu }] of Object.entries({ CLI: large, comparator })) {
    const result = `${megabytes.toFixed(0)} MB (${seconds(cpu)} of CPU)`;
    figure(`Peak memory of the ${name} for ${LARGE} clusters`, result, `under ${half} MB`, megabytes < half);
  }
}

void main().finally(closeSandboxes);
