/** Makes a scan's fixes name the release of each pool's wave. A finding's id, severity and summary stay, so no alert repeats. */
import { locationId, type Finding } from '../../model/finding';
import type { FixAction } from '../../model/fix';
import type { Scan } from '../../model/scan';
import type { Offer, WavePool } from '../../model/waves';
import { isImageId, lineOf } from '../ami/types';
import { fixesNote, RELEASE_NOTES } from '../checks/ami-behind';
import { wordFix } from '../fixes/wording';
import { emergencyRelease, mendsAll } from './emergency';
import { standingsIn, type Round, type Standing } from './standing';

/** The findings whose fix is another release of the same line. An image of unknown origin has no standing. */
export const RELEASE_CHECKS = ['ami-behind', 'ami-vulnerable', 'ami-age'];

interface Advice {
  readonly fix: FixAction;
  readonly offer?: Offer;
  readonly notes?: readonly string[];
}

function whyNot(standing: Standing, before: string): string {
  if (standing.kind === 'held') return standing.hold.reason;
  const { releaseVersion } = standing.kind === 'move' ? standing.offer.release : standing.release;
  return `wave ${before} ${standing.kind === 'move' ? 'has proved only' : 'has got no further than'} ${releaseVersion}`;
}

function adviceFor({ cves }: Finding, pool: WavePool, standing: Standing, before: string): Advice {
  if (standing.kind === 'move' && mendsAll(standing.offer, pool, cves ?? [])) {
    const { offer } = standing;
    const why = `Wave ${pool.wave ?? ''} goes to ${offer.release.releaseVersion}, which is as far as wave ${before} has got.`;
    return { fix: offer.fix, offer, notes: [why, ...(standing.remarks ?? [])] };
  }
  const urgent = cves && emergencyRelease(pool, standing, cves);
  const fix = { action: 'await-wave', wave: pool.wave ?? '', reason: whyNot(standing, before), urgent } as const;
  return { fix, notes: standing.remarks };
}

function revised(
  finding: Finding,
  pool: WavePool | undefined,
  { fix, offer, notes: reasons = [] }: Advice,
): Partial<Finding> {
  const { updateFixes, links = [], current, base } = finding;
  const family = pool?.images[0] && lineOf(pool.images[0])?.family;
  const fixes = finding.cves ? undefined : offer?.fixes;
  const notes = [
    ...reasons,
    ...(fixes ? [fixesNote(fixes)] : []),
    ...(finding.notes ?? []).filter((note) => !updateFixes || note !== fixesNote(updateFixes)),
  ];
  const byId = isImageId(current) && base === undefined && fix.action === 'set-image';
  return {
    recommended: byId ? fix.to : offer?.release.releaseVersion,
    updateFixes: fixes,
    notes: notes.length > 0 ? notes : undefined,
    links: [
      ...(offer && family ? [{ label: RELEASE_NOTES, url: family.notesUrl(offer.release) }] : []),
      ...links.filter(({ label }) => label !== RELEASE_NOTES),
    ],
  };
}

/** The first wave, and a pool that is in none, go to the recommended release as before. */
export function adviseByWave(scan: Scan, round: Round): Scan {
  const { waves = [], fixStyle } = round.config;
  if (!scan.waves || waves.length < 2) return scan;
  const standingOf = standingsIn(scan.waves, round);
  const pools = new Map(scan.waves.pools.map((pool) => [locationId(pool), pool]));
  const fixes = { ...scan.fixes };

  function adviceOn(finding: Finding, given: FixAction, pool: WavePool | undefined): Advice | undefined {
    // The evidence leaves out only the pools whose cluster's tags are unknown.
    if (!pool) return { fix: { action: 'find-wave' } };
    const before = waves[waves.findIndex(({ name }) => name === pool.wave) - 1]?.name;
    const standing = standingOf(pool);
    // Replacing a managed group's left-over nodes brings no release that the group does not declare.
    if (before === undefined || !standing || (pool.group && given.action === 'replace-nodes')) return undefined;
    const isCurrent = standing.kind === 'reached' && standing.release.label === pool.images[0]?.recommended?.label;
    return isCurrent ? undefined : adviceFor(finding, pool, standing, before);
  }

  const findings = scan.report.findings.map((finding): Finding => {
    const [pool, given] = [pools.get(locationId(finding)), fixes[finding.id]];
    const advice = given && RELEASE_CHECKS.includes(finding.check) ? adviceOn(finding, given, pool) : undefined;
    if (!given || !advice) return finding;
    const fix = (fixes[finding.id] = { ...advice.fix, target: given.target });
    return { ...finding, fixParts: undefined, ...wordFix(fix, fixStyle), ...revised(finding, pool, advice) };
  });
  return { ...scan, fixes, report: { ...scan.report, findings } };
}
