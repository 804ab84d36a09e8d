import { alignColumns, paint, type Screen, type Tone } from './terminal';

export interface Row {
  readonly cells: readonly string[];
  readonly tone?: Tone;
}

/** Columns under a heading. Where they do not fit, those from `fold` on go to a second line, and earlier ones if need be. */
export function grid(screen: Screen, heading: readonly string[], body: readonly Row[], fold: number): string[] {
  if (body.length === 0) return [];
  const rows: Row[] = [{ cells: heading, tone: 'faint' }, ...body];
  const aligned = (from: number, to?: number): string[] => alignColumns(rows.map(({ cells }) => cells.slice(from, to)));
  const fits = (columns: number): boolean => aligned(0, columns).every(({ length }) => length <= screen.width);
  let columns = fits(heading.length) ? heading.length : fold;
  while (columns > 1 && !fits(columns)) columns--;
  const [first, second] = [aligned(0, columns), aligned(columns)];
  return rows.flatMap(({ tone }, i) => [
    paint(screen, tone, first[i] ?? ''),
    ...(second[i] ? [`  ${paint(screen, i === 0 ? tone : undefined, second[i])}`] : []),
  ]);
}
