import { DAY, isoDay } from '../../lib/model/time';
import { Account, Organization, releasesOf } from '../sandbox/account';

/** The first holds the deployment. */
export const ACCOUNTS = ['111122223333', '222233334444', '333344445555'];
export const REGIONS = ['eu-west-1', 'us-east-1', 'ap-southeast-2'];
/** By region. Each has releases all year, and 1.32 is the last with Amazon Linux 2. */
const VERSIONS = ['1.32', '1.31', '1.33'];
const AL2_ENDS = '2025-11-26';

/** As a gap's region, the whole account. As its account too, the list of accounts. */
export const EVERY = '*';

export const groupId = (account, cluster, group) => `${account} ${cluster} / ${group}`;
export const gapId = (account, region) => `${account} ${region}`;

/** A fleet whose owners patch at random, on the real release history, and the truth about it on each day. */
export function createWorld({ accounts, clusters, start, draw }) {
  const home = new Account(accounts[0]).publishUpTo(start);
  const organization = new Organization(home);
  for (const id of accounts.slice(1)) organization.add(id);
  let recommendedOn = isoDay(start);
  const histories = {};
  const outNow = ({ amiType, version }) =>
    (histories[amiType + version] ??= releasesOf(amiType, version)).filter(({ date }) => date <= recommendedOn);

  const groups = Array.from({ length: clusters }).flatMap((_, count) => {
    // Every account has the same names in the same regions.
    const [account, index] = [accounts[count % accounts.length], Math.floor(count / accounts.length)];
    const [name, region] = [`c${String(index).padStart(2, '0')}`, REGIONS[index % REGIONS.length]];
    const version = VERSIONS[index % REGIONS.length];
    const cluster = organization.member(account).account.region(region).addCluster(name, { version });
    const types = {
      web: count === 0 ? 'AL2_x86_64' : 'AL2023_x86_64_STANDARD',
      ...(index % 4 === 1 && { batch: 'AL2023_ARM_64_STANDARD' }),
    };
    return Object.entries(types).map(([group, amiType]) => {
      const live = cluster.addNodegroup(group, { amiType, nodes: 1 });
      const id = groupId(account, name, group);
      live.releaseVersion = draw.pick(outNow(live).slice(-6), 'release', id).releaseVersion;
      return { id, account, region, cluster, live, patchEvery: draw.pick([12, 20, 35, 70], 'habit', id) };
    });
  });

  const exists = ({ cluster, live }) => cluster.nodegroups.has(live.name);
  const dateOf = (releaseVersion) => releaseVersion.slice(-8).replace(/(....)(..)(..)/, '$1-$2-$3');

  return {
    organization,
    accounts,
    groups,
    /** Publishes up to a day, or makes SSM recommend what it did 45 days earlier. Then some owners act. */
    advanceTo(now: Date, { rolledBack }) {
      const today = isoDay(now);
      home.publishUpTo(today);
      recommendedOn = rolledBack ? isoDay(new Date(now.getTime() - 45 * DAY)) : today;
      if (rolledBack) home.rollBackTo(recommendedOn);
      for (const { id, cluster, live, patchEvery } of groups.filter(exists)) {
        if (draw.happens(1 / 3000, 'delete', id, today)) cluster.nodegroups.delete(live.name);
        if (!draw.happens(1 / patchEvery, 'patch', id, today)) continue;
        const target = outNow(live).at(draw.pick([-1, -1, -2, -3], 'target', id, today));
        if (target.date > dateOf(live.releaseVersion)) live.releaseVersion = target.releaseVersion;
      }
    },
    /** From the release table alone, with none of the product's code. */
    truthOf(group, now: Date) {
      const { live } = group;
      if (!exists(group)) return 'absent';
      if (live.amiType.startsWith('AL2_') && isoDay(now) >= AL2_ENDS) return 'end-of-life';
      const missed = outNow(live).find(({ date }) => date > dateOf(live.releaseVersion));
      const days = missed ? Math.floor((now.getTime() - Date.parse(missed.date)) / DAY) : 0;
      return days >= 60 ? 'critical' : days >= 30 ? 'warning' : 'fine';
    },
    /** The release that SSM recommends to a group, by its family and date. */
    recommendedTo: ({ live }) =>
      `Amazon Linux ${live.amiType.startsWith('AL2_') ? 2 : 2023} ${outNow(live).at(-1).releaseVersion.slice(-8)}`,
  };
}
