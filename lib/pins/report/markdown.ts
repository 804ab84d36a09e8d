/** The body of a pull request. */
import { groupBy, unique } from '../../model/collections';
import { markdownCode, markdownCodeCell, markdownLink, markdownTable, markdownText } from '../../text/markdown';
import { plural, someOf, truncate } from '../../text/prose';
import type { Bump, PinFinding, PinsReport, PinUnchecked } from '../result';
import { checklistOf, effectOf } from './checklist';
import { pinsConclusion, whereOf } from './summary';

/** GitHub refuses a body of more than 65,536 characters. Five sections of this length fit, with the checklist. */
const SECTION_LENGTH = 11_000;

/** As many rows as fit, and a sentence about the rest. */
function fitting<T>(items: readonly T[], render: (items: readonly T[]) => string): string {
  let count = Math.min(items.length, 200);
  while (count > 0 && render(items.slice(0, count)).length > SECTION_LENGTH) count = Math.floor(count * 0.9);
  const more = count < items.length ? `\n\nAnd ${items.length - count} more: \`patchwatch pins\` lists them all.` : '';
  return render(items.slice(0, count)) + more;
}

function section<T>(title: string, items: readonly T[], render: (items: readonly T[]) => string): string[] {
  return items.length > 0 ? [`### ${title}`, fitting(items, render)] : [];
}

const bullets = (lines: readonly string[]): string => lines.map((line) => `- ${line}`).join('\n');
const tasks = (lines: readonly string[]): string => bullets(lines.map((line) => `[ ] ${line}`));

function bumpTable(bumps: readonly Bump[]): string {
  const rows = bumps.map((bump) => [
    ...[whereOf(bump), bump.value, bump.to].map(markdownCodeCell),
    markdownText(bump.reasons.join('; ') || 'moves to the next minor'),
    bump.links.map(({ label, url }) => markdownLink(label, url)).join(', '),
  ]);
  return markdownTable(['Pin', 'Old', 'New', 'Why', 'Notes'], rows);
}

function effects(bumps: readonly Bump[]): string[] {
  return [...groupBy(bumps, effectOf)].map(([effect, same]) => {
    const users = unique(same.flatMap(({ usedBy }) => usedBy));
    const named = users.slice(0, 10).map((user) => markdownCode(truncate(user, 150)));
    return `${effect}: ${someOf(named, named.length, users.length)}.`;
  });
}

/** Our own commands stay code. */
function withCode(text: string): string {
  return text
    .split(/(`patchwatch [a-z -]+`)/)
    .map((part, i) => (i % 2 === 1 ? part : markdownText(part)))
    .join(' ')
    .replace(/` \./g, '`.');
}

function findingTable(findings: readonly PinFinding[]): string {
  const rows = findings.map((finding) => [
    finding.snoozed ? `snoozed until ${markdownText(finding.snoozed.until)}` : finding.severity,
    ...[whereOf(finding), finding.check].map(markdownCodeCell),
    markdownText(finding.summary),
    withCode(finding.fix),
  ]);
  return markdownTable(['Severity', 'Where', 'Check', 'Finding', 'Fix'], rows);
}

function reasons(items: readonly PinUnchecked[]): string {
  return bullets(items.map((item) => `${markdownCode(whereOf(item))}: ${markdownText(item.reason)}`));
}

export function renderPinsMarkdown(report: PinsReport): string {
  const { bumps, held, findings, unchecked, written, notes } = report;
  const { before, after } = checklistOf(bumps);
  const blocks = [
    bumps.length > 0 ? `## Bump ${plural(bumps.length, 'pinned version')}` : '## No pinned version to bump',
    ...(bumps.length > 0 && !written ? ['No file has been changed: `--write` makes these changes.'] : []),
    ...(bumps.length > 0 ? [fitting(bumps, bumpTable)] : []),
    ...section('What will be replaced', effects(bumps), bullets),
    ...section('Before merging', before, tasks),
    ...section('Afterwards', after, tasks),
    ...section('Held back', held, reasons),
    ...section(written ? 'Findings that remain' : 'Findings', findings, findingTable),
    ...section('Not checked', unchecked, reasons),
    markdownText([pinsConclusion(report).text, ...notes].join(' ')),
  ];
  return `${blocks.join('\n\n')}\n`;
}
