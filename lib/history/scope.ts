/** The part of a fleet that an auditor asks about. */
import { describeMatch, matchesPattern } from '../config/match';
import { EVERY, locationId, type Location, type Tags, type Unchecked } from '../model/finding';
import { FLAW_NOTE } from '../model/flaw';
import { clusterId, type ScanReport } from '../model/scan';

/** Each key that is given must match. A value is one of its globs. */
export interface Scope {
  readonly account?: readonly string[];
  readonly cluster?: readonly string[];
  readonly tags?: Readonly<Record<string, readonly string[]>>;
}

export function describeScope(scope: Scope | undefined): string | undefined {
  return scope && describeMatch(Object.fromEntries(Object.entries(scope).filter(([, value]) => value !== undefined)));
}

/** Narrows scans, oldest first. A resource that a scan could not describe has no tags there, so it stays as it last was. */
export class ScopeFilter {
  private readonly isTagged = new Map<string, boolean>();
  private readonly taggedInPeriod = new Set<string>();
  private hasEverMatched = false;
  /** Some scan of the period had a resource in the scope, or could not look where an earlier scan had found one. */
  hasMatched = false;

  constructor(
    private readonly scope: Scope | undefined,
    private readonly since = '',
  ) {}

  private isPlaced({ account, cluster }: Pick<Unchecked, 'account' | 'cluster'>): boolean {
    const { account: accounts, cluster: clusters } = this.scope ?? {};
    return (
      (!accounts || account === EVERY || accounts.includes(account)) &&
      (!clusters || cluster === undefined || matchesPattern(clusters, cluster))
    );
  }

  /** A tag that is taken off later does not take a resource's past out of the answer. */
  hasHad(item: Location): boolean {
    return this.has(item) || this.taggedInPeriod.has(locationId(item));
  }

  private has(item: Location): boolean {
    return this.isPlaced(item) && (!this.scope?.tags || this.isTagged.get(locationId(item)) === true);
  }

  private hasTags(tags: Tags = {}): boolean {
    return Object.entries(this.scope?.tags ?? {}).every(([name, globs]) => matchesPattern(globs, tags[name]));
  }

  narrow(report: ScanReport): ScanReport {
    if (!this.scope) return report;
    const undescribed = new Set(
      report.unchecked.flatMap((gap) => (gap.check ? [] : `${clusterId(gap)}/${gap.resource ?? 'cluster'}`)),
    );
    const isKnown = (item: Location): boolean =>
      !undescribed.has(locationId(item)) && !undescribed.has(`${clusterId(item)}/cluster`);
    for (const item of this.scope.tags ? report.inventory : []) {
      const isTagged = this.hasTags(item.tags);
      if (isTagged || isKnown(item)) this.isTagged.set(locationId(item), isTagged);
    }
    const inventory = report.inventory.filter((item) => this.has(item));
    const isInPeriod = report.generatedAt >= this.since;
    if (isInPeriod && this.scope.tags) for (const item of inventory) this.taggedInPeriod.add(locationId(item));

    const clusters = new Set(inventory.map(clusterId));
    // What could not be read is left out only where it is known to lie outside the scope.
    const mayHide = (gap: Pick<Unchecked, keyof Location>): boolean => {
      const { cluster, resource = 'cluster' } = gap;
      if (!this.scope?.tags || cluster === undefined) return true;
      const known = this.isTagged.get(locationId({ ...gap, cluster, resource }));
      if (resource === 'cluster' || resource.endsWith(EVERY))
        return clusters.has(clusterId(gap)) || this.isTagged.get(`${clusterId(gap)}/cluster`) !== false;
      return known !== false;
    };
    const unchecked = report.unchecked.filter((gap) => this.isPlaced(gap) && mayHide(gap));
    this.hasEverMatched ||= inventory.length > 0;
    this.hasMatched ||= isInPeriod && this.hasEverMatched && inventory.length + unchecked.length > 0;
    return {
      ...report,
      accounts: report.accounts?.filter(({ id }) => this.isPlaced({ account: id })),
      inventory,
      findings: report.findings.filter((finding) => this.has(finding)),
      unchecked,
      // A failed feed is noted once, under any one account.
      notes: report.notes?.filter(
        (note) => note.code === FLAW_NOTE.unchecked || (this.isPlaced(note) && mayHide(note)),
      ),
    };
  }
}
