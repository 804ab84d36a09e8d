/** Which clusters a command reads, by the options of `addSelection`. */
import { currentRegion, useProfile } from '../aws/profile';
import { withDefaults, type Config } from '../config/config';
import { loadSettings } from '../config/load';
import { accountFix, clusterPatternFix, regionFix } from '../config/names';
import { ALL_CHECK_IDS } from '../pins/check-ids';
import type { AccountChoice } from '../scan/accounts/choose';
import type { FleetOptions } from '../scan/fleet';
import { refuseBad } from './refuse';

export interface SelectionFlags {
  readonly account?: readonly string[];
  readonly region?: readonly string[];
  readonly cluster?: readonly string[];
  readonly config?: string;
  readonly profile?: string;
}

export interface Selection extends Pick<FleetOptions, 'regions' | 'cluster'> {
  readonly config: Config;
  /** Absent means the caller's own account alone. */
  readonly watched?: AccountChoice;
}

export function configOf({ config }: Pick<SelectionFlags, 'config'>): Config {
  return withDefaults(loadSettings(config, ALL_CHECK_IDS));
}

async function regionsFor({ region }: SelectionFlags, config: Config): Promise<Selection['regions']> {
  if (region === undefined) return config.regions ?? [await currentRegion()];
  if (region.join() === 'all') return 'all';
  refuseBad('--region', region, regionFix);
  return region;
}

/** Whoever names an account on the command line wants it, even if the configuration leaves it out. */
function accountsFor({ account }: SelectionFlags, { accounts, excludeAccounts }: Config): Selection['watched'] {
  if (account === undefined) return accounts && { accounts, excludeAccounts };
  if (account.join() === 'all') return { accounts: 'all', excludeAccounts };
  refuseBad('--account', account, accountFix);
  return { accounts: account };
}

export function refuseBadClusters(cluster: readonly string[] | undefined): void {
  refuseBad(
    '--cluster',
    cluster,
    (glob) => clusterPatternFix(glob) && 'Use one cluster name, with * and ? as wildcards.',
  );
}

export async function selectFleet(flags: SelectionFlags): Promise<Selection> {
  const { cluster } = flags;
  refuseBadClusters(cluster);
  const config = configOf(flags);
  const watched = accountsFor(flags, config);
  await useProfile(flags.profile);
  return { config, watched, regions: await regionsFor(flags, config), cluster };
}

/** The same choice, as the words of another command. */
export function flagsOf({ config, profile, account, region, cluster }: SelectionFlags): string[] {
  const given = Object.entries({
    config,
    profile,
    account: account?.join(),
    region: region?.join(),
    cluster: cluster?.join(),
  });
  return given.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value]));
}
