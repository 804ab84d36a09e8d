import { describeFixes } from '../../../cve/words';
import {
  isFlawFinding,
  isResolution,
  type AlertFinding,
  type AlertItem,
  type DrainOutlook,
  type Resolution,
} from '../../../model/alert';
import { groupBy, unique } from '../../../model/collections';
import { splitResource } from '../../../model/finding';
import { partsOfFix } from '../../../text/findings';
import { plural, someOf } from '../../../text/prose';
import { codeBlock, dotted, ICON, inlineCode, link, literal, prose, SECTION_LIMIT } from './mrkdwn';

/** `prod / web`, `prod / addon/vpc-cni` or `prod`. */
export function placeName({ cluster, resource }: { cluster?: string; resource?: string }): string {
  const { kind, name } = splitResource(resource ?? 'cluster');
  const parts = [cluster, kind === 'cluster' ? undefined : kind === 'nodegroup' ? name : resource];
  return parts.flatMap((part) => (part === undefined ? [] : literal(part, 120))).join(' / ');
}

function where({ findings, count }: AlertItem, most: number, emphasis = ''): string {
  const places = [...groupBy(findings, (finding) => `${finding.region}/${placeName(finding)}`).values()];
  const regions = unique(findings.map(({ region }) => literal(region)));
  const names = places.map(([finding]) => `${emphasis}${placeName(finding)}${emphasis}`);
  return dotted(someOf(names, most, places.length + count - findings.length), someOf(regions, 3));
}

const OUTCOME: Record<Resolution, (finding: AlertFinding) => string> = {
  patched: (finding) => `patched after ${timeOpen(finding)}`,
  fixed: () => 'fixed',
  cleared: (finding) =>
    isFlawFinding(finding)
      ? 'no longer urgent, though not patched: the advisories, the recommended release or your watch list changed'
      : 'no longer overdue, though not patched: the recommended release, the policy or what we know of its image changed',
  removed: (finding) => {
    const { replacedBy, daysGone = 0 } = finding;
    if (replacedBy) return `replaced by ${placeName({ resource: replacedBy })} after ${timeOpen(finding)}`;
    return `removed: gone for ${daysGone > 2 ? plural(daysGone, 'day') : '48 hours'}`;
  },
  unwatched: () => 'no longer watched: its region or check left the configuration',
};

function timeOpen({ daysBehind, daysOpen = 0 }: AlertFinding): string {
  const days = daysBehind ?? daysOpen;
  return days === 0 ? 'less than a day' : plural(days, 'day');
}

function resolvedLine(item: AlertItem, change: Resolution): string {
  const [lead] = item.findings;
  const { resolvedTo, replacedBy, summary, alongside } = lead;
  const isFlaw = isFlawFinding(lead);
  const icon = change === 'patched' || change === 'fixed' || replacedBy ? '✅' : '⚪';
  return dotted(
    `${icon} ${where(item, 4)}`,
    // Pools that share a flaw need not be equally far behind.
    change === 'patched' && item.count > 1 ? 'patched' : OUTCOME[change](lead),
    resolvedTo !== undefined && (item.count === 1 || replacedBy !== undefined) && `now ${literal(resolvedTo, 80)}`,
    change === 'fixed' && `was: ${literal(summary, 120)}`,
    isFlaw && `was ${literal(summary, 120)}`,
    alongside && `still ${isFlaw ? 'overdue: ' : ''}${literal(alongside, 120)}`,
  );
}

/** An item on one line. */
export function briefLine(item: AlertItem): string {
  const [{ change, severity, summary, snoozed, blocker, updateFixes }] = item.findings;
  if (isResolution(change)) return resolvedLine(item, change);
  return dotted(
    `${snoozed ? '💤' : ICON[severity]} ${where(item, 4)}`,
    literal(summary, 160),
    item.count === 1 && !snoozed && updateFixes && describeFixes(updateFixes),
    blocker && item.count === 1 && `⛔ ${literal(blocker.summary, 160)}`,
    snoozed && `snoozed until ${literal(snoozed.until)}: ${literal(snoozed.reason, 120)}`,
  );
}

export function fixLines(lead: AlertFinding, shared: boolean): string[] {
  const { advice, command } = partsOfFix(lead);
  return [
    ...(shared ? [`For ${placeName(lead)}, and likewise for the others:`] : []),
    ...(advice === undefined ? [] : [prose(advice, 700)]),
    ...(command === undefined ? [] : [codeBlock(command)]),
  ];
}

const DRAIN_ICON: Record<DrainOutlook['verdict'], string> = {
  blocked: '⚠',
  'at-risk': '⚠',
  unknown: '❔',
  slow: '⏳',
  clear: '✔',
};

export function drainLines(finding: AlertFinding): string[] {
  const { drain } = finding;
  if (!drain) return [];
  const { verdict, summary = '', command } = drain;
  const outlook = verdict ? [`${DRAIN_ICON[verdict]} ${literal(summary, 300)}`] : [];
  const label = verdict === undefined || verdict === 'unknown' ? 'Check the drain first' : 'To see how to clear that';
  const isTheFix = partsOfFix(finding).command === command;
  return verdict === 'clear' || isTheFix ? outlook : [...outlook, `${label}: ${inlineCode(command)}`];
}

export function blockerLines({ findings, count }: AlertItem): string[] {
  const blocked = findings.flatMap((finding) => (finding.blocker ? { ...finding.blocker, finding } : []));
  if (count > 1) {
    const lines = blocked.map(({ finding, summary }) => `⛔ ${placeName(finding)}: ${literal(summary, 200)}`);
    return lines.length > 3
      ? [...lines.slice(0, 2), `⛔ The updates of ${lines.length - 2} more are blocked too.`]
      : lines;
  }
  return blocked.flatMap(({ summary, advice, command }) => [
    `⛔ ${literal(summary.charAt(0).toUpperCase() + summary.slice(1))}`,
    [advice && prose(advice, 700), command && inlineCode(command)].filter(Boolean).join(' '),
  ]);
}

export function versionsLine({ current, recommended, links = [] }: AlertFinding): string {
  return dotted(
    current !== undefined && recommended !== undefined && `${literal(current, 80)} → ${literal(recommended, 80)}`,
    ...links.slice(0, 3).map(link),
  );
}

/** An item in full: what, where, how late, and what to run. */
export function detailedLines(item: AlertItem, firstOfItsPool: boolean): string {
  const [lead, ...others] = item.findings;
  const { notes = [] } = lead;
  const otherChecks = unique(others.filter(({ check }) => check !== lead.check).map(({ summary }) => summary));
  const shared = others.some((other) => other.check === lead.check && other.fix !== lead.fix);
  const lines = [
    dotted(
      `${ICON[lead.severity]} ${where(item, 8, '*')}`,
      literal(lead.summary),
      lead.change === 'escalated' && `now ${lead.severity}`,
    ),
    versionsLine(lead),
    ...otherChecks.slice(0, 2).map((summary) => `Also: ${literal(summary, 250)}`),
    ...notes.slice(0, 6).map((note) => prose(note, 300)),
    ...blockerLines(item),
    ...(firstOfItsPool ? drainLines(lead) : []),
  ].filter(Boolean);
  const whole = [...lines, ...fixLines(lead, shared)].join('\n');
  return whole.length <= SECTION_LIMIT
    ? whole
    : `${briefLine(item)}\nThe fix is too long to show: run \`patchwatch scan\`.`;
}
