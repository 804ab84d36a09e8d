import { describeFixes } from '../../../cve/words';
import {
  isFlawFinding,
  isResolution,
  type AlertFinding,
  type AlertItem,
  type DrainOutlook,
  type Resolution,
} from '../../../model/alert';
import { unique, uniqueBy } from '../../../model/collections';
import { splitResource, type Snoozed } from '../../../model/finding';
import { fixIn, partsOfFix, snoozeOrigin } from '../../../text/findings';
import { plural, someOf } from '../../../text/prose';
import {
  commandBlock,
  dotted,
  ICON,
  inlineCommand,
  joined,
  line,
  lines,
  link,
  literal,
  prose,
  strong,
  type Line,
  type Paragraph,
  type Span,
} from './lines';
import { lengthOf } from './medium';
import { accountIn, inAccount, placeList, scanOf, type View } from './view';

/** `prod / web`, `prod / addon/vpc-cni` or `prod`. */
export function placeName({ cluster, resource }: { cluster?: string; resource?: string }): string {
  const { kind, name } = splitResource(resource ?? 'cluster');
  const parts = [cluster, kind === 'cluster' ? undefined : kind === 'nodegroup' ? name : resource];
  return parts.flatMap((part) => (part === undefined ? [] : literal(part, 120))).join(' / ');
}

function where(view: View, { findings, count }: AlertItem, most: number, mark = (name: string): Span => name): Line {
  const places = uniqueBy(findings, (finding) => `${finding.account}/${finding.region}/${placeName(finding)}`).map(
    (finding) => ({ account: finding.account, name: mark(placeName(finding)) }),
  );
  const regions = unique(findings.map(({ region }) => literal(region)));
  return dotted(placeList(view, places, most, places.length + count - findings.length), someOf(regions, 3));
}

const OUTCOME: Record<Resolution, (finding: AlertFinding, view: View) => string> = {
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
  unwatched: (_, { accountNames }) =>
    accountNames
      ? 'no longer watched: its account, region or check is outside what the deployment watches'
      : 'no longer watched: its region or check left the configuration',
};

function timeOpen({ daysBehind, daysOpen = 0 }: AlertFinding): string {
  const days = daysBehind ?? daysOpen;
  return days === 0 ? 'less than a day' : plural(days, 'day');
}

function resolvedLine(view: View, item: AlertItem, change: Resolution): Line {
  const [lead] = item.findings;
  const { resolvedTo, replacedBy, summary, alongside } = lead;
  const isFlaw = isFlawFinding(lead);
  const icon = change === 'patched' || change === 'fixed' || replacedBy ? '✅' : '⚪';
  return dotted(
    line`${icon} ${where(view, item, 4)}`,
    // Pools that share a flaw need not be equally far behind.
    change === 'patched' && item.count > 1 ? 'patched' : OUTCOME[change](lead, view),
    resolvedTo !== undefined && (item.count === 1 || replacedBy !== undefined) && `now ${literal(resolvedTo, 80)}`,
    change === 'fixed' && `was: ${literal(summary, 120)}`,
    isFlaw && `was ${literal(summary, 120)}`,
    alongside && `still ${isFlaw ? 'overdue: ' : ''}${literal(alongside, 120)}`,
  );
}

/** Until when and why, and who said so if that is known. */
export function snoozeTerms(snoozed: Snoozed): string {
  return `snoozed until ${literal(snoozed.until)}${literal(snoozeOrigin(snoozed), 170)}: ${literal(snoozed.reason, 120)}`;
}

/** An item on one line. */
export function briefLine(view: View, item: AlertItem): Line {
  const [{ change, severity, summary, snoozed, blocker, updateFixes }] = item.findings;
  if (isResolution(change)) return resolvedLine(view, item, change);
  const fixes = updateFixes && describeFixes(updateFixes);
  const fixAlike = item.findings.filter((one) => one.updateFixes && describeFixes(one.updateFixes) === fixes);
  return dotted(
    line`${snoozed ? '💤' : ICON[severity]} ${where(view, item, 4)}`,
    literal(summary, 160),
    fixAlike.length === item.count && !snoozed && fixes,
    blocker && item.count === 1 && `⛔ ${literal(blocker.summary, 160)}`,
    snoozed && snoozeTerms(snoozed),
  );
}

export function fixLines(view: View, lead: AlertFinding, shared: boolean): Line[] {
  // A fix that several items share has been taken out, and is given below them.
  if (!lead.fix) return [];
  const { advice, command, runIn } = fixIn((id) => accountIn(view, id), lead);
  return lines(
    shared && `For ${placeName(lead)}${inAccount(view, lead.account)}, and likewise for the others:`,
    advice && prose(advice, 700),
    runIn,
    command && commandBlock(command),
  );
}

const DRAIN_ICON: Record<DrainOutlook['verdict'], string> = {
  blocked: '⚠',
  'at-risk': '⚠',
  unknown: '❔',
  slow: '⏳',
  clear: '✔',
};

export function drainLines(view: View, finding: AlertFinding): Line[] {
  const { drain, account } = finding;
  if (!drain) return [];
  const { verdict, summary = '', command } = drain;
  const label = verdict === undefined || verdict === 'unknown' ? 'Check the drain first' : 'To see how to clear that';
  const isTheFix = partsOfFix(finding).command === command;
  return lines(
    verdict && `${DRAIN_ICON[verdict]} ${literal(summary, 300)}`,
    verdict !== 'clear' &&
      !isTheFix &&
      line`${label}${view.accountNames && `,${inAccount(view, account)}`}: ${inlineCommand(command)}`,
  );
}

export function blockerLines(view: View, { findings, count }: AlertItem): Line[] {
  const blocked = findings.flatMap((finding) => (finding.blocker ? { ...finding.blocker, finding } : []));
  if (count > 1) {
    const each = blocked.map(
      ({ finding, summary }) => `⛔ ${placeName(finding)}${inAccount(view, finding.account)}: ${literal(summary, 200)}`,
    );
    const rest = `⛔ The updates of ${each.length - 2} more are blocked too.`;
    return lines(...(each.length > 3 ? [...each.slice(0, 2), rest] : each));
  }
  return blocked.flatMap(({ summary, advice, command, finding }) =>
    lines(
      `⛔ ${literal(summary.charAt(0).toUpperCase() + summary.slice(1))}`,
      joined(' ', [
        advice && prose(advice, 700),
        command && view.accountNames && `(${inAccount(view, finding.account).trim()})`,
        command && inlineCommand(command),
      ]),
    ),
  );
}

export function versionsLine({ current, recommended, links = [] }: AlertFinding): Line {
  return dotted(
    current !== undefined && recommended !== undefined && `${literal(current, 80)} → ${literal(recommended, 80)}`,
    ...links.slice(0, 3).map(link),
  );
}

/** Half of a command must not be shown, so a paragraph that is too long gives way to one line about it. */
export function wholeOr(view: View, whole: Paragraph, brief: Line, { account }: AlertFinding): Paragraph {
  if (lengthOf(view, whole) <= view.longest) return whole;
  return [
    brief,
    line`The fix is too long to show: run ${inlineCommand(scanOf(view, account))}${inAccount(view, account)}.`,
  ];
}

/** An item in full: what, where, how late, and what to run. `strip` takes out what is said elsewhere. */
export function detailedLines(
  view: View,
  item: AlertItem,
  firstOfItsPool: boolean,
  strip: (finding: AlertFinding) => AlertFinding,
): Paragraph {
  const [lead, ...others] = item.findings;
  const own = strip(lead);
  const { notes = [] } = own;
  const otherChecks = unique(others.filter(({ check }) => check !== lead.check).map(({ summary }) => summary));
  const shared = others.some(
    (other) => other.check === lead.check && (other.fix !== lead.fix || other.account !== lead.account),
  );
  const whole = lines(
    dotted(
      line`${ICON[lead.severity]} ${where(view, item, 8, strong)}`,
      literal(lead.summary),
      lead.change === 'escalated' && `now ${lead.severity}`,
    ),
    versionsLine(lead),
    ...otherChecks.slice(0, 2).map((summary) => `Also: ${literal(summary, 250)}`),
    ...notes.slice(0, 6).map((note) => prose(note, 300)),
    ...blockerLines(view, item),
    ...(firstOfItsPool ? drainLines(view, own) : []),
    ...fixLines(view, own, shared),
  );
  return wholeOr(view, whole, briefLine(view, item), lead);
}
