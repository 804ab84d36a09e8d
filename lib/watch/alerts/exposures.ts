/** Turns findings, which are about pools, into exposures, which are about flaws. */
import { URGENCY_WORDS } from '../../cve/words';
import { isOutstanding, type AlertFinding, type Exposure } from '../../model/alert';
import { groupBy } from '../../model/collections';
import { splitResource } from '../../model/finding';
import type { Flaw } from '../../model/flaw';
import { truncate } from '../../text/prose';
import type { Flaws } from './flaw-news';
import { bytesOf } from './shorten';

const MOST = { exposures: 12, bytes: 15_000, flaws: 6, packages: 3, findings: 10 };

/** An exposure before it is cut to fit. */
export interface WholeExposure {
  readonly flaws: readonly [Flaw, ...Flaw[]];
  readonly findings: readonly AlertFinding[];
  readonly further: boolean;
}

export function poolNoun(findings: readonly AlertFinding[]): Exposure['noun'] {
  return findings.every(({ resource }) => splitResource(resource).kind === 'nodegroup') ? 'node group' : 'node pool';
}

export function urgencyOf({ reasons }: Flaw): string {
  return reasons.map((reason) => URGENCY_WORDS[reason]).join(', ') || 'urgent';
}

function mostUrgentFirst(a: Flaw, b: Flaw): number {
  const has = (reason: Flaw['reasons'][number]): number =>
    Number(b.reasons.includes(reason)) - Number(a.reasons.includes(reason));
  return has('exploited') || (b.exploitedSince ?? '').localeCompare(a.exploitedSince ?? '') || has('watched');
}

/** News first, then the most urgent. Outside a digest, an escalated finding counts only for the flaws that are news. */
export function exposuresOf(findings: readonly AlertFinding[], known: Flaws, isDigest: boolean): WholeExposure[] {
  const pairs = findings
    .filter(({ change }) => isOutstanding(change))
    .flatMap((finding, index) => {
      const ids = (isDigest ? undefined : finding.newCves) ?? finding.cves ?? [];
      return ids.map((id) => ({ id, finding, index }));
    });
  const each = [...groupBy(pairs, ({ id }) => id)].map(([id, pools]) => ({
    flaw: known.get(id) ?? { id, reasons: [], packages: [] },
    pools,
    further: pools.some(({ finding }) => finding.newCves?.includes(id)),
  }));
  each.sort((a, b) => Number(b.further) - Number(a.further) || mostUrgentFirst(a.flaw, b.flaw));
  const shared = groupBy(each, ({ further, pools }) => [further, ...pools.map(({ index }) => index)].join());
  return [...shared.values()].map(([{ flaw, pools, further }, ...others]) => ({
    flaws: [flaw, ...others.map((other) => other.flaw)],
    findings: pools.map(({ finding }) => finding),
    further,
  }));
}

function shortFlaw(flaw: Flaw): Flaw {
  return { ...flaw, packages: flaw.packages.slice(0, MOST.packages).map((name) => truncate(name, 40)) };
}

/** The first few, each pointing at some of its findings among those that the alert lists. */
export function listExposures(exposures: readonly WholeExposure[], listed: readonly AlertFinding[]): Exposure[] {
  const isListed = new Set(listed.map(({ id }) => id));
  const short = exposures
    .slice(0, MOST.exposures)
    .map(({ flaws: [first, ...others], findings, further }): Exposure => ({
      flaws: [shortFlaw(first), ...others.slice(0, MOST.flaws - 1).map(shortFlaw)],
      flawCount: others.length + 1,
      findings: findings
        .map(({ id }) => id)
        .filter((id) => isListed.has(id))
        .slice(0, MOST.findings),
      count: findings.length,
      noun: poolNoun(findings),
      further: further || undefined,
    }));
  return short.filter((_, index) => index === 0 || bytesOf(short.slice(0, index + 1)) <= MOST.bytes);
}
