/** The path of a Kubernetes upgrade, for every cluster. */
import type { Config } from '../../config/config';
import { groupBy, uniqueBy } from '../../model/collections';
import { UserError } from '../../model/errors';
import { type Unchecked } from '../../model/finding';
import type { Fleet, VersionSupport } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { clusterId } from '../../model/scan';
import { minorsBetween } from '../../model/versions';
import { isOutOfSupport } from '../../scan/calendar';
import { addonsOf, clustersOf, type ClusterSubject } from '../../scan/clusters';
import { hasNoFargate, unreadOf } from '../../scan/coverage';
import { partsByPool, poolsOf } from '../../scan/pools';
import { waveOf } from '../../scan/waves/membership';
import { byPlace } from '../selection';
import { stagesOf, type Parts } from './cluster';
import type { ClusterUpgrade, Upgrade } from './result';

interface UpgradeRequest extends Pick<Upgrade, 'to' | 'accounts'> {
  readonly config: Config;
  readonly now: Date;
}

/** `--to` as people type it. */
export function parseMinor(typed: string): string {
  const [, minor, patch] = /^v?(1\.[1-9]\d)(\.\d+)?$/.exec(typed.trim()) ?? [];
  if (minor !== undefined && patch === undefined) return minor;
  const fix = minor
    ? `EKS chooses the patch version itself, so use ${minor}.`
    : 'Use a minor version of Kubernetes, such as 1.36.';
  throw new UserError(`--to is "${typed}". ${fix}`);
}

function offeredIn(calendar: readonly VersionSupport[], now: Date): string[] {
  return calendar
    .filter((entry) => !isOutOfSupport(entry, now))
    .map(({ version }) => version)
    .sort((a, b) => minorsBetween(b, a));
}

function pathOf(
  subject: ClusterSubject,
  parts: Parts,
  { to, config, now }: UpgradeRequest,
  gaps: Unchecked[],
): ClusterUpgrade[] {
  const { account, region, cluster } = subject.location;
  const gap = (resource: string, reason: string): void =>
    void gaps.push({ account, region, cluster, resource, reason });
  const from = subject.details.kubernetesVersion;
  if (from === undefined) {
    gap('cluster', 'EKS does not say which version the cluster runs');
    return [];
  }
  const { waves = [] } = config;
  const inWaves = (parts.pools.length > 0 ? parts.pools.flat() : [subject]).map(({ location, tags }) =>
    waveOf(waves, { ...location, tags }),
  );
  const head = { account, region, cluster, wave: waves.find((wave) => inWaves.includes(wave))?.name, from };
  const distance = minorsBetween(from, to);
  if (distance < 0) return [{ ...head, status: 'past', stages: [], notes: [] }];

  const { calendar } = subject.region;
  if (distance > 0 && calendar?.ok === false)
    gaps.push({ account, region, reason: `${calendar.reason}, so it is not known whether EKS offers ${to}` });
  const offered = calendar?.ok ? offeredIn(calendar.value, now) : undefined;
  if (distance > 0 && offered && !offered.includes(to)) {
    const notes = [
      `EKS does not offer Kubernetes ${to} in ${region}. It offers ${offered[0] ?? ''} to ${offered.at(-1) ?? ''}.`,
    ];
    return [{ ...head, status: 'not-offered', stages: [], notes }];
  }
  const stages = stagesOf(from, parts, { subject, goal: to, fixStyle: config.fixStyle, gap });
  const { insights, fargateProfiles } = subject.cluster;
  const notes = [
    distance > 0 &&
      insights?.items.length === 0 &&
      !insights.failure &&
      'EKS reports no upgrade insight to clear today.',
    distance > 0 &&
      hasNoFargate(fargateProfiles?.failure) &&
      'Fargate profiles could not be listed. Restart any Fargate pods before and after each minor.',
  ].filter((note) => typeof note === 'string');
  const status = distance > 0 ? 'upgrade' : stages.length > 0 ? 'catch-up' : 'there';
  return [{ ...head, status, stages, notes }];
}

/** `unread` is what hides whole accounts. */
export function planUpgrade(fleets: readonly Fleet[], unread: readonly Unchecked[], request: UpgradeRequest): Upgrade {
  const { to, now, accounts, config } = request;
  const gaps = [...unread, ...fleets.flatMap(unreadOf)];
  const clusters = fleets.flatMap((fleet) => {
    const wholePools = partsByPool(poolsOf(fleet)).values();
    const pools = groupBy(wholePools, ([{ location }]) => clusterId(location));
    const addons = groupBy(addonsOf(fleet), ({ location }) => clusterId(location));
    return clustersOf(fleet).flatMap((subject) => {
      const id = clusterId(subject.location);
      return pathOf(subject, { pools: pools.get(id) ?? [], addons: addons.get(id) ?? [] }, request, gaps);
    });
  });
  const calendars = fleets.flatMap(({ regions }) => regions).flatMap(({ calendar }) => valueOf(calendar) ?? []);
  const refused = clusters.find(({ status }) => status === 'not-offered');
  if (refused && !offeredIn(calendars, now).includes(to))
    throw new UserError(`--to is "${to}". ${refused.notes.join(' ')}`);

  const { waves = [] } = config;
  const rank = ({ wave }: ClusterUpgrade): number =>
    wave === undefined ? waves.length : waves.findIndex(({ name }) => name === wave);
  return {
    ...{ schemaVersion: 1, createdAt: now.toISOString(), to, accounts },
    clusters: clusters.sort((a, b) => rank(a) - rank(b) || byPlace(a, b)),
    unchecked: uniqueBy(
      gaps.map((gap) => ({ ...gap, tags: undefined })),
      (gap) => JSON.stringify(gap),
    ),
  };
}
