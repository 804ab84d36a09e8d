import { groupBy } from '../../model/collections';
import type { Unchecked } from '../../model/finding';
import { uncheckedBlock } from '../../scan/report/table';
import { namingOf, siteOf, type Naming } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { alignColumns, page, paragraph, type Placement, type Screen, type Tone } from '../../text/terminal';
import { isBlind } from '../plan';
import type { Plan, PlanPool, PlanStep, PlanWave } from '../plan-file';
import { alike, gainOf, madeAt, moveOf, ruleOf, sentence, sizeOf, tallyOf, verdictOf, type Pools } from './phrases';

export const INDENT = 10;
const inner = { indent: INDENT + 2 };

export const labelled = (text: string, tone: Tone): Placement => ({ indent: INDENT, label: { text, tone } });

export function gapBlocks(screen: Screen, naming: Naming, gaps: readonly Unchecked[]): string[][] {
  return [...groupBy(gaps, ({ reason, fix }) => [reason, fix].join()).values()].map((same) =>
    uncheckedBlock(screen, naming, same),
  );
}

/** A heading for each region of each account, so that a row has room for its releases. */
function bySite<T extends PlanStep | PlanPool>(
  screen: Screen,
  naming: Naming,
  items: readonly T[],
  linesOf: (some: readonly T[]) => string[],
): string[] {
  return [...groupBy(items, (item) => siteOf(naming, item))].flatMap(([site, some]) => [
    ...paragraph(screen, site, { indent: INDENT, tone: 'faint' }),
    ...linesOf(some),
  ]);
}

function stepLines(screen: Screen, steps: readonly PlanStep[]): string[] {
  const rows = alignColumns(steps.map((step) => [placeOf(step), moveOf(step)]));
  return steps.flatMap((step, i) => [
    ...paragraph(screen, rows[i] ?? '', {
      ...(step.blockers.length > 0 ? labelled('BLOCKED', 'critical') : labelled('UPDATE', 'info')),
      tone: 'strong',
    }),
    ...paragraph(screen, `${gainOf(step)} · ${sizeOf(step)}`, inner),
    ...step.blockers.flatMap(({ summary, fix }) => [
      ...paragraph(screen, sentence(summary), { ...inner, tone: 'warning' }),
      ...paragraph(screen, `Fix: ${fix}`, inner),
    ]),
    ...step.notes.flatMap((note) => paragraph(screen, note, inner)),
  ]);
}

function poolBlock(screen: Screen, naming: Naming, pools: Pools, label: Placement): string[] {
  const [{ reason, advice }] = pools;
  const rows = (some: readonly PlanPool[]): string[] =>
    alignColumns(some.map((pool) => [placeOf(pool), moveOf(pool)])).flatMap((row) =>
      paragraph(screen, row, { indent: INDENT, tone: 'strong' }),
    );
  const pin = pools.every((pool) => pool.pin === pools[0].pin) && pools[0].pin;
  return [
    ...paragraph(screen, sentence(reason) + (pin ? ` Pin ${pin}.` : ''), label),
    ...(advice === undefined ? [] : paragraph(screen, advice, { indent: INDENT })),
    ...bySite(screen, naming, pools, rows),
  ];
}

/** Names alone, for pools that need nothing. */
function nameBlock(screen: Screen, naming: Naming, pools: Pools): string[] {
  const [{ reason, advice, code }] = pools;
  if (advice !== undefined || code === 'ahead') return poolBlock(screen, naming, pools, labelled('STAYS', 'warning'));
  return [
    ...paragraph(
      screen,
      sentence(reason),
      code === 'current' ? labelled('CURRENT', 'good') : labelled('STAYS', 'faint'),
    ),
    ...bySite(screen, naming, pools, (some) =>
      paragraph(screen, some.map((pool) => placeOf(pool).replace(' nodegroup/', '/').replace(' ', '/')).join(', '), {
        indent: INDENT,
      }),
    ),
  ];
}

function waveBlocks(screen: Screen, naming: Naming, plan: Plan, wave: PlanWave): string[][] {
  return [
    [...paragraph(screen, `Wave ${wave.name}`, { tone: 'strong' }), ...paragraph(screen, ruleOf(plan, wave))],
    bySite(screen, naming, wave.steps, (some) => stepLines(screen, some)),
    ...alike(wave.leftToOwner).map((pools) => poolBlock(screen, naming, pools, labelled('OWNER', 'info'))),
    ...alike(wave.held).map((pools) => poolBlock(screen, naming, pools, labelled('HELD', 'warning'))),
    ...alike(wave.current).map((pools) => nameBlock(screen, naming, pools)),
  ];
}

export function renderPlanTable(plan: Plan, screen: Screen): string {
  const naming = namingOf(plan);
  return page([
    paragraph(screen, `Patch round · ${madeAt(plan.createdAt)}`, { tone: 'strong' }),
    ...plan.waves.flatMap((wave) => waveBlocks(screen, naming, plan, wave)),
    ...alike(plan.unmatched).map((pools) => poolBlock(screen, naming, pools, labelled('NO WAVE', 'warning'))),
    ...gapBlocks(screen, naming, plan.unchecked),
    plan.notes.flatMap((note) => paragraph(screen, note, labelled('NOTE', 'faint'))),
    [
      ...plan.waves.flatMap((wave) => paragraph(screen, `Wave ${wave.name}: ${tallyOf(wave)}`)),
      ...paragraph(screen, verdictOf(plan), { tone: isBlind(plan) ? 'warning' : 'strong' }),
    ],
  ]);
}
