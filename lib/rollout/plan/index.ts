/** The patch round, from a scan. */
import type { Config, Wave } from '../../config/config';
import { groupBy, unique, uniqueBy } from '../../model/collections';
import { UserError } from '../../model/errors';
import { locationId } from '../../model/finding';
import { FLAW_NOTE } from '../../model/flaw';
import type { Scan, ScanReport } from '../../model/scan';
import type { WavePool } from '../../model/waves';
import { updateBlocked } from '../../scan/checks/update-blocked';
import type { Scope } from '../../scan/waves/membership';
import { standingsIn, type Standing } from '../../scan/waves/standing';
import { placeOf } from '../../text/findings';
import { plural, sentenceList } from '../../text/prose';
import { PLAN_VERSION, type Plan, type PlanPool, type PlanWave } from '../plan-file';
import { byPlace, isSelected } from '../selection';
import { chosenFor, isFor, type Chosen } from './chosen';
import { entryOf, place } from './place';

/** What a plan rests on, whichever checks the configuration chooses. */
export const PLAN_CHECKS = [
  'ami-behind',
  'ami-vulnerable',
  'ami-end-of-life',
  'ami-age',
  'nodegroup-health',
  'nodegroup-update-failed',
  'update-blocked',
];

export const ONE_WAVE: readonly Wave[] = [{ name: 'all', match: {}, soakDays: 0 }];

/** The holds that come from what could not be seen. */
const BLIND_CODES = ['unread', 'earlier-wave-unread', 'soak-unknown', 'release-unconfirmed'];

export interface PlanRequest {
  /** With at least one wave. */
  readonly config: Config;
  /** What the scan set out to read. */
  readonly scope: Scope;
  /** The part of that which is to move. */
  readonly selected: Scope;
  readonly chosen: readonly Chosen[];
  readonly now: Date;
}

export function blindHolds({ waves }: Plan): PlanPool[] {
  return waves.flatMap(({ held }) => held).filter(({ code }) => BLIND_CODES.includes(code));
}

export function isBlind(plan: Plan): boolean {
  return plan.unchecked.length > 0 || blindHolds(plan).length > 0;
}

/** A mistyped release must not pass for a round in which nothing needs to move. */
function refuseUnknown(
  chosen: Chosen,
  pools: readonly WavePool[],
  standingOf: (pool: WavePool) => Standing | undefined,
): void {
  const { typed, label, family } = chosen;
  const own = pools.filter(({ images: [lead], wave }) => lead && wave !== undefined && isFor(chosen, lead));
  if (own.length === 0) {
    throw new UserError(`--release is "${typed}", but no pool of any wave here runs ${family.name}. Leave it out.`);
  }
  const standings = own.map(standingOf);
  const spelt = /^\d+\.\d+\.\d+-/.test(typed) ? typed : undefined;
  const minorOf = (release: string): string | undefined => /^\d+\.\d+\./.exec(release)?.[0];
  const sameMinor = standings
    .flatMap((one) => (one?.kind === 'move' ? one.offer.release.releaseVersion : []))
    .filter((to) => minorOf(to) === minorOf(typed));
  if (spelt !== undefined && sameMinor[0] !== undefined && !sameMinor.includes(spelt)) {
    throw new UserError(
      `--release is "${typed}", but AWS calls that release ${sameMinor[0]}. Use that, or ${label} alone.`,
    );
  }
  const isLacking = (one?: Standing): boolean => one?.kind === 'held' && one.hold.code === 'release-not-offered';
  const isRun = own.some(({ images }) => images.some(({ release }) => release.label === label));
  if (isRun || !standings.some(isLacking) || !standings.every((one) => isLacking(one) || one?.kind === 'reached'))
    return;
  const known = own.flatMap(({ offers, images }) => [...offers, ...images]).map(({ release }) => release.label);
  const newest = unique(known)
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .slice(0, 3);
  throw new UserError(
    `--release is "${typed}", but AWS has no such release for any of these pools. The newest ${newest.length > 1 ? 'are' : 'is'} ${sentenceList(newest)}.`,
  );
}

function notesOf(
  { notes = [], inventory }: ScanReport,
  waves: readonly PlanWave[],
  { selected, config }: PlanRequest,
): string[] {
  const steps = waves.flatMap((wave) => wave.steps);
  const doubts = notes.filter(
    (note) => (note.check === updateBlocked.id && isSelected(selected, note)) || note.code === FLAW_NOTE.unchecked,
  );
  const automatic = inventory.filter((item) => item.kind === 'auto-mode' && isSelected(selected, item)).length;
  return unique([
    ...doubts.map((note) => (note.cluster === undefined ? note.text : `${placeOf(note)}: ${note.text}`)),
    automatic > 0 && `AWS patches Auto Mode, so the plan leaves out its ${plural(automatic, 'pool')}.`,
    steps.length > 0 &&
      config.fixStyle === 'cli' &&
      'Terraform leaves no sure sign on a group. If it owns these, set fixStyle: iac, or its next apply may undo the update.',
  ]).filter((note) => typeof note === 'string');
}

export function planRound({ report, waves: evidence = { pools: [], gaps: [] } }: Scan, request: PlanRequest): Plan {
  const { config, selected, chosen, now } = request;
  const { waves: configured = ONE_WAVE, fixStyle } = config;
  const overridden = chosen.length > 0;
  const standingOf = standingsIn(evidence, request, overridden ? (image) => chosenFor(chosen, image) : undefined);
  const pools = evidence.pools.filter((pool) => isSelected(selected, pool)).sort(byPlace);
  const findings = groupBy(report.findings, locationId);
  const unchecked = uniqueBy(
    report.unchecked
      .filter((gap) => isSelected(selected, gap))
      .map(({ account, region, cluster, resource, reason, fix }) => ({
        account,
        region,
        cluster,
        resource,
        reason,
        fix,
      })),
    (gap) => JSON.stringify(gap),
  );
  if (unchecked.length === 0) for (const one of chosen) refuseUnknown(one, pools, standingOf);

  const waves = configured.map(({ name, soakDays }, index): PlanWave => {
    const wave: PlanWave = { name, soakDays, steps: [], leftToOwner: [], held: [], current: [] };
    const before = configured[index - 1]?.name;
    for (const pool of pools.filter((one) => one.wave === name)) {
      const own = findings.get(locationId(pool)) ?? [];
      const placed = place({ pool, standing: standingOf(pool), findings: own, before, overridden, fixStyle });
      if (placed.list === 'steps') wave.steps.push(placed.step);
      else wave[placed.list].push(placed.pool);
    }
    return wave;
  });
  return {
    schemaVersion: PLAN_VERSION,
    createdAt: now.toISOString(),
    releases: overridden ? unique(chosen.map(({ label }) => label)) : undefined,
    accounts: report.accounts
      ?.map(({ id, name }) => ({ id, name }))
      .filter(({ id }) => isSelected(selected, { account: id, region: '*' })),
    waves,
    unmatched: pools
      .filter(({ wave }) => wave === undefined)
      .map((pool) => entryOf(pool, { code: 'no-wave', reason: 'it matches no wave' })),
    unchecked,
    notes: notesOf(report, waves, request),
  };
}
