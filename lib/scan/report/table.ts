import { isFlawFinding } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { locationId, type Finding, type Note, type Snoozed, type Unchecked } from '../../model/finding';
import { listingId, type ScanReport } from '../../model/scan';
import { namingOf, siteOf, type Naming } from '../../text/accounts';
import { feedAges } from '../../text/feeds';
import { fixIn, placeOf, snoozeOf } from '../../text/findings';
import { grid } from '../../text/grid';
import { plural, someOf } from '../../text/prose';
import { alignColumns, commandLine, page, paragraph, type Screen, type Tone } from '../../text/terminal';
import { ACCOUNT_HEADINGS, cellsOf, folded, standingsOf, type AccountState } from './accounts';
import { complianceOf, shareOf } from './compliance';
import { wantsImage, withAllIds, withOneFix } from './flaws';
import { changeOf, datingOf, notesByText, openFirst, upgradePlans, whereOfNote, withBlockers } from './phrases';
import { conclusionOf, coverageLine, headingOf, nothingSeen } from './summary';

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
  /** Above a command. The same command in two accounts is two things to do. */
  readonly runIn?: string;
}

function isAmong(details: readonly Detail[], { text, runIn }: Detail): boolean {
  return details.some((other) => other.text === text && other.runIn === runIn);
}

/** Advice may end in a command, which must not be wrapped either. */
function fixOf(naming: Naming, finding: Finding): Detail[] {
  const { advice, command, runIn } = fixIn(naming, finding);
  return [
    ...(advice === undefined ? [] : [{ kind: 'prose', text: `Fix: ${advice}` } as const]),
    ...(command === undefined ? [] : [{ kind: 'command', text: command, runIn } as const]),
  ];
}

function detailsOf(naming: Naming, finding: Finding): Detail[] {
  const { summary, notes = [], snoozed } = finding;
  const versions = changeOf(finding) ?? [];
  return [
    ...[summary, versions, notes].flat().map((text): Detail => ({ kind: 'prose', text })),
    ...snoozeNote(snoozed).map((text): Detail => ({ kind: 'aside', text })),
    ...fixOf(naming, finding),
  ];
}

function detailLines(screen: Screen, details: readonly Detail[], indent: number): string[] {
  return details.flatMap(({ kind, text, runIn }) =>
    kind === 'command'
      ? [...(runIn ? paragraph(screen, runIn, { indent, tone: 'faint' }) : []), commandLine(screen, text, indent)]
      : paragraph(screen, text, { indent, tone: kind === 'aside' ? 'faint' : undefined }),
  );
}

/** What all the findings say is said once, and each then gets a row with what is its own. */
function findingBlock(screen: Screen, naming: Naming, findings: Group, leads: boolean): string[] {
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
      ...title(placeOf(first), siteOf(naming, first), first.check, flagOf(first)),
      ...detailLines(screen, detailsOf(naming, first), indent),
    ];
  }
  const details = findings.map((finding) => detailsOf(naming, finding));
  const shared = detailsOf(naming, first).filter((detail) => details.every((own) => isAmong(own, detail)));
  const rows = alignColumns(findings.map((finding) => [placeOf(finding), siteOf(naming, finding), flagOf(finding)]));
  return [
    ...title(plural(findings.length, 'resource'), first.check),
    ...detailLines(screen, shared, indent),
    ...rows.flatMap((row, i) => {
      const own = (details[i] ?? []).filter((detail) => !isAmong(shared, detail));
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
function itemBlock(screen: Screen, naming: Naming, findings: Group): string[] {
  const led = findings.toSorted((a, b) => Number(a.deadline === undefined) - Number(b.deadline === undefined));
  const parts = groupBy(led, ({ check, severity }) => `${check} ${severity}`);
  return [...parts.values()].flatMap((part, i) => findingBlock(screen, naming, part, i === 0));
}

/** The list above is worst first, which is not the order in which an upgrade works. */
function orderBlocks(screen: Screen, naming: Naming, findings: readonly Finding[]): string[][] {
  return upgradePlans(findings).map((steps) => {
    const { account = '', cluster = '', region = '' } = steps[0]?.[0] ?? {};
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
      ...paragraph(screen, `${cluster} · ${siteOf(naming, { account, region })} · apply its fixes in this order`, {
        indent,
        label,
        tone: 'strong',
      }),
      ...lines,
    ];
  });
}

function patchedByAws(screen: Screen, naming: Naming, { inventory, findings }: ScanReport): string[] {
  const found = new Set(findings.map(locationId));
  const places = inventory
    .filter((item) => item.patchedBy === 'aws' && !found.has(locationId(item)))
    .map((item) => [placeOf(item), naming(item.account)].filter(Boolean).join(' in '));
  const text = `Patched by AWS, and not checked here: ${someOf(places, MOST_NAMED)}`;
  return places.length > 0 ? paragraph(screen, text, { tone: 'faint' }) : [];
}

export function noteBlock(screen: Screen, naming: Naming, notes: readonly [Note, ...Note[]]): string[] {
  const wheres = notes.map((note) => whereOfNote(naming, note));
  const places = [...groupBy(wheres, ({ site }) => site)].map(([site, some]) =>
    [some.map(({ place }) => place).join(', '), site].filter(Boolean).join(' · '),
  );
  return [
    ...paragraph(screen, notes[0].text, { indent, label: { text: 'NOTE', tone: 'faint' } }),
    ...places.flatMap((place) => paragraph(screen, place, { indent, tone: 'strong' })),
  ];
}

function uncheckedBlock(screen: Screen, naming: Naming, items: readonly [Unchecked, ...Unchecked[]]): string[] {
  const [{ reason, fix, snoozed }] = items;
  const places = [...groupBy(items, (item) => `${listingId(item)} ${placeOf(item)}`).values()];
  const rows = places.map((same) => [
    placeOf(same[0]),
    siteOf(naming, same[0]),
    unique(same.flatMap(({ check }) => check ?? [])).join(', '),
  ]);
  return [
    ...paragraph(screen, reason, { indent, label: { text: 'UNCHECKED', tone: snoozed ? 'faint' : 'warning' } }),
    ...snoozeNote(snoozed).flatMap((note) => paragraph(screen, note, { indent, tone: 'faint' })),
    ...alignColumns(rows).flatMap((row) => paragraph(screen, row, { indent, tone: 'strong' })),
    ...(fix === undefined ? [] : paragraph(screen, `Fix: ${fix}`, { indent })),
  ];
}

/** One block for each reason and fix. */
export function gapBlocks(screen: Screen, naming: Naming, gaps: readonly Unchecked[]): string[][] {
  return [...groupBy(gaps, ({ reason, fix }) => [reason, fix].join()).values()].map((same) =>
    uncheckedBlock(screen, naming, same),
  );
}

/** No line is green: an account can be in order while the fleet is not known to be. */
const ACCOUNT_TONES: Partial<Record<AccountState, Tone>> = {
  critical: 'critical',
  unread: 'warning',
  warning: 'warning',
  incomplete: 'warning',
  empty: 'faint',
};

function accountBlock(screen: Screen, report: ScanReport): string[] {
  if (!report.accounts?.length) return [];
  const pools = complianceOf(report);
  const { shown, rest } = folded(standingsOf(report, pools));
  const headings = ACCOUNT_HEADINGS.map((heading) => heading.toUpperCase());
  const rows = shown.map((standing) => ({ cells: cellsOf(standing), tone: ACCOUNT_TONES[standing.state] }));
  const { percent, sentence } = shareOf(pools);
  const scope = report.unchecked.length > 0 ? 'In all that could be read' : 'In all';
  const overall = percent === undefined ? !nothingSeen(report) && sentence : `${scope}, ${percent}%: ${sentence}`;
  return [
    ...grid(screen, headings, rows, 3),
    ...[rest, overall].flatMap((text) => (text ? paragraph(screen, text) : [])),
  ];
}

export function renderTable(report: ScanReport, screen: Screen): string {
  const findings = withOneFix(withBlockers(report.findings).sort(openFirst).map(withAllIds));
  const gaps = groupBy(report.unchecked, ({ reason, fix, snoozed }) => [reason, fix, ...snoozeNote(snoozed)].join());
  const naming = namingOf(report);
  const conclusion = conclusionOf(report);
  const asides = [datingOf(findings), feedAges(report.feeds, report.generatedAt)];
  return page([
    paragraph(screen, headingOf(report), { tone: 'strong' }),
    ...itemsOf(findings).map((group) => itemBlock(screen, naming, group)),
    ...orderBlocks(screen, naming, findings),
    ...[...gaps.values()].map((group) => uncheckedBlock(screen, naming, group)),
    ...notesByText(report.notes).map((notes) => noteBlock(screen, naming, notes)),
    patchedByAws(screen, naming, report),
    asides.flatMap((aside) => (aside ? paragraph(screen, aside, { tone: 'faint' }) : [])),
    accountBlock(screen, report),
    [...paragraph(screen, conclusion.text, { tone: conclusion.tone }), ...paragraph(screen, coverageLine(report))],
  ]);
}
