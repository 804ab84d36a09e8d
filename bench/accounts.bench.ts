/** The whole `patchwatch scan --account` process, with every check, on 100 accounts of 10 groups against one. */
import { Account, Organization, SAMPLE_DATE } from '../test/sandbox/account';
import { latency } from '../test/sandbox/account/faults';
import { serve, type Hook } from '../test/sandbox/server';
import { fleetOf, GROUPS_A_CLUSTER, LATENCY, REGIONS } from './fleets';
import { figure, median } from './measure';
import { runScan, seconds } from './process';

const ACCOUNTS = 100;
const RUNS = 3;
const [REGION] = REGIONS;
/** Every image in these accounts is Amazon's. */
const PUBLIC = /^(ssm:|ec2:Describe(Images|InstanceTypes)|eks:Describe(AddonVersions|ClusterVersions))/;

const organization = new Organization(new Account().publishUpTo(SAMPLE_DATE));
const ids = Array.from({ length: ACCOUNTS }, (_, i) => `${500_000_000_000 + i}`);
for (const id of ids) {
  const account = fleetOf(1, [REGION], organization.add(id));
  for (const cluster of account.region(REGION).clusters.values()) {
    const versions = account.addonCatalogue.get('vpc-cni')!;
    cluster.addAddon('vpc-cni', versions.findLast(({ compatible }) => compatible.includes(cluster.version))!.version);
    for (const group of cluster.nodegroups.values()) group.instanceTypes = ['m5.large'];
  }
}

async function scanOnce(accounts: string[]) {
  const server = await serve(organization.services());
  const flight = { now: 0, peak: 0 };
  const count: Hook = (_call, _request, next) => {
    flight.peak = Math.max(flight.peak, ++flight.now);
    return next().finally(() => flight.now--);
  };
  server.hooks.push(count, latency(LATENCY));
  const run = await runScan(server.url, ['--region', REGION, '--account', accounts.join()]).finally(server.close);
  const behind = run.report.findings.filter(({ check }) => check === 'ami-behind');
  if (behind.length !== accounts.length * GROUPS_A_CLUSTER || run.report.unchecked.length > 0)
    throw new Error('A scan missed some of the groups');
  const calls = (pattern: RegExp) => server.calls.filter(({ action }) => pattern.test(action)).length;
  const { wall, cpu, megabytes } = run;
  return {
    wall,
    cpu,
    megabytes,
    calls: calls(/./),
    reads: calls(PUBLIC),
    roles: calls(/AssumeRole/),
    peak: flight.peak,
  };
}

async function measure(accounts: string[]) {
  const runs: Awaited<ReturnType<typeof scanOnce>>[] = [];
  for (let run = 0; run < RUNS; run++) runs.push(await scanOnce(accounts));
  const of = (key: keyof (typeof runs)[0]) => median(runs.map((run) => run[key]));
  console.log(
    `       ${accounts.length} of them: ${seconds(of('wall'))} (${seconds(of('cpu'))} of CPU), ${of('calls')} calls, ` +
      `at most ${of('peak')} in flight, ${Math.round(of('megabytes'))} MB`,
  );
  return of;
}

async function main() {
  const [one, all] = [await measure(ids.slice(0, 1)), await measure(ids)];
  const ratio = all('wall') / one('wall');
  figure(`${ACCOUNTS} accounts at ${LATENCY} ms a call`, `${ratio.toFixed(1)} times one`, 'at most 10', ratio <= 10);
  figure('Reads of public data', `${all('reads')}`, `the ${one('reads')} of one account`, all('reads') <= one('reads'));
  figure('Roles assumed', `${all('roles')}`, 'one for each account', all('roles') === ACCOUNTS);
}

void main();
