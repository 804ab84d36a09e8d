import { groupBy } from '../../model/collections';
import { utcMinute } from '../../model/time';
import { gapBlocks } from '../../scan/report/table';
import { siteOf, type Naming } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { sentenceOf } from '../../text/prose';
import { alignColumns, fixLines, page, paragraph, type Placement, type Screen, type Tone } from '../../text/terminal';
import { isBlind } from '../plan';
import type { Plan, PlanPool, PlanStep, PlanWave } from '../plan-file';
import {
  alike,
  byMove,
  gainOf,
  hasPools,
  moveOf,
  namingIn,
  reasonOf,
  ruleOf,
  sizeOf,
  tallyOf,
  verdictOf,
  type Pools,
} from './phrases';

const INDENT = 10;
const ROW = INDENT + 2;
const DETAIL = INDENT + 4;

const labelled = (text: string, tone: Tone): Placement => ({ indent: INDENT, label: { text, tone } });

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

/** In columns, unless one long name would make every row wrap. */
function rowsOf(screen: Screen, cells: readonly (readonly string[])[]): string[] {
  const aligned = alignColumns(cells);
  return aligned.every(({ length }) => ROW + length <= screen.width) ? aligned : cells.map((row) => row.join(' · '));
}

function stepLines(screen: Screen, steps: readonly PlanStep[]): string[] {
  const rows = rowsOf(
    screen,
    steps.map((step) => [placeOf(step), sizeOf(step)]),
  );
  return steps.flatMap(({ blockers, notes }, i) => [
    ...paragraph(screen, rows[i] ?? '', { ...(blockers.length > 0 && labelled('BLOCKED', 'critical')), indent: ROW }),
    ...blockers.flatMap(({ summary, fix, command }) => [
      ...paragraph(screen, sentenceOf(summary), { indent: DETAIL, tone: 'warning' }),
      ...fixLines(screen, DETAIL, `Fix: ${fix}`, command),
    ]),
    ...notes.flatMap((note) => paragraph(screen, note, { indent: DETAIL })),
  ]);
}

function moveBlock(screen: Screen, naming: Naming, steps: readonly [PlanStep, ...PlanStep[]]): string[] {
  return [
    ...paragraph(screen, moveOf(steps[0]), { ...labelled('UPDATE', 'info'), tone: 'strong' }),
    ...paragraph(screen, gainOf(steps[0]), { indent: INDENT }),
    ...bySite(screen, naming, steps, (some) => stepLines(screen, some)),
  ];
}

function poolBlock(screen: Screen, naming: Naming, pools: Pools, label: Placement): string[] {
  const [first] = pools;
  const { pin, advice, command } = first;
  const rows = (some: readonly PlanPool[]): string[] =>
    rowsOf(
      screen,
      some.map((pool) => [placeOf(pool), moveOf(pool)]),
    ).flatMap((row) => paragraph(screen, row, { indent: ROW }));
  return [
    ...paragraph(screen, [reasonOf(first), pin && `Pin ${pin}.`].filter(Boolean).join(' '), {
      ...label,
      tone: 'strong',
    }),
    ...fixLines(screen, INDENT, advice, command),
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
      sentenceOf(reason),
      code === 'current' ? labelled('CURRENT', 'good') : labelled('STAYS', 'faint'),
    ),
    ...bySite(screen, naming, pools, (some) => paragraph(screen, some.map(placeOf).join(', '), { indent: ROW })),
  ];
}

function waveBlocks(screen: Screen, naming: Naming, plan: Plan, wave: PlanWave): string[][] {
  return [
    [...paragraph(screen, `Wave ${wave.name}`, { tone: 'strong' }), ...paragraph(screen, ruleOf(plan, wave))],
    (wave.notes ?? []).flatMap((note) => paragraph(screen, note, labelled('NOTE', 'warning'))),
    ...byMove(wave.steps).map((steps) => moveBlock(screen, naming, steps)),
    ...alike(wave.leftToOwner).map((pools) => poolBlock(screen, naming, pools, labelled('OWNER', 'info'))),
    ...alike(wave.held).map((pools) => poolBlock(screen, naming, pools, labelled('HELD', 'warning'))),
    ...alike(wave.current).map((pools) => nameBlock(screen, naming, pools)),
  ];
}

export function renderPlanTable(plan: Plan, screen: Screen): string {
  const naming = namingIn(plan);
  return page([
    paragraph(screen, `Patch round · ${utcMinute(plan.createdAt)}`, { tone: 'strong' }),
    ...plan.waves.filter(hasPools).flatMap((wave) => waveBlocks(screen, naming, plan, wave)),
    ...alike(plan.unmatched).map((pools) => poolBlock(screen, naming, pools, labelled('NO WAVE', 'warning'))),
    ...gapBlocks(screen, naming, plan.unchecked),
    plan.notes.flatMap((note) => paragraph(screen, note, labelled('NOTE', 'faint'))),
    [
      ...plan.waves.flatMap((wave) => paragraph(screen, `Wave ${wave.name}: ${tallyOf(wave)}`)),
      ...paragraph(screen, verdictOf(plan), { tone: isBlind(plan) ? 'warning' : 'strong' }),
    ],
  ]);
}
