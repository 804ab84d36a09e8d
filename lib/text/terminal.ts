/** Text for a terminal. Every function here neutralises the text that it is given. */
import type { Severity } from '../model/severity';
import { neutralise } from './unsafe';

export interface Screen {
  /** In columns; `Infinity` turns wrapping off. */
  readonly width: number;
  readonly colour: boolean;
}

export type Tone = Severity | 'good' | 'strong' | 'faint' | 'command';

const CODES: Readonly<Record<Tone, string>> = {
  critical: '1;31',
  warning: '1;33',
  info: '1;34',
  good: '32',
  strong: '1',
  faint: '2',
  command: '36',
};

export function paint({ colour }: Screen, tone: Tone | undefined, text: string): string {
  return colour && tone && text ? `\x1b[${CODES[tone]}m${neutralise(text)}\x1b[0m` : neutralise(text);
}

/** Breaks at spaces only: a release, an ARN or a URL stays whole, and so does a command in backticks. */
function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let line = '';
  for (const word of text.match(/ *(?:`[^`]*`|[^ ])+(?: ·)?/g) ?? []) {
    if (line && line.length + word.length > width) {
      lines.push(line);
      line = '';
    }
    line += line ? word : word.trimStart();
  }
  return [...lines, line];
}

export interface Placement {
  readonly indent?: number;
  readonly tone?: Tone;
  /** Hangs in the first line's indent. */
  readonly label?: { readonly text: string; readonly tone: Tone };
}

/** Wrapped lines. */
export function paragraph(screen: Screen, text: string, { indent = 0, tone, label }: Placement = {}): string[] {
  return wrap(neutralise(text), Math.max(20, screen.width - indent)).map((line, index) => {
    const hung = index === 0 ? label : undefined;
    const margin = ' '.repeat(Math.max(0, indent - (hung?.text.length ?? 0)));
    return paint(screen, hung?.tone, hung?.text ?? '') + margin + paint(screen, tone, line);
  });
}

/** One line however long, so that it can be pasted. */
export function commandLine(screen: Screen, command: string, indent = 0): string {
  return ' '.repeat(indent) + paint(screen, 'command', command);
}

/** Advice, and under it the command in which it ends. Either may be missing. */
export function fixLines(screen: Screen, indent: number, advice?: string, command?: string): string[] {
  return [
    ...(advice ? paragraph(screen, advice, { indent }) : []),
    ...(command === undefined ? [] : [commandLine(screen, command, indent)]),
  ];
}

/** Pads each cell to its column's widest, leaving out columns that are empty throughout. */
export function alignColumns(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, i) => rows.reduce((widest, row) => Math.max(widest, row[i]?.length ?? 0), 0));
  return rows.map((row) =>
    neutralise(row.flatMap((cell, i) => (widths[i] ? [cell.padEnd(widths[i])] : [])).join('  ')).trimEnd(),
  );
}

/** Joins blocks of lines, with a blank line between them. */
export function page(blocks: readonly (readonly string[])[]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? [`${lines.join('\n')}\n`] : [])).join('\n');
}
