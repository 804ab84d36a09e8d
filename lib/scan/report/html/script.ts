/**
 * The page's script. These functions run in the browser, from their own source text, so they may use only each other
 * and their arguments. An inner function stays anonymous, since some compilers wrap a named one in a helper.
 */

/** The part of the DOM that is used. TypeScript's own DOM library would leak its globals into the Lambdas' code. */
interface PageElement {
  textContent: string;
  hidden: boolean;
  type: string;
  ariaSort: string | null;
  open: boolean;
  tabIndex: number;
  /** Our own, kept from one search to the next. */
  searchText?: string;
  readonly name: string;
  value: string;
  readonly dataset: Partial<Record<string, string>>;
  readonly children: ArrayLike<PageElement>;
  readonly previousElementSibling: PageElement;
  readonly classList: { toggle(name: string, on: boolean): void };
  querySelectorAll(selector: string): Iterable<PageElement>;
  getAttribute(name: string): string | null;
  focus(): void;
  closest(selector: string): PageElement | null;
  append(child: PageElement): void;
  replaceChildren(child: PageElement): void;
  addEventListener(type: string, listener: (event: { target: PageElement }) => void): void;
}

interface PageWindow {
  readonly document: PageElement & { documentElement: PageElement; createElement(tag: string): PageElement };
  readonly navigator: { clipboard: { writeText(text: string): Promise<void> } };
  addEventListener(type: string, listener: () => void): void;
  getSelection(): { selectAllChildren(element: PageElement): void };
  setTimeout(callback: () => void, milliseconds: number): void;
}

function all(within: PageElement, selector: string): PageElement[] {
  return [...within.querySelectorAll(selector)];
}

/** A printout has no controls, so it says in words which rows it leaves out. */
function nameFilter(table: PageElement, matches: string): void {
  const terms = [
    ...all(table, 'input').flatMap(({ value }) => (value.trim() ? `search “${value.trim()}”` : [])),
    ...all(table, 'select').flatMap((menu) =>
      menu.value ? `${menu.name} ${all(menu, 'option:checked')[0]?.textContent ?? ''}` : [],
    ),
  ];
  for (const note of all(table, '.filter')) {
    note.hidden = terms.length === 0;
    note.textContent = `Filtered by ${terms.join(', ')}: ${matches} rows are shown.`;
  }
}

/** Filtered rows are hidden everywhere. Rows past the limit are hidden only on screen, so a printout has them. */
function showRows(table: PageElement, limit: number): void {
  const words = all(table, 'input').flatMap(({ value }) => value.toLowerCase().split(/\s+/).filter(Boolean));
  const menus = all(table, 'select').flatMap(({ name, value }) => (value ? { name: `data-${name}`, value } : []));
  const rows = all(table, 'tbody tr');
  let matches = 0;
  for (const row of rows) {
    const text =
      words.length > 0 ? (row.searchText ??= `${row.textContent} ${row.dataset.words ?? ''}`.toLowerCase()) : '';
    const hidden =
      words.some((word) => !text.includes(word)) || menus.some(({ name, value }) => row.getAttribute(name) !== value);
    if (row.hidden !== hidden) row.hidden = hidden;
    // Each change of a row costs the browser a new style, so one that is filtered out keeps its class.
    if (!hidden) row.classList.toggle('later', ++matches > limit);
  }
  const total = rows.length.toLocaleString('en-US');
  const part = `${matches.toLocaleString('en-US')} of ${total}`;
  for (const output of all(table, 'output'))
    output.textContent = matches < rows.length ? `${part} match` : `${total} in all`;
  nameFilter(table, part);
  table.dataset.limit = String(limit);
  for (const more of all(table, '.more')) {
    more.hidden = matches <= limit;
    more.textContent = `Show more (${(matches - limit).toLocaleString('en-US')} left)`;
  }
}

/** The focus goes to the first of the new rows, since the button moves far below them or goes away. */
function showMore(table: PageElement): void {
  const [first] = all(table, 'tbody tr.later:not([hidden])');
  showRows(table, 4 * Number(table.dataset.limit));
  if (first) first.tabIndex = -1;
  first?.focus();
}

function sortRows(table: PageElement, heading: PageElement, column: number): void {
  const rows = all(table, 'tbody tr').map((row) => {
    const cell = row.children[column];
    return { row, rank: cell?.dataset.rank, text: cell?.textContent ?? '' };
  });
  const ranked = rows[0]?.rank !== undefined;
  const descending = heading.ariaSort ? heading.ariaSort === 'ascending' : ranked;
  for (const other of all(table, 'th')) other.ariaSort = null;
  heading.ariaSort = descending ? 'descending' : 'ascending';
  const collator = new Intl.Collator('en', { numeric: true });
  rows.sort((a, b) => {
    const order = ranked ? Number(a.rank) - Number(b.rank) : collator.compare(a.text, b.text);
    return Number(a.rank === '') - Number(b.rank === '') || (descending ? -order : order);
  });
  for (const body of all(table, 'tbody')) for (const { row } of rows) body.append(row);
}

function enhanceTable({ document }: PageWindow, table: PageElement): void {
  const page = Number(table.dataset.page);
  all(table, 'th').forEach((heading, column) => {
    const button = document.createElement('button');
    button.type = 'button';
    button.textContent = heading.textContent;
    heading.replaceChildren(button);
    button.addEventListener('click', () => {
      sortRows(table, heading, column);
      showRows(table, Number(table.dataset.limit));
    });
  });
  table.addEventListener('input', () => {
    showRows(table, page);
  });
  table.addEventListener('click', ({ target }) => {
    if (target.closest('.more')) showMore(table);
  });
  showRows(table, page);
}

/** An account is chosen for the whole page, whichever table's menu it was chosen in. */
function chooseAccount(document: PageElement, account: string): void {
  for (const menu of all(document, 'select[name=account]')) {
    menu.value = account;
    const table = menu.closest('.data');
    if (table) showRows(table, Number(table.dataset.page));
  }
}

async function copyCommand(window: PageWindow, button: PageElement): Promise<void> {
  const command = button.previousElementSibling;
  try {
    await window.navigator.clipboard.writeText(command.textContent);
    button.textContent = 'Copied';
  } catch {
    // A page on plain HTTP, or in a frame, has no clipboard.
    window.getSelection().selectAllChildren(command);
    button.textContent = 'Selected';
  }
  window.setTimeout(() => (button.textContent = 'Copy'), 2000);
}

function start(window: PageWindow): void {
  const { document } = window;
  document.documentElement.classList.toggle('scripted', true);
  document.addEventListener('DOMContentLoaded', () => {
    for (const table of all(document, '.data')) enhanceTable(window, table);
  });
  document.addEventListener('click', ({ target }) => {
    if (target.closest('.copy')) void copyCommand(window, target);
    const only = target.closest('[data-only]')?.dataset.only;
    if (only) chooseAccount(document, only);
  });
  document.addEventListener('input', ({ target }) => {
    if (target.name === 'account') chooseAccount(document, target.value);
  });
  // On Back the browser puts the controls back as they were, after these events and with no event of its own.
  for (const type of ['pageshow', 'popstate']) {
    window.addEventListener(type, () => {
      window.setTimeout(() => {
        for (const table of all(document, '.data')) showRows(table, Number(table.dataset.limit));
      }, 0);
    });
  }
  let folded: PageElement[] = [];
  window.addEventListener('beforeprint', () => {
    for (const details of (folded = all(document, 'details:not([open])'))) details.open = true;
  });
  window.addEventListener('afterprint', () => {
    for (const details of folded) details.open = false;
  });
}

export const SCRIPT = `{${[all, nameFilter, showRows, showMore, sortRows, enhanceTable, chooseAccount, copyCommand].join('\n')}\n(${String(start)})(window)}`;
