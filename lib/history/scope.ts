/** The part of a fleet that an auditor asks about. */
import { describeMatch, matchesPattern } from '../config/match';
import { EVERY, locationId, type Location, type Tags, type Unchecked } from '../model/finding';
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
  /** Some scan had a resource in the scope. */
  hasMatched = false;

  constructor(private readonly scope: Scope | undefined) {}

  private isPlaced({ account, cluster }: Pick<Unchecked, 'account' | 'cluster'>): boolean {
    const { account: accounts, cluster: clusters } = this.scope ?? {};
    return (
      (!accounts || account === EVERY || accounts.includes(account)) &&
      (!clusters || cluster === undefined || matchesPattern(clusters, cluster))
    );
  }

  has(item: Location): boolean {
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
    this.hasMatched ||= inventory.length > 0;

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
    return {
      ...report,
      accounts: report.accounts?.filter(({ id }) => this.isPlaced({ account: id })),
      inventory,
      findings: report.findings.filter((finding) => this.has(finding)),
      unchecked: report.unchecked.filter((gap) => this.isPlaced(gap) && mayHide(gap)),
      notes: report.notes?.filter((note) => this.isPlaced(note) && mayHide(note)),
    };
  }
}
