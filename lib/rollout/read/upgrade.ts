import type { Need } from '../../model/fleet';
import { eachAccount } from '../../scan/accounts';
import { accountGap } from '../../scan/accounts/merge';
import { readFleet } from '../../scan/fleet';
import { requireMatch } from '../../scan/match';
import { managedPoolsOf } from '../../scan/pools';
import { planUpgrade } from '../upgrade';
import type { Upgrade } from '../upgrade/result';
import type { ReadOptions } from './round';

const NEEDS: readonly Need[] = [
  'nodegroups',
  'instances',
  'releases',
  'calendar',
  'addons',
  'addon-versions',
  'insights',
  'fargate',
  'templates',
  'launch',
];

export async function readUpgrade({ watched, ...options }: ReadOptions, to: string): Promise<Upgrade> {
  const wanted = { needs: new Set(NEEDS), upTo: to, due: managedPoolsOf };
  const request = { ...options, to };
  if (!watched) {
    const fleet = await readFleet(options, wanted);
    requireMatch(fleet, options.cluster);
    return planUpgrade([fleet], [], request);
  }
  const { list, results } = await eachAccount({ ...options, ...watched }, async ({ id }, read) => ({
    id,
    fleet: await read(wanted),
  }));
  const fleets = results.flatMap(({ fleet }) => ('reason' in fleet ? [] : fleet));
  const unread = results.flatMap(({ id, fleet }) => ('reason' in fleet ? accountGap(id, fleet) : []));
  return planUpgrade(fleets, [...(list.gap ? [list.gap] : []), ...unread], { ...request, accounts: list.accounts });
}
