/** One update ends a pool's lag and its flaws, so a route that hears of the flaws does not hear of the pool again. */
import { routeFor } from '../../config/match';
import { isFlawFinding, isOutstanding, isResolution, type AlertFinding } from '../../model/alert';
import { unique } from '../../model/collections';
import { locationId, type Finding } from '../../model/finding';
import { amiBehind } from '../../scan/checks/ami-behind';
import type { OpenFinding, RoutedFinding } from './findings';
import { liveRoute, type Routing } from './routes';

const isLag = ({ check }: Finding): boolean => check === amiBehind.id;

interface Tracked {
  readonly open: readonly OpenFinding[];
  readonly news: readonly RoutedFinding[];
}

/**
 * Holds back the news that a pool is overdue from a route on which its flaw is open, and lets it out if the pool is
 * still overdue when that no longer holds.
 */
export function withholdLag(before: readonly OpenFinding[], { open, news }: Tracked, routing: Routing): Tracked {
  const earlier = new Map(before.map((item) => [item.finding.id, item]));
  const flaws = new Map(
    open.flatMap((item) => (isFlawFinding(item.finding) ? [[locationId(item.finding), item]] : [])),
  );
  const changes = new Map(news.map((item) => [item.finding.id, item]));
  const held = new Set<RoutedFinding>();
  const released: RoutedFinding[] = [];

  const next = open.map((item): OpenFinding => {
    const { finding, announced } = item;
    const [was, change] = [earlier.get(finding.id), changes.get(finding.id)];
    if (!isLag(finding) || !announced || !(change ?? was?.withheld)) return item;
    const route = routeFor(routing.config, finding);
    const flaw = flaws.get(locationId(finding));
    // A flaw that no feed can confirm says nothing of a pool that has moved since.
    const isCovered =
      flaw?.finding.current === finding.current &&
      flaw?.announced?.routes.some((name) => liveRoute(routing, name, [flaw.finding]) === route) === true;
    const heard = was?.announced?.routes ?? (change?.finding.change === 'opened' ? [] : announced.routes);
    const withheld = { ...item, announced: { ...announced, routes: heard }, withheld: true };
    if (isCovered) {
      // The flaw's own message names the lag.
      if (change && changes.get(flaw.finding.id)?.route === route) return { ...item, withheld: undefined };
      if (change) held.add(change);
      return withheld;
    }
    // This scan did not confirm it.
    if (finding === was?.finding) return withheld;
    const isNews = !change && (heard.length === 0 || finding.severity === 'critical');
    if (!isNews) return { ...item, withheld: undefined };
    released.push({ route, finding: { ...finding, change: heard.length === 0 ? 'opened' : 'escalated' } });
    return { ...item, announced: { ...announced, routes: unique([...heard, route]) }, withheld: undefined };
  });
  return { open: next, news: [...news.filter((item) => !held.has(item)), ...released] };
}

function speaksFor(flaw: AlertFinding, lag: AlertFinding): boolean {
  const sameEnd = flaw.change === lag.change && flaw.replacedBy === lag.replacedBy;
  return sameEnd || (isOutstanding(flaw.change) && !isResolution(lag.change));
}

/** Marks the lag for which a flaw in the same alert speaks, and tells each of the two that the other is still open. */
export function pairUp(findings: readonly AlertFinding[], open: readonly OpenFinding[]): AlertFinding[] {
  const byPool = <T extends Finding>(all: readonly T[], test: (finding: T) => boolean): Map<string, T> =>
    new Map(all.filter(test).map((finding) => [locationId(finding), finding]));
  const standing = open.map(({ finding }) => finding);
  const [listed, flaws, lags] = [
    byPool(findings, isFlawFinding),
    byPool(standing, isFlawFinding),
    byPool(standing, isLag),
  ];
  return findings.map((finding) => {
    const pool = locationId(finding);
    const runs = finding.resolvedTo ?? finding.current;
    const alongside = (other: Finding | undefined): string | undefined =>
      other?.current === runs ? other?.summary : undefined;
    if (isFlawFinding(finding)) return { ...finding, alongside: alongside(lags.get(pool)) };
    if (!isLag(finding)) return finding;
    const flaw = listed.get(pool);
    if (flaw && speaksFor(flaw, finding)) return { ...finding, covered: true };
    return isResolution(finding.change) && !flaw ? { ...finding, alongside: alongside(flaws.get(pool)) } : finding;
  });
}
