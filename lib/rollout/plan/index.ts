/** The patch round, from a scan. */
import type { Config, Wave } from '../../config/config';
import { groupBy, unique, uniqueBy } from '../../model/collections';
import { locationId } from '../../model/finding';
import { FLAW_NOTE } from '../../model/flaw';
import type { Scan, ScanReport } from '../../model/scan';
import { updateBlocked } from '../../scan/checks/update-blocked';
import type { Scope } from '../../scan/waves/membership';
import { standingsIn } from '../../scan/waves/standing';
import { placeOf } from '../../text/findings';
import { plural, sentenceList } from '../../text/prose';
import { PLAN_VERSION, type Plan, type PlanPool, type PlanWave } from '../plan-file';
import { byPlace, isSelected } from '../selection';
import { chosenFor, refuseUnknown, type Chosen } from './chosen';
import { entryOf, place } from './place';
import { warningsOf } from './remedies';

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
const BLIND_CODES = ['unread', 'earlier-wave-unread', 'soak-unknown', 'health-unknown', 'release-unconfirmed'];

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

function notesOf(
  { notes = [], inventory, regions }: ScanReport,
  waves: readonly PlanWave[],
  { selected, config }: PlanRequest,
): string[] {
  const steps = waves.flatMap((wave) => wave.steps);
  const doubts = notes.filter(
    (note) => (note.check === updateBlocked.id && isSelected(selected, note)) || note.code === FLAW_NOTE.unchecked,
  );
  const seen = inventory.filter((item) => isSelected(selected, item));
  const automatic = seen.filter(({ kind }) => kind === 'auto-mode').length;
  const [before, last] = [waves.at(-2), waves.at(-1)];
  const searched = selected.region === 'all' ? regions : selected.region;
  return unique([
    ...doubts.map((note) => (note.cluster === undefined ? note.text : `${placeOf(note)}: ${note.text}`)),
    seen.length === 0 &&
      searched.length > 0 &&
      `No cluster was seen in ${sentenceList(searched)}. Check the account and the regions.`,
    config.waves === ONE_WAVE &&
      'No waves are configured, so every pool moves at once. To patch staging first, set rollout.waves.',
    before?.soakDays === 0 &&
      last?.soakDays &&
      `soakDays has no effect on the last wave. To make wave ${last.name} wait, set it on wave ${before.name}.`,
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
    const notes: string[] = [];
    for (const pool of pools.filter((one) => one.wave === name)) {
      const [own = [], standing] = [findings.get(locationId(pool)), standingOf(pool)];
      const placed = place({ pool, standing, findings: own, before, overridden, fixStyle });
      if (placed.list === 'steps') wave.steps.push(placed.step);
      else wave[placed.list].push(placed.pool);
      if (standing) notes.push(...(standing.remarks ?? []), ...warningsOf(pool, standing));
    }
    return { ...wave, notes: unique(notes) };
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
