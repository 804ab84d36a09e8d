/** Reads what a patch round needs: the pools that are to move, and the waves before theirs. */
import type { Config } from '../../config/config';
import { matchesPattern } from '../../config/match';
import type { FeedReader } from '../../feeds/feed';
import { unique } from '../../model/collections';
import { EVERY, type Unchecked } from '../../model/finding';
import type { ScanReport } from '../../model/scan';
import { scan } from '../../scan';
import { scanAccounts } from '../../scan/accounts';
import type { AccountChoice } from '../../scan/accounts/choose';
import type { FleetOptions } from '../../scan/fleet';
import { noMatch } from '../../scan/match';
import { scopeOf, type Scope } from '../../scan/waves/membership';
import { ONE_WAVE, PLAN_CHECKS, planRound } from '../plan';
import type { Plan } from '../plan-file';
import type { Chosen } from '../plan/chosen';
import { isSelected } from '../selection';

export interface ReadOptions extends Omit<FleetOptions, 'account'> {
  readonly config: Config;
  /** Absent means the caller's own account alone. */
  readonly watched?: AccountChoice;
  readonly now: Date;
}

type Names = readonly string[] | 'all';

const both = (asked: Names, configured: Names = []): Names =>
  asked === 'all' || configured === 'all' ? 'all' : unique([...asked, ...configured]);

/** The flags choose what moves. The earlier waves may be anywhere in the configured fleet. */
function widened({ config, watched, regions }: ReadOptions): Pick<ReadOptions, 'watched' | 'regions' | 'cluster'> {
  const isNamed = (id: string): boolean =>
    watched?.accounts !== 'all' && watched?.excludeAccounts === undefined && watched?.accounts.includes(id) === true;
  return {
    cluster: undefined,
    regions: both(regions, config.regions),
    watched: watched && {
      accounts: both(watched.accounts, config.accounts),
      excludeAccounts: config.excludeAccounts.filter((id) => !isNamed(id)),
    },
  };
}

/** What was named, and is not among `all`: an account outside the organization, or a region that is not enabled. */
function missedOf({ account, accounts = [], regions }: ScanReport, selected: Scope, read: Scope): Unchecked[] {
  const named = (key: 'account' | 'region'): readonly string[] =>
    read[key] === 'all' && selected[key] !== 'all' ? selected[key] : [];
  return [
    ...named('account')
      .filter((id) => !accounts.some((one) => one.id === id))
      .map((id) => ({ account: id, region: EVERY, reason: 'it is not an active account of the organization' })),
    ...named('region')
      .filter((region) => !regions.includes(region))
      .map((region) => ({ account, region, reason: 'the region is not enabled' })),
  ];
}

function requireClusters({ inventory, unchecked, regions }: ScanReport, selected: Scope): void {
  if (selected.cluster === 'all' || unchecked.some((gap) => gap.cluster === undefined && isSelected(selected, gap)))
    return;
  const clusters = inventory.filter((item) => isSelected(selected, item)).map(({ cluster }) => cluster);
  const glob = selected.cluster.find((one) => !clusters.some((name) => matchesPattern(one, name)));
  if (glob !== undefined) throw noMatch(glob, selected.region === 'all' ? regions : selected.region);
}

export async function readRound(
  options: ReadOptions & { readonly chosen: readonly Chosen[]; readonly feeds: FeedReader },
): Promise<Plan> {
  const { chosen, now } = options;
  const config = { ...options.config, waves: options.config.waves ?? ONE_WAVE };
  const isFollowing = config.waves.length > 1 && chosen.length === 0;
  const { watched, ...asked } = { ...options, config, checks: PLAN_CHECKS, ...(isFollowing && widened(options)) };
  const result = await (watched ? scanAccounts({ ...asked, ...watched }) : scan(asked));

  const own = [result.report.account];
  const scope = scopeOf({ ...asked, accounts: watched?.accounts ?? own });
  const selected = scopeOf({ ...options, accounts: options.watched?.accounts ?? own });
  const report = {
    ...result.report,
    unchecked: [...result.report.unchecked, ...missedOf(result.report, selected, scope)],
  };
  requireClusters(report, selected);
  return planRound({ ...result, report }, { config, scope, selected, chosen, now });
}
