/** For how long pools were exposed to each urgent flaw. */
import { FLAW_CHECK } from '../model/alert';
import { groupBy, unique } from '../model/collections';
import { locationId, type Location, type Unchecked } from '../model/finding';
import { FLAW_NOTE, type Flaw } from '../model/flaw';
import type { ScanReport } from '../model/scan';
import { isoDay } from '../model/time';
import { amiBehind } from '../scan/checks/ami-behind';
import { checksHiddenBy } from '../scan/gap-snooze';
import type { OpenFinding } from '../watch/alerts/findings';
import { daysLasted } from './episodes';

/** One pool's time with one flaw. */
export interface ExposedPool extends Location {
  /** The first scan that reported it, which is when it was known to be urgent and to have a fix. */
  readonly from: string;
  /** Absent while it lasts. */
  readonly to?: string;
  readonly days: number;
}

export interface FlawHistory extends Pick<Flaw, 'id' | 'reasons' | 'exploitedSince'> {
  /** The longest first. */
  readonly pools: readonly ExposedPool[];
  readonly longestDays: number;
  /** How many of those were exposed at the last scan. */
  readonly open: number;
}

interface Stretch extends Omit<ExposedPool, 'days' | 'to'> {
  readonly id: string;
  to?: string;
}

export class ExposureLog {
  private readonly stretches: Stretch[] = [];
  private running = new Map<string, Stretch>();
  private readonly flaws = new Map<string, Flaw>();
  private lastAt = '';

  /** Takes the scans oldest first, each with what was open after it. So a feed that is down ends no exposure. */
  add({ generatedAt, flaws = [], notes = [] }: ScanReport, open: readonly OpenFinding[]): void {
    for (const flaw of flaws) this.flaws.set(flaw.id, flaw);
    const before = this.running;
    this.running = new Map();
    const isInDoubt = notes.some(({ code }) => code === FLAW_NOTE.unchecked);
    const mayRemain = groupBy(isInDoubt ? before.values() : [], locationId);
    for (const { finding, absentSince } of open) {
      const { account, region, cluster, resource, cves } = finding;
      if (!cves || absentSince !== undefined) continue;
      for (const id of unique([...cves, ...(mayRemain.get(locationId(finding)) ?? []).map((one) => one.id)])) {
        const key = `${id} ${locationId(finding)}`;
        const stretch = before.get(key) ?? { id, account, region, cluster, resource, from: generatedAt };
        if (!before.delete(key)) this.stretches.push(stretch);
        this.running.set(key, stretch);
      }
    }
    for (const stretch of before.values()) stretch.to = generatedAt;
    this.lastAt = generatedAt;
  }

  /** Exploited flaws first, then those that are still open, then the longest. */
  flawsSince(since: string, isInScope: (pool: Location) => boolean): FlawHistory[] {
    const stretches = this.stretches.filter((one) => (one.to ?? this.lastAt) >= since && isInScope(one));
    const all = [...groupBy(stretches, ({ id }) => id)].map(([id, same]): FlawHistory => {
      const pools = same
        .map(({ account, region, cluster, resource, from, to }) => {
          const days = daysLasted(from, to ?? this.lastAt);
          return { account, region, cluster, resource, from, to, days };
        })
        .sort((a, b) => b.days - a.days);
      const { reasons = [], exploitedSince } = this.flaws.get(id) ?? {};
      const open = unique(pools.filter(({ to }) => to === undefined).map(locationId)).length;
      return { id, reasons, exploitedSince, pools, longestDays: pools[0]?.days ?? 0, open };
    });
    const isExploited = ({ reasons }: FlawHistory): number => Number(reasons.includes('exploited'));
    return all.sort(
      (a, b) =>
        isExploited(b) - isExploited(a) || Math.sign(b.open) - Math.sign(a.open) || b.longestDays - a.longestDays,
    );
  }
}

/** How far having no exposure means having no flaw. */
export interface FlawDays {
  /** The days on which some scan checked flaws in full, and the other days that have a scan. */
  readonly checked: number;
  readonly unchecked: number;
  /** The urgent flaws that some nodes had while no release fixed them. */
  readonly unfixed: readonly string[];
}

export class FlawDayLog {
  private readonly isChecked = new Map<string, boolean>();
  private readonly unfixed = new Set<string>();

  add({ generatedAt, checks, unchecked, notes = [] }: ScanReport): void {
    // A pool whose release could not be read is one gap, under ami-behind.
    const hidesFlaws = (gap: Unchecked): boolean =>
      checksHiddenBy(gap, checks).some((check) => check === FLAW_CHECK || check === amiBehind.id);
    const isChecked =
      checks.includes(FLAW_CHECK) &&
      !notes.some(({ code }) => code === FLAW_NOTE.unchecked) &&
      !unchecked.some(hidesFlaws);
    if (!this.isChecked.get(isoDay(generatedAt))) this.isChecked.set(isoDay(generatedAt), isChecked);
    for (const { code, names = [] } of notes)
      if (code === FLAW_NOTE.unfixed) for (const id of names) this.unfixed.add(id);
  }

  days(): FlawDays {
    const checked = [...this.isChecked.values()].filter(Boolean).length;
    return { checked, unchecked: this.isChecked.size - checked, unfixed: [...this.unfixed] };
  }
}
