/** One route's share of a scan, as an alert. */
import {
  isOutstanding,
  type AlertFinding,
  type HealthNotice,
  type RouteShare,
  type ScanAlert,
} from '../../model/alert';
import { groupBy } from '../../model/collections';
import type { AmiTopicStatus } from '../../model/deployment';
import type { Finding } from '../../model/finding';
import { coverageOf } from '../../model/scan';
import { worstSeverity, type Severity } from '../../model/severity';
import { blockersAmong } from '../../scan/blocked';
import { turnsOf } from '../../scan/report/phrases';
import { partsOfFix } from '../../text/findings';
import { advisoriesOf, type StaleFeeds } from './advisories';
import { envelope, type AlertContext } from './decision';
import { leftOutOf, noticeAbout, noticesLeft } from './digest';
import { withDrain, type Outlooks } from './drains';
import { exposuresOf, listExposures } from './exposures';
import type { OpenFinding } from './findings';
import type { Flaws } from './flaw-news';
import type { RoutedGap } from './gaps';
import { byUrgency, coverageItems, findingItems, noticeItems, totalsOf, type Names } from './items';
import { pairUp } from './overlap';
import { reachOf } from './reach';
import { stuckNote, type KnownResources } from './resources';
import type { Routing } from './routes';
import type { Sight } from './sight';
import { poolTotals, standingOn } from './standing';
import { scanTitle } from './title';

export interface ScanAlertContext extends AlertContext {
  readonly amiTopic: AmiTopicStatus;
  /** The open AWS Health notices that concern a route. */
  readonly noticesFor: (route: string) => readonly HealthNotice[];
  readonly reportUrl?: string;
  readonly drains?: Outlooks;
}

/** All that a route should hear, before any of it is cut to fit. */
export interface Contents {
  readonly route: string;
  readonly digest: 'first' | 'weekly' | undefined;
  readonly findings: readonly AlertFinding[];
  readonly gaps: readonly RoutedGap[];
}

export interface Setting extends ScanAlertContext {
  readonly sight: Sight;
  readonly resources: KnownResources;
  readonly sequence: number;
  readonly open: readonly OpenFinding[];
  readonly flaws: Flaws;
  readonly staleFeeds: StaleFeeds;
  readonly names: Names;
  readonly shares: ReadonlyMap<string, RouteShare>;
  readonly routing: Routing;
}

function severityOf({ findings, gaps }: Contents): Severity {
  return worstSeverity([
    ...findings.filter(({ change }) => isOutstanding(change)).map(({ severity }) => severity),
    ...gaps.filter(({ change }) => change === 'lost' || change === 'open').map((): Severity => 'warning'),
  ]);
}

function outlineOf(blocker: Finding | undefined): AlertFinding['blocker'] {
  if (!blocker) return undefined;
  const { summary, blockers = [], notes = [] } = blocker;
  // The blocked finding's own fix is then already the new group.
  if (blockers.every((kind) => kind === 'template')) return { summary };
  const { advice = '', command } = partsOfFix(blocker);
  return { summary, advice: [...notes, advice].join(' '), command };
}

function annotate(
  findings: readonly AlertFinding[],
  notices: readonly HealthNotice[],
  setting: Setting,
): AlertFinding[] {
  const { sight, resources, now, drains, open } = setting;
  const standing = open.flatMap(({ finding, clearing }) =>
    clearing ? [] : { ...finding, summary: `as last seen, ${finding.summary}` },
  );
  const blockerOf = blockersAmong([...standing, ...sight.report.findings]);
  const turns = turnsOf(sight.report.findings);
  const noticesIn = groupBy(notices, ({ account }) => account);
  return findings.map((finding) => {
    const notes = [
      isOutstanding(finding.change) && stuckNote(finding, resources, sight, now),
      turns.get(finding.id),
      noticesIn.get(finding.account)?.some((notice) => noticeAbout(notice, finding)) &&
        'AWS Health has announced the same deadline.',
      ...(finding.notes ?? []),
    ].filter((note) => typeof note === 'string');
    const blocker = isOutstanding(finding.change) ? outlineOf(blockerOf(finding)) : undefined;
    return withDrain({ ...finding, notes: notes.length > 0 ? notes : undefined, blocker }, drains);
  });
}

function namesOf(things: readonly { readonly account?: string }[], names: Names): Record<string, string> {
  const mentioned = new Set(things.map(({ account }) => account));
  return Object.fromEntries([...names].filter(([id]) => mentioned.has(id)));
}

export function compose(contents: Contents, setting: Setting): ScanAlert {
  const { route, digest, gaps } = contents;
  const { sight, config, names } = setting;
  const { report } = sight;
  const allNotices = setting.noticesFor(route);
  const findings = annotate(pairUp(contents.findings, setting.open), allNotices, setting);
  const notices = noticesLeft(allNotices, findings);
  const reach = digest && reachOf(route, [...findings, ...notices], sight, config);
  const coverage = coverageOf(report);
  const gapItems = coverageItems(gaps, names);
  const listedGaps = [...gapItems.items, ...(gapItems.ended ?? [])].flatMap(({ unchecked }) => unchecked);
  const items = findingItems(findings, listedGaps, names);
  const listed = items.flatMap((item) => item.findings);
  const listedNotices = digest && noticeItems(notices, names);
  const leftOut = digest && leftOutOf(route, sight, config);
  const mentioned = [
    ...listed,
    ...listedGaps,
    ...(listedNotices ?? []),
    ...(leftOut ?? []).flatMap(({ clusters }) => clusters),
  ];
  const exposures = exposuresOf(findings.toSorted(byUrgency), setting.flaws, digest !== undefined);
  const advisories = digest && advisoriesOf(route, report, setting.staleFeeds, config);
  const standing = standingOn(route, setting.open, setting.routing);
  const [pools, share] = [poolTotals(standing), digest && setting.shares.get(route)];
  const background = {
    ...coverage,
    standing,
    pools,
    share,
    judged: sight.judged.size,
    notices,
    reach,
    exposures,
    advisories,
  };
  return {
    ...envelope(setting, route, ['scan', setting.sequence, report.generatedAt]),
    accountNames: report.accounts && namesOf([setting, ...mentioned], names),
    source: 'comparator',
    severity: severityOf(contents),
    title: scanTitle({ ...contents, findings }, background),
    kind: digest ? 'digest' : 'changes',
    regions: report.regions,
    items,
    totals: totalsOf(findings),
    pools,
    share,
    ...(exposures.length > 0 && {
      exposures: listExposures(exposures, listed),
      flawCount: exposures.reduce((sum, { flaws }) => sum + flaws.length, 0),
    }),
    advisories,
    coverage: { ...coverage, unchecked: report.unchecked.length, ...gapItems },
    notices: listedNotices,
    noticeCount: digest && notices.length,
    reach,
    leftOut,
    amiTopic: digest === 'first' ? setting.amiTopic : undefined,
    reportUrl: setting.reportUrl,
  };
}
