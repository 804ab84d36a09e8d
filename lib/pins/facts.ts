/** What pins are compared with, and how a pin is put as a question to it. */
import type { Config } from '../config/config';
import type { Matchable } from '../config/match';
import { regionFix } from '../config/names';
import type { AddonVersion, Fleet, Nodegroup, Releases } from '../model/fleet';
import { failure, ok, type Read } from '../model/read';
import { hasEnded } from '../model/time';
import { minorsBetween } from '../model/versions';
import { lineOf } from '../scan/ami/types';
import { poolsOf, type Pool } from '../scan/pools';
import type { Feeds } from './feeds';
import type { Site, Use } from './found';
import { runsNamed } from './image-names';
import { compareBuilds, minorOf, PLATFORMS } from './versions';

type Runs = Pick<Nodegroup, 'amiType' | 'kubernetesVersion' | 'releaseVersion'>;

export interface AwsQuestion {
  readonly region: string;
  readonly runs?: Runs;
  readonly addon?: string;
}

export interface RegionFacts {
  readonly releases: Releases;
  readonly addonVersions: ReadonlyMap<string, Read<readonly AddonVersion[]>>;
}

export interface AwsFacts {
  readonly account?: string;
  readonly regions: ReadonlyMap<string, Read<RegionFacts>>;
}

export interface Facts {
  readonly config: Config;
  readonly now: Date;
  readonly feeds: Feeds;
  /** Absent when offline. */
  readonly aws?: AwsFacts;
  /** For the pins whose files name none. */
  readonly region?: string;
  /** A Karpenter alias names no Kubernetes version, so one without a cluster is looked up for this one. */
  readonly aliasMinor?: string;
}

export function matchable(
  { cluster, resource, region, tags }: Site,
  check: string | undefined,
  facts: Facts,
): Matchable {
  return { account: facts.aws?.account, region: region ?? facts.region, cluster, resource, tags, check };
}

/** The oldest EKS version here that still gets images, or else the oldest in standard support. */
export function aliasMinorOf(uses: readonly Use[], feeds: Feeds, now: Date): string | undefined {
  const isAhead = (end: string | undefined): boolean => end !== undefined && !hasEnded(end, now);
  const minors = (feeds.calendars.get('amazon-eks')?.minors ?? []).toSorted((a, b) =>
    minorsBetween(b.version, a.version),
  );
  const pinned = new Set(uses.flatMap(({ kind, literal }) => (kind === 'eks-version' ? literal.text : [])));
  const oldest =
    minors.find(({ version, endOfExtendedSupport }) => pinned.has(version) && isAhead(endOfExtendedSupport)) ??
    minors.find(({ endOfStandardSupport }) => isAhead(endOfStandardSupport));
  return (oldest ?? minors.at(-1))?.version;
}

/** The Kubernetes version that a release or an add-on goes with, if that is a valid one. */
export function followedMinor({ follows }: Use): string | undefined {
  const isValid =
    follows && PLATFORMS['eks-version']?.format.test(follows.text) && !(follows.bare && follows.text.endsWith('0'));
  return isValid ? follows.text : undefined;
}

/** An image is not faulted for a cluster that may not be its own. */
export const withoutGuess = (use: Use): Use => (use.isGuess ? { ...use, follows: undefined } : use);

/** A release or an image, as EKS would describe a node group that runs it. */
export function runsOf(use: Use, facts: Pick<Facts, 'aliasMinor'>): Read<Runs> {
  const { kind, literal, amiType, alias } = use;
  if (kind === 'ami-id') return ok({ releaseVersion: literal.text });
  if (kind === 'ami-name') return runsNamed(literal.text);
  const family = lineOf({ amiType, kubernetesVersion: '' })?.family;
  if (!family)
    return failure('other', amiType ? `the AMI type ${amiType} is not known` : 'its AMI type cannot be resolved');
  if (alias) {
    const [label, aliasMinor] = [literal.text.replace(/^.*@v?/, ''), followedMinor(use) ?? facts.aliasMinor];
    const releaseVersion = family.parseSuffix(label, aliasMinor ?? '')?.releaseVersion ?? label;
    return ok({ amiType, kubernetesVersion: aliasMinor, releaseVersion });
  }
  const kubernetesVersion = family.parse(literal.text)?.date ? minorOf(literal.text) : followedMinor(use);
  if (kubernetesVersion === undefined) return failure('other', "its cluster's version cannot be resolved");
  return ok({ amiType, kubernetesVersion, releaseVersion: literal.text });
}

export function regionOf(use: Use, facts: Pick<Facts, 'region'>): string | undefined {
  return use.region !== undefined && regionFix(use.region) === undefined ? use.region : facts.region;
}

export function regionFactsOf(use: Use, facts: Facts): Read<RegionFacts> {
  if (!facts.aws) return failure('absent', '--offline was given');
  return facts.aws.regions.get(regionOf(use, facts) ?? '') ?? failure('absent', 'no AWS region is set: pass --region');
}

/** A fleet of one node group, so that the scan's own checks can judge a pin. */
export function fleetOf(use: Use, runs: Runs, facts: Facts): { fleet: Fleet; pool?: Pool } {
  const known = regionFactsOf(use, facts);
  const calendar = facts.feeds.calendars.get('amazon-eks');
  const nodegroups = {
    items: [
      { name: 'pin', details: ok({ ...runs, releaseVersion: runs.releaseVersion ?? use.literal.text, tags: {} }) },
    ],
  };
  const region = {
    region: regionOf(use, facts) ?? '',
    clusters: { items: [{ name: 'pin', details: ok({ tags: {} }), nodegroups }] },
    releases: known.ok ? known.value.releases : undefined,
    calendar: calendar && ok(calendar.minors),
  };
  const fleet = { account: '', regions: [region] };
  return { fleet, pool: poolsOf(fleet)[0] };
}

/** All that EKS lists for an add-on, and the version that the pin selects: eksctl completes `v1.11.4` itself. */
export function addonFactsOf(use: Use, facts: Facts): Read<{ running: string; versions: readonly AddonVersion[] }> {
  const known = regionFactsOf(use, facts);
  if (!known.ok) return failure(known.kind, `add-on versions come from AWS, and ${known.reason}`);
  const versions = known.value.addonVersions.get(use.addon ?? '');
  if (!versions) return failure('other', "the add-on's name cannot be resolved");
  if (!versions.ok) return versions;
  const prefix = use.literal.text.replace(/^v?/, 'v');
  const [running = use.literal.text] = versions.value
    .map(({ version }) => version)
    .filter((version) => version.startsWith(`${prefix}-`) || version.startsWith(`${prefix}.`))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return ok({ running, versions: versions.value });
}

/** The newest k3s, RKE2 or GKE build of a minor. An old copy of a feed can show that a pin is behind, but not that it is current. */
export function newestBuild({ kind, literal }: Use, minor: string, { feeds }: Facts): Read<string> {
  const proven = (build: string, from?: string): Read<string> =>
    from !== undefined && minorOf(literal.text) === minor && compareBuilds(literal.text, build) >= 0
      ? failure('absent', `there may be a newer patch of ${minor}: the releases come from ${from}`)
      : ok(build);
  const [channels, name = ''] = [feeds.channels.get(kind), PLATFORMS[kind]?.name];
  if (channels) {
    if (!channels.ok) return failure('absent', `${name} releases come from its channel server, and ${channels.reason}`);
    const build = channels.value.newest[minor];
    return build
      ? proven(build, channels.value.from)
      : failure('absent', `the ${name} channel server has no release of ${minor}`);
  }
  const calendar = feeds.calendars.get('google-kubernetes-engine');
  const build = calendar?.minors.find(({ version }) => version === minor)?.latest;
  return build
    ? proven(build, calendar.from)
    : failure('absent', `${calendar?.name ?? ''} names no GKE build of ${minor}`);
}
