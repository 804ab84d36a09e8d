/** Everything that the scan saw, with the policy that each resource is held to. */
import { groupBy } from '../../../model/collections';
import { locationId } from '../../../model/finding';
import type { InventoryItem, ScanReport } from '../../../model/scan';
import { worstSeverity } from '../../../model/severity';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { coveredBy, POOL_STATES, type PoolCompliance } from '../compliance';
import { coverageLine } from '../summary';
import { dataTable, type DataTable } from './data-table';
import { badge, days, searchWords, LABELS, place, section, type State } from './parts';

interface Entry {
  readonly item: InventoryItem;
  /** Absent for a cluster or an add-on about which nothing was found. */
  readonly state?: State;
  readonly estimated?: boolean;
  /** Of the overrides that set its thresholds. */
  readonly reasons: readonly string[];
}

const NO_FINDING = 'No finding';
const STATE_ORDER: readonly State[] = POOL_STATES.flatMap((state) => (state === 'within' ? ['info', state] : state));

function runs({ item: { kind, current, recommended, amiType, status, nodes, tags } }: Entry): Markup {
  const facts = [
    recommended !== undefined &&
      recommended !== current &&
      `${kind === 'addon' ? 'default' : 'recommended'} ${recommended}`,
    amiType,
    nodes !== undefined && plural(nodes, 'node'),
    status !== 'ACTIVE' && status,
    ...Object.entries(tags).map(([key, value]) => `${key}=${value}`),
  ];
  return markup`${current && markup`<code>${current}</code> `}<small>${facts.filter(Boolean).join(' · ')}</small>`;
}

function policyOf({ item: { kind, policy }, state, reasons }: Entry): Content {
  const why =
    reasons.length > 0 &&
    markup`<small class="override"><a href="#exceptions">Override</a>: ${reasons.join('; ')}</small>`;
  if (kind === 'cluster') return markup`<small>${plural(policy.supportWarnDays, 'day')} of notice</small>${why}`;
  return (
    kind !== 'addon' &&
    state !== 'aws' &&
    markup`<small>warning ${policy.warnAfterDays}, critical ${policy.criticalAfterDays}</small>${why}`
  );
}

const INVENTORY: DataTable<Entry> = {
  noun: 'inventory',
  columns: [
    {
      title: 'State',
      style: 'state',
      cell: ({ state }) => (state ? badge(state) : markup`<small>${NO_FINDING}</small>`),
      rank: ({ state }) => state && -STATE_ORDER.indexOf(state),
    },
    { title: 'Resource', style: 'place', cell: ({ item }, naming) => place(item, naming) },
    { title: 'Policy', style: 'word', cell: policyOf },
    {
      title: 'Days',
      style: 'number',
      cell: ({ item, estimated }) => days(item.daysBehind, estimated),
      rank: ({ item }) => item.daysBehind,
    },
    { title: 'Runs', style: 'prose', cell: runs },
  ],
  filters: {
    state: ({ state }) => (state ? LABELS[state] : NO_FINDING),
    kind: ({ item }) => item.kind,
    region: ({ item }) => item.region,
    cluster: ({ item }) => item.cluster,
    policy: ({ reasons }) => (reasons.length > 0 ? 'Override' : 'Default'),
  },
  words: ({ item }) => searchWords({ ...item, tags: {} }),
  accountOf: ({ item }) => item.account,
};

export function inventorySection(report: ScanReport, pools: readonly PoolCompliance[]): Markup {
  const poolEntries = new Map(
    pools.map(({ item, state, finding }) => [item, { item, state, estimated: finding?.estimated }]),
  );
  const findingsAt = groupBy(report.findings, locationId);
  const blind = coveredBy(report.unchecked);
  const stateOf = (item: InventoryItem): State | undefined => {
    const findings = findingsAt.get(locationId(item)) ?? [];
    const open = findings.filter(({ snoozed }) => !snoozed);
    if (open.length > 0) return worstSeverity(open.map(({ severity }) => severity));
    if (blind(item)) return 'unchecked';
    return findings.length > 0 ? 'snoozed' : undefined;
  };
  const rank = ({ state }: Entry): number => (state ? STATE_ORDER.indexOf(state) : STATE_ORDER.length);
  const entries = report.inventory
    .map((item) => ({
      ...(poolEntries.get(item) ?? { item, state: stateOf(item) }),
      reasons: (item.overrides ?? []).map((index) => report.overrides?.[index]?.reason ?? 'no reason given'),
    }))
    .sort((a, b) => rank(a) - rank(b) || (b.item.daysBehind ?? 0) - (a.item.daysBehind ?? 0));
  const lead =
    entries.length > 0
      ? `Everything that the scan saw, healthy or not. ${coverageLine(report)}.`
      : 'The scan saw nothing.';
  return section('inventory', 'Inventory', lead, dataTable(INVENTORY, entries, report));
}
