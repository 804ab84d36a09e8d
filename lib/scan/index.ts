import type { Config } from '../config/config';
import { matchesPattern, policyFor, snoozeFor } from '../config/match';
import type { FeedReader } from '../feeds/feed';
import { openFeeds } from '../feeds/reader';
import { groupBy } from '../model/collections';
import { UserError } from '../model/errors';
import { worstFirst, type Snoozed, type Unchecked } from '../model/finding';
import type { Fleet, RegionFleet } from '../model/fleet';
import { EMPTY_UPDATE_CACHE, type Scan, type UpdateCache } from '../model/scan';
import { CHECK_IDS, CHECKS } from './checks';
import { amiVulnerable, flawsNamed } from './checks/ami-vulnerable';
import type { Check, CheckContext } from './checks/check';
import { triageHistory } from './checks/nodegroup-update-failed';
import { dueGroupsOf } from './checks/update-blocked';
import { listedOf, unreadOf, watchedImagesOf } from './coverage';
import { findingOf } from './findings';
import { readFleet, type FleetOptions } from './fleet';
import { readFleetFlaws } from './fleet/flaws';
import { openUpdateReader } from './fleet/updates';
import { gapSnooze } from './gap-snooze';
import { inventoryOf } from './inventory';
import { notesOf } from './notes';
import { poolsOf } from './pools';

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

function chooseChecks(ids: readonly string[]): Check[] {
  const unknown = ids.find((id) => !CHECK_IDS.includes(id));
  if (unknown !== undefined || ids.length === 0) {
    const problem = unknown === undefined ? 'No check was chosen' : `There is no check "${unknown}"`;
    throw new UserError(`${problem}. Choose from ${CHECK_IDS.join(', ')}.`);
  }
  return CHECKS.filter(({ id }) => ids.includes(id));
}

/** A misspelt name must not pass for a healthy fleet. */
export function requireMatch({ regions }: Fleet, cluster: string): void {
  const mayMatch = ({ clusters: { items, failure } }: RegionFleet): boolean =>
    failure !== undefined || items.some(({ name }) => matchesPattern(cluster, name));
  if (regions.some(mayMatch)) return;
  const where = regions.map(({ region }) => region).join(', ');
  throw new UserError(`No cluster in ${where} matches "${cluster}". Check the name and the region.`);
}

/** Several checks that stumbled on one thing make one item. */
function mergeChecks(items: readonly Unchecked[]): Unchecked[] {
  const same = groupBy(items, (item) =>
    JSON.stringify([item.region, item.cluster, item.resource, item.reason, item.snoozed]),
  );
  return [...same.values()].map(([first, ...rest]) => (rest.length > 0 ? { ...first, check: undefined } : first));
}

/** Reads what the chosen checks need, then runs them. */
export async function scan(options: ScanOptions): Promise<Scan> {
  const { config, now, cluster, updateCache } = options;
  const checks = chooseChecks(options.checks ?? config.checks ?? CHECK_IDS);
  const setting: CheckContext = {
    now,
    checks: checks.map(({ id }) => id),
    policyFor: (item) => policyFor(config, item),
  };
  const needs = new Set(checks.flatMap((check) => check.needs));
  const history = needs.has('updates')
    ? openUpdateReader((known) => triageHistory(known, setting), now, updateCache)
    : undefined;
  const due = needs.has('launch') ? (known: Fleet) => dueGroupsOf(known, setting) : undefined;
  const fleet = await readFleet(options, { needs, history, due });
  const globs = cluster === undefined ? undefined : [cluster].flat();
  for (const glob of globs ?? []) requireMatch(fleet, glob);

  const reader = options.feeds ?? openFeeds({ offline: config.feeds.offline, signal: options.signal });
  if (needs.has('flaws')) options.onProgress?.('Reading the feeds of flaws…');
  const data = needs.has('flaws') ? await readFleetFlaws(fleet, reader, config.feeds) : undefined;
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
      inventory: inventoryOf(fleet, context),
      flaws: named.length > 0 ? named : undefined,
      feeds: data?.feeds.length ? data.feeds : undefined,
    },
    judged: results.flatMap((result) => result.judged),
    listed: listedOf(fleet, cluster === undefined),
    flapping: checks.filter(({ flapping }) => flapping).map(({ id }) => id),
    fixes: Object.fromEntries(findings.map(({ id, fix }) => [id, fix])),
    images: watchedImagesOf(fleet),
    updateCache: updateCache && (history?.cache() ?? EMPTY_UPDATE_CACHE),
  };
}
