/** Outside text in GitHub Markdown. It never becomes a mention, a link, HTML or the end of a cell. */
import { neutralise, UNSAFE } from './unsafe';

/** GitHub finds mentions, issue numbers, e-mail addresses and emoji after parsing, when backslashes are gone. */
const FOUND_AFTER_PARSING = /@|#(?=\d)|GH-(?=\d)|:(?=[\w+-]+:|\/\/)|www(?=\.)/gi;
const ZERO_WIDTH_SPACE = '\u200b';

/** An alias such as al2023@v20260714 gets pasted into YAML, so it is set as code, with no hidden space. */
const ALIAS = /(?<=^| )([\w.+-]+@[\w.-]*\w)(?=[.,;]?(?: |$))/;

function escaped(text: string): string {
  return text
    .replace(FOUND_AFTER_PARSING, `$&${ZERO_WIDTH_SPACE}`)
    .replace(/[\\`*_[\]<>|~&#$]/g, '\\$&')
    .replaceAll(ZERO_WIDTH_SPACE, '&#8203;');
}

/** One line of prose, which is also safe in a heading, a list item or a table cell. */
export function markdownText(text: string): string {
  return neutralise(text)
    .trim()
    .split(ALIAS)
    .map((part, i) => (i % 2 ? `\`${part}\`` : escaped(part)))
    .join('')
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

function fenceFor(text: string, shortest: number): string {
  const runs: readonly string[] = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

/** Inline code outside a table. */
export function markdownCode(text: string): string {
  const line = neutralise(text).trim();
  const fence = fenceFor(line, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return line && fence + padding + line + padding + fence;
}

/** Inline code in a table cell. Parsers disagree on a backslash before a pipe, so such text is set as prose. */
export function markdownCodeCell(text: string): string {
  return text.includes('\\|') ? markdownText(text) : markdownCode(text).replaceAll('|', '\\|');
}

/** A fenced block, to be placed at the left margin. `language` is trusted. */
export function markdownBlock(text: string, language = ''): string {
  const fence = fenceFor(text, 3);
  const body = text.replace(/\r\n?/g, '\n').replace(UNSAFE, (char) => ('\n\t'.includes(char) ? char : '\ufffd'));
  return `${fence}${language}\n${body}\n${fence}`;
}

/** A link, or only its label when the address is not HTTPS. */
export function markdownLink(label: string, url: string): string {
  if (!/^https:\/\/[!-~]+$/.test(url)) return markdownText(label);
  const address = url.replace(/[()<>|\\`]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  return `[${markdownText(label)}](${address})`;
}

/** The cells are Markdown already: made by `markdownText`, `markdownCodeCell` or `markdownLink`. */
export function markdownTable(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
