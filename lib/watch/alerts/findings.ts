import { routeFor, snoozeFor } from '../../config/match';
import type { AlertFinding, Resolution } from '../../model/alert';
import { unique } from '../../model/collections';
import { locationId, splitResource, type Finding } from '../../model/finding';
import { listingId, type InventoryItem, type ScanEvidence } from '../../model/scan';
import { atLeast, compareSeverity } from '../../model/severity';
import { elapsed, HOUR, wholeDays } from '../../model/time';
import { isAmiFinding } from '../../scan/checks';
import { liveRoute, type AlertContext } from './decision';

/** Pools scale to zero and clusters are rebuilt overnight. */
const REMOVED_AFTER = 48 * HOUR;
const IN_FLUX = new Set(['CREATING', 'UPDATING']);

/** A finding at `warning` or worse, from its first sighting to its end. */
export interface OpenFinding {
  /** As it was last judged. */
  readonly finding: Finding;
  /** Absent while a flapping finding waits for its second scan. */
  readonly announced?: { readonly at: string; readonly routes: readonly string[] };
  /** A digest showed it during that wait, so confirming it is no news. */
  readonly inDigest?: boolean;
  /** The last scan found a flapping finding gone, and the next must agree. */
  readonly clearing?: boolean;
  readonly absentSince?: string;
}

export interface RoutedFinding {
  readonly route: string;
  readonly finding: AlertFinding;
}

interface Step {
  readonly open?: OpenFinding;
  readonly news?: readonly RoutedFinding[];
}

interface Evidence extends AlertContext {
  readonly scan: ScanEvidence;
  /** False for a scan that overlapped the one before it, which is no second opinion. */
  readonly independent: boolean;
  readonly judged: ReadonlySet<string>;
  readonly listed: ReadonlySet<string>;
  readonly inventory: ReadonlyMap<string, InventoryItem>;
  /** Locations with an AMI finding at `warning` or worse. */
  readonly overdue: ReadonlySet<string>;
}

function resolve({ finding, announced }: OpenFinding, change: Resolution, evidence: Evidence): Step {
  if (!announced) return {};
  const { current } = evidence.inventory.get(locationId(finding)) ?? {};
  const resolved: AlertFinding = {
    ...finding,
    change,
    resolvedTo: finding.current === undefined || current === finding.current ? undefined : current,
    daysOpen: wholeDays(announced.at, evidence.now),
  };
  const routes = unique(announced.routes.map((route) => liveRoute(evidence.config, route)));
  return { news: routes.map((route) => ({ route, finding: resolved })) };
}

function onPresent(before: OpenFinding | undefined, finding: Finding, evidence: Evidence): Step {
  const route = routeFor(evidence.config, finding);
  if (before?.announced) {
    const { at, routes } = before.announced;
    if (compareSeverity(finding.severity, before.finding.severity) <= 0) {
      return { open: { finding, announced: before.announced } };
    }
    return {
      open: { finding, announced: { at, routes: unique([...routes, route]) } },
      news: [{ route, finding: { ...finding, change: 'escalated' } }],
    };
  }
  const confirmed = !evidence.scan.flapping.includes(finding.check) || (before !== undefined && evidence.independent);
  if (!confirmed) return { open: { finding, inDigest: before?.inDigest } };
  return {
    open: { finding, announced: { at: evidence.now.toISOString(), routes: [route] } },
    news: before?.inDigest ? [] : [{ route, finding: { ...finding, change: 'opened' } }],
  };
}

function onGone(before: OpenFinding, resource: InventoryItem, evidence: Evidence): Step {
  const { finding, announced } = before;
  if (announced && evidence.scan.flapping.includes(finding.check) && !(before.clearing && evidence.independent)) {
    return { open: { finding, announced, clearing: true } };
  }
  // One AMI finding has turned into another, which speaks for itself.
  if (isAmiFinding(finding) && evidence.overdue.has(locationId(finding))) return {};
  const moved = resource.current !== undefined && resource.current !== finding.current;
  if (isAmiFinding(finding)) return resolve(before, moved ? 'patched' : 'cleared', evidence);
  return resolve(before, 'fixed', evidence);
}

function onUnseen(before: OpenFinding, evidence: Evidence): Step {
  const { finding } = before;
  const { region, cluster, resource } = finding;
  const clusterExists = evidence.inventory.has(locationId({ ...finding, resource: 'cluster' }));
  const listing = listingId(region, clusterExists ? { cluster, kind: splitResource(resource).kind } : undefined);
  if (!evidence.listed.has(listing)) return { open: before };
  if (!before.announced) return {};
  const absentSince = before.absentSince ?? evidence.now.toISOString();
  if (elapsed(absentSince, evidence.now) < REMOVED_AFTER) return { open: { ...before, absentSince } };
  return resolve(before, 'removed', evidence);
}

function isWatched({ region, check }: Finding, { scan: { report } }: Evidence): boolean {
  return report.checks.includes(check) && report.regions.includes(region);
}

function step(before: OpenFinding | undefined, present: Finding | undefined, evidence: Evidence): Step {
  const finding = present ?? before?.finding;
  // Forgetting a snoozed finding is what makes it return as news when the snooze ends.
  if (!finding || snoozeFor(evidence.config, finding, evidence.now)) return {};
  if (before && !isWatched(finding, evidence)) return resolve(before, 'unwatched', evidence);
  const resource = evidence.inventory.get(locationId(finding));
  if (!resource) return before ? onUnseen(before, evidence) : {};
  if (!evidence.judged.has(finding.id) || IN_FLUX.has(resource.status ?? '')) {
    return { open: before && { ...before, absentSince: undefined } };
  }
  if (present) return onPresent(before, present, evidence);
  return before ? onGone(before, resource, evidence) : {};
}

/** Moves every open finding on by one scan, and says what each route should hear. */
export function trackFindings(
  before: readonly OpenFinding[],
  scan: ScanEvidence,
  context: AlertContext & { readonly independent: boolean },
): { open: OpenFinding[]; news: RoutedFinding[] } {
  const serious = scan.report.findings.filter(({ severity }) => atLeast(severity, 'warning'));
  const evidence: Evidence = {
    ...context,
    scan,
    judged: new Set(scan.judged),
    listed: new Set(scan.listed),
    inventory: new Map(scan.report.inventory.map((item) => [locationId(item), item])),
    overdue: new Set(serious.filter(isAmiFinding).map(locationId)),
  };
  const earlier = new Map(before.map((open) => [open.finding.id, open]));
  const present = new Map(serious.map((finding) => [finding.id, finding]));
  const steps = unique([...earlier.keys(), ...present.keys()]).map((id) =>
    step(earlier.get(id), present.get(id), evidence),
  );
  return { open: steps.flatMap(({ open }) => open ?? []), news: steps.flatMap(({ news }) => news ?? []) };
}
