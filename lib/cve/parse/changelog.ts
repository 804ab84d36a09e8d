/** The EKS AMI's changelog: Markdown, with each release's packages in HTML tables. */
import { DomUtils, parseDocument } from 'htmlparser2';
import { lineId } from '../../model/fleet';
import { osOf, type Entry, type ListedImage } from '../data';

const HEADING = /^# (\[[^\]\n]*\] *)?AMI Release v(\d{8})\b.*$/m;
const VERSION = /^\d[\w.:+~^-]{0,99}$/;
/** More than any table has, so that a wild `colspan` costs nothing. */
const MOST_COLUMNS = 50;

type Node = Parameters<typeof DomUtils.getChildren>[0];
type Table = readonly (readonly string[])[];

/** Each row's texts, with a cell repeated for every column that it spans. */
function tablesIn(node: Node): Table[] {
  return DomUtils.getElementsByTagName('table', node).map((table) =>
    DomUtils.getElementsByTagName('tr', table).map(({ children }) =>
      DomUtils.getElementsByTagName((name) => name === 'td' || name === 'th', children, false).flatMap((cell) => {
        const span = Math.min(Math.max(parseInt(cell.attribs.colspan ?? '', 10) || 1, 1), MOST_COLUMNS);
        return Array<string>(span).fill(DomUtils.textContent(cell).trim());
      }),
    ),
  );
}

/** A dash, or anything else that is no version, leaves the package out. */
function columnsOf([header = [], ...rows]: Table): { amiType: string; packages: ListedImage['packages'] }[] {
  return header.map((amiType, column) => {
    const versions = rows.map((row): [string, string] => [row[0] ?? '', row[column] ?? '']);
    return { amiType, packages: Object.fromEntries(versions.filter(([, version]) => VERSION.test(version))) };
  });
}

/** A type's base can differ between Kubernetes versions, and the earliest claims the least. */
function baseDayOf(amiType: string, tables: readonly Table[]): string | undefined {
  const names = tables.flatMap((table) => table.find(([first]) => first === amiType) ?? []);
  const days = names.flatMap((name) => /^al2023-ami-.*?\.(\d{8})\.\d/.exec(name)?.[1] ?? []);
  return days.sort()[0]?.replace(/(....)(..)/, '$1-$2-');
}

/** The Amazon Linux 2023 images in the text of one release. Throws if that text ends inside a block. */
export function parseEntry(text: string, abandoned?: boolean): Entry {
  if (text.lastIndexOf('<details') > text.lastIndexOf('</details>') && /<summary>.*Kubernetes/.test(text)) {
    throw new Error('The entry is cut short');
  }
  // Release notes above the tables quote other people's titles, whose angle brackets are not markup.
  const document = parseDocument(text.slice(Math.max(0, text.search(/^\s*<(table|details)\b/m))));
  const bases = tablesIn(document).filter(([header]) => header?.[0] === 'AMI Type');
  const images = DomUtils.getElementsByTagName('details', document).flatMap((block) => {
    const summary = DomUtils.textContent(DomUtils.getElementsByTagName('summary', block));
    const kubernetesVersion = /Kubernetes (\d+\.\d+)/.exec(summary)?.[1];
    if (!kubernetesVersion) return [];
    const tables = tablesIn(block);
    const releaseVersion = tables.flat(2).find((cell) => /^\d+\.\d+\.\d+-\d{8}$/.test(cell));
    // Amazon Linux 2 has a table of its own.
    const columns = tables.filter(([header]) => header?.[0] === 'Package').flatMap(columnsOf);
    return columns.flatMap(({ amiType, packages }): [string, ListedImage][] => {
      if (osOf({ amiType }) !== 'al2023') return [];
      const image = { releaseVersion, abandoned, baseDay: baseDayOf(amiType, bases), packages };
      return [[lineId({ amiType, kubernetesVersion }), { os: 'al2023', ...image }]];
    });
  });
  return Object.fromEntries(images);
}

/** The entries by their labels. */
export function parseChangelog(text: string): Record<string, Entry> {
  const [preface = '', ...parts] = text.split(new RegExp(HEADING, 'gm')) as (string | undefined)[];
  if (parts.length === 0 && !preface.startsWith('# Changelog')) throw new Error('This is no changelog');
  const entries: Record<string, Entry> = {};
  for (let i = 0; i < parts.length; i += 3) {
    const [mark, label = '', body = ''] = parts.slice(i, i + 3);
    entries[label] ??= parseEntry(body, mark === undefined ? undefined : true);
  }
  return structuredClone(entries);
}
