import type { Nodegroup } from '../../sandbox/account';
import { startWithGroup } from '../harness';

export const STANDARD = 'L-1216C47A';
export const TEMPLATE = { id: 'lt-0abc', version: '7' };
export const REFUSED = { 'node-role.kubernetes.io/worker': '' };

/** prod/web, 88 days behind: four m5.large nodes in two zones with plenty of room. */
export async function startLaunching(fields: Partial<Nodegroup> = {}) {
  const launch = { nodes: 4, subnets: ['subnet-a', 'subnet-b'], instanceTypes: ['m5.large'] };
  const world = await startWithGroup({ ...launch, ...fields });
  const free = (id: string, count: number, zone = id.at(7)) =>
    world.region.subnets.set(id, { zone: `eu-west-1${zone}`, free: count });
  free('subnet-a', 500);
  free('subnet-b', 500);
  const blocked = async () => (await world.scan({ checks: ['update-blocked'] })).findings[0];
  return { ...world, free, blocked };
}
