import { groupBy, unique } from '../../model/collections';
import type { Finding, Note, Unchecked } from '../../model/finding';
import { listingId, type ScanReport } from '../../model/scan';
import { namingOf, siteOf, type Naming } from '../../text/accounts';
import { feedAges } from '../../text/feeds';
import { fixIn, placeOf, snoozeOf } from '../../text/findings';
import { markdownBlock, markdownCodeCell, markdownLink, markdownTable, markdownText } from '../../text/markdown';
import { plural } from '../../text/prose';
import { ACCOUNT_HEADINGS, cellsOf, folded, standingsOf } from './accounts';
import { complianceOf, shareOf } from './compliance';
import { withOneFix } from './flaws';
import { changeOf, datingOf, listed, notesByText, whereOfNote } from './phrases';
import { conclusionOf, coverageLine, headingOf, nothingSeen } from './summary';

const MARKS = { critical: '🔴', warning: '🟠', info: '🔵', snoozed: '💤' } as const;

export function lines(parts: readonly (string | undefined)[]): string {
  return parts.filter(Boolean).join('<br>');
}

function findingRow(naming: Naming, finding: Finding): string[] {
  const { severity, snoozed, summary, notes = [], links = [] } = finding;
  const change = changeOf(finding);
  const { advice } = fixIn(naming, finding, 'run its command below.');
  return [
    snoozed ? `${MARKS.snoozed} snoozed ${severity}` : `${MARKS[severity]} ${severity}`,
    lines([markdownCodeCell(placeOf(finding)), markdownText(siteOf(naming, finding))]),
    markdownText(finding.check),
    lines([
      markdownText(summary),
      change && markdownCodeCell(change),
      ...notes.map(markdownText),
      snoozed && markdownText(snoozeOf(snoozed)),
      advice && `**Fix:** ${markdownText(advice)}`,
      links.map(({ label, url }) => markdownLink(label, url)).join(' · '),
    ]),
  ];
}

/** A block each: GitHub gives it a copy button, and nobody updates a whole fleet with one paste. */
function commandBlocks(naming: Naming, finding: Finding): string[] {
  const { advice, command, runIn = '' } = fixIn(naming, finding);
  if (command === undefined) return [];
  const label = [placeOf(finding), finding.region, finding.check, finding.snoozed && 'snoozed'].filter(Boolean);
  // What must be done first stays with the command.
  const words = lines([
    `**${markdownText(label.join(' · '))}**`,
    ...[...(finding.notes ?? []), advice ?? '', runIn].map(markdownText),
  ]);
  return [words, markdownBlock(command, 'sh')];
}

function uncheckedRow(naming: Naming, same: readonly [Unchecked, ...Unchecked[]]): string[] {
  const [item] = same;
  return [
    markdownCodeCell(placeOf(item)),
    markdownText(siteOf(naming, item)),
    markdownText(unique(same.map(({ check }) => check ?? 'all')).join(', ')),
    lines([
      markdownText(item.reason),
      item.fix && `**Fix:** ${markdownText(item.fix)}`,
      item.snoozed && markdownText(snoozeOf(item.snoozed)),
    ]),
  ];
}

export function noteRow(naming: Naming, notes: readonly [Note, ...Note[]]): string[] {
  const places = notes
    .map((note) => whereOfNote(naming, note))
    .map(({ place, site }) => `${markdownCodeCell(place)} ${markdownText(site)}`);
  return [lines(places), markdownText(notes[0].text)];
}

export function section(title: string, blocks: readonly string[]): string[] {
  return blocks.length > 0 ? [`## ${title}`, ...blocks] : [];
}

export function table(headings: readonly string[], rows: readonly string[][]): string[] {
  return rows.length > 0 ? [markdownTable(headings, rows)] : [];
}

/** What was not checked comes before the findings, so that it survives a comment's length limit. */
export function renderMarkdown(report: ScanReport): string {
  const findings = withOneFix(listed(report.findings));
  const gaps = groupBy(report.unchecked, (item) =>
    JSON.stringify([listingId(item), placeOf(item), item.reason, item.snoozed]),
  );
  const naming = namingOf(report);
  const commands = findings.flatMap((finding) => commandBlocks(naming, finding));
  const pools = complianceOf(report);
  const { shown, rest } = folded(standingsOf(report, pools));
  const accounts = table(
    ACCOUNT_HEADINGS,
    shown.map((standing) => cellsOf(standing).map(markdownText)),
  );
  const gapRows = [...gaps.values()].map((same) => uncheckedRow(naming, same));
  const facts = nothingSeen(report) ? [] : [shareOf(pools).sentence, `${coverageLine(report)}.`];
  const blocks = [
    '# EKS patch report',
    markdownText(headingOf(report)),
    [`**${markdownText(conclusionOf(report).text)}**`, ...facts.map(markdownText)].join(' '),
    ...[feedAges(report.feeds, report.generatedAt) ?? []].flat().map(markdownText),
    ...section('Accounts', [...accounts, ...(rest ? [markdownText(rest)] : [])]),
    ...section(
      'Not checked',
      table(['Where', report.accounts ? 'Account and region' : 'Region', 'Checks', 'Why'], gapRows),
    ),
    ...section(
      'Findings',
      table(
        ['Severity', 'Where', 'Check', 'Finding'],
        findings.map((finding) => findingRow(naming, finding)),
      ),
    ),
    ...[datingOf(findings) ?? []].flat(),
    ...section(
      'Notes',
      table(
        ['Where', 'Note'],
        notesByText(report.notes).map((notes) => noteRow(naming, notes)),
      ),
    ),
    ...(commands.length > 0
      ? [`<details><summary>${plural(commands.length / 2, 'command')}</summary>`, ...commands, '</details>']
      : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
