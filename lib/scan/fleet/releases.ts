import { GetParametersCommand, SSMClient } from '@aws-sdk/client-ssm';
import { batches } from '../../aws/paging';
import { openSession, type RegionApi } from '../../aws/session';
import { groupBy } from '../../model/collections';
import type { Release } from '../../model/fleet';
import { failure, ok, type Read } from '../../model/read';
import type { RecommendedRelease, WatchedImage } from '../../model/scan';
import { lineOf, releaseInParameter, type AmiLine } from '../ami/types';

const NAMES_A_CALL = 10;

/** The value of a parameter that was asked for. */
export type Parameters = (name: string) => Read<string>;

function lacking(name: string): Read<string> {
  return failure('absent', `SSM has no parameter ${name}`);
}

async function askFor(api: RegionApi, names: readonly string[]): Promise<Map<string, Read<string>>> {
  const values = new Map(names.map((name) => [name, lacking(name)]));
  await Promise.all(
    batches(names, NAMES_A_CALL).map(async (Names) => {
      const read = await api.call('ssm:GetParameters', (options) =>
        api.client(SSMClient).send(new GetParametersCommand({ Names }), options),
      );
      if (read.ok) for (const { Name = '', Value = '' } of read.value.Parameters ?? []) values.set(Name, ok(Value));
      else for (const name of Names) values.set(name, read);
    }),
  );
  return values;
}

/** For public parameters only. */
export async function readParameters(api: RegionApi, names: readonly string[]): Promise<Parameters> {
  const values = await api.shared('parameters', {
    keys: names,
    read: (some) => askFor(api, some),
    // Without a code, the call was answered, and SSM has no such parameter for anyone.
    isPublic: (value) => value.ok || (value.kind === 'absent' && value.code === undefined),
  });
  return (name) => values.get(name) ?? lacking(name);
}

export function recommendedRelease(line: AmiLine, parameters: Parameters): Read<Release> {
  const value = parameters(line.releaseParameter);
  if (!value.ok) return value;
  const release = releaseInParameter(line, value.value);
  return release ? ok(release) : failure('absent', `SSM parameter ${line.releaseParameter} names no release`);
}

interface ReleasesRead {
  releases: RecommendedRelease[];
  failures: { region: string; reason: string }[];
}

async function readRegion(api: RegionApi, images: readonly WatchedImage[]): Promise<ReleasesRead> {
  const { region } = api;
  const lines = images.flatMap((image) => lineOf(image) ?? []);
  const names = lines.map((line) => line.releaseParameter);
  const parameters = await readParameters(api, names);
  const releases: RecommendedRelease[] = [];
  const reasons = new Set<string>();
  for (const line of lines) {
    const read = recommendedRelease(line, parameters);
    const { amiType, kubernetesVersion, family } = line;
    if (read.ok) {
      const { label: release, releaseVersion } = read.value;
      const notesUrl = family.notesUrl(read.value);
      releases.push({ region, amiType, kubernetesVersion, family: family.name, release, releaseVersion, notesUrl });
    } else if (read.kind !== 'absent') reasons.add(read.reason);
  }
  return { releases, failures: [...reasons].map((reason) => ({ region, reason })) };
}

/** What SSM recommends for each line. A line that SSM lacks has nothing to announce, and is no failure. */
export async function readReleases(images: readonly WatchedImage[]): Promise<ReleasesRead> {
  const session = openSession();
  try {
    const regions = [...groupBy(images, ({ region }) => region)];
    const reads = await Promise.all(regions.map(([region, some]) => readRegion(session.inRegion(region), some)));
    return { releases: reads.flatMap((read) => read.releases), failures: reads.flatMap((read) => read.failures) };
  } finally {
    session.close();
  }
}
