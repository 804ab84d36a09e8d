/** A checklist for a change ticket. */
import type { Unchecked } from '../../model/finding';
import { accountLabel, namesOf, siteOf, type Naming, type OfAccounts } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { markdownCode, markdownText } from '../../text/markdown';
import type { Plan, PlanPool, PlanStep, PlanWave } from '../plan-file';
import { gainOf, madeAt, moveOf, ruleOf, sentence, sizeOf, tallyOf, verdictOf } from './phrases';

/** A ticket is read apart from any terminal, so it always names the account. */
export function ticketNaming(report: OfAccounts): Naming {
  const nameOf = namesOf(report);
  return (id) => (id === '*' ? undefined : accountLabel(id, nameOf(id)));
}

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

function stepItem(naming: Naming, step: PlanStep): string[] {
  return [
    `- [ ] ${where(naming, step)}: ${markdownText(moveOf(step))}`,
    `  - ${markdownText(`${gainOf(step)} · ${sizeOf(step)}`)}`,
    ...step.blockers.map(({ summary, fix }) => `  - **Blocked:** ${markdownText(sentence(summary))} ${withCode(fix)}`),
    ...step.notes.map((note) => `  - ${withCode(note)}`),
  ];
}

function poolItem(naming: Naming, pool: PlanPool, box = ''): string[] {
  const { reason, pin, advice } = pool;
  const move = moveOf(pool) && `${markdownText(moveOf(pool))}. `;
  return [
    `- ${box}${where(naming, pool)}: ${move}${markdownText(sentence(reason))}${pin ? ` Pin ${markdownCode(pin)}.` : ''}`,
    ...(advice === undefined ? [] : [`  - ${withCode(advice)}`]),
  ];
}

function waveSections(naming: Naming, plan: Plan, wave: PlanWave): string[] {
  const items = (pools: readonly PlanPool[], box?: string): string[] =>
    pools.flatMap((pool) => poolItem(naming, pool, box));
  return [
    `## Wave ${markdownText(wave.name)}`,
    markdownText(`${ruleOf(plan, wave)} ${sentence(tallyOf(wave))}`),
    ...section(
      '### Steps',
      wave.steps.flatMap((step) => stepItem(naming, step)),
    ),
    ...section('### Left to their owners', items(wave.leftToOwner, '[ ] ')),
    ...section('### Held', items(wave.held)),
    ...section('### Nothing to do', items(wave.current)),
  ];
}

export function renderPlanMarkdown(plan: Plan): string {
  const naming = ticketNaming(plan);
  return document([
    `# Patch round, ${madeAt(plan.createdAt)}`,
    verdictOf(plan),
    ...plan.waves.flatMap((wave) => waveSections(naming, plan, wave)),
    ...section(
      '## In no wave',
      plan.unmatched.flatMap((pool) => poolItem(naming, pool)),
    ),
    ...gapSection(naming, plan.unchecked),
    ...section(
      '## Notes',
      plan.notes.map((note) => `- ${withCode(note)}`),
    ),
  ]);
}
