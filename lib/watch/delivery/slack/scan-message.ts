import type { KnownBlock } from '@slack/types';
import { isOutstanding, isResolution, type AlertItem, type CoverageItem, type ScanAlert } from '../../../model/alert';
import { groupBy } from '../../../model/collections';
import type { AmiTopicStatus } from '../../../model/deployment';
import { locationId } from '../../../model/finding';
import { plural, someOf } from '../../../text/prose';
import { briefLine, detailedLines, placeName } from './finding-lines';
import { noticeLine } from './health-message';
import { context, dotted, link, literal, section, SECTION_LIMIT } from './mrkdwn';

/**
 * Characters for each part. Slack documents limits for each block only, but is reported to refuse a message whose
 * blocks hold much more than 13,000 characters in all.
 */
const BUDGET = { detailed: 5000, open: 7500, resolved: 2000, coverage: 1200, notices: 700 };
const MOST_DETAILED = 8;

const TOPIC: Record<AmiTopicStatus, string> = {
  subscribed: 'The public AMI topic is subscribed.',
  unavailable: 'The public AMI topic could not be subscribed. New releases are still found within 15 minutes.',
  off: 'The public AMI topic is not subscribed, as configured. New releases are still found within 15 minutes.',
};

const GAP: Record<CoverageItem['change'], string> = {
  lost: '❔ *Coverage lost:*',
  open: '❔ Not checked:',
  regained: '✅ Checked again:',
  snoozed: '💤 Not checked, snoozed:',
};

const sizeOf = (lines: readonly string[]): number => lines.reduce((sum, line) => sum + line.length + 1, 0);

/** The lines of the leading items that fit in so many characters. */
function within<T>(characters: number, items: readonly T[], render: (item: T) => string): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const line = render(item);
    if (sizeOf(lines) + line.length > characters) break;
    lines.push(line);
  }
  return lines;
}

/** Lines packed into as few sections as will hold them. */
function packed(lines: readonly string[]): KnownBlock[] {
  if (lines.length === 0) return [];
  const count = Math.max(1, within(SECTION_LIMIT, lines, (line) => line).length);
  return [section(...lines.slice(0, count)), ...packed(lines.slice(count))];
}

function gapLine({ change, unchecked, count }: CoverageItem): string {
  const [{ region, reason }] = unchecked;
  const places = [...groupBy(unchecked, placeName).keys()].filter(Boolean);
  return dotted(
    `${GAP[change]} ${dotted(places.length > 0 && someOf(places, 3, places.length + count - unchecked.length), literal(region))}`,
    change !== 'regained' && literal(reason, 200),
  );
}

/** Counts what the message leaves out, by kind. */
function restLine({ totals }: ScanAlert, shown: readonly AlertItem[]): string | undefined {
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

/** The worst items in full, then as many as fit on a line each, then a count of the rest. */
export function scanBlocks(alert: ScanAlert): KnownBlock[] {
  const { coverage, notices = [], reportUrl } = alert;
  const open = alert.items.filter(({ findings }) => !isResolution(findings[0].change));
  const resolved = alert.items.filter(({ findings }) => isResolution(findings[0].change));

  const worst = open.filter(needsAction).slice(0, MOST_DETAILED);
  const poolOf = ({ findings }: AlertItem): string => locationId(findings[0]);
  const detailed = within(BUDGET.detailed, worst, (item) =>
    detailedLines(item, worst.find((other) => other.findings[0].drain && poolOf(other) === poolOf(item)) === item),
  );
  const brief = within(BUDGET.open - sizeOf(detailed), open.slice(detailed.length), briefLine);
  const ended = within(BUDGET.resolved, resolved, briefLine);
  const gaps = within(BUDGET.coverage, coverage.items, gapLine);
  const recalled = within(BUDGET.notices, notices, noticeLine);

  const rest = restLine(alert, [...open.slice(0, detailed.length + brief.length), ...resolved.slice(0, ended.length)]);
  const report = reportUrl && link({ label: 'full report', url: reportUrl });
  const more = (count: number, noun: string): string[] => (count > 0 ? [`…and ${plural(count, `more ${noun}`)}.`] : []);
  return [
    ...detailed.map((text) => section(text)),
    ...packed(brief),
    ...packed(ended),
    ...packed(rest ? [`${rest} See ${report ? `the ${report}, or ` : 'them with '}\`patchwatch scan\`.`] : []),
    ...packed([...recalled, ...more(notices.length - recalled.length, 'AWS Health notice')]),
    ...packed([...gaps, ...more(coverage.items.length - gaps.length, 'gap')]),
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
