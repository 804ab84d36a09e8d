import { findingId, worstFirst, type Finding } from '../../../lib/model/finding';
import type { InventoryItem, ScanReport } from '../../../lib/model/scan';

export const PLACE = { account: '011122223333', region: 'eu-west-1', cluster: 'prod' };
export const POLICY = { warnAfterDays: 30, criticalAfterDays: 60, supportWarnDays: 90 };
export const SNOOZED = { until: '2027-02-01', reason: 'Replaced in January' };
const RELEASES = { current: '1.35.3-20260415', recommended: '1.35.6-20260714' };

export function cluster(more = {}): InventoryItem {
  const version = { kubernetesVersion: '1.35', current: '1.35' };
  return { ...PLACE, resource: 'cluster', kind: 'cluster', ...version, policy: POLICY, tags: {}, ...more };
}

export function pool(name: string, daysBehind?: number, more = {}): InventoryItem {
  const current = daysBehind === 0 ? RELEASES.recommended : RELEASES.current;
  const runs = {
    ...RELEASES,
    current,
    amiType: 'AL2023_x86_64_STANDARD',
    nodes: 3,
    daysBehind,
    patchedBy: 'you' as const,
  };
  return { ...PLACE, resource: `nodegroup/${name}`, kind: 'nodegroup', ...runs, policy: POLICY, tags: {}, ...more };
}

/** By default, what `ami-behind` would say of the item. */
export function findingOn(item: InventoryItem, more: Partial<Finding> = {}): Finding {
  const { account, region, cluster, resource, current, recommended, daysBehind, policy, tags } = item;
  const { check = 'ami-behind' } = more;
  const days = daysBehind ?? 0;
  return {
    ...{ id: findingId(item, check), check, account, region, cluster, resource },
    ...{ current, recommended, daysBehind, tags },
    severity: days >= policy.criticalAfterDays ? 'critical' : days >= policy.warnAfterDays ? 'warning' : 'info',
    summary: `${days} days behind`,
    fix: `aws eks update-nodegroup-version --region ${region} --cluster-name ${cluster} --nodegroup-name ${resource.split('/')[1]} --release-version ${recommended}`,
    fixKind: 'command',
    ...more,
  };
}

export const END_OF_LIFE = {
  check: 'ami-end-of-life',
  severity: 'critical',
  summary: 'Amazon Linux 2 gets no more patches',
  fix: 'Create a node group with a supported AMI type.',
  fixKind: 'advice',
} as const;

/** Unless `findings` are given, every pool that is behind has one. */
export function reportOf(inventory: InventoryItem[], more: Partial<ScanReport> = {}): ScanReport {
  return {
    schemaVersion: 1,
    generatedAt: '2026-07-20T12:00:00.000Z',
    account: PLACE.account,
    regions: [PLACE.region],
    checks: ['ami-behind', 'ami-end-of-life', 'ami-age'],
    findings: inventory.flatMap((item) => (item.daysBehind ? [findingOn(item)] : [])).sort(worstFirst),
    unchecked: [],
    inventory,
    ...more,
  };
}

const CALENDAR = [
  { kubernetesVersion: '1.32', endOfStandardSupport: '2026-03-23', endOfExtendedSupport: '2027-03-23' },
  { kubernetesVersion: '1.33', endOfStandardSupport: '2026-07-29', endOfExtendedSupport: '2027-07-29' },
  { kubernetesVersion: '1.35', endOfStandardSupport: '2027-03-27', endOfExtendedSupport: '2028-03-27' },
];
const DAYS = [0, 0, 0, 0, 6, 6, 6, 11, 11, 18, 25, 25, 32, 46, 53, 67, 88];

/** An untidy fleet with ten groups to a cluster: two policies, and some pools of every state. */
export function fleetOf(groups: number): ScanReport {
  const regions = ['eu-west-1', 'us-east-1', 'ap-southeast-2'];
  const [inventory, findings, unchecked] = [[], [], []];
  for (let i = 0; i < groups; i++) {
    const n = Math.floor(i / 10);
    const policy = n % 4 === 3 ? { ...POLICY, warnAfterDays: 90, criticalAfterDays: 180 } : POLICY;
    const env = policy === POLICY ? 'prod' : 'dev';
    const place = { account: PLACE.account, region: regions[n % 3], cluster: `${env}-${n}` };
    const more = { ...place, policy, tags: { env } };
    if (i % 10 === 0)
      inventory.push(cluster({ ...more, ...CALENDAR[n % 3], current: CALENDAR[n % 3].kubernetesVersion }));
    const odd = i % 41;
    const days = odd === 13 ? 95 + (i % 300) : DAYS[(i * 5) % DAYS.length];
    const item = pool(`workers-${i}`, odd === 5 || odd === 7 || odd === 9 ? undefined : days, more);
    inventory.push(odd === 9 ? { ...more, kind: 'fargate', patchedBy: 'aws', resource: `fargate/jobs-${i}` } : item);
    if (odd === 5) findings.push(findingOn(item, END_OF_LIFE));
    if (odd === 7) unchecked.push({ ...place, resource: item.resource, reason: 'eks:DescribeNodegroup was denied' });
    if (item.daysBehind) findings.push(findingOn(item, odd === 3 ? { snoozed: SNOOZED } : {}));
  }
  return reportOf(inventory, { accountName: 'acme-prod', regions, findings: findings.sort(worstFirst), unchecked });
}

/** A report with this text in every field that AWS or a user fills. */
export function reportSaying(text: string): ScanReport {
  const place = { ...PLACE, cluster: text, tags: { [text]: text } };
  const item = pool(text, 70, { ...place, current: text, recommended: `${text}!`, amiType: text, status: text });
  const snoozed = { ...SNOOZED, reason: text };
  const links = [{ label: text, url: 'javascript:void 0' }];
  const words = { summary: text, notes: [text], fix: text, links, deadline: '2026-08-01' };
  return reportOf([cluster({ ...place, ...CALENDAR[0], kubernetesVersion: text }), item], {
    accountName: text,
    findings: [findingOn(item, words), findingOn(item, { ...words, check: 'ami-age', fixKind: 'advice', snoozed })],
    unchecked: [{ ...place, resource: `addon/${text}`, reason: text, snoozed }],
  });
}

export const accountId = (n: number) => String(100_000_000_000 + n);
export const NO_ROLE = {
  region: '*',
  reason: 'the role patchwatch-reader could not be assumed: sts:AssumeRole was denied',
  fix: 'Create the role patchwatch-reader in the account.',
};
export const NO_LIST = {
  account: '*',
  region: '*',
  reason: 'the accounts could not all be listed: organizations:ListAccounts was denied',
  fix: 'Name the accounts by their ids.',
};

/** Accounts of ten groups each, all in a cluster called prod. The last could not be read, and the one before it is empty. */
export function organizationOf(count: number): ScanReport {
  const fleet = fleetOf(10 * (count - 2));
  const move = (item) => {
    const moved = { ...item, account: accountId(Number(item.cluster.split('-')[1])), cluster: 'prod' };
    return item.id ? { ...moved, id: findingId(moved, item.check) } : moved;
  };
  const accounts = Array.from({ length: count }, (_, n) => ({
    id: accountId(n),
    name: `team-${n}`,
    regions: n < count - 1 ? fleet.regions : [],
  }));
  return {
    ...{ ...fleet, accountName: 'acme-hub', accounts },
    inventory: fleet.inventory.map(move),
    findings: fleet.findings.map(move),
    unchecked: [...fleet.unchecked.map(move), { ...NO_ROLE, account: accountId(count - 1) }],
  };
}
