import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** One image of one release. */
export interface AmiRelease {
  /** The day of publication, as YYYY-MM-DD. The image is created at midnight UTC. */
  date: string;
  amiType: string;
  kubernetesVersion: string;
  releaseVersion: string;
}

function rows(file: string) {
  const lines = readFileSync(join(__dirname, '../../data', file), 'utf8')
    .trim()
    .split(/\r?\n/);
  return lines.slice(1).map((line) => line.split(','));
}

/** The real Amazon Linux history, oldest first. */
export const RELEASES: AmiRelease[] = rows('eks-ami-releases.csv').flatMap(
  ([date, kubernetesVersion, releaseVersion, types]) =>
    types.split(' ').map((amiType) => ({ date, amiType, kubernetesVersion, releaseVersion })),
);

export const CALENDAR = rows('eks-calendar.csv').map(([version, released, endOfStandard, endOfExtended]) => ({
  version,
  released,
  endOfStandard,
  endOfExtended,
}));

export function releasesOf(amiType: string, kubernetesVersion: string) {
  return RELEASES.filter((release) => release.amiType === amiType && release.kubernetesVersion === kubernetesVersion);
}

export function imageIdOf(region: string, name: string) {
  return `ami-0${createHash('sha1').update(`${region}/${name}`).digest('hex').slice(0, 16)}`;
}

const AL2: Record<string, [string, string]> = {
  AL2_x86_64: ['amazon-linux-2', 'amazon-eks-node'],
  AL2_x86_64_GPU: ['amazon-linux-2-gpu', 'amazon-eks-gpu-node'],
  AL2_ARM_64: ['amazon-linux-2-arm64', 'amazon-eks-arm64-node'],
};

/** How AWS publishes a release. Worked out apart from lib/scan/ami, so that a slip in either fails a test. */
function workOut({ amiType, kubernetesVersion: k, releaseVersion }: AmiRelease, region: string) {
  const arch = amiType.includes('ARM_64') ? 'arm64' : 'x86_64';
  const words = amiType.split('_');
  const suffix = releaseVersion.slice(releaseVersion.indexOf('-') + 1);
  const publication = (owner: string, name: string, path: string, versionKey?: string) => {
    const id = imageIdOf(region, name);
    const parameters = { [`${path}/image_id`]: id };
    if (versionKey) parameters[`${path}/${versionKey}`] = releaseVersion;
    if (versionKey !== 'image_version') {
      const json = { schema_version: '2', image_id: id, image_name: name, release_version: releaseVersion };
      parameters[path] = JSON.stringify(json);
    }
    return { id, owner, name, parameters };
  };

  if (words[0] === 'WINDOWS') {
    const line = `Windows_Server-${words[2]}-English-${words[1] === 'CORE' ? 'Core' : 'Full'}-EKS_Optimized-${k}`;
    return publication('801119661308', `${line}-${suffix}`, `/aws/service/ami-windows-latest/${line}`);
  }
  if (words[0] === 'BOTTLEROCKET') {
    const flavours = words.filter((word) => word === 'NVIDIA' || word === 'FIPS');
    const variant = ['aws-k8s', k, ...flavours].join('-').toLowerCase();
    const name = `bottlerocket-${variant}-${arch.replace('arm64', 'aarch64')}-v${releaseVersion}`;
    return publication('092701018921', name, `/aws/service/bottlerocket/${variant}/${arch}/latest`, 'image_version');
  }
  const variant = words.at(-1)!.toLowerCase();
  const [part, stem] = AL2[amiType] ?? [
    `amazon-linux-2023/${arch}/${variant}`,
    `amazon-eks-node-al2023-${arch}-${variant}`,
  ];
  const path = `/aws/service/eks/optimized-ami/${k}/${part}/recommended`;
  return publication('602401143452', `${stem}-${k}-v${suffix}`, path, 'release_version');
}

const publications = new Map<string, ReturnType<typeof workOut>>();

/** Remembered, since every test publishes thousands. */
export function publicationOf(release: AmiRelease, region: string) {
  const key = `${region} ${release.amiType} ${release.kubernetesVersion} ${release.releaseVersion}`;
  if (!publications.has(key)) publications.set(key, workOut(release, region));
  return publications.get(key)!;
}
