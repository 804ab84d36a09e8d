import { readAccountId } from '../aws/account';
import { openSession, type Session } from '../aws/session';
import { groupBy } from '../model/collections';
import type { ImageLine, Releases } from '../model/fleet';
import { failure, ok, valueOf, type Read } from '../model/read';
import { nextMinor } from '../model/versions';
import { identifyImage } from '../scan/ami/types';
import { readAddonVersions } from '../scan/fleet/addons';
import { readRegionReleases } from '../scan/fleet/lines';
import type { AwsFacts, AwsQuestion, RegionFacts } from './facts';

function withNextMinors(lines: readonly Partial<ImageLine>[]): Partial<ImageLine>[] {
  return lines.map(({ amiType, kubernetesVersion }) => ({
    amiType,
    kubernetesVersion: nextMinor(kubernetesVersion ?? ''),
  }));
}

async function readReleases(
  session: Session,
  region: string,
  questions: readonly AwsQuestion[],
  minor: boolean,
): Promise<Releases> {
  const running = questions.flatMap(({ runs }) => runs ?? []);
  const releases = await readRegionReleases(session, region, running);
  if (!minor) return releases;
  const ofImages = [...releases.images.values()].flatMap(
    (image) => identifyImage(valueOf(image)?.name ?? '')?.line ?? [],
  );
  const next = await readRegionReleases(session, region, withNextMinors([...running, ...ofImages]));
  return { ...releases, lines: new Map([...next.lines, ...releases.lines]) };
}

/** Never throws: without credentials, each region's facts are the reason why. */
export async function readAws(questions: readonly AwsQuestion[], minor: boolean): Promise<AwsFacts> {
  const session = openSession();
  try {
    // One call finds out whether there are credentials, where each stage of each region would search for them again.
    const identity = await readAccountId(session, questions[0]?.region ?? '');
    const regions = await Promise.all(
      [...groupBy(questions, ({ region }) => region)].map(
        async ([region, own]): Promise<[string, Read<RegionFacts>]> => {
          if (!identity.ok && identity.kind !== 'denied' && identity.kind !== 'other') {
            return [
              region,
              identity.kind === 'rejected' ? failure('rejected', 'the AWS credentials are not valid') : identity,
            ];
          }
          const [releases, addonVersions] = await Promise.all([
            readReleases(session, region, own, minor),
            readAddonVersions(
              session.inRegion(region),
              own.flatMap(({ addon }) => addon ?? []),
            ),
          ]);
          return [region, ok({ releases, addonVersions })];
        },
      ),
    );
    return { account: valueOf(identity), regions: new Map(regions) };
  } finally {
    session.close();
  }
}
