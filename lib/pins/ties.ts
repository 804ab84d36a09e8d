/** Finds the cluster of an image, a pool or an add-on that is declared apart from it. */
import { groupBy, remembered, unique, uniqueBy } from '../model/collections';
import { stagesOf } from './environments';
import { fileType, isExample } from './file-types';
import { literalId, placeOf, type Found, type Site, type Use } from './found';
import { minorInImageName } from './image-names';
import { folderOf, nearest } from './nearness';
import { minorOf } from './versions';

interface Candidates {
  readonly clusters: readonly Use[];
  /** More than nearness speaks for them. */
  readonly isSure: boolean;
}

/** A root module stands for all its var files. */
function homeOf({ route, literal }: Use): string {
  return route && fileType(literal.at.file) !== 'manifest'
    ? `${route.paths.at(-1) ?? '.'}/*`.replace(/^\.\//, '')
    : literal.at.file;
}

function candidatesOf(
  site: Site,
  file: string,
  all: readonly Use[],
  byName: ReadonlyMap<string | undefined, readonly Use[]>,
): Candidates {
  const name = site.cluster ?? site.discovers;
  const inRegion = (clusters: readonly Use[]): Use[] =>
    clusters.filter(({ region }) => !region || !site.region || region === site.region);
  const named = name === undefined ? [] : inRegion(byName.get(name) ?? []);
  const pool = named.length > 0 ? named : inRegion(site.cluster === undefined ? all : (byName.get(undefined) ?? []));
  const kindred = pool.filter(({ literal }) => isExample(literal.at.file) === isExample(file));

  const sameRoute = kindred.filter(({ route }) => site.route?.paths.every((path) => route?.paths.includes(path)));
  const sameFile = fileType(file) === 'config' ? [] : kindred.filter(({ literal }) => literal.at.file === file);
  const sure = [sameRoute, sameFile].find(({ length }) => length > 0);
  if (sure) return { clusters: sure, isSure: true };

  const ranks = stagesOf(site, file).map(({ rank }) => rank);
  const ranksOf = (cluster: Use): number[] => stagesOf(cluster, cluster.literal.at.file).map(({ rank }) => rank);
  const staged =
    ranks.length === 0 ? kindred : kindred.filter((cluster) => ranksOf(cluster).some((rank) => ranks.includes(rank)));
  const clusters = nearest(
    staged.length > 0 ? staged : kindred.filter((cluster) => ranksOf(cluster).length === 0),
    homeOf,
    file,
  );
  return {
    clusters,
    isSure: named.length > 0 || clusters.every((cluster) => folderOf(homeOf(cluster)) === folderOf(file)),
  };
}

/** The Kubernetes version that a pin names itself. */
function ownMinorOf({ kind, literal: { text } }: Use): string | undefined {
  if (kind === 'ami-name') return minorInImageName(text);
  return kind === 'eks-version' || /^[\d.]+-\d{8}$/.test(text) ? minorOf(text) : undefined;
}

/**
 * Gives such uses the version that they follow. A guess is enough to hold a cluster back, and to judge a pin, but a pin
 * that would break another cluster is edited only where more than nearness ties it.
 */
export function tieToClusters(found: Found): void {
  const all = found.uses.filter(({ kind, resource }) => kind === 'eks-version' && resource === 'cluster');
  const byName = groupBy(all, ({ cluster }) => cluster);
  const isAlone = unique(all.map(({ literal }) => literalId(literal))).length === 1;
  const known = new Map<string, Candidates>();
  const candidates = (site: Site, file: string): Candidates =>
    remembered(
      known,
      JSON.stringify([file, site.cluster, site.discovers, site.region, site.route, stagesOf(site, file)]),
      () => {
        const { clusters, isSure } = candidatesOf(site, file, all, byName);
        return { isSure, clusters: uniqueBy(clusters, ({ literal }) => literalId(literal)) };
      },
    );

  found.uses = found.uses.flatMap((use): Use[] => {
    if (use.follows || use.resource === 'cluster' || !/^(eks|ami)-/.test(use.kind)) return [use];
    const { clusters: near, isSure } = candidates(use, use.literal.at.file);
    const [only] = near;
    if (only && near.length === 1 && use.cluster !== undefined && only.cluster === use.cluster)
      return [{ ...use, follows: only.literal }];

    const minor = ownMinorOf(use);
    const alike = near.filter(({ literal }) => minor === undefined || literal.text === minor);
    // An image that lags its cluster must not be left a second minor behind.
    const clusters = alike.length === 0 && use.kind === 'ami-name' ? near : alike;
    const agree = unique(clusters.map(({ literal }) => literal.text)).length === 1;
    const isSafe =
      use.literal.unproved !== undefined ||
      (isSure && clusters.length === 1) ||
      (isAlone && use.kind.startsWith('ami-'));
    if (clusters.length > 0 && (use.alias ?? (agree && isSafe)))
      return clusters.map(({ literal }) => ({ ...use, follows: literal, isGuess: !isSure && !isAlone }));
    const reason = `${placeOf(use.literal.at)} may belong to it, and nothing shows that it does: change them together by hand`;
    for (const { literal } of use.ineffective ? [] : clusters) found.blockers.push({ literal, reason });
    return [use];
  });

  for (const { site, at, tied, reason, literal } of found.gaps) {
    const versions = tied?.follows
      ? [tied.follows]
      : tied
        ? candidates(site, at.file).clusters.map((cluster) => cluster.literal)
        : [];
    for (const version of versions)
      found.blockers.push({
        literal: version,
        reason: literal ? `it may be tied to ${placeOf(at)}, which is unchecked` : reason,
      });
  }
}
