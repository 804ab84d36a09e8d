/** Which wave a pool is in, and which waves may have pools that a scan did not see. */
import type { Config, Wave } from '../../config/config';
import { matches, matchesPattern, type Matchable } from '../../config/match';
import type { Pattern } from '../../config/settings';
import { EVERY, splitResource, type Unchecked } from '../../model/finding';
import { placeOf } from '../../text/findings';

export function waveOf(waves: readonly Wave[], pool: Matchable): Wave | undefined {
  return waves.find(({ match }) => matches(match, pool));
}

/** What is known of every pool in a gap. A pool is taken not to contradict its cluster's tags. */
function knownOf({ account, region, cluster, resource, tags }: Unchecked): Matchable {
  const known = (value?: string): string | undefined => (value?.endsWith(EVERY) ? undefined : value);
  return { account: known(account), region: known(region), cluster, resource: known(resource), tags };
}

function mayHold(gap: Unchecked, { match }: Wave): boolean {
  const known = knownOf(gap);
  const allows = (pattern?: Pattern, value?: string): boolean =>
    pattern === undefined || value === undefined || matchesPattern(pattern, value);
  const isOfKind = (pattern: string): boolean =>
    pattern.startsWith('*') || allows(splitResource(pattern).kind, gap.resource && splitResource(gap.resource).kind);
  return (
    (['account', 'region', 'cluster', 'resource'] as const).every((key) => allows(match[key], known[key])) &&
    [match.resource ?? '*'].flat().some(isOfKind) &&
    Object.entries(match.tags ?? {}).every(([name, pattern]) => allows(pattern, known.tags?.[name]))
  );
}

function nameOfGap(gap: Unchecked): string {
  const { account, region, cluster } = gap;
  if (cluster !== undefined) return `${placeOf(gap)} in ${region}`;
  if (account === EVERY) return placeOf(gap);
  return region === EVERY ? `account ${account}` : `${region} of account ${account}`;
}

/** Why a wave may have pools that could not be read. */
export function unreadIn(wave: Wave, waves: readonly Wave[], gaps: readonly Unchecked[]): string | undefined {
  const earlier = waves.slice(0, waves.indexOf(wave));
  const gap = gaps.find((one) => mayHold(one, wave) && !waveOf(earlier, knownOf(one)));
  return gap && `${nameOfGap(gap)} could not be read (${gap.reason})`;
}

/** What a scan set out to read. */
export interface Scope {
  readonly account: readonly string[] | 'all';
  readonly region: readonly string[] | 'all';
  /** Globs. */
  readonly cluster: readonly string[] | 'all';
}

export interface Asked {
  readonly accounts: Scope['account'];
  readonly regions: Scope['region'];
  readonly cluster?: Pattern;
}

export function scopeOf({ accounts, regions, cluster }: Asked): Scope {
  return { account: accounts, region: regions, cluster: cluster === undefined ? 'all' : [cluster].flat() };
}

/** Why a wave may have pools outside a scan: among what is configured, or where the wave's own match says. */
export function hiddenIn({ match }: Wave, scope: Scope, config: Config): string | undefined {
  const configured = { account: config.accounts, region: config.regions, cluster: 'all' as const };
  for (const key of ['account', 'region', 'cluster'] as const) {
    const [read, fleet, patterns] = [scope[key], configured[key], [match[key] ?? '*'].flat()];
    if (read === 'all') continue;
    const named = patterns.filter((pattern) => !/[*?]/.test(pattern));
    const places =
      fleet === 'all' ? patterns : [...named, ...(fleet ?? []).filter((one) => matchesPattern(patterns, one))];
    const hidden = places.find((one) => !matchesPattern(read, one) && !config.excludeAccounts.includes(one));
    if (hidden !== undefined)
      return `${/[*?]/.test(hidden) ? `not every ${key} was` : `${key} ${hidden} was not`} scanned`;
  }
  return undefined;
}
