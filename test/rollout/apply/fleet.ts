/** A fleet whose groups can be updated, with an API server for each cluster. It needs no test runner. */
import { Account, SAMPLE_DATE, type Nodegroup } from '../../sandbox/account';
import { Updates } from '../../sandbox/account/updates';
import { attachKube } from '../../sandbox/clusters';
import type { Kube } from '../../sandbox/kube';
import { node, pdb, pdbStatus, workload } from '../../sandbox/kube-objects';
import { serve } from '../../sandbox/server';

export const REGION = 'eu-west-1';
export const [OLD, MIDDLE, TARGET, NEWER] = [
  '1.35.3-20260415',
  '1.35.5-20260520',
  '1.35.6-20260625',
  '1.35.6-20260714',
];

const ROOM = { allocatable: { cpu: '2', memory: '8Gi', pods: '29' }, conditions: [{ type: 'Ready', status: 'True' }] };

export const nodeOf = (group: string, spec = {}) => node(`${group}-1`, { group, status: ROOM, spec });

/** A pod on the group's node that its budget will never let go. */
export const stuckOn = (group: string) => [
  ...workload('api', { on: [`${group}-1`] }),
  pdb('api', { minAvailable: 1 }, { status: pdbStatus(1, 1, 1) }),
];

/** Each name is `cluster/group`. A cluster's tag `env` is its name, up to any hyphen. */
export async function startFleet(names: string[], now: () => number, account = new Account()) {
  const updates = new Updates(account, now);
  const server = await serve(updates.services());
  const region = account.region(REGION);
  const onClose = [server.close];
  const [groups, kubes]: [Record<string, Nodegroup>, Record<string, Kube>] = [{}, {}];
  for (const name of names) {
    const [clusterName, group] = name.split('/');
    if (!kubes[clusterName]) {
      region.addCluster(clusterName, { tags: { env: clusterName.split('-')[0] } });
      kubes[clusterName] = await attachKube({ server, onClose }, REGION, clusterName, { objects: [] });
    }
    const fields = { releaseVersion: OLD, nodes: 1, createdAt: '2026-01-05T00:00:00.000Z' };
    groups[name] = region.clusters.get(clusterName).addNodegroup(group, fields);
    kubes[clusterName].objects.push(nodeOf(group));
  }
  return { account, region, server, updates, groups, kubes, close: () => Promise.all(onClose.map((close) => close())) };
}

export function stepFor(name: string, group: Partial<Nodegroup> = {}, more = {}) {
  const [cluster, nodegroup] = name.split('/');
  const { createdAt = '2026-01-05T00:00:00.000Z', launchTemplate, nodes } = group;
  return {
    ...{ account: '111122223333', region: REGION, cluster, resource: `nodegroup/${nodegroup}`, nodegroup },
    ...{ from: OLD, to: TARGET, kubernetesVersion: '1.35', amiType: 'AL2023_x86_64_STANDARD' },
    ...{ createdAt, launchTemplate, nodes, fixes: { urgent: [] }, blockers: [], notes: [], ...more },
  };
}

/** A plan whose one wave is `prod`. */
export function planOf(steps: object[], wave = {}) {
  const waves = [{ name: 'prod', steps, leftToOwner: [], held: [], current: [], ...wave }];
  return { schemaVersion: 1, createdAt: SAMPLE_DATE.toISOString(), waves, unmatched: [], unchecked: [], notes: [] };
}
