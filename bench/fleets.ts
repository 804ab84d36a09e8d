import { DAY } from '../lib/model/time';
import { Account, accountServices, releasesOf, SAMPLE_DATE, type Organization } from '../test/sandbox/account';
import { latency } from '../test/sandbox/account/faults';
import { serve, type Hook } from '../test/sandbox/server';

export const REGIONS = ['eu-west-1', 'us-east-1', 'us-west-2'];
export const GROUPS_A_CLUSTER = 10;
export const LATENCY = 50;

const VERSIONS = ['1.32', '1.33', '1.34', '1.35'];
const AMI_TYPES = ['AL2023_x86_64_STANDARD', 'AL2023_ARM_64_STANDARD', 'AL2023_x86_64_NVIDIA', 'AL2023_x86_64_NEURON'];

/** Clusters dealt out over the regions, on four minors and four AMI types. Every group is overdue: the most work. */
export function fleetOf(clusters: number, regions: string[], account = new Account()) {
  (account.publisher ?? account).publishUpTo(SAMPLE_DATE);
  for (let c = 0; c < clusters; c++) {
    const version = VERSIONS[c % VERSIONS.length];
    const cluster = account.region(regions[c % regions.length]).addCluster(`cluster-${c}`, { version });
    for (let n = 0; n < GROUPS_A_CLUSTER; n++) {
      const amiType = AMI_TYPES[n % AMI_TYPES.length];
      const { releaseVersion } = releasesOf(amiType, version)
        .filter(({ date }) => date < '2026-05-15')
        .at(-1 - (n % 3))!;
      cluster.addNodegroup(`group-${n}`, { amiType, releaseVersion });
    }
  }
  return account;
}

/** The same in three regions, with something for every check to read. */
export function fullFleetOf(clusters: number, updatesAGroup: number, account = new Account()) {
  let templates = 0;
  for (const region of fleetOf(clusters, REGIONS, account).regions.values()) {
    const subnets = ['a', 'b', 'c'].map((zone) => {
      region.subnets.set(`subnet-${zone}`, { zone: `${region.name}${zone}`, free: 4000 });
      return `subnet-${zone}`;
    });
    for (const cluster of region.clusters.values()) {
      for (const [name, releases] of account.addonCatalogue) {
        cluster.addAddon(name, releases.findLast(({ compatible }) => compatible.includes(cluster.version))!.version);
      }
      cluster.addInsight('Kubelet version skew', 'PASSING');
      cluster.addInsight('Deprecated APIs removed in the next version', 'WARNING');
      const imageId = region.imageId(releasesOf(AMI_TYPES[0], cluster.version).at(0)!);
      for (let node = 0; node < 5; node++) cluster.addKarpenterNode('default', imageId);
      for (const group of cluster.nodegroups.values()) {
        Object.assign(group, { subnets, instanceTypes: ['m5.large'] });
        group.launchTemplate = { id: `lt-${(++templates).toString(16).padStart(17, '0')}`, version: '1' };
        for (let update = 0; update < updatesAGroup; update++) {
          const createdAt = new Date(SAMPLE_DATE.getTime() - (70 + 30 * update) * DAY).toISOString();
          cluster.addUpdate(group.name, { createdAt });
        }
      }
    }
  }
  return account;
}

/** Adds accounts that each have one such cluster, all of the same name. */
export function addMembers(organization: Organization, count: number) {
  return Array.from({ length: count }, (_, i) => fullFleetOf(1, 1, organization.add(`${500_000_000_000 + i}`)));
}

/** Serves an account from this process. Every answer takes `LATENCY`, a refusal too. */
export async function serveFleet(account: Account, ...faults: Hook[]) {
  const server = await serve(accountServices(account));
  const inFlight = new Map<string, number>();
  const peak = { inFlight: 0 };
  const count: Hook = (_call, { region }, next) => {
    inFlight.set(region, (inFlight.get(region) ?? 0) + 1);
    peak.inFlight = Math.max(peak.inFlight, inFlight.get(region)!);
    return next().finally(() => inFlight.set(region, inFlight.get(region)! - 1));
  };
  server.hooks.push(count, latency(LATENCY), ...faults);
  return { ...server, peak };
}
