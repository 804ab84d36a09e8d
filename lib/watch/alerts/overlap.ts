/** One update ends a pool's lag and its flaws, so a route that hears of the flaws does not hear of the pool again. */
import { routesFor } from '../../config/match';
import { isFlawFinding, isOutstanding, isResolution, type AlertFinding } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { locationId, type Finding } from '../../model/finding';
import { amiBehind } from '../../scan/checks/ami-behind';
import type { OpenFinding, RoutedFinding } from './findings';
import { renamedRoutes, type Routing } from './routes';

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
  const changes = groupBy(news, ({ finding }) => finding.id);
  const changeOn = (route: string, { id }: Finding): RoutedFinding | undefined =>
    changes.get(id)?.find((change) => change.route === route);
  const held = new Set<RoutedFinding>();
  const released: RoutedFinding[] = [];

  const next = open.map((item): OpenFinding => {
    const { finding, announced } = item;
    const was = earlier.get(finding.id);
    if (!isLag(finding) || !announced || !(changes.has(finding.id) || was?.withheld)) return item;
    const flaw = flaws.get(locationId(finding));
    // A flaw that no feed can confirm says nothing of a pool that has moved since.
    const covering = flaw?.finding.current === finding.current ? flaw : undefined;
    const covered = covering ? renamedRoutes(routing, covering.announced?.routes, covering.finding) : [];
    const heard = renamedRoutes(routing, announced.routes, finding);
    const takers = routesFor(routing.config, finding);
    const waiting = heard.length === 0 ? takers : renamedRoutes(routing, was?.withheld, finding);

    const routes = new Set(announced.routes);
    const withheld = unique([...takers, ...heard]).filter((route) => {
      const change = changeOn(route, finding);
      if (change) {
        // The flaw's own message names the lag.
        if (!covering || !covered.includes(route) || changeOn(route, covering.finding)) return false;
        held.add(change);
        if (change.finding.change === 'opened') routes.delete(route);
        return true;
      }
      if (!waiting.includes(route)) return false;
      // It waits on too if this scan did not confirm it.
      if (covered.includes(route) || finding === was?.finding) return true;
      if (!heard.includes(route)) released.push({ route, finding: { ...finding, change: 'opened' } });
      else if (finding.severity === 'critical') released.push({ route, finding: { ...finding, change: 'escalated' } });
      routes.add(route);
      return false;
    });
    return {
      ...item,
      announced: { ...announced, routes: [...routes] },
      withheld: withheld.length > 0 ? withheld : undefined,
    };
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
