import { groupBy } from '../../model/collections';
import type { Snoozed } from '../../model/finding';
import { snoozeOf } from '../../text/findings';
import { plural } from '../../text/prose';
import { alignColumns, page, paragraph, type Screen } from '../../text/terminal';
import type { PinFinding, PinsReport, PinUnchecked } from '../result';
import { pinsConclusion, whereOf } from './summary';

/** Wide enough for the longest label, UNCHECKED. */
const indent = 10;

const ONE_MINOR = 'Apply this before the next --minor: each run moves one minor further.';

function snoozeLines(screen: Screen, snoozed: Snoozed | undefined): string[] {
  return snoozed ? paragraph(screen, snoozeOf(snoozed), { indent, tone: 'faint' }) : [];
}

/** Findings that say the same are one item, with a line for each place. */
function findingBlock(screen: Screen, findings: readonly [PinFinding, ...PinFinding[]]): string[] {
  const [first] = findings;
  const { check, severity, summary, fix, current, notes = [], snoozed } = first;
  const label = snoozed
    ? ({ text: 'SNOOZED', tone: 'faint' } as const)
    : { text: severity.toUpperCase(), tone: severity };
  const title = [findings.length > 1 ? plural(findings.length, 'place') : whereOf(first), check, current];
  return [
    ...paragraph(screen, title.filter(Boolean).join(' · '), { indent, label, tone: 'strong' }),
    ...[summary, ...notes, `Fix: ${fix}`].flatMap((text) => paragraph(screen, text, { indent })),
    ...snoozeLines(screen, snoozed),
    ...(findings.length > 1
      ? findings.flatMap((one) => paragraph(screen, whereOf(one), { indent, tone: 'strong' }))
      : []),
  ];
}

function reasonBlocks(screen: Screen, text: string, items: readonly PinUnchecked[]): string[][] {
  return [...groupBy(items, ({ reason, snoozed }) => JSON.stringify([reason, snoozed])).values()].map((same) => {
    const [{ reason, snoozed }] = same;
    return [
      ...paragraph(screen, reason, { indent, label: { text, tone: snoozed ? 'faint' : 'warning' } }),
      ...snoozeLines(screen, snoozed),
      ...same.flatMap((item) => paragraph(screen, whereOf(item), { indent, tone: 'strong' })),
    ];
  });
}

function listing(screen: Screen, title: string, rows: readonly (readonly string[])[]): string[] {
  return rows.length > 0
    ? [...paragraph(screen, title, { tone: 'strong' }), ...alignColumns(rows).map((row) => `  ${row}`)]
    : [];
}

export function renderPinsTable(report: PinsReport, screen: Screen): string {
  const { pins, findings, unchecked, bumps, held, written, notes } = report;
  const same = groupBy(findings, ({ check, severity, summary, fix, current, snoozed }) =>
    JSON.stringify([check, severity, summary, fix, current, snoozed]),
  );
  const conclusion = pinsConclusion(report);
  const stepped = written && bumps.some(({ minor }) => minor);
  return page([
    listing(
      screen,
      'Pins',
      pins.map((pin) => [whereOf(pin), pin.kind, pin.value]),
    ),
    ...[...same.values()].map((group) => findingBlock(screen, group)),
    ...reasonBlocks(screen, 'UNCHECKED', unchecked),
    ...reasonBlocks(screen, 'HELD', held),
    listing(
      screen,
      written ? 'Changed' : '--write would change',
      bumps.map((bump) => [whereOf(bump), `${bump.value} → ${bump.to}`]),
    ),
    [
      ...[...notes, ...(stepped ? [ONE_MINOR] : [])].flatMap((note) => paragraph(screen, note)),
      ...paragraph(screen, conclusion.text, { tone: conclusion.tone }),
    ],
  ]);
}
