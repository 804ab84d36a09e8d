import { isFlawFinding } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { locationId, type Finding, type Note, type Snoozed, type Unchecked } from '../../model/finding';
import type { ScanReport } from '../../model/scan';
import { feedAges } from '../../text/feeds';
import { partsOfFix, placeOf, snoozeOf } from '../../text/findings';
import { plural, someOf } from '../../text/prose';
import { alignColumns, commandLine, page, paragraph, type Screen } from '../../text/terminal';
import { wantsImage, withAllIds, withOneFix } from './flaws';
import { changeOf, datingOf, notesByText, openFirst, upgradePlans, withBlockers } from './phrases';
import { conclusionOf, coverageLine, headingOf } from './summary';

/** Wide enough for the longest label, UNCHECKED. */
const indent = 10;
const MOST_NAMED = 4;

type Group = readonly [Finding, ...Finding[]];

function flagOf({ estimated }: Finding): string {
  return estimated ? 'estimated' : '';
}

function snoozeNote(snoozed: Snoozed | undefined): string[] {
  return snoozed ? [snoozeOf(snoozed)] : [];
}

interface Detail {
  readonly kind: 'prose' | 'command' | 'aside';
  readonly text: string;
}

/** Advice may end in a command, which must not be wrapped either. */
function fixOf(finding: Finding): Detail[] {
  const { advice, command } = partsOfFix(finding);
  return [
    ...(advice === undefined ? [] : [{ kind: 'prose', text: `Fix: ${advice}` } as const]),
    ...(command === undefined ? [] : [{ kind: 'command', text: command } as const]),
  ];
}

function detailsOf(finding: Finding): Detail[] {
  const { summary, notes = [], snoozed } = finding;
  const versions = changeOf(finding) ?? [];
  return [
    ...[summary, versions, notes].flat().map((text): Detail => ({ kind: 'prose', text })),
    ...snoozeNote(snoozed).map((text): Detail => ({ kind: 'aside', text })),
    ...fixOf(finding),
  ];
}

function detailLines(screen: Screen, details: readonly Detail[], indent: number): string[] {
  return details.flatMap(({ kind, text }) =>
    kind === 'command'
      ? commandLine(screen, text, indent)
      : paragraph(screen, text, { indent, tone: kind === 'aside' ? 'faint' : undefined }),
  );
}

/** What all the findings say is said once, and each then gets a row with what is its own. */
function findingBlock(screen: Screen, findings: Group, leads: boolean): string[] {
  const [first] = findings;
  const own = first.snoozed
    ? ({ text: 'SNOOZED', tone: 'faint' } as const)
    : { text: first.severity.toUpperCase(), tone: first.severity };
  const label = leads ? own : ({ text: '  also', tone: first.severity } as const);
  const title = (...parts: string[]): string[] =>
    paragraph(screen, [...parts, first.snoozed ? first.severity : ''].filter(Boolean).join(' · '), {
      indent,
      label,
      tone: 'strong',
    });
  if (findings.length === 1) {
    return [
      ...title(placeOf(first), first.region, first.check, flagOf(first)),
      ...detailLines(screen, detailsOf(first), indent),
    ];
  }
  const details = findings.map(detailsOf);
  const shared = detailsOf(first).filter(({ text }) =>
    details.every((own) => own.some((other) => other.text === text)),
  );
  const rows = alignColumns(findings.map((finding) => [placeOf(finding), finding.region, flagOf(finding)]));
  return [
    ...title(plural(findings.length, 'resource'), first.check),
    ...detailLines(screen, shared, indent),
    ...rows.flatMap((row, i) => {
      const own = (details[i] ?? []).filter(({ text }) => !shared.some((other) => other.text === text));
      return [...paragraph(screen, row, { indent, tone: 'strong' }), ...detailLines(screen, own, indent + 2)];
    }),
  ];
}

/** One cause is one item, whichever checks found it, and so is a pool with a flaw that is also behind. */
function itemsOf(findings: readonly Finding[]): Group[] {
  const keyOf = ({ id, cause, snoozed }: Finding): string => (cause === undefined ? id : [cause, !snoozed].join());
  const flaws = groupBy(
    findings.filter((finding) => isFlawFinding(finding) && !finding.snoozed),
    locationId,
  );
  const items = groupBy(findings, (finding) => {
    const follows = wantsImage(finding) && !finding.snoozed && finding.cause === undefined;
    return keyOf((follows ? flaws.get(locationId(finding))?.[0] : undefined) ?? finding);
  });
  return [...items.values()];
}

/** The check that names the deadline leads. */
function itemBlock(screen: Screen, findings: Group): string[] {
  const led = findings.toSorted((a, b) => Number(a.deadline === undefined) - Number(b.deadline === undefined));
  const parts = groupBy(led, ({ check, severity }) => `${check} ${severity}`);
  return [...parts.values()].flatMap((part, i) => findingBlock(screen, part, i === 0));
}

/** The list above is worst first, which is not the order in which an upgrade works. */
function orderBlocks(screen: Screen, findings: readonly Finding[]): string[][] {
  return upgradePlans(findings).map((steps) => {
    const { cluster = '', region = '' } = steps[0]?.[0] ?? {};
    const lines = steps.flatMap((step, i) => {
      const fixes = [...groupBy(step, ({ check }) => check)].map(
        ([check, same]) =>
          `${check} (${someOf(
            same.map(({ resource }) => resource),
            MOST_NAMED,
          )})`,
      );
      return paragraph(screen, `${i + 1}. ${fixes.join(', ')}`, { indent });
    });
    const label = { text: 'ORDER', tone: 'strong' } as const;
    return [
      ...paragraph(screen, `${cluster} · ${region} · apply its fixes in this order`, { indent, label, tone: 'strong' }),
      ...lines,
    ];
  });
}

function patchedByAws(screen: Screen, { inventory, findings }: ScanReport): string[] {
  const found = new Set(findings.map(locationId));
  const places = inventory.filter((item) => item.patchedBy === 'aws' && !found.has(locationId(item))).map(placeOf);
  const text = `Patched by AWS, and not checked here: ${someOf(places, MOST_NAMED)}`;
  return places.length > 0 ? paragraph(screen, text, { tone: 'faint' }) : [];
}

export function noteBlock(screen: Screen, notes: readonly [Note, ...Note[]]): string[] {
  const places = [...groupBy(notes, ({ region }) => region)].map(
    ([region, some]) => `${some.map(placeOf).join(', ')} · ${region}`,
  );
  return [
    ...paragraph(screen, notes[0].text, { indent, label: { text: 'NOTE', tone: 'faint' } }),
    ...places.flatMap((place) => paragraph(screen, place, { indent, tone: 'strong' })),
  ];
}

export function uncheckedBlock(screen: Screen, items: readonly [Unchecked, ...Unchecked[]]): string[] {
  const [{ reason, snoozed }] = items;
  const places = [...groupBy(items, (item) => `${item.region} ${placeOf(item)}`).values()];
  const rows = places.map((same) => [
    placeOf(same[0]),
    same[0].region,
    unique(same.flatMap(({ check }) => check ?? [])).join(', '),
  ]);
  return [
    ...paragraph(screen, reason, { indent, label: { text: 'UNCHECKED', tone: snoozed ? 'faint' : 'warning' } }),
    ...snoozeNote(snoozed).flatMap((note) => paragraph(screen, note, { indent, tone: 'faint' })),
    ...alignColumns(rows).flatMap((row) => paragraph(screen, row, { indent, tone: 'strong' })),
  ];
}

export function renderTable(report: ScanReport, screen: Screen): string {
  const findings = withOneFix(withBlockers(report.findings).sort(openFirst).map(withAllIds));
  const gaps = groupBy(report.unchecked, ({ reason, snoozed }) => [reason, ...snoozeNote(snoozed)].join());
  const conclusion = conclusionOf(report);
  const asides = [datingOf(findings), feedAges(report.feeds, report.generatedAt)];
  return page([
    paragraph(screen, headingOf(report), { tone: 'strong' }),
    ...itemsOf(findings).map((group) => itemBlock(screen, group)),
    ...orderBlocks(screen, findings),
    ...[...gaps.values()].map((group) => uncheckedBlock(screen, group)),
    ...notesByText(report.notes).map((notes) => noteBlock(screen, notes)),
    patchedByAws(screen, report),
    asides.flatMap((aside) => (aside ? paragraph(screen, aside, { tone: 'faint' }) : [])),
    [...paragraph(screen, conclusion.text, { tone: conclusion.tone }), ...paragraph(screen, coverageLine(report))],
  ]);
}
