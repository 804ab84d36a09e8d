/** A checklist for a change ticket. */
import type { Unchecked } from '../../model/finding';
import { utcMinute } from '../../model/time';
import { siteOf, type Naming } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { markdownCode, markdownText } from '../../text/markdown';
import { sentenceOf } from '../../text/prose';
import type { Plan, PlanPool, PlanStep, PlanWave } from '../plan-file';
import { alike, gainOf, moveOf, namingIn, reasonOf, ruleOf, sizeOf, tallyOf, verdictOf } from './phrases';

/** Commands between backticks stay code, so that they can be copied. */
export function withCode(text: string): string {
  const parts = text.split(/(?<=^| )`([^`]+)`/).map((part, i) => (i % 2 ? markdownCode(part) : markdownText(part)));
  return parts
    .filter(Boolean)
    .reduce((line, part) => line + (line === '' || /^[.,;]/.test(part) ? '' : ' ') + part, '');
}

export const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [heading, lines.join('\n')] : [];

export const document = (blocks: readonly string[]): string => `${blocks.join('\n\n')}\n`;

function where(naming: Naming, item: Omit<Unchecked, 'reason'>): string {
  return `**${markdownText(placeOf(item))}** · ${markdownText(siteOf(naming, item))}`;
}

export function gapSection(naming: Naming, gaps: readonly Unchecked[]): string[] {
  return section(
    '## Unchecked',
    gaps.map((gap) => `- ${where(naming, gap)}: ${withCode([gap.reason, gap.fix].filter(Boolean).join('. '))}`),
  );
}

const fixOf = (advice = '', command = ''): string =>
  [withCode(advice), markdownCode(command)].filter(Boolean).join(' ');

function stepItem(naming: Naming, step: PlanStep): string[] {
  return [
    `- [ ] ${where(naming, step)}: ${markdownText(moveOf(step))}`,
    `  - ${markdownText(`${gainOf(step)} · ${sizeOf(step)}`)}`,
    ...step.blockers.map(
      ({ summary, fix, command }) => `  - **Blocked:** ${markdownText(sentenceOf(summary))} ${fixOf(fix, command)}`,
    ),
    ...step.notes.map((note) => `  - ${withCode(note)}`),
  ];
}

const poolLine = (naming: Naming, pool: PlanPool): string =>
  [where(naming, pool), markdownText(moveOf(pool))].filter(Boolean).join(': ');

function ownerItem(naming: Naming, pool: PlanPool): string[] {
  const { pin, advice, command } = pool;
  const said = [markdownText(reasonOf(pool) ?? ''), pin && `Pin ${markdownCode(pin)}.`, fixOf(advice, command)];
  return [`- [ ] ${poolLine(naming, pool)}`, `  - ${said.filter(Boolean).join(' ')}`];
}

/** There is nothing to tick for these, so what they share is said once. */
function byReason(naming: Naming, pools: readonly PlanPool[]): string[] {
  return alike(pools).flatMap((same) => {
    const [{ reason, advice, command }] = same;
    const said = `${markdownText(sentenceOf(reason))} ${fixOf(advice, command)}`.trim();
    return [`- ${said}`, ...same.map((pool) => `  - ${poolLine(naming, pool)}`)];
  });
}

function waveSections(naming: Naming, plan: Plan, wave: PlanWave): string[] {
  return [
    `## Wave ${markdownText(wave.name)}`,
    markdownText(`${ruleOf(plan, wave)} ${sentenceOf(tallyOf(wave))}`),
    ...(wave.notes ?? []).map((note) => `> ${withCode(note)}`),
    ...section(
      '### Steps',
      wave.steps.flatMap((step) => stepItem(naming, step)),
    ),
    ...section(
      '### Left to their owners',
      wave.leftToOwner.flatMap((pool) => ownerItem(naming, pool)),
    ),
    ...section('### Held', byReason(naming, wave.held)),
    ...section('### Nothing to do', byReason(naming, wave.current)),
  ];
}

export function renderPlanMarkdown(plan: Plan): string {
  const naming = namingIn(plan);
  return document([
    `# Patch round, ${utcMinute(plan.createdAt)}`,
    verdictOf(plan),
    ...plan.waves.flatMap((wave) => waveSections(naming, plan, wave)),
    ...section(
      '## In no wave',
      plan.unmatched.map((pool) => `- ${poolLine(naming, pool)}`),
    ),
    ...gapSection(naming, plan.unchecked),
    ...section(
      '## Notes',
      plan.notes.map((note) => `- ${withCode(note)}`),
    ),
  ]);
}
