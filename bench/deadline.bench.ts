/** The deployed comparator on a fleet whose update history cannot be read in one invocation, on simulated time. */
import { decodeScan } from '../lib/history/record/decode';
import { MINUTE } from '../lib/model/time';
import { SCANS_PREFIX, type SavedScan } from '../lib/watch/store/record-format';
import { closeSandboxes, deploy, type Sandbox } from '../test/sandbox';
import { Account } from '../test/sandbox/account';
import { throttle } from '../test/sandbox/account/faults';
import { fullFleetOf, GROUPS_A_CLUSTER, REGIONS } from './fleets';
import { figure } from './measure';

const CLUSTERS = 300;
const GROUPS = CLUSTERS * GROUPS_A_CLUSTER;
const UPDATES_A_GROUP = 12;
const LIMIT = 10;
/** Each scan takes a minute or two of real time. Give more to follow the history until all of it is read. */
const SCANS = Number(process.env.SCANS ?? 1);

function newestScan({ s3 }: Sandbox) {
  const [objects] = s3.buckets.values();
  const key = [...objects.keys()].findLast((name) => name.startsWith(SCANS_PREFIX))!;
  return decodeScan(objects.get(key)!.body) as SavedScan;
}

async function main() {
  const sandbox = await deploy({ account: new Account(), settings: { regions: REGIONS } });
  const { cloud, server } = sandbox;
  fullFleetOf(CLUSTERS, UPDATES_A_GROUP, sandbox.account);
  const described = new Set<string>();
  let [accepted, amisReadAt] = [0, 0];
  server.hooks.push(
    throttle(LIMIT, { action: 'eks:*' }, LIMIT, () => cloud.now),
    ({ action }, { url, service }, next) => {
      if (service === 'eks') accepted++;
      if (action === 'eks:DescribeUpdate') described.add(url.pathname);
      if (action === 'ec2:DescribeImages') amisReadAt = cloud.now;
      return next();
    },
  );

  for (let scan = 1; scan <= SCANS; scan++) {
    sandbox.jump(6 * 60 * MINUTE);
    const start = cloud.now;
    const minutes = (time: number) => `${((time - start) / MINUTE).toFixed(1)} min`;
    accepted = server.calls.length = 0;
    const { error } = await sandbox.invoke('comparator');
    if (error !== undefined) throw new Error(`The comparator failed: ${error}`);

    const { judged, report } = newestScan(sandbox);
    const amis = judged.filter((id) => /\/nodegroup\/.*\/ami-behind$/.test(id)).length;
    const sent = server.calls.filter(({ action }) => action.startsWith('eks:')).length;
    figure(
      `Scan ${scan} of ${GROUPS} groups at ${LIMIT} EKS calls a second`,
      `${amis} AMIs judged, read in ${minutes(amisReadAt)}; ${report.unchecked.length} unchecked; ` +
        `${described.size} of ${GROUPS * UPDATES_A_GROUP} updates known; ended at ${minutes(cloud.now)}; ` +
        `${Math.round((sent / accepted - 1) * 100)}% extra calls`,
      'every AMI, nothing unchecked',
      amis === GROUPS && report.unchecked.length === 0,
    );
  }
}

void main().finally(closeSandboxes);
