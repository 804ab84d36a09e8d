/** Makes a scan's fixes name the release of each pool's wave. A finding's id, severity and summary stay, so no alert repeats. */
import { locationId, type Finding } from '../../model/finding';
import type { FixAction } from '../../model/fix';
import type { Scan } from '../../model/scan';
import type { Offer, WavePool } from '../../model/waves';
import { isImageId, lineOf } from '../ami/types';
import { fixesNote, RELEASE_NOTES } from '../checks/ami-behind';
import { wordFix } from '../fixes/wording';
import { standingsIn, type Round, type Standing } from './standing';

/** The findings whose fix is another release of the same line. An image of unknown origin has no standing. */
const RELEASE_CHECKS = ['ami-behind', 'ami-vulnerable', 'ami-age'];

interface Advice {
  readonly fix: FixAction;
  readonly offer?: Offer;
}

function whyNot(standing: Standing, before: string): string {
  if (standing.kind === 'held') return standing.hold.reason;
  const { releaseVersion } = standing.kind === 'move' ? standing.offer.release : standing.release;
  return `wave ${before} ${standing.kind === 'move' ? 'has proved only' : 'has got no further than'} ${releaseVersion}`;
}

/** The release to skip the soak with: the one that the earlier wave is trying, if that will do, or else the newest that does. */
function emergencyRelease(
  { offers, images: [lead] }: WavePool,
  standing: Standing,
  mends: (offer: Offer) => boolean,
): string | undefined {
  const offered = offers.slice(0, offers.findIndex(({ release }) => release.label === lead?.recommended?.label) + 1);
  const usable = offered.filter((offer) => mends(offer) && !offer.abandoned).map(({ release }) => release.label);
  const tried = standing.kind === 'held' && standing.hold.code === 'soaking' ? standing.release?.label : undefined;
  return usable.find((label) => label === tried) ?? usable.at(-1) ?? lead?.recommended?.label;
}

function adviceFor({ cves }: Finding, pool: WavePool, standing: Standing, before: string): Advice {
  // A left-over node's flaw that the pool's own image lacks is mended by any update.
  const mends = (offer: Offer): boolean =>
    (cves ?? []).every((id) => offer.mends.includes(id) || !pool.urgent.includes(id));
  if (standing.kind === 'move' && mends(standing.offer)) return { fix: standing.offer.fix, offer: standing.offer };
  const urgent = cves && emergencyRelease(pool, standing, mends);
  return { fix: { action: 'await-wave', wave: pool.wave ?? '', reason: whyNot(standing, before), urgent } };
}

function revised(finding: Finding, pool: WavePool, { fix, offer }: Advice, before: string): Partial<Finding> {
  const { updateFixes, links = [], current, base } = finding;
  const family = pool.images[0] && lineOf(pool.images[0])?.family;
  const fixes = finding.cves ? undefined : offer?.fixes;
  const notes = [
    ...(offer
      ? [`Wave ${pool.wave ?? ''} goes to ${offer.release.releaseVersion}, which wave ${before} has proved.`]
      : []),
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

  const findings = scan.report.findings.map((finding): Finding => {
    const [pool, given] = [pools.get(locationId(finding)), fixes[finding.id]];
    const before = waves[waves.findIndex(({ name }) => name === pool?.wave) - 1]?.name;
    if (!pool || !given || before === undefined || !RELEASE_CHECKS.includes(finding.check)) return finding;
    const standing = standingOf(pool);
    // Replacing a managed group's left-over nodes brings no release that the group does not declare.
    if (!standing || (pool.group && given.action === 'replace-nodes')) return finding;
    if (standing.kind === 'reached' && standing.release.label === pool.images[0]?.recommended?.label) return finding;
    const advice = adviceFor(finding, pool, standing, before);
    const fix = (fixes[finding.id] = { ...advice.fix, target: given.target });
    return { ...finding, fixParts: undefined, ...wordFix(fix, fixStyle), ...revised(finding, pool, advice, before) };
  });
  return { ...scan, fixes, report: { ...scan.report, findings } };
}
