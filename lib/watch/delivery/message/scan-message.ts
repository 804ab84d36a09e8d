import {
  isOutstanding,
  isResolution,
  type AlertItem,
  type LeftOut,
  type RouteReach,
  type ScanAlert,
} from '../../../model/alert';
import { groupBy } from '../../../model/collections';
import type { AmiTopicStatus } from '../../../model/deployment';
import { locationId } from '../../../model/finding';
import { utcMinute } from '../../../model/time';
import { accountCoverage } from '../../../text/accounts';
import { plural, sentenceList, someOf } from '../../../text/prose';
import { foldBlockers } from './blockers';
import { listOf, type Body } from './body';
import { briefLine, detailedLines } from './finding-lines';
import { advisoryLines, flawSections, isExposure } from './flaw-lines';
import { gapLine } from './gap-lines';
import { noticeLine } from './health-message';
import { dotted, joined, line, lines, link, literal, type Line, type Paragraph } from './lines';
import { cut, linesWithin, scaled, sizeOf, within } from './medium';
import { repeatsAmong, type Repeats } from './repeats';
import { withOneSpelling } from './spelling';
import { fleetCommand, placeList, type View } from './view';

/** Room for each part. */
const BUDGET = {
  detailed: 5000,
  besideFlaws: 1200,
  open: 7000,
  resolved: 1800,
  coverage: 1200,
  notices: 700,
  aside: 400,
};
/** How many items are shown in full, and how many lines what is no news may take. A digest keeps to the few things to do. */
const MOST = { changes: { detailed: 8, lines: Infinity }, digest: { detailed: 5, lines: 8 } };
/** More of either are only counted. */
const MOST_QUIET = { info: 3, snoozed: 3 };

const TOPIC: Record<AmiTopicStatus, string> = {
  subscribed: 'The public AMI topic is subscribed.',
  unavailable: 'The public AMI topic could not be subscribed. New releases are still found within 15 minutes.',
  off: 'The public AMI topic is not subscribed, as configured. New releases are still found within 15 minutes.',
};

const LEFT_OUT: Record<LeftOut['code'], string> = {
  'deleted-cluster': 'nodes that outlived their cluster',
  'hybrid-nodes': 'hybrid nodes',
};

function reachLine({ reached, match, takenBy }: RouteReach, { route, coverage }: ScanAlert): string {
  const names = sentenceList(takenBy.map((name) => literal(name)));
  const earlier = takenBy.length === 1 ? `the earlier route ${names} takes` : `the earlier routes ${names} take`;
  if (reached)
    return `🧭 The first route that matches wins, so ${earlier} open findings that the route ${literal(route)} matches too.`;
  const seen = coverage.unchecked > 0 ? 'could read' : 'saw';
  const why =
    takenBy.length > 0
      ? `${earlier} all that it matches. The first route that matches wins.`
      : `its match (${literal(match, 200)}) fits nothing that this scan ${seen}.`;
  return `🧭 Nothing reached the route ${literal(route)}: ${why}`;
}

function leftOutLine(view: View, leftOut: readonly LeftOut[]): Line {
  const parts = leftOut.map(({ code, clusters, count }) => {
    const places = clusters.map((item) => ({ account: view.account, ...item, name: literal(item.cluster, 60) }));
    return line`${LEFT_OUT[code]} (${placeList(view, places, 3, count)})`;
  });
  return line`Not judged: ${joined(' and ', parts)}.`;
}

/** Counts what the message leaves out, by kind. */
function restLine(alert: ScanAlert, shown: readonly { count: number }[]): string | undefined {
  const totals = alert.totals
    .map((total) => ({ ...total, count: total.count - (total.covered ?? 0) }))
    .filter((total) => total.count > 0 && !isExposure(total));
  const rest = totals.reduce((sum, { count }) => sum + count, 0) - shown.reduce((sum, { count }) => sum + count, 0);
  if (rest <= 0) return undefined;
  const kinds = groupBy(totals, ({ change, severity, check }) =>
    isOutstanding(change) ? `${severity} ${check}` : change,
  );
  const counts = [...kinds].map(([kind, parts]) =>
    literal(
      plural(
        parts.reduce((sum, { count }) => sum + count, 0),
        kind,
        kind,
      ),
    ),
  );
  if (shown.length === 0 && !alert.exposures)
    return `${plural(rest, 'finding needs', 'findings need')} no action yet: ${someOf(counts, 8)}.`;
  return `…and ${plural(rest, 'more finding')}. In all: ${someOf(counts, 8)}.`;
}

function needsAction({ findings: [{ change, severity }] }: AlertItem): boolean {
  return change !== 'snoozed' && severity !== 'info';
}

/** Items of which the same is to be said share a line. */
function merged(items: readonly AlertItem[]): { item: AlertItem; parts: readonly AlertItem[] }[] {
  const alike = groupBy(items, (item) => {
    const [{ check, severity, summary, snoozed, blocker }] = item.findings;
    return blocker || item.count > 1 ? item : JSON.stringify([check, severity, summary, snoozed]);
  });
  return [...alike.values()].flatMap((same) => {
    const [first, ...others] = same;
    if (same.length < 3) return same.map((item) => ({ item, parts: [item] }));
    return {
      item: { findings: [...first.findings, ...others.flatMap(({ findings }) => findings)], count: same.length },
      parts: same,
    };
  });
}

/** The items that get a line. All news does, if there is room. */
function worthALine({ kind }: ScanAlert, items: readonly AlertItem[]): ReturnType<typeof merged> {
  const isNews = ({ findings }: AlertItem): boolean =>
    findings.some(({ change }) => change === 'opened' || change === 'escalated');
  const turns = groupBy(merged(items), ({ item }) => {
    if (needsAction(item)) return isNews(item) ? 'news' : 'open';
    return item.findings[0].change === 'snoozed' ? 'snoozed' : 'info';
  });
  const few = (turn: 'info' | 'snoozed'): ReturnType<typeof merged> => {
    const all = turns.get(turn) ?? [];
    return all.length <= MOST_QUIET[turn] ? all : turn === 'info' ? [] : all.slice(0, MOST_QUIET.snoozed);
  };
  const urgent = [...(turns.get('news') ?? []), ...(turns.get('open') ?? []).slice(0, MOST[kind].lines)];
  const position = new Map(items.map((item, i) => [item.findings[0], i]));
  urgent.sort((a, b) => (position.get(a.item.findings[0]) ?? 0) - (position.get(b.item.findings[0]) ?? 0));
  return [...urgent, ...few('info'), ...few('snoozed')];
}

/** The flaws, then the worst items in full, then as many as fit on a line each, then a count of the rest. */
export function scanBody(view: View, given: ScanAlert): Body {
  const respelt = ({ findings: [lead, ...others], count }: AlertItem): AlertItem => ({
    findings: [withOneSpelling(lead), ...others.map(withOneSpelling)],
    count,
  });
  const alert = { ...given, items: given.items.map(respelt) };
  const { coverage, notices = [], noticeCount = notices.length, reach, leftOut, reportUrl } = alert;
  const budget = scaled(view, BUDGET);
  const { sections, inFull } = flawSections(view, alert);
  const items = alert.items.filter(({ findings: [lead] }) => !lead.covered && !isExposure(lead));
  // A pool that is shown under its flaw takes in its blocker, as an item does.
  const withFlaws = foldBlockers([
    ...inFull.map((finding): AlertItem => ({ findings: [finding], count: 0 })),
    ...items.filter(({ findings }) => !isResolution(findings[0].change)),
  ]);
  const open = withFlaws.slice(inFull.length).map(({ item }) => item);
  const resolved = items.filter(({ findings }) => isResolution(findings[0].change));

  const worst = open
    .filter(needsAction)
    .slice(0, MOST[alert.kind].detailed - (alert.kind === 'digest' ? inFull.length : 0));
  const poolOf = ({ findings }: AlertItem): string => locationId(findings[0]);
  const drains = [...inFull, ...worst.map(({ findings }) => findings[0])].filter(({ drain }) => drain);
  const inDetail = (item: AlertItem, strip: Repeats['strip'] = (finding) => finding): Paragraph =>
    detailedLines(view, item, drains.find((other) => locationId(other) === poolOf(item)) === item.findings[0], strip);
  const briefly = (some: readonly AlertItem[], room: number): Line[] =>
    linesWithin(view, Math.max(room, budget.aside), some, (item) => briefLine(view, item));
  const taken = sizeOf(view, sections.flat(2));
  const fitting = worst.slice(
    0,
    within(view, Math.max(budget.detailed - taken, budget.besideFlaws), worst, (item) => inDetail(item)).length,
  );
  const repeats = repeatsAmong(
    view,
    fitting.map(({ findings: [lead] }) => lead),
  );
  const detailed = fitting.map((item) => inDetail(item, repeats.strip));
  const said = [...detailed.flat(), ...repeats.lines];
  const others = worthALine(alert, open.slice(fitting.length));
  const brief = briefly(
    others.map(({ item }) => item),
    budget.open - taken - sizeOf(view, said),
  );
  const shown = new Set([...fitting, ...others.slice(0, brief.length).flatMap(({ parts }) => parts)]);
  const advisories = advisoryLines(view, alert.advisories ?? {});
  const excess = Math.max(0, taken + sizeOf(view, [...said, ...brief, ...advisories]) - budget.open);
  const ended = briefly(resolved, budget.resolved - excess);
  const gapItems = [...coverage.items, ...(coverage.ended ?? [])];
  const gaps = linesWithin(view, budget.coverage, gapItems, (item) => gapLine(view, item));
  const moreGaps = gapItems.slice(gaps.length).reduce((sum, { count }) => sum + count, coverage.unlisted ?? 0);
  const asides = lines(reach && reachLine(reach, alert), leftOut && leftOutLine(view, leftOut));
  const recalled = linesWithin(view, budget.notices, notices, (notice) => noticeLine(view, notice));

  const rest = restLine(alert, [
    ...withFlaws.filter(({ item }, i) => i < inFull.length || shown.has(item)),
    ...resolved.slice(0, ended.length),
  ]);
  const report = reportUrl && link({ label: 'full report', url: reportUrl });
  const more = (count: number, noun: string): Line[] => lines(count > 0 && `…and ${plural(count, `more ${noun}`)}.`);
  const lists = [
    brief,
    ended,
    lines(rest && line`${rest} See ${report ? line`the ${report}, or ` : 'them with '}${fleetCommand(view, 'scan')}.`),
    [...recalled, ...more(noticeCount - recalled.length, 'AWS Health notice')],
    [...gaps, ...more(moreGaps, 'gap')],
    advisories,
    asides.map((aside) => cut(view, aside, budget.aside)),
    lines(alert.amiTopic && TOPIC[alert.amiTopic]),
  ];
  const regions = alert.regions.map((region) => literal(region));
  return {
    sections: [
      ...sections,
      ...detailed.map((paragraph) => [paragraph]),
      repeats.lines.map((one) => [one]),
      ...lists.map(listOf),
    ],
    footer: dotted(
      `Checked ${coverage.checked} of ${plural(coverage.clusters, 'cluster')}`,
      accountCoverage(coverage),
      someOf(regions, 4),
      coverage.unchecked > 0 && `${coverage.unchecked} unchecked`,
      utcMinute(alert.createdAt),
      report,
    ),
  };
}
