import { isFlawFinding } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { locationId, type Finding, type Note, type Unchecked } from '../../model/finding';
import { listingId, type ScanReport } from '../../model/scan';
import { namingOf, siteOf, type Naming } from '../../text/accounts';
import { feedAges } from '../../text/feeds';
import { placeOf } from '../../text/findings';
import { grid } from '../../text/grid';
import { plural, someOf } from '../../text/prose';
import { alignColumns, page, paragraph, type Screen, type Tone } from '../../text/terminal';
import { STEP } from '../fixes/steps';
import { ACCOUNT_HEADINGS, cellsOf, folded, standingsOf, type AccountState } from './accounts';
import { complianceOf, type PoolCompliance } from './compliance';
import { wantsImage, withAllIds, withOneFix } from './flaws';
import { datingOf, notesByText, openFirst, upgradePlans, whereOfNote, withBlockers } from './phrases';
import { headingOf } from './summary';
import { findingBlocks, indent, snoozeNote } from './table-findings';
import { summaryBlock, type TableOptions } from './table-summary';

const MOST_NAMED = 4;
const MOST_PLACES = 10;

/** The list above is worst first, which is not the order in which an upgrade works. */
function orderBlocks(screen: Screen, naming: Naming, findings: readonly Finding[], all: boolean): string[][] {
  const plans = upgradePlans(findings).map((steps) => {
    const { account = '', cluster = '', region = '' } = steps[0]?.[0] ?? {};
    const lines = steps.map((step, i) => {
      const fixes = [...groupBy(step, ({ check }) => check)].map(([check, same]) => {
        const resources = same.map(({ resource }) => resource);
        return `${check} (${someOf(resources, MOST_NAMED)})`;
      });
      return `${i + 1}. ${fixes.join(', ')}`;
    });
    const checks = steps.map((step) => unique(step.map(({ check }) => check)).join(', '));
    return { place: `${cluster} · ${siteOf(naming, { account, region })}`, lines, checks };
  });
  const label = { text: 'ORDER', tone: 'strong' } as const;
  return [...groupBy(plans, (plan) => (all ? plan : plan.checks.join('/'))).values()].map((same) => {
    const [{ place, lines, checks }] = same;
    const title =
      same.length > 1
        ? `${plural(same.length, 'cluster')} · apply the fixes of each in this order`
        : `${place} · apply its fixes in this order`;
    return [
      ...paragraph(screen, title, { indent, label, tone: 'strong' }),
      ...(same.length > 1 ? checks.map((step, i) => `${i + 1}. ${step}`) : lines).flatMap((line) =>
        paragraph(screen, line, { indent }),
      ),
      ...(same.length > 1
        ? placeLines(
            screen,
            same.map((plan) => plan.place),
            MOST_PLACES,
          )
        : []),
    ];
  });
}

function placeLines(screen: Screen, places: readonly string[], most: number): string[] {
  const shown = places.length > most + 1 ? places.slice(0, most) : places;
  const rest = `and ${plural(places.length - shown.length, 'more', 'more')}: --all lists them`;
  return [
    ...shown.flatMap((place) => paragraph(screen, place, { indent, tone: 'strong' })),
    ...(shown.length < places.length ? paragraph(screen, rest, { indent, tone: 'faint' }) : []),
  ];
}

function patchedByAws(screen: Screen, naming: Naming, { inventory, findings }: ScanReport): string[] {
  const found = new Set(findings.map(locationId));
  const places = inventory
    .filter((item) => item.patchedBy === 'aws' && !found.has(locationId(item)))
    .map((item) => [placeOf(item), naming(item.account)].filter(Boolean).join(' in '));
  const text = `Patched by AWS, and not checked here: ${someOf(places, MOST_NAMED)}`;
  return places.length > 0 ? paragraph(screen, text, { tone: 'faint' }) : [];
}

export function noteBlock(
  screen: Screen,
  naming: Naming,
  notes: readonly [Note, ...Note[]],
  most = Infinity,
): string[] {
  const wheres = notes.map((note) => whereOfNote(naming, note));
  const places = [...groupBy(wheres, ({ site }) => site)].map(([site, some]) =>
    [some.map(({ place }) => place).join(', '), site].filter(Boolean).join(' · '),
  );
  return [
    ...paragraph(screen, notes[0].text, { indent, label: { text: 'NOTE', tone: 'faint' } }),
    ...placeLines(screen, places, most),
  ];
}

function uncheckedBlock(
  screen: Screen,
  naming: Naming,
  items: readonly [Unchecked, ...Unchecked[]],
  most = Infinity,
): string[] {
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
    ...placeLines(screen, alignColumns(rows), most),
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

function accountBlock(screen: Screen, report: ScanReport, pools: readonly PoolCompliance[]): string[] {
  if (!report.accounts?.length) return [];
  const { shown, rest } = folded(standingsOf(report, pools));
  const headings = ACCOUNT_HEADINGS.map((heading) => heading.toUpperCase());
  const rows = shown.map((standing) => ({ cells: cellsOf(standing), tone: ACCOUNT_TONES[standing.state] }));
  return [...grid(screen, headings, rows, 3), ...(rest ? paragraph(screen, rest) : [])];
}

/** What is only `info` takes one paragraph, with a count for each check. */
function infoBlock(screen: Screen, findings: readonly Finding[]): string[] {
  const counts = [...groupBy(findings, ({ check, snoozed }) => (snoozed ? 'snoozed' : check))].map(
    ([check, { length }]) => plural(length, check, check),
  );
  const text = `${plural(findings.length, 'finding needs', 'findings need')} no action yet: ${counts.join(', ')}. --all lists ${findings.length > 1 ? 'them' : 'it'}.`;
  return findings.length > 0 ? paragraph(screen, text, { indent, label: { text: 'INFO', tone: 'info' } }) : [];
}

export function renderTable(report: ScanReport, screen: Screen, options: TableOptions = {}): string {
  const { all = false } = options;
  const findings = withOneFix(withBlockers(report.findings).sort(openFirst).map(withAllIds));
  // What must be done before an upgrade is not minor, whatever its severity.
  const steps = new Set(upgradePlans(findings).flat(2));
  // Nor is a lag that carries the fix for its pool's flaw, or has a fix of its own beside that one.
  const flawed = new Set(findings.filter(isFlawFinding).map(locationId));
  const isNeeded = (finding: Finding): boolean =>
    (steps.has(finding) && finding.step === STEP.prepare) ||
    (wantsImage(finding) && flawed.has(locationId(finding)) && finding.fixKind === 'command');
  const isMinor = (finding: Finding): boolean => !all && finding.severity === 'info' && !isNeeded(finding);
  const listed = findings.filter((finding) => !isMinor(finding));
  const gaps = groupBy(report.unchecked, ({ reason, fix, snoozed }) => [reason, fix, ...snoozeNote(snoozed)].join());
  const naming = namingOf(report);
  const pools = complianceOf(report);
  const most = all ? Infinity : MOST_PLACES;
  const asides = [datingOf(listed), feedAges(report.feeds, report.generatedAt)];
  return page([
    paragraph(screen, headingOf(report), { tone: 'strong' }),
    ...findingBlocks(screen, naming, listed, all),
    infoBlock(screen, findings.filter(isMinor)),
    ...orderBlocks(screen, naming, findings, all),
    ...[...gaps.values()].map((group) => uncheckedBlock(screen, naming, group, most)),
    ...notesByText(report.notes).map((notes) => noteBlock(screen, naming, notes, most)),
    patchedByAws(screen, naming, report),
    asides.flatMap((aside) => (aside ? paragraph(screen, aside, { tone: 'faint' }) : [])),
    accountBlock(screen, report, pools),
    summaryBlock(screen, report, pools, options),
  ]);
}
