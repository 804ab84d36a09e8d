/** A table that is whole without a script. The script adds sorting, filters and paging. */
import { unique } from '../../../model/collections';
import { EVERY } from '../../../model/finding';
import { namingOf, type Naming, type OfAccounts } from '../../../text/accounts';
import { markup, type Content, type Markup } from '../../../text/html';

const PAGE_ROWS = 25;

interface Column<T> {
  readonly title: string;
  /** Places the cell, on a wide screen and on a phone. */
  readonly style: 'state' | 'place' | 'word' | 'number' | 'gauge' | 'prose';
  readonly cell: (row: T, naming: Naming) => Content;
  /** Sorts the largest first, and rows without one last. By default the cell's text sorts. */
  readonly rank?: (row: T) => number | undefined;
}

export interface DataTable<T> {
  /** What the rows are, in the plural. */
  readonly noun: string;
  readonly columns: readonly Column<T>[];
  /** Menus, by the name of what they choose. */
  readonly filters: Readonly<Record<string, (row: T) => string>>;
  /** Words that the search finds, besides those in the row. */
  readonly words?: (row: T) => string;
  /** Where a report has accounts, this gives the table its copy of the page's account menu. */
  readonly accountOf?: (row: T) => string;
}

function menu(name: string, options: readonly Markup[]): Content {
  return markup`<select name="${name}" aria-label="Filter by ${name}"><option value="">Any ${name}</option>${options}</select>`;
}

/** It offers every account, with rows or without, so that all the page's copies can show the same choice. */
function accountMenu({ accounts = [] }: OfAccounts, naming: Naming): Content {
  const options = accounts
    .map(({ id }) => ({ id, label: naming(id) ?? id }))
    .sort((a, b) => a.label.localeCompare(b.label, 'en'))
    .map(({ id, label }) => markup`<option value="${id}">${label}</option>`);
  return menu('account', options);
}

export function dataTable<T>(table: DataTable<T>, rows: readonly T[], report: OfAccounts): Content {
  if (rows.length === 0) return undefined;
  const { noun, columns, filters, words } = table;
  const naming = namingOf(report);
  const accountOf = report.accounts && table.accountOf;
  const menus = Object.entries(filters)
    .map(([name, valueOf]) => ({
      name,
      valueOf,
      values: unique(rows.map(valueOf))
        .filter((value) => value !== EVERY)
        .sort(),
    }))
    .filter(({ values }) => values.length > 1);
  const cell = (row: T, { style, cell, rank }: Column<T>): Markup =>
    markup`<td class="${style}"${rank && markup` data-rank="${rank(row)}"`}>${cell(row, naming)}</td>`;
  const line = (row: T, index: number): Markup => {
    const values = menus.map(({ name, valueOf }) => markup` data-${name}="${valueOf(row)}"`);
    return markup`<tr${accountOf && markup` data-account="${accountOf(row)}"`}${values}${words && markup` data-words="${words(row)}"`}${index >= PAGE_ROWS && markup` class="later"`}>${columns.map((column) => cell(row, column))}</tr>`;
  };
  return markup`<div class="data" data-page="${PAGE_ROWS}">
    <div class="controls"${rows.length === 1 && !accountOf && markup` hidden`}>
      <input type="search" placeholder="Search ${noun}" aria-label="Search ${noun}">
      ${accountOf && accountMenu(report, naming)}
      ${menus.map(({ name, values }) =>
        menu(
          name,
          values.map((value) => markup`<option>${value}</option>`),
        ),
      )}
      <output></output>
    </div>
    <p class="filter" hidden></p>
    <table aria-label="${noun}">
      <thead><tr>${columns.map(({ title, style }) => markup`<th scope="col" class="${style}">${title}</th>`)}</tr></thead>
      <tbody>${rows.map(line)}</tbody>
    </table>
    <button type="button" class="more" hidden>Show more</button>
  </div>`;
}
