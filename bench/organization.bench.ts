/**
 * One deployed scan of 1,000 accounts with 10 overdue groups each, against a tenth of that. The sandbox runs the
 * synthesised state machine, and each instance of a function is a real process, kept warm as Lambda keeps it.
 *
 * To save time, only a sample of the accounts is scanned, and the others get a copy of a result under their own ids.
 * `npx tsx bench/organization.bench.ts --every-account` scans them all.
 */
import { gunzipSync, gzipSync } from 'node:zlib';
import { RUNS_PREFIX, type AccountTask } from '../lib/model/deployment';
import type { ScanReport } from '../lib/model/scan';
import { MINUTE, SECOND } from '../lib/model/time';
import { closeSandboxes, deploy, type Sandbox } from '../test/sandbox';
import { Account, Organization, SAMPLE_DATE } from '../test/sandbox/account';
import { latency } from '../test/sandbox/account/faults';
import { MOST_EVENTS, MOST_PAYLOAD_BYTES } from '../test/sandbox/cloud/asl';
import type { Json, Resource } from '../test/sandbox/cloud/state';
import { loopbackEnv } from '../test/sandbox/env';
import { serveFlawFeeds, type FlawServer } from '../test/sandbox/flaw-feeds';
import { addMembers, GROUPS_A_CLUSTER, LATENCY, REGIONS } from './fleets';
import { largeFeeds } from './large-feeds';
import { figure, median } from './measure';
import { seconds, startInstance } from './process';

const [SMALL, LARGE] = [100, 1000];
const SCANNED = process.argv.includes('--every-account') ? LARGE : 25;
const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

/** Has the state machine's tasks run in real processes. `stop` ends them, and gives each one's use. */
function useProcesses(sandbox: Sandbox, accounts: number) {
  const instances: { bundle: string; busy: boolean; process: ReturnType<typeof startInstance> }[] = [];
  const calls: { event: Json; wall: number; cpu: number }[] = [];
  let [begun, model]: [number, string?] = [0];

  /** The accounts differ only in their ids. */
  function copyResult({ run, account }: AccountTask, from: string) {
    const keyOf = (id: string) => `${RUNS_PREFIX}${run}/${id}.gz`;
    const json = gunzipSync(sandbox.record.get(keyOf(from))!.body).toString();
    sandbox.record.set(keyOf(account), { body: gzipSync(json.replaceAll(from, account)) });
    return { result: 'ended' };
  }

  sandbox.stepFunctions.invoke = async ({ arn, attributes: { bundle, directory }, props }: Resource, event) => {
    const isSampled = !event.account || begun++ % Math.ceil(accounts / SCANNED) === 0;
    if (!isSampled && model) return copyResult(event, model);
    const env = { ...loopbackEnv(sandbox.server.url), ...props.Environment.Variables, PATCHWATCH_OFFLINE: '' };
    const instance =
      instances.find((one) => one.bundle === bundle && !one.busy) ??
      instances[instances.push({ bundle, busy: false, process: startInstance(directory, env) }) - 1];
    instance.busy = true;
    const start = performance.now();
    const outcome = await instance.process.invoke(event, arn, props.Timeout * SECOND);
    instance.busy = false;
    if (outcome.error) throw new Error(`The ${bundle} failed: ${outcome.error}`);
    calls.push({ event, wall: performance.now() - start, cpu: outcome.cpu });
    model ??= event.account;
    return outcome;
  };
  const stop = () => Promise.all(instances.map(async ({ bundle, process }) => ({ bundle, ...(await process.stop()) })));
  return { calls, stop };
}

async function scanOrganization(accounts: number, feeds: FlawServer) {
  const organization = new Organization(new Account().publishUpTo(SAMPLE_DATE));
  const settings = { accounts: 'all', excludeAccounts: [organization.home.id], regions: REGIONS } as const;
  const sandbox = await deploy({
    organization,
    settings,
    feeds,
    prepare: (sandbox) => (sandbox.fireAtCreation = []),
    now: new Date(SAMPLE_DATE.getTime() - 20 * MINUTE),
  });
  addMembers(organization, accounts);
  sandbox.server.hooks.push(latency(LATENCY));
  const { stepFunctions, cloud, record } = sandbox;
  const { calls, stop } = useProcesses(sandbox, accounts);

  const execution = stepFunctions.start(cloud.all('StepFunctions::StateMachine')[0], {});
  await stepFunctions.step();
  // Every later scan decides against a stored state as large as itself.
  await stepFunctions.invoke(sandbox.function('comparator'), calls.at(-1)!.event);
  const used = await stop();

  const newest = (prefix: string) => record.get([...record.keys()].findLast((key) => key.startsWith(prefix))!)!.body;
  const { report } = JSON.parse(gunzipSync(newest('scans/')).toString()) as { report: ScanReport };
  const behind = report.findings.filter(({ check, resource }) => check === 'ami-behind' && /^nodegroup/.test(resource));
  if (execution.status !== 'SUCCEEDED' || behind.length !== accounts * GROUPS_A_CLUSTER || report.unchecked[0]) {
    throw new Error(`${behind.length} groups were judged. Unchecked: ${JSON.stringify(report.unchecked[0])}`);
  }
  const parts = (await sandbox.items()).filter(({ pk }: Json) => /^scan(#|$)/.test(pk.S)).length;
  console.log(
    `       ${accounts} accounts: ${report.findings.length} findings, a page of ${megabytes(newest('pages/').length)}, ` +
      `a saved scan of ${megabytes(newest('scans/').length)}, and a state of ${parts} table items`,
  );
  const [[listing], scans, decisions] = [calls, calls.slice(1, -2), calls.slice(-2)];
  const [deciding, decidingCpu] = (['wall', 'cpu'] as const).map((key) =>
    Math.max(...decisions.map((one) => one[key])),
  );
  const anAccount = median(scans.map(({ cpu }) => cpu));
  console.log(`       Each of the ${scans.length} that were scanned took ${seconds(anAccount)} of CPU, as the median`);
  return { sandbox, execution, used, deciding, decidingCpu, cpu: listing.cpu + accounts * anAccount + decidingCpu };
}

async function main() {
  const feeds = await serveFlawFeeds(largeFeeds());
  try {
    const small = await scanOrganization(SMALL, feeds);
    const large = await scanOrganization(LARGE, feeds);
    const { events, largestPayload } = large.execution;
    figure(`History events for ${LARGE} accounts`, String(events), `under ${MOST_EVENTS}`, events < MOST_EVENTS);
    const [payload, limit] = [largestPayload, MOST_PAYLOAD_BYTES].map((bytes) => `${Math.round(bytes / 1024)} KB`);
    figure('Largest payload', payload, `under ${limit}`, largestPayload < MOST_PAYLOAD_BYTES);

    for (const bundle of ['account-scanner', 'comparator'] as const) {
      const half = large.sandbox.function(bundle).props.MemorySize / 2;
      const [before, peak] = [small, large].map(({ used }) =>
        Math.max(...used.filter((one) => one.bundle === bundle).map((one) => one.megabytes)),
      );
      const result = `${peak.toFixed(0)} MB, against ${before.toFixed(0)} MB for ${SMALL} accounts`;
      figure(`Peak memory of the ${bundle}`, result, `under ${half} MB`, peak < half);
    }
    const half = (large.sandbox.function('comparator').props.Timeout * SECOND) / 2;
    figure('Time of the deciding step', seconds(large.deciding), `under ${seconds(half)}`, large.deciding < half);

    for (const [name, key] of [
      ['the whole run', 'cpu'],
      ['the deciding step', 'decidingCpu'],
    ] as const) {
      const ratio = large[key] / small[key];
      const result = `${ratio.toFixed(1)} times: ${seconds(large[key])} against ${seconds(small[key])}`;
      figure(`CPU time of ${name} for ${LARGE} accounts against ${SMALL}`, result, 'at most 11 times', ratio <= 11);
    }
  } finally {
    await feeds.close();
  }
}

void main().finally(closeSandboxes);
