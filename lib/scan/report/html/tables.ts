/** The findings, what was not checked, and the notes. */
import { EVERY, type Finding, type Link, type Note, type Unchecked } from '../../../model/finding';
import type { ScanReport } from '../../../model/scan';
import { SEVERITIES } from '../../../model/severity';
import type { Naming } from '../../../text/accounts';
import { fixIn, snoozeOf } from '../../../text/findings';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { coveredBy, type PoolCompliance } from '../compliance';
import { uncheckedFlaws } from '../flaws';
import { breadthOf, changeOf, listed, notesByText } from '../phrases';
import { conclusionOf, nothingSeen } from '../summary';
import { dataTable, type DataTable } from './data-table';
import { badge, days, searchWords, LABELS, place, section } from './parts';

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
  words: searchWords,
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
  words: searchWords,
  accountOf: ({ account }) => account,
};

export function uncheckedSection(report: ScanReport, pools: readonly PoolCompliance[]): Markup {
  const { unchecked } = report;
  const explained = coveredBy(unchecked);
  const skipped = pools.filter(({ item, state }) => state === 'unchecked' && !explained(item)).length;
  const skippedNote = skipped > 0 && ` The checks that ran cannot judge the image of ${plural(skipped, 'node pool')}.`;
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
