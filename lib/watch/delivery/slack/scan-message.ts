import type { KnownBlock } from '@slack/types';
import {
  isOutstanding,
  isResolution,
  type AlertItem,
  type CoverageItem,
  type EndedGaps,
  type LeftOut,
  type RouteReach,
  type ScanAlert,
} from '../../../model/alert';
import { groupBy } from '../../../model/collections';
import type { AmiTopicStatus } from '../../../model/deployment';
import { locationId } from '../../../model/finding';
import { plural, sentenceList, someOf } from '../../../text/prose';
import { foldBlockers } from './blockers';
import { briefLine, detailedLines, placeName } from './finding-lines';
import { advisoryLines, flawSections, isExposure } from './flaw-lines';
import { noticeLine } from './health-message';
import { context, cut, dotted, link, literal, section, SECTION_LIMIT, sizeOf } from './mrkdwn';

/**
 * Characters for each part. Slack documents limits for each block only, but is reported to refuse a message whose
 * blocks hold much more than 13,000 characters in all.
 */
const BUDGET = {
  detailed: 5000,
  besideFlaws: 1200,
  open: 7000,
  resolved: 1800,
  coverage: 1200,
  notices: 700,
  aside: 400,
};
const MOST_DETAILED = 8;

const TOPIC: Record<AmiTopicStatus, string> = {
  subscribed: 'The public AMI topic is subscribed.',
  unavailable: 'The public AMI topic could not be subscribed. New releases are still found within 15 minutes.',
  off: 'The public AMI topic is not subscribed, as configured. New releases are still found within 15 minutes.',
};

type GapItem = CoverageItem | EndedGaps;

const GAP: Record<GapItem['change'], string> = {
  lost: '❔ *Coverage lost:*',
  open: '❔ Not checked:',
  regained: '✅ Checked again:',
  snoozed: '💤 Not checked, snoozed:',
  removed: '⚪ Not checked, and since removed:',
  unwatched: '⚪ Not checked, and no longer watched:',
};

const LEFT_OUT: Record<LeftOut['code'], string> = {
  'deleted-cluster': 'nodes that outlived their cluster',
  'hybrid-nodes': 'hybrid nodes',
};

/** The lines of the leading items that fit in so many characters. The first is cut to fit if need be. */
function within<T>(characters: number, items: readonly T[], render: (item: T) => string): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const line = lines.length > 0 ? render(item) : cut(render(item), characters);
    if (sizeOf(lines) + line.length > characters) break;
    lines.push(line);
  }
  return lines;
}

/** Lines packed into as few sections as will hold them. */
function packed(lines: readonly string[]): KnownBlock[] {
  if (lines.length === 0) return [];
  const count = within(SECTION_LIMIT, lines, (line) => line).length;
  return [section(...lines.slice(0, count)), ...packed(lines.slice(count))];
}

function gapLine({ change, unchecked, count }: GapItem): string {
  const [{ region, reason, snoozed }] = unchecked;
  const places = [...groupBy(unchecked, placeName).keys()].filter(Boolean);
  return dotted(
    `${GAP[change]} ${dotted(places.length > 0 && someOf(places, 3, places.length + count - unchecked.length), literal(region))}`,
    (change === 'lost' || change === 'open' || change === 'snoozed') && literal(reason, 200),
    count === 1 && snoozed && `until ${literal(snoozed.until)}`,
  );
}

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

function leftOutLine(leftOut: readonly LeftOut[]): string {
  const parts = leftOut.map(({ code, clusters, count }) => {
    const names = clusters.map(({ cluster }) => literal(cluster, 60));
    return `${LEFT_OUT[code]} (${someOf(names, 3, count)})`;
  });
  return `Not judged: ${parts.join(' and ')}.`;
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
  return `…and ${plural(rest, 'more finding')}. In all: ${someOf(counts, 8)}.`;
}

function needsAction({ findings: [{ change, severity }] }: AlertItem): boolean {
  return change !== 'snoozed' && severity !== 'info';
}

/** The flaws, then the worst items in full, then as many as fit on a line each, then a count of the rest. */
export function scanBlocks(alert: ScanAlert): KnownBlock[] {
  const { coverage, notices = [], noticeCount = notices.length, reach, leftOut, reportUrl } = alert;
  const { sections, inFull } = flawSections(alert);
  const items = alert.items.filter(({ findings: [lead] }) => !lead.covered && !isExposure(lead));
  // A pool that is shown under its flaw takes in its blocker, as an item does.
  const withFlaws = foldBlockers([
    ...inFull.map((finding): AlertItem => ({ findings: [finding], count: 0 })),
    ...items.filter(({ findings }) => !isResolution(findings[0].change)),
  ]);
  const open = withFlaws.slice(inFull.length).map(({ item }) => item);
  const resolved = items.filter(({ findings }) => isResolution(findings[0].change));

  const worst = open.filter(needsAction).slice(0, MOST_DETAILED);
  const poolOf = ({ findings }: AlertItem): string => locationId(findings[0]);
  const drains = [...inFull, ...worst.map(({ findings }) => findings[0])].filter(({ drain }) => drain);
  const inDetail = (item: AlertItem): string =>
    detailedLines(item, drains.find((other) => locationId(other) === poolOf(item)) === item.findings[0]);
  const taken = sizeOf(sections.flat());
  // Half of a command must not be shown, so the first item is in full only if it fits.
  const room = Math.max(BUDGET.detailed - taken, BUDGET.besideFlaws);
  const detailed = worst[0] && inDetail(worst[0]).length <= room ? within(room, worst, inDetail) : [];
  const brief = within(
    Math.max(BUDGET.open - taken - sizeOf(detailed), BUDGET.aside),
    open.slice(detailed.length),
    briefLine,
  );
  const advisories = advisoryLines(alert.advisories ?? {});
  const excess = Math.max(0, taken + sizeOf([...detailed, ...brief, ...advisories]) - BUDGET.open);
  const ended = within(Math.max(BUDGET.resolved - excess, BUDGET.aside), resolved, briefLine);
  const gapItems = [...coverage.items, ...(coverage.ended ?? [])];
  const gaps = within(BUDGET.coverage, gapItems, gapLine);
  const moreGaps = gapItems.slice(gaps.length).reduce((sum, { count }) => sum + count, coverage.unlisted ?? 0);
  const asides = [reach && reachLine(reach, alert), leftOut && leftOutLine(leftOut)];
  const recalled = within(BUDGET.notices, notices, noticeLine);

  const rest = restLine(alert, [
    ...withFlaws.slice(0, inFull.length + detailed.length + brief.length),
    ...resolved.slice(0, ended.length),
  ]);
  const report = reportUrl && link({ label: 'full report', url: reportUrl });
  const more = (count: number, noun: string): string[] => (count > 0 ? [`…and ${plural(count, `more ${noun}`)}.`] : []);
  return [
    ...sections.flatMap(packed),
    ...detailed.map((text) => section(text)),
    ...packed(brief),
    ...packed(ended),
    ...packed(rest ? [`${rest} See ${report ? `the ${report}, or ` : 'them with '}\`patchwatch scan\`.`] : []),
    ...packed([...recalled, ...more(noticeCount - recalled.length, 'AWS Health notice')]),
    ...packed([...gaps, ...more(moreGaps, 'gap')]),
    ...packed(advisories),
    ...packed(asides.flatMap((line) => (line ? cut(line, BUDGET.aside) : []))),
    ...packed(alert.amiTopic ? [TOPIC[alert.amiTopic]] : []),
    context(
      dotted(
        `Checked ${coverage.checked} of ${plural(coverage.clusters, 'cluster')}`,
        someOf(
          alert.regions.map((region) => literal(region)),
          4,
        ),
        coverage.unchecked > 0 && `${coverage.unchecked} unchecked`,
        `${alert.createdAt.slice(0, 16).replace('T', ' ')} UTC`,
        report,
      ),
    ),
  ];
}
