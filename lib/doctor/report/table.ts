import { accountOf } from '../../text/findings';
import { plural } from '../../text/prose';
import { commandLine, page, paragraph, type Screen, type Tone } from '../../text/terminal';
import type { Diagnosis, DiagnosisItem } from '../result';

/** Wide enough for the longest label, UNCHECKED. */
const indent = 10;

const TONES: Readonly<Record<DiagnosisItem['status'], Tone>> = {
  ok: 'good',
  info: 'info',
  warning: 'warning',
  critical: 'critical',
  unchecked: 'warning',
};

/** An effect goes when its cause is mended, so it gives advice only where something is left to run. */
function resultLines(screen: Screen, result: DiagnosisItem): string[] {
  const { check, subject, status, summary, fix, command, causedBy } = result;
  const label = causedBy
    ? ({ text: '  effect', tone: 'faint' } as const)
    : { text: status.toUpperCase(), tone: TONES[status] };
  const advice = causedBy && !command ? undefined : (fix ?? (command && 'Run this:'));
  return [
    ...paragraph(screen, `${subject === undefined ? check : `${check} ${subject}`} · ${summary}`, { indent, label }),
    ...(advice ? paragraph(screen, `Fix: ${advice}`, { indent }) : []),
    ...(command ? [commandLine(screen, command, indent)] : []),
  ];
}

function conclusionLines(screen: Screen, results: readonly DiagnosisItem[]): string[] {
  const count = (...statuses: DiagnosisItem['status'][]): number =>
    results.filter(({ status, causedBy }) => !causedBy && statuses.includes(status)).length;
  const [problems, unchecked] = [count('critical', 'warning'), count('unchecked')];
  const found = problems > 0 ? plural(problems, 'problem') : 'No problem found';
  const text = unchecked > 0 ? `${found}, and ${plural(unchecked, 'check')} could not be made.` : `${found}.`;
  const tested = results.some(({ check }) => check === 'test-message');
  const isAllSlack = results.every(({ routeType = 'slack' }) => routeType === 'slack');
  const pages = results.some(({ routeType }) => routeType === 'pagerduty') ? ' It pages whoever is on call.' : '';
  const untested = isAllSlack ? 'Slack still accepts a webhook.' : `each route still accepts a message.${pages}`;
  return [
    ...paragraph(screen, text, { tone: problems + unchecked > 0 ? 'warning' : 'good' }),
    ...(tested ? [] : paragraph(screen, `Only --send-test can show that ${untested}`, { tone: 'faint' })),
  ];
}

export function doctorTable({ account, accountName, region, stack, results }: Diagnosis, screen: Screen): string {
  const who = accountOf({ account, accountName });
  return page([
    paragraph(screen, `${who} · ${region} · stack ${stack}`, { tone: 'strong' }),
    results.flatMap((result) => resultLines(screen, result)),
    conclusionLines(screen, results),
  ]);
}
