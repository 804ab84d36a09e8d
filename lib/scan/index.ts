import type { Config } from '../config/config';
import { policyFor, snoozeFor } from '../config/match';
import type { FeedReader } from '../feeds/feed';
import { openFeeds } from '../feeds/reader';
import { groupBy, uniqueBy } from '../model/collections';
import { worstFirst, type Snoozed, type Unchecked } from '../model/finding';
import { groupId, type Fleet, type GroupName } from '../model/fleet';
import { EMPTY_UPDATE_CACHE, type Scan, type UpdateCache } from '../model/scan';
import { chooseChecks } from './checks';
import { amiVulnerable, flawsNamed } from './checks/ami-vulnerable';
import type { CheckContext } from './checks/check';
import { triageHistory } from './checks/nodegroup-update-failed';
import { dueGroupsOf } from './checks/update-blocked';
import { listedOf, unreadOf, watchedImagesOf } from './coverage';
import { exceptionsOf, withOverrides } from './exceptions';
import { findingOf } from './findings';
import { readFleet, type FleetOptions, type Wanted } from './fleet';
import { readFleetFlaws } from './fleet/flaws';
import { openUpdateReader, type Triage } from './fleet/updates';
import { gapSnooze } from './gap-snooze';
import { inventoryOf } from './inventory';
import { requireMatch } from './match';
import { notesOf } from './notes';
import { poolsOf } from './pools';
import { adviseByWave, RELEASE_CHECKS } from './waves/advice';
import { waveEvidenceOf, witnessesIn } from './waves/evidence';
import { scopeOf } from './waves/membership';

export interface ScanOptions extends FleetOptions {
  readonly config: Config;
  /** @default - those of the configuration, or else all */
  readonly checks?: readonly string[];
  readonly now: Date;
  /** @default - one with no cache */
  readonly feeds?: FeedReader;
  /**
   * What the last scan returned, or `EMPTY_UPDATE_CACHE`.
   *
   * @default - no later scan will follow, so nothing can be left to it
   */
  readonly updateCache?: UpdateCache;
}

/** Several checks that stumbled on one thing make one item. */
function mergeChecks(items: readonly Unchecked[]): Unchecked[] {
  const same = groupBy(items, (item) =>
    JSON.stringify([item.region, item.cluster, item.resource, item.reason, item.snoozed]),
  );
  return [...same.values()].map(([first, ...rest]) => (rest.length > 0 ? { ...first, check: undefined } : first));
}

/** The groups that a later wave goes by have their updates read too, even if they are current. */
function withWitnesses(triage: ReturnType<Triage> | undefined, witnesses: readonly GroupName[]): ReturnType<Triage> {
  const { overdue = [], behind = [], settled = [] } = triage ?? {};
  const [needed, first] = [new Set(witnesses.map(groupId)), new Set(overdue.map(groupId))];
  return {
    overdue,
    behind: uniqueBy([...witnesses, ...behind], groupId).filter((group) => !first.has(groupId(group))),
    settled: settled.filter((group) => !needed.has(groupId(group))),
  };
}

export interface ScanPlan {
  /** What the chosen checks need to have read. */
  readonly wanted: Wanted;
  /** Runs them on what was read. */
  readonly judge: (fleet: Fleet) => Promise<Scan>;
}

/** A plan serves one account, once. */
export function planScan(options: ScanOptions): ScanPlan {
  const { config, now, cluster, updateCache } = options;
  const checks = chooseChecks(options.checks ?? config.checks);
  const setting: CheckContext = {
    now,
    checks: checks.map(({ id }) => id),
    policyFor: (item) => policyFor(config, item),
  };
  const needs = new Set(checks.flatMap((check) => check.needs));
  const waves = checks.some(({ id }) => RELEASE_CHECKS.includes(id)) ? config.waves : undefined;
  const triage: Triage = (known) =>
    withWitnesses(needs.has('updates') ? triageHistory(known, setting) : undefined, witnessesIn(known, waves ?? []));
  const readsUpdates = needs.has('updates') || (waves !== undefined && waves.length > 1);
  const history = readsUpdates ? openUpdateReader(triage, now, updateCache) : undefined;
  const due = needs.has('launch') ? (known: Fleet) => dueGroupsOf(known, setting) : undefined;
  const globs = cluster === undefined ? undefined : [cluster].flat();

  async function judge(fleet: Fleet): Promise<Scan> {
    const reader = options.feeds ?? openFeeds({ offline: config.feeds.offline, signal: options.signal });
    if (needs.has('flaws')) options.onProgress?.('Reading the feeds of flaws…');
    const data = needs.has('flaws') ? await readFleetFlaws([fleet], reader, config.feeds) : undefined;
    const flaws = data && { data, watch: config.cveWatch };
    const context = { ...setting, flaws };
    const named = flaws && checks.includes(amiVulnerable) ? flawsNamed(poolsOf(fleet), flaws) : [];

    const results = checks.map((check) => check.run(fleet, context));
    const marked = <T>(item: T, snoozed: Snoozed | undefined): T => (snoozed ? { ...item, snoozed } : item);
    const findings = results.flatMap((result) => result.findings);
    const unchecked = [...unreadOf(fleet), ...results.flatMap((result) => result.unchecked)];

    return {
      report: {
        schemaVersion: 1,
        generatedAt: now.toISOString(),
        account: fleet.account,
        accountName: config.accountName,
        regions: fleet.regions.map(({ region }) => region),
        clusterPattern: globs?.join(','),
        checks: context.checks,
        findings: findings
          .map((found) => marked(findingOf(found, config.fixStyle), snoozeFor(config, found, now)))
          .sort(worstFirst),
        unchecked: mergeChecks(unchecked.map((gap) => marked(gap, gapSnooze(config, gap, context.checks, now)))),
        notes: notesOf(fleet, context, unchecked),
        inventory: withOverrides(inventoryOf(fleet, context), config),
        ...exceptionsOf(config, now),
        flaws: named.length > 0 ? named : undefined,
        feeds: data?.feeds.length ? data.feeds : undefined,
      },
      judged: results.flatMap((result) => result.judged),
      listed: listedOf(fleet, cluster === undefined),
      flapping: checks.filter(({ flapping }) => flapping).map(({ id }) => id),
      fixes: Object.fromEntries(findings.map(({ id, fix }) => [id, fix])),
      images: watchedImagesOf(fleet),
      waves: waves && waveEvidenceOf(fleet, waves, context),
      updateCache: updateCache && (history?.cache() ?? EMPTY_UPDATE_CACHE),
    };
  }
  return { wanted: { needs, history, due }, judge };
}

/** Scans the caller's own account. */
export async function scan(options: ScanOptions): Promise<Scan> {
  const { wanted, judge } = planScan(options);
  const fleet = await readFleet(options, wanted);
  requireMatch(fleet, options.cluster);
  const scope = scopeOf({ ...options, accounts: [fleet.account] });
  return adviseByWave(await judge(fleet), { ...options, scope });
}
