/** Where a managed group stands, by what the AMI checks find in any part of it, whichever checks were chosen. */
import type { Fleet } from '../../model/fleet';
import type { Policy } from '../../model/scan';
import { managedPoolsOf, partsByPool, type Pool } from '../pools';
import { amiAge, judgeAge } from './ami-age';
import { amiBehind, judgeBehind } from './ami-behind';
import { amiEndOfLife, judgeEndOfLife } from './ami-end-of-life';
import type { CheckContext, Judgement } from './check';

/** Each managed group, as its parts. The first is what it declares. */
export function managedGroupsOf(fleet: Fleet): [Pool, ...Pool[]][] {
  return [...partsByPool(managedPoolsOf(fleet)).values()];
}

export function judgeImages(parts: readonly Pool[], context: CheckContext): Judgement[] {
  return parts.flatMap((pool) => {
    const { location, tags, base } = pool;
    const policy = (check: string): Policy => context.policyFor({ ...location, check, tags, base });
    return [
      judgeBehind(pool, policy(amiBehind.id), context),
      judgeAge(pool, policy(amiAge.id), context),
      judgeEndOfLife(pool, policy(amiEndOfLife.id), context),
    ];
  });
}
