/** RFC 4180 CSV that a spreadsheet reads as data. */
import { UNSAFE } from './unsafe';

export type CsvValue = string | number | boolean | undefined;

/**
 * Where a spreadsheet would start a formula. One that splits at semicolons, as in much of Europe, ignores our
 * quotes, so it also starts a cell after a semicolon or a line break.
 */
const FORMULA = /(^|[;\n])(?=(?:[^\S\n]|")*[=+\-@＝＋－＠])/g;

function field(value: CsvValue): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = value
    .replace(/\r\n?/g, '\n')
    .replaceAll('\t', ' ')
    .replace(UNSAFE, (char) => (char === '\n' ? char : '\ufffd'))
    .replace(FORMULA, "$1'");
  return /[",;\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line a row, the heading included. There is no byte order mark, so that files can be concatenated. */
export function csvText(rows: readonly (readonly CsvValue[])[]): string {
  return rows.map((row) => `${row.map(field).join(',')}\r\n`).join('');
}
