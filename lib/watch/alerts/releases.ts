import type { Config } from '../../config/config';
import { routesFor } from '../../config/match';
import type { ReleaseAlert } from '../../model/alert';
import { groupBy, unique, uniqueBy } from '../../model/collections';
import type { FixCount } from '../../model/flaw';
import type { RecommendedRelease } from '../../model/scan';
import { envelope, type Decision, type AlertContext } from './decision';

/** Years of releases in every family. */
const REMEMBERED_RELEASES = 500;
const MOST_IMAGES_LISTED = 200;

export interface ReleaseState {
  /** The newest release seen for each `region/amiType/kubernetesVersion`. */
  readonly newest: Readonly<Record<string, string>>;
  /** Each `family/release` that was announced, or was already out when patchwatch first looked. */
  readonly known: readonly string[];
}

/** An image line's step from one release to the next, by their labels. */
export interface Move extends Pick<RecommendedRelease, 'amiType' | 'kubernetesVersion'> {
  readonly from: string;
  readonly to: string;
}

export interface ReleaseContext extends AlertContext {
  /** By `moveKey`. */
  readonly fixes?: ReadonlyMap<string, FixCount | undefined>;
}

export const moveKey = ({ amiType, kubernetesVersion, from, to }: Move): string =>
  [amiType, kubernetesVersion, from, to].join('/');
const imageKey = ({ region, amiType, kubernetesVersion }: RecommendedRelease): string =>
  `${region}/${amiType}/${kubernetesVersion}`;
const releaseKey = ({ family, release }: RecommendedRelease): string => `${family}/${release}`;
const isNewer = (a: string, b: string): boolean => a.localeCompare(b, 'en', { numeric: true }) > 0;

function moveOf(image: RecommendedRelease, newest: ReleaseState['newest']): Move | undefined {
  const { amiType, kubernetesVersion, release: to } = image;
  const from = newest[imageKey(image)] ?? to;
  return isNewer(to, from) ? { amiType, kubernetesVersion, from, to } : undefined;
}

/** The routes that match everything, since a release is about no resource. It pages nobody. */
function releaseRoutes(config: Config): string[] {
  const takers = routesFor(config, {});
  return config.routes
    .filter(({ name, type }) => takers.includes(name) && type !== 'pagerduty')
    .map(({ name }) => name);
}

function announce(
  route: string,
  images: readonly [RecommendedRelease, ...RecommendedRelease[]],
  newest: ReleaseState['newest'],
  context: ReleaseContext,
): ReleaseAlert {
  const [{ family, release, notesUrl }] = images;
  return {
    ...envelope(context, route, ['release', family, release]),
    source: 'ami-release',
    kind: 'release',
    severity: 'info',
    title: `New EKS node image: ${family} v${release}`,
    family,
    release,
    notesUrl,
    images: images.slice(0, MOST_IMAGES_LISTED).map((image) => {
      const { region, amiType, kubernetesVersion, releaseVersion } = image;
      const move = moveOf(image, newest);
      return { region, amiType, kubernetesVersion, releaseVersion, fixes: move && context.fixes?.get(moveKey(move)) };
    }),
  };
}

/**
 * Announces a family's release when a watched image first moves up to it. An image's first look is never news. `moves`
 * are the steps that the alerts are about.
 */
export function decideReleases(
  before: ReleaseState | undefined,
  releases: readonly RecommendedRelease[],
  context: ReleaseContext,
): Decision<ReleaseState> & { readonly moves: readonly Move[] } {
  const { newest = {}, known = [] } = before ?? {};
  const movedUp = (image: RecommendedRelease): boolean => moveOf(image, newest) !== undefined;
  const isNewFamily = ({ family }: RecommendedRelease): boolean => !known.some((key) => key.startsWith(`${family}/`));

  const unknown = [...groupBy(releases, releaseKey)]
    .filter(([key]) => !known.includes(key))
    .map(([, images]) => images);
  const news = unknown.filter((images) => images.some(movedUp));
  const baseline = unknown.filter(([image]) => isNewFamily(image));
  const raised = releases.filter((image) => newest[imageKey(image)] === undefined || movedUp(image));
  return {
    state: {
      newest: { ...newest, ...Object.fromEntries(raised.map((image) => [imageKey(image), image.release])) },
      known: unique([...known, ...[...baseline, ...news].map(([image]) => releaseKey(image))]).slice(
        -REMEMBERED_RELEASES,
      ),
    },
    alerts: news.flatMap((images) =>
      releaseRoutes(context.config).map((route) => announce(route, images, newest, context)),
    ),
    moves: uniqueBy(
      news.flat().flatMap((image) => moveOf(image, newest) ?? []),
      moveKey,
    ),
  };
}
