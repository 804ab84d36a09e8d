/** A table that is whole without a script. The script adds sorting, filters and paging. */
import { unique } from '../../../model/collections';
import { markup, type Content, type Markup } from '../../../text/html';

const PAGE_ROWS = 25;

interface Column<T> {
  readonly title: string;
  /** Places the cell, on a wide screen and on a phone. */
  readonly style: 'state' | 'place' | 'word' | 'number' | 'prose';
  readonly cell: (row: T) => Content;
  /** Sorts the largest first, and rows without one last. By default the cell's text sorts. */
  readonly rank?: (row: T) => number | undefined;
}

export interface DataTable<T> {
  /** What the rows are, in the plural. */
  readonly noun: string;
  readonly columns: readonly Column<T>[];
  /** Menus, by the name of what they choose. */
  readonly filters: Readonly<Record<string, (row: T) => string>>;
}

function menu(name: string, values: readonly string[]): Content {
  const options = values.toSorted().map((value) => markup`<option>${value}</option>`);
  return markup`<select name="${name}" aria-label="Filter by ${name}"><option value="">Any ${name}</option>${options}</select>`;
}

export function dataTable<T>({ noun, columns, filters }: DataTable<T>, rows: readonly T[]): Content {
  if (rows.length === 0) return undefined;
  const menus = Object.entries(filters)
    .map(([name, valueOf]) => ({ name, valueOf, values: unique(rows.map(valueOf)) }))
    .filter(({ values }) => values.length > 1);
  const cell = (row: T, { style, cell, rank }: Column<T>): Markup =>
    markup`<td class="${style}"${rank && markup` data-rank="${rank(row)}"`}>${cell(row)}</td>`;
  const line = (row: T, index: number): Markup => {
    const values = menus.map(({ name, valueOf }) => markup` data-${name}="${valueOf(row)}"`);
    return markup`<tr${values}${index >= PAGE_ROWS && markup` class="later"`}>${columns.map((column) => cell(row, column))}</tr>`;
  };
  return markup`<div class="data" data-page="${PAGE_ROWS}">
    <div class="controls"${rows.length === 1 && markup` hidden`}>
      <input type="search" placeholder="Search ${noun}" aria-label="Search ${noun}">
      ${menus.map(({ name, values }) => menu(name, values))}
      <output></output>
    </div>
    <table aria-label="${noun}">
      <thead><tr>${columns.map(({ title, style }) => markup`<th scope="col" class="${style}">${title}</th>`)}</tr></thead>
      <tbody>${rows.map(line)}</tbody>
    </table>
    <button type="button" class="more" hidden>Show more</button>
  </div>`;
}
