import type { Fleet } from '../../../model/fleet';
import { readRegions } from '../../../scan/fleet';
import { managedPoolsOf, type Pool } from '../../../scan/pools';
import { cannotCheck, checkDrain, launchObstacles } from '../obstacles';
import type { Remark } from '../outcome';
import { readKubernetes } from './cluster';
import type { Turn } from './turn-context';

async function readPool({ session, step }: Turn): Promise<{ pool?: Pool; unread?: string }> {
  const { account, region, cluster, nodegroup } = step;
  const due = (fleet: Fleet): Pool[] =>
    managedPoolsOf(fleet)
      .filter(({ name }) => name === nodegroup)
      .slice(0, 1);
  const wanted = { needs: new Set(['nodegroups', 'instances'] as const), due };
  const regions = await readRegions(session, [region], { cluster }, wanted, () => Promise.resolve(account));
  const { clusters } = regions[0] ?? {};
  const unread = clusters?.failure ?? clusters?.items[0]?.pools?.failure;
  return { pool: due({ account, regions })[0], unread: unread?.reason };
}

/** Runs `update-blocked` and the drain simulation on what is there now, and gives every reason not to start. */
export async function findObstacles(turn: Turn): Promise<Remark[]> {
  const { step, clock, halted, tell } = turn;
  const { pool, unread } = await readPool(turn);
  const launch = pool ? launchObstacles(pool) : [cannotCheck('room for new nodes', unread ?? 'EKS did not list it')];
  const hasNodes = pool?.group.nodes !== 0;
  // A group that has just been scaled to zero may still have instances with pods on them.
  if (!hasNodes && pool.instances.length === 0 && unread === undefined) return launch;

  const index = await readKubernetes(turn, halted);
  if (!index.ok) return [...launch, cannotCheck('drain', index.reason)];
  const { obstacles, caveats } = checkDrain(index.value, step, hasNodes, new Date(clock.now()));
  if (launch.length + obstacles.length === 0) for (const text of caveats) tell({ kind: 'note', text });
  return [...launch, ...obstacles];
}
