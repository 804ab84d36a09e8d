/** GitHub Actions workflow commands, which become annotations. */
import { neutralise } from '../../text/unsafe';
import type { PinsReport, PinUnchecked } from '../result';
import { pinsConclusion } from './summary';

const LEVELS = { critical: 'error', warning: 'warning', info: 'notice' } as const;

const message = (text: string): string => neutralise(text).replaceAll('%', '%25');
const property = (text: string): string => message(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** Every line is a command, since the runner would look inside a plain line for the older `##[command]` form. */
function command(
  level: string,
  title: string,
  lines: readonly string[],
  at?: Pick<PinUnchecked, 'file' | 'line'>,
): string {
  const properties = [at && `file=${property(at.file)}`, at?.line && `line=${at.line}`, `title=${property(title)}`];
  return `::${level} ${properties.filter(Boolean).join(',')}::${lines.map(message).join('%0A')}\n`;
}

export function renderPinsGithub(report: PinsReport): string {
  const { findings, unchecked, held, bumps, written, notes } = report;
  const open = (item: Pick<PinUnchecked, 'snoozed'>, level: string, title: string): [string, string] =>
    item.snoozed ? ['notice', `${title} (snoozed until ${item.snoozed.until})`] : [level, title];
  return [
    ...findings.map((item) =>
      command(...open(item, LEVELS[item.severity], item.check), [item.summary, item.fix], item),
    ),
    ...unchecked.map((item) => command(...open(item, 'warning', 'unchecked'), [item.reason], item)),
    ...held.map((item) => command('notice', 'held', [item.reason], item)),
    ...(written ? bumps : []).map((item) => command('notice', 'changed', [`${item.value} → ${item.to}`], item)),
    command('notice', 'patchwatch pins', [pinsConclusion(report).text, ...notes]),
  ].join('');
}
