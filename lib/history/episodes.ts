/** Replays saved scans through the rules that decide alerts, so that the history and Slack cannot differ. */
import { withDefaults } from '../config/config';
import { snoozeFor } from '../config/match';
import { isResolution, type AlertFinding, type Resolution } from '../model/alert';
import { groupBy, unique } from '../model/collections';
import { EVERY, locationId, type Finding, type Location, type Snoozed } from '../model/finding';
import { worstSeverity, type Severity } from '../model/severity';
import { DAY, elapsed } from '../model/time';
import { isAmiFinding } from '../scan/checks';
import { trackFindings, type OpenFinding, type TrackedFindings } from '../watch/alerts/findings';
import type { SavedScan } from '../watch/store/record-format';
import { unreadBy, watchedBy } from './accounts';

/** One stretch that a finding spent at `warning` or worse. */
export interface Episode extends Location {
  readonly id: string;
  readonly check: string;
  /**
   * `superseded`: it gave way to another AMI finding, which carries on its clock. `replaced`: a pool that is not overdue
   * took the place of its pool.
   */
  readonly status: 'open' | 'snoozed' | 'superseded' | 'replaced' | Resolution;
  /** As it was last judged, like `summary`, `current` and `daysBehind`. */
  readonly severity: Severity;
  readonly worstSeverity: Severity;
  readonly summary: string;
  readonly current?: string;
  readonly daysBehind?: number;
  /** Every flaw that its finding named at some time, those of its last scan first. */
  readonly cves?: readonly string[];
  readonly resolvedTo?: string;
  /** The `resource` of the pool that replaced its pool. */
  readonly replacedBy?: string;
  readonly firstSeenAt: string;
  readonly announcedAt?: string;
  readonly endedAt?: string;
  /** The first scan that did not find its resource, if none has found it since. */
  readonly absentSince?: string;
  /** `firstSeenAt`, or that of the episode that this one superseded. */
  readonly countedFrom: string;
  /** To its end, to `absentSince`, or else to the last scan. */
  readonly days: number;
  /** It was there at the first scan of its account, so it has lasted longer than `days`. */
  readonly predatesRecord?: boolean;
  /** The last snooze that covered it. */
  readonly snoozed?: Snoozed;
}

type Clock = Pick<Episode, 'firstSeenAt' | 'countedFrom' | 'announcedAt' | 'predatesRecord'>;

/** To a tenth of a day. */
export const daysLasted = (from: string, to: string): number => Math.round((10 * elapsed(from, to)) / DAY) / 10;

interface Running extends Clock, Pick<Episode, 'worstSeverity' | 'snoozed' | 'absentSince' | 'cves'> {
  readonly finding: Finding;
  readonly isSnoozed: boolean;
}

function episodeOf(running: Running, status: Episode['status'], scannedAt: string, news?: AlertFinding): Episode {
  // The wait that makes sure that a resource is gone is no time spent overdue.
  const at = running.absentSince ?? scannedAt;
  const { finding, isSnoozed, ...rest } = running;
  const { id, account, region, cluster, resource, check, severity, summary, current, daysBehind } = finding;
  return {
    ...{ id, account, region, cluster, resource, check },
    status: status === 'open' && isSnoozed ? 'snoozed' : status,
    ...{ severity, summary, current, daysBehind, resolvedTo: news?.resolvedTo, replacedBy: news?.replacedBy },
    ...rest,
    endedAt: status === 'open' ? undefined : at,
    days: daysLasted(rest.countedFrom, at),
  };
}

export class EpisodeLog {
  private tracked: TrackedFindings = { open: [] };
  private running = new Map<string, Running>();
  private readonly ended: Episode[] = [];
  private readonly lastEnds = new Map<string, string>();
  /** The accounts that some scan has read since they last came to be watched. */
  private read = new Set<string>();
  private last?: { readonly startedAt: string; readonly finishedAt: string };

  /** Takes the scans oldest first. */
  add(saved: SavedScan): void {
    const { report, finishedAt } = saved;
    const { open, resources, readAccounts, news, heirs } = trackFindings(this.tracked, saved, {
      // With no snoozes: a snooze silences a finding, and stops no clock.
      config: withDefaults(),
      now: new Date(finishedAt),
      independent: !this.last || report.generatedAt >= this.last.finishedAt,
    });
    const before = this.running;
    // A finding that only changes its check stays one episode.
    for (const [id, heir] of heirs) {
      const running = before.get(id);
      if (!running || before.has(heir)) continue;
      before.set(heir, running);
      before.delete(id);
    }
    this.running = new Map(
      open.map((item) => [item.finding.id, this.carryOn(before.get(item.finding.id), item, saved)]),
    );

    const changes = new Map(news.map(({ finding }) => [finding.id, finding]));
    const superseded = this.tracked.open.flatMap(({ finding: { id }, announced }) => {
      const running = before.get(id);
      // A finding that no second scan confirmed was never an episode.
      if (!running || !announced || this.running.has(id)) return [];
      return this.end(running, changes.get(id), report.generatedAt) === 'superseded' ? running : [];
    });
    this.handOver(superseded);
    this.tracked = { open, resources, readAccounts };
    this.last = { startedAt: report.generatedAt, finishedAt };
    const unread = unreadBy(report);
    const read = watchedBy(report).flatMap(({ id }) => (!unread.has(id) || this.read.has(id) ? id : []));
    this.read = new Set([...(unread.has(EVERY) ? this.read : []), ...read]);
  }

  /** What was open after the last scan. */
  get open(): readonly OpenFinding[] {
    return this.tracked.open;
  }

  /** Oldest first, the open ones included. */
  episodes(): Episode[] {
    const open = [...this.running.values()].map((running) =>
      episodeOf(running, 'open', this.last?.startedAt ?? running.firstSeenAt),
    );
    return [...this.ended, ...open].sort(
      (a, b) => elapsed(b.firstSeenAt, a.firstSeenAt) || Number(a.id > b.id) - Number(a.id < b.id),
    );
  }

  private clockOf(before: Running | undefined, { id, account }: Finding, { announced, report }: SavedScan): Clock {
    const said = announced?.[id];
    // A scan whose alerts failed can leave an earlier episode's announcement standing.
    const announcedAt = before?.announcedAt ?? (said && said > (this.lastEnds.get(id) ?? '') ? said : undefined);
    if (before) return { ...before, announcedAt };
    // The scan that first saw it has expired, or was never saved.
    const seenEarlier = announcedAt !== undefined && announcedAt < report.generatedAt;
    const firstSeenAt = seenEarlier ? announcedAt : report.generatedAt;
    return {
      firstSeenAt,
      countedFrom: firstSeenAt,
      announcedAt,
      predatesRecord: this.read.has(account) ? undefined : true,
    };
  }

  private carryOn(before: Running | undefined, { finding, absentSince }: OpenFinding, saved: SavedScan): Running {
    const snoozed = snoozeFor(saved.settings, finding, new Date(saved.finishedAt));
    return {
      ...this.clockOf(before, finding, saved),
      finding,
      absentSince: absentSince && (before?.absentSince ?? saved.report.generatedAt),
      worstSeverity: worstSeverity([before?.worstSeverity ?? 'info', finding.severity]),
      cves: finding.cves && unique([...finding.cves, ...(before?.cves ?? [])]),
      snoozed: snoozed ?? before?.snoozed,
      isSnoozed: snoozed !== undefined,
    };
  }

  private end(running: Running, news: AlertFinding | undefined, at: string): Episode['status'] {
    const resolution = news && isResolution(news.change) ? news.change : 'superseded';
    const status = news?.replacedBy ? 'replaced' : resolution;
    // A pool that has come back from being idle ends with this scan.
    const absentSince = resolution === 'removed' || resolution === 'unwatched' ? running.absentSince : undefined;
    this.ended.push(episodeOf({ ...running, absentSince }, status, at, news));
    this.lastEnds.set(running.finding.id, at);
    return status;
  }

  /** The pool is no more patched for its finding having a new name. */
  private handOver(superseded: readonly Running[]): void {
    if (superseded.length === 0) return;
    const byPool = groupBy(superseded, ({ finding }) => locationId(finding));
    for (const [id, heir] of this.running) {
      const earlier = isAmiFinding(heir.finding) ? (byPool.get(locationId(heir.finding)) ?? []) : [];
      const { countedFrom, predatesRecord } = earlier.reduce((a, b) => (b.countedFrom < a.countedFrom ? b : a), heir);
      this.running.set(id, { ...heir, countedFrom, predatesRecord });
    }
  }
}
