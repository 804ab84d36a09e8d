/** What takes the place of what: one AMI finding of another, and a new pool of a deleted one. */
import { FLAW_CHECK, isFlawFinding } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
import { findingId, splitResource, worstFirst, type Finding } from '../../model/finding';
import { clusterId, type InventoryItem } from '../../model/scan';
import { DAY, elapsed } from '../../model/time';
import { isAmiFinding } from '../../scan/checks';
import { amiAge } from '../../scan/checks/ami-age';
import { amiBehind } from '../../scan/checks/ami-behind';
import { amiEndOfLife } from '../../scan/checks/ami-end-of-life';
import type { OpenFinding } from './findings';
import type { KnownResources } from './resources';
import { placeKey, type Sight } from './sight';

/** How long before a pool goes, and how long after, the pool that replaces it may have come. */
export const HANDOVER = { before: 14 * DAY, after: 2 * DAY };

/** Which of these two judges a pool depends on whether the base of its image is known. */
function lagChecks({ report }: Sight): string[] {
  return [amiBehind.id, amiAge.id].filter((check) => report.checks.includes(check));
}

/** Whether the scan reached a firm result on how old a pool's image is. AWS chooses those of Auto Mode. */
export function isImageJudged(pool: InventoryItem, sight: Sight): boolean {
  return pool.kind === 'auto-mode' || lagChecks(sight).every((check) => sight.judged.has(findingId(pool, check)));
}

/** The end of patches for an AWS image is news in itself, whatever was said of its lag. */
function carriesOn(earlier: Finding, heir: Finding): boolean {
  return !(earlier.check === amiBehind.id && heir.check === amiEndOfLife.id);
}

function merged([first, ...others]: readonly [OpenFinding, ...OpenFinding[]]): OpenFinding {
  const told = [first, ...others].filter(({ announced }) => announced);
  const [worst = first] = told.toSorted((a, b) => worstFirst(a.finding, b.finding));
  const [at] = told.flatMap(({ announced }) => announced?.at ?? []).sort();
  const routes = unique(told.flatMap(({ announced }) => announced?.routes ?? []));
  return { ...worst, announced: at === undefined ? undefined : { at, routes } };
}

/**
 * The open findings by id, where an AMI finding that has given way to another at its pool is filed under that one's id.
 * `heirs` gives the new id for each old one.
 */
export function inherit(
  before: readonly OpenFinding[],
  firm: readonly Finding[],
  present: ReadonlyMap<string, Finding>,
): { earlier: Map<string, OpenFinding>; heirs: Map<string, string> } {
  const candidates = groupBy(firm.filter(isAmiFinding), placeKey);
  const heirs = new Map(
    before.flatMap(({ finding }) => {
      const ended = isAmiFinding(finding) && !present.has(finding.id);
      const heir = ended && candidates.get(placeKey(finding))?.find((next) => carriesOn(finding, next));
      return heir ? [[finding.id, heir.id] as const] : [];
    }),
  );
  const filed = groupBy(before, ({ finding: { id } }) => heirs.get(id) ?? id);
  return { earlier: new Map([...filed].map(([id, same]) => [id, merged(same)])), heirs };
}

interface Evidence extends Sight {
  readonly resources: KnownResources;
  /** What was known before this scan. */
  readonly known: KnownResources | undefined;
  readonly overdue: ReadonlyMap<string, unknown>;
  readonly exposed: ReadonlyMap<string, unknown>;
}

/** Whether a pool is seen not to have the finding's kind of trouble: a flaw, or else an old image. */
function isRidOf(finding: Finding, pool: InventoryItem, evidence: Evidence): boolean {
  if (!isFlawFinding(finding)) {
    return lagChecks(evidence).length > 0 && isImageJudged(pool, evidence) && !evidence.overdue.has(placeKey(pool));
  }
  const isJudged = pool.kind === 'auto-mode' || evidence.judged.has(findingId(pool, FLAW_CHECK));
  return isJudged && !evidence.exposed.has(placeKey(pool));
}

/** The pool that replaced a finding's: a newer one in its cluster, which has nodes and is rid of its trouble. */
export function replacementOf(finding: Finding, goneAt: string, evidence: Evidence): InventoryItem | undefined {
  const { resource, current } = finding;
  const { kind } = splitResource(resource);
  if (kind === 'cluster' || kind === 'addon') return undefined;
  const oldSince = evidence.known?.get(placeKey(finding))?.since ?? '';
  const pools = (evidence.accounts.get(finding.account)?.inventory ?? []).filter((pool) => {
    if (clusterId(pool) !== clusterId(finding) || pool.nodes === 0) return false;
    if (current !== undefined && pool.current === current) return false;
    const { since = '', busySince } = evidence.resources.get(placeKey(pool)) ?? {};
    const lead = elapsed(since, goneAt);
    const isNew = since > oldSince && lead <= HANDOVER.before && -lead <= HANDOVER.after;
    return isNew && !busySince && isRidOf(finding, pool, evidence);
  });
  return pools.find((pool) => pool.kind === kind) ?? pools[0];
}
