import type { ShortZone } from '../../model/launch';
import { valueOf } from '../../model/read';
import { someOf } from '../../text/prose';
import type { Pool } from '../pools';
import { instanceTypesOf, surgeOf, type Verdict } from './surge';

/** A node launches with one IPv4 address. Unless pods use IPv6, the VPC CNI then fills its first interface. */
function addressesPerNode({ group, region, ipv6 }: Pool): number {
  const sizes = valueOf(region.launch?.sizes);
  const each = instanceTypesOf(group, region.templates).map((type) => sizes?.get(type)?.addressesPerInterface ?? 1);
  return ipv6 || each.length === 0 ? 1 : Math.min(...each);
}

export function judgeAddresses(pool: Pool): Verdict {
  const { subnets: ids = [], nodes = 1 } = pool.group;
  if (ids.length === 0) return {};
  const { launch } = pool.region;
  const known = valueOf(launch?.subnets);
  const { zones, occupied, least } = surgeOf(pool);
  // The next scan may show that a full zone has no node.
  if (!known || (!occupied && pool.partial)) return { unread: true };

  // An Auto Scaling group spreads new nodes evenly over its zones.
  const needed = Math.max(1, Math.floor(least / zones.length)) * addressesPerNode(pool);
  const short = zones
    .filter((zone) => occupied?.includes(zone) ?? true)
    .map((zone): ShortZone => {
      const subnets = ids.filter((id) => known.get(id)?.zone === zone);
      const free = subnets.reduce((sum, id) => sum + (known.get(id)?.free ?? Infinity), 0);
      return { zone, subnets, free, needed };
    })
    .filter(({ free }) => free < needed);
  const sure = short.some(({ free }) => free === 0) && (occupied !== undefined || nodes >= zones.length);
  const missing = ids.filter((id) => !known.has(id));
  return {
    blocker: short.length > 0 ? { kind: 'addresses', zones: short, sure } : undefined,
    unread: !pool.ipv6 && launch?.sizes?.ok === false,
    unknown:
      missing.length > 0
        ? `EC2 does not list the group's subnet ${someOf(missing)}, so no address is counted there. If it was deleted, an update may fail.`
        : undefined,
  };
}
