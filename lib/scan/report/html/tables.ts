/** The findings, what was not checked, and the inventory. */
import { groupBy } from '../../../model/collections';
import { EVERY, locationId, type Finding, type Link, type Note, type Unchecked } from '../../../model/finding';
import type { InventoryItem, ScanReport } from '../../../model/scan';
import { SEVERITIES, worstSeverity } from '../../../model/severity';
import type { Naming } from '../../../text/accounts';
import { fixIn, snoozeOf } from '../../../text/findings';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { coveredBy, POOL_STATES, type PoolCompliance } from '../compliance';
import { uncheckedFlaws } from '../flaws';
import { breadthOf, changeOf, listed, notesByText } from '../phrases';
import { conclusionOf, coverageLine, nothingSeen } from '../summary';
import { dataTable, type DataTable } from './data-table';
import { badge, figure, LABELS, place, section, type State } from './parts';

function link({ label, url }: Link): Content {
  return url.startsWith('https://') && markup`<a href="${url}">${label}</a> `;
}

function snoozeNote({ snoozed }: Finding | Unchecked): Content {
  return snoozed && markup`<p class="snooze">${snoozeOf(snoozed)}</p>`;
}

/** A line may break between options, but not at the hyphens within one. */
function unbroken(command: string): Content {
  return command.split(/ (?=--)/).map((part, i) => markup`${i > 0 && ' '}<span>${part}</span>`);
}

function wholeDates(text: string): Content {
  return text.split(/(\b\d{4}-\d\d-\d\d\b)/).map((part, i) => (i % 2 ? markup`<time>${part}</time>` : part));
}

function withCode(text: string): Content {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? markup`<code>${part}</code>` : part));
}

function findingDetails(finding: Finding, naming: Naming): Markup {
  const { summary, notes = [], links = [] } = finding;
  const { advice, command, runIn } = fixIn(naming, finding);
  const change = changeOf(finding);
  return markup`<p><b>${wholeDates(summary)}</b> ${change && markup`<code>${change}</code>`}</p>
    ${notes.map((note) => markup`<p class="note">${note}</p>`)}
    ${snoozeNote(finding)}
    ${advice && markup`<p>${withCode(advice)}</p>`}
    ${runIn && markup`<p class="note">${runIn}</p>`}
    ${command && markup`<div class="command"><code>${unbroken(command)}</code><button type="button" class="copy" aria-live="polite">Copy</button></div>`}
    ${links.length > 0 && markup`<p class="links">${links.map(link)}</p>`}`;
}

function days(count: number | undefined, estimated = false): Content {
  return count !== undefined && markup`${estimated && '≤ '}${figure(count)}<span class="unit"> d</span>`;
}

const FINDINGS: DataTable<Finding> = {
  noun: 'findings',
  columns: [
    {
      title: 'Severity',
      style: 'state',
      cell: ({ severity, snoozed }) =>
        snoozed ? markup`${badge('snoozed')} <small>${severity}</small>` : badge(severity),
      rank: ({ severity, snoozed }) => (snoozed ? -1 : SEVERITIES.indexOf(severity)),
    },
    { title: 'Where', style: 'place', cell: place },
    { title: 'Check', style: 'word', cell: ({ check }) => check },
    {
      title: 'Days',
      style: 'number',
      cell: ({ daysBehind, estimated }) => days(daysBehind, estimated),
      rank: ({ daysBehind }) => daysBehind,
    },
    { title: 'Finding and fix', style: 'prose', cell: findingDetails },
  ],
  filters: {
    severity: ({ severity, snoozed }) => LABELS[snoozed ? 'snoozed' : severity],
    check: ({ check }) => check,
    region: ({ region }) => region,
    cluster: ({ cluster }) => cluster,
  },
  accountOf: ({ account }) => account,
};

export function findingSection(report: ScanReport): Markup {
  return section(
    'findings',
    'Findings',
    conclusionOf(report).text,
    dataTable(FINDINGS, listed(report.findings), report),
  );
}

const GAPS: DataTable<Unchecked> = {
  noun: 'unchecked items',
  columns: [
    { title: 'Where', style: 'place', cell: place },
    { title: 'Check', style: 'word', cell: ({ check }) => check ?? 'all checks' },
    {
      title: 'Why',
      style: 'prose',
      cell: (item) =>
        markup`<p>${item.reason}</p>${item.fix && markup`<p><b>Fix:</b>${withCode(item.fix)}</p>`}${snoozeNote(item)}`,
    },
  ],
  filters: { region: ({ region }) => region },
  accountOf: ({ account }) => account,
};

export function uncheckedSection(report: ScanReport, pools: readonly PoolCompliance[]): Markup {
  const { unchecked } = report;
  const explained = coveredBy(unchecked);
  const skipped = pools.filter(({ item, state }) => state === 'unchecked' && !explained(item)).length;
  const skippedNote = skipped > 0 && ` No check that ran judged the image of ${plural(skipped, 'node pool')}.`;
  const flaws = uncheckedFlaws(report);
  const lead =
    unchecked.length > 0
      ? `${plural(unchecked.length, 'item')} could not be judged, and may hide findings.`
      : (nothingSeen(report) ??
        `Every ${flaws ? 'other ' : ''}check that ran reached a verdict on all that it covers.`);
  const breadth = ({ account, region, cluster, resource }: Unchecked): number =>
    [account === EVERY, region === EVERY, !cluster, !resource].filter(Boolean).length;
  const widestFirst = unchecked.toSorted((a, b) => breadth(b) - breadth(a));
  return section(
    'unchecked',
    'Not checked',
    [flaws && `${flaws} The notes say why. `, lead, skippedNote],
    dataTable(GAPS, widestFirst, report),
  );
}

function notePlace(note: Note, naming: Naming): Markup {
  const breadth = breadthOf(naming, note);
  return breadth === undefined ? place(note, naming) : markup`<b>In ${breadth}</b>`;
}

/** A note may stand for many accounts, so the account menu leaves them all in view. */
const NOTES: DataTable<Note> = {
  noun: 'notes',
  columns: [
    { title: 'Where', style: 'place', cell: notePlace },
    { title: 'Note', style: 'prose', cell: ({ text }) => markup`<p>${text}</p>` },
  ],
  filters: { region: ({ region }) => region, kind: ({ code }) => code },
};

export function noteSection(report: ScanReport): Content {
  const { notes = [] } = report;
  const lead = 'What the scan leaves out or could not add, and why.';
  return notes.length > 0 && section('notes', 'Notes', lead, dataTable(NOTES, notesByText(notes).flat(), report));
}

interface Entry {
  readonly item: InventoryItem;
  /** Absent for a cluster or an add-on about which nothing was found. */
  readonly state?: State;
  readonly estimated?: boolean;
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

function policyOf({ item: { kind, policy }, state }: Entry): Content {
  if (kind === 'cluster') return markup`<small>${plural(policy.supportWarnDays, 'day')} of notice</small>`;
  return (
    kind !== 'addon' &&
    state !== 'aws' &&
    markup`<small>warning ${policy.warnAfterDays}, critical ${policy.criticalAfterDays}</small>`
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
  },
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
  const entries = report.inventory.map((item) => poolEntries.get(item) ?? { item, state: stateOf(item) });
  const lead =
    entries.length > 0
      ? `Everything that the scan saw, healthy or not. ${coverageLine(report)}.`
      : 'The scan saw nothing.';
  return section('inventory', 'Inventory', lead, dataTable(INVENTORY, entries, report));
}
