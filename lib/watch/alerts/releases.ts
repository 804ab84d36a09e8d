import { DEFAULT_ROUTE } from '../../config/config';
import type { ReleaseAlert } from '../../model/alert';
import { groupBy, unique } from '../../model/collections';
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

const imageKey = ({ region, amiType, kubernetesVersion }: RecommendedRelease): string =>
  `${region}/${amiType}/${kubernetesVersion}`;
const releaseKey = ({ family, release }: RecommendedRelease): string => `${family}/${release}`;
const isNewer = (a: string, b: string): boolean => a.localeCompare(b, 'en', { numeric: true }) > 0;

function announce(images: readonly [RecommendedRelease, ...RecommendedRelease[]], context: AlertContext): ReleaseAlert {
  const [{ family, release, notesUrl }] = images;
  return {
    ...envelope(context, DEFAULT_ROUTE, ['release', family, release]),
    source: 'ami-release',
    kind: 'release',
    severity: 'info',
    title: `New EKS node image: ${family} ${release}`,
    family,
    release,
    notesUrl,
    images: images.slice(0, MOST_IMAGES_LISTED).map(({ region, amiType, kubernetesVersion, releaseVersion }) => ({
      region,
      amiType,
      kubernetesVersion,
      releaseVersion,
    })),
  };
}

/** Announces a family's release when a watched image first moves up to it. An image's first look is never news. */
export function decideReleases(
  before: ReleaseState | undefined,
  releases: readonly RecommendedRelease[],
  context: AlertContext,
): Decision<ReleaseState> {
  const { newest = {}, known = [] } = before ?? {};
  const movedUp = (image: RecommendedRelease): boolean =>
    isNewer(image.release, newest[imageKey(image)] ?? image.release);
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
    alerts: news.map((images) => announce(images, context)),
  };
}
