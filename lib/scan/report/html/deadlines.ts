/** When support ends, for each Kubernetes version in use and for any other finding with a deadline. */
import { groupBy, unique } from '../../../model/collections';
import { locationId, type Finding, type Location } from '../../../model/finding';
import { clusterId, type InventoryItem, type ScanReport } from '../../../model/scan';
import { worstSeverity } from '../../../model/severity';
import { daysLeft, hasEnded, isoDay } from '../../../model/time';
import { namingOf, type Naming } from '../../../text/accounts';
import { markup, type Content, type Markup } from '../../../text/html';
import { plural } from '../../../text/prose';
import { versionSupport } from '../../checks/version-support';
import { badge, percent, section } from './parts';

const NAMED_CLUSTERS = 3;
const MONTH = { month: 'short', year: 'numeric', timeZone: 'UTC' } as const;

interface Mark {
  readonly day: string;
  /** `forced` is the end of standard support, under a policy that allows no extended support. */
  readonly phase: 'standard' | 'forced' | 'extended' | 'other';
}

interface Lane {
  readonly title: string;
  readonly where: readonly Location[];
  /** In order of date. */
  readonly marks: readonly Mark[];
  readonly findings: readonly Finding[];
}

function marksOf({ endOfStandardSupport, endOfExtendedSupport, upgradePolicy }: InventoryItem): Mark[] {
  if (upgradePolicy === 'STANDARD') return endOfStandardSupport ? [{ day: endOfStandardSupport, phase: 'forced' }] : [];
  return [
    ...(endOfStandardSupport ? [{ day: endOfStandardSupport, phase: 'standard' } as const] : []),
    ...(endOfExtendedSupport ? [{ day: endOfExtendedSupport, phase: 'extended' } as const] : []),
  ];
}

/** The next of a lane's days, or its last if all have passed. */
function dueOf({ marks }: Lane, now: string): string {
  return (marks.find(({ day }) => day >= isoDay(now)) ?? marks.at(-1))?.day ?? '';
}

/** The most overdue first, and then the soonest. */
function lanesOf({ inventory, findings, generatedAt }: ScanReport): Lane[] {
  const clusters = inventory.filter((item) => item.kind === 'cluster' && marksOf(item).length > 0);
  const dated = new Set(clusters.map(locationId));
  const onLane = (finding: Finding): boolean => finding.check === versionSupport.id && dated.has(locationId(finding));
  const support = groupBy(findings.filter(onLane), locationId);
  const versions = groupBy(clusters, (item) => JSON.stringify([item.kubernetesVersion, marksOf(item)]));
  const others = groupBy(
    findings.filter((finding) => finding.deadline && !onLane(finding)),
    ({ check, current, deadline }) => JSON.stringify([check, current, deadline]),
  );
  return [
    ...[...versions.values()].map((where) => ({
      title: `Kubernetes ${where[0].kubernetesVersion ?? ''}${where[0].upgradePolicy === 'STANDARD' ? ', STANDARD policy' : ''}`,
      where,
      marks: marksOf(where[0]),
      findings: where.flatMap((item) => support.get(locationId(item)) ?? []),
    })),
    ...[...others.values()].map((where): Lane => {
      const [{ check, current = '', deadline = '' }] = where;
      const title = `${check === versionSupport.id ? 'Kubernetes' : check} ${current}`;
      return { title, where, marks: [{ day: deadline, phase: 'other' }], findings: where };
    }),
  ].sort((a, b) => dueOf(a, generatedAt).localeCompare(dueOf(b, generatedAt)));
}

export function whenOf(days: number): string {
  if (days === 0) return 'today';
  return days > 0 ? `in ${plural(days, 'day')}` : `${plural(-days, 'day')} ago`;
}

export function nextDeadline(report: ScanReport): { title: string; day: string } | undefined {
  const [lane] = lanesOf(report);
  return lane && { title: lane.title, day: dueOf(lane, report.generatedAt) };
}

function namesOf(naming: Naming, where: readonly Location[]): string {
  const clusters = [...groupBy(where, clusterId).values()];
  const named = unique(
    clusters
      .slice(0, NAMED_CLUSTERS)
      .map(([{ account, cluster }]) => [cluster, naming(account)].filter(Boolean).join(' in ')),
  );
  const others = clusters.length - named.length;
  return named.join(', ') + (others > 0 ? ` and ${plural(others, 'other')}` : '');
}

function stateOf({ findings }: Lane): Content {
  const open = findings.filter(({ snoozed }) => !snoozed);
  if (open.length > 0) return badge(worstSeverity(open.map(({ severity }) => severity)));
  return findings.length > 0 && badge('snoozed');
}

function caption({ day, phase }: Mark, now: string): Markup {
  const what =
    phase === 'other'
      ? 'Deadline'
      : `${phase === 'extended' ? 'Extended' : 'Standard'} support ${hasEnded(day, now) ? 'ended' : 'ends'}`;
  return markup`<span>${what} <b>${day}</b>, ${whenOf(daysLeft(day, now))}${phase === 'forced' && (hasEnded(day, now) ? ': EKS may force an upgrade at any time' : ': then EKS forces an upgrade')}</span> `;
}

/** The first days of at most four months, evenly spaced and clear of the label for the day of the scan. */
function monthTicks(now: string, span: number): string[] {
  const start = new Date(now);
  const step = [1, 3, 6].find((months) => 4 * 30 * months >= span) ?? 12 * Math.ceil(span / 1460);
  const firstOf = (i: number): string => isoDay(new Date(Date.UTC(start.getUTCFullYear(), i * step, 1)));
  return Array.from({ length: 18 }, (_, i) => firstOf(i)).filter(
    (day) => daysLeft(day, now) > span / 6 && daysLeft(day, now) < 0.95 * span,
  );
}

export function deadlineSection(report: ScanReport): Markup {
  const now = report.generatedAt;
  const lanes = lanesOf(report);
  if (lanes.length === 0) {
    return section('deadlines', 'Support deadlines', 'This scan read no support dates.', undefined);
  }
  const span = 1.03 * Math.max(90, ...lanes.flatMap(({ marks }) => marks.map(({ day }) => daysLeft(day, now))));
  const naming = namingOf(report);
  const at = (day: string): string => percent(daysLeft(day, now), span);
  const row = (lane: Lane): Markup => markup`<li>
    <div><b>${lane.title}</b> <small>${namesOf(naming, lane.where)}</small></div>
    <div class="lane">
      <div class="track" aria-hidden="true">
        ${lane.marks.toReversed().map(({ day, phase }) => daysLeft(day, now) >= 0 && markup`<i class="${phase}" style="width:${at(day)}"></i>`)}
      </div>
      <small>${lane.marks.map((mark) => caption(mark, now))}</small>
    </div>
    <div>${stateOf(lane)}</div>
  </li>`;
  const ticks = monthTicks(now, span).map(
    (day) => markup`<span style="left:${at(day)}">${new Date(day).toLocaleDateString('en-US', MONTH)}</span>`,
  );
  const undated = report.inventory.filter((item) => item.kind === 'cluster' && marksOf(item).length === 0).length;
  const lead = markup`Time left in <span class="swatch standard">standard</span> and <span class="swatch extended">extended</span> support, from the day of the scan.
    ${undated > 0 && ` The calendar gave no dates for ${plural(undated, 'cluster')}.`}`;
  const axis = markup`<li class="axis" aria-hidden="true"><div></div><div><span class="now">Scan</span>${ticks}</div><div></div></li>`;
  return section('deadlines', 'Support deadlines', lead, markup`<ul class="chart">${axis}${lanes.map(row)}</ul>`);
}
