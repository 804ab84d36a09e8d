/** A checklist for a change ticket. */
import type { Unchecked } from '../../model/finding';
import { siteOf, type Naming } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { markdownCode, markdownText } from '../../text/markdown';
import { sentenceOf } from '../../text/prose';
import type { Plan, PlanPool, PlanStep, PlanWave } from '../plan-file';
import { gainOf, madeAt, moveOf, namingIn, reasonOf, ruleOf, sizeOf, tallyOf, verdictOf } from './phrases';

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

function poolItem(naming: Naming, pool: PlanPool, box = ''): string[] {
  const { pin, advice, command } = pool;
  const said = [moveOf(pool) && `${moveOf(pool)}.`, reasonOf(pool)].filter(Boolean).join(' ');
  const fix = fixOf(advice, command);
  return [
    `- ${box}${where(naming, pool)}: ${markdownText(said)}${pin ? ` Pin ${markdownCode(pin)}.` : ''}`,
    ...(fix ? [`  - ${fix}`] : []),
  ];
}

function waveSections(naming: Naming, plan: Plan, wave: PlanWave): string[] {
  const items = (pools: readonly PlanPool[], box?: string): string[] =>
    pools.flatMap((pool) => poolItem(naming, pool, box));
  return [
    `## Wave ${markdownText(wave.name)}`,
    markdownText(`${ruleOf(plan, wave)} ${sentenceOf(tallyOf(wave))}`),
    ...(wave.notes ?? []).map((note) => `> ${withCode(note)}`),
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
  const naming = namingIn(plan);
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
