/** The whole `patchwatch scan --checks ami-behind` process on 20 clusters of 10 groups, against a serial scan. */
import { setTimeout as sleep } from 'node:timers/promises';
import * as eks from '@aws-sdk/client-eks';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { SECOND } from '../lib/model/time';
import { throttle } from '../test/sandbox/account/faults';
import { publicationOf } from '../test/sandbox/account/releases';
import { stayOnLoopback } from '../test/sandbox/env';
import { fleetOf, GROUPS_A_CLUSTER, LATENCY, REGIONS, serveFleet } from './fleets';
import { figure, median, timed } from './measure';
import { runScan, seconds } from './process';

const C = 20;
const N = C * GROUPS_A_CLUSTER;
const MOST_CALLS = 260;
const LIMIT = 10;
const BURSTS = [1, 10, 50];
const [REGION] = REGIONS;
const ARGS = ['--checks', 'ami-behind', '--region', REGION];
const account = fleetOf(C, [REGION]);

/** 1 + 2C + 3N calls in a row, as in AWS's sample Config rule. Every call takes as long, so only their number must match. */
async function serialScan() {
  const [client, ssm] = [new eks.EKSClient(), new SSMClient()];
  const { clusters } = await client.send(new eks.ListClustersCommand());
  for (const clusterName of clusters!) {
    await client.send(new eks.DescribeClusterCommand({ name: clusterName }));
    const { nodegroups } = await client.send(new eks.ListNodegroupsCommand({ clusterName }));
    for (const nodegroupName of nodegroups!) {
      const { nodegroup } = await client.send(new eks.DescribeNodegroupCommand({ clusterName, nodegroupName }));
      const { amiType, version, releaseVersion } = nodegroup!;
      const release = { amiType: amiType!, kubernetesVersion: version!, releaseVersion: releaseVersion!, date: '' };
      const names = Object.keys(publicationOf(release, REGION).parameters).slice(0, 2);
      for (const Name of names) await ssm.send(new GetParameterCommand({ Name }));
    }
  }
}

async function baseline() {
  const server = await serveFleet(account);
  stayOnLoopback(server.url);
  const wall = await timed(serialScan, 1);
  await server.close();
  if (server.calls.length !== 1 + 2 * C + 3 * N) throw new Error(`The baseline made ${server.calls.length} calls`);
  console.log(`       Serial baseline: ${seconds(wall)}, ${server.calls.length} calls`);
  return wall;
}

async function scanOnce(...faults: Parameters<typeof serveFleet>[1][]) {
  const server = await serveFleet(account, ...faults);
  const run = await runScan(server.url, ARGS).finally(server.close);
  const eksCalls = server.calls.filter(({ action }) => action.startsWith('eks:')).length;
  return { ...run, calls: server.calls.length, eksCalls, inFlight: server.peak.inFlight };
}

async function main() {
  const serial = await baseline();
  const runs = [];
  for (let run = 0; run < 7; run++) runs.push(await scanOnce());
  if (runs.some(({ report }) => report.findings.length !== N)) throw new Error('A scan missed some of the groups');

  const wall = median(runs.map((run) => run.wall));
  const cpu = median(runs.map((run) => run.cpu));
  const inFlight = Math.max(...runs.map((run) => run.inFlight));
  const calls = Math.max(...runs.map((run) => run.calls));
  const speedUp = `${seconds(wall)} (${seconds(cpu)} of CPU), ${(serial / wall).toFixed(1)} times faster`;
  figure(`Time at ${LATENCY} ms a call`, speedUp, 'at least 15 times', serial / wall >= 15);
  figure('Peak of calls in flight', `${inFlight}`, 'at most 32', inFlight <= 32);
  figure('Calls', `${calls}`, `at most ${MOST_CALLS}`, calls <= MOST_CALLS);

  // These mostly wait, so they overlap. Each starts alone, when it needs the processor.
  const limited = await Promise.all(
    BURSTS.map((burst, i) => sleep(2 * SECOND * i).then(() => scanOnce(throttle(LIMIT, { action: 'eks:*' }, burst)))),
  );
  const needed = runs[0].eksCalls;
  for (const [i, { wall, eksCalls, report }] of limited.entries()) {
    const ratio = wall / (((needed - BURSTS[i]) / LIMIT) * SECOND);
    const extra = eksCalls / needed - 1;
    figure(
      `${LIMIT} EKS calls a second, burst of ${BURSTS[i]}`,
      `${report.unchecked.length} unchecked, ${seconds(wall)}, ${ratio.toFixed(2)} times the least, ` +
        `${Math.round(extra * 100)}% extra calls`,
      'none, at most 1.25 times, under 25%',
      report.unchecked.length === 0 && report.findings.length === N && ratio <= 1.25 && extra < 0.25,
    );
  }
}

void main();
