import type { ImageLine, Release } from '../../model/fleet';
import { AL2, AL2023, BOTTLEROCKET, WINDOWS, type Family } from './families';

/** Where AWS publishes one AMI type. `K` stands for the node group's Kubernetes version. */
interface AmiTypeInfo {
  readonly family: Family;
  readonly releaseParameter: string;
  readonly imageParameter: string;
  /** What its images' names start with. The release follows. */
  readonly namePrefixes: readonly string[];
  /** The AMI type to move to, once this one is no longer built. */
  readonly successor?: string;
}

function amazonLinux(family: Family, part: string, names: readonly string[]): AmiTypeInfo {
  const path = `/aws/service/eks/optimized-ami/{K}/${part}/recommended`;
  return {
    family,
    releaseParameter: `${path}/release_version`,
    imageParameter: `${path}/image_id`,
    namePrefixes: names.map((name) => `amazon-eks-${name}-{K}-v`),
  };
}

function al2(part: string, name: string, successor: string): AmiTypeInfo {
  return { ...amazonLinux(AL2, part, [name]), successor };
}

function al2023(arch: string, variant: string): AmiTypeInfo {
  // Some NVIDIA images carry their driver's version in the name.
  const variants = variant === 'nvidia' ? [variant, 'nvidia-560'] : [variant];
  const names = variants.map((name) => `node-al2023-${arch}-${name}`);
  return amazonLinux(AL2023, `amazon-linux-2023/${arch}/${variant}`, names);
}

function bottlerocket(arch: 'x86_64' | 'arm64', flavour = ''): AmiTypeInfo {
  const path = `/aws/service/bottlerocket/aws-k8s-{K}${flavour}/${arch}/latest`;
  return {
    family: BOTTLEROCKET,
    releaseParameter: `${path}/image_version`,
    imageParameter: `${path}/image_id`,
    namePrefixes: [`bottlerocket-aws-k8s-{K}${flavour}-${arch === 'arm64' ? 'aarch64' : arch}-v`],
  };
}

function windows(year: number, edition: 'Core' | 'Full'): AmiTypeInfo {
  const name = `Windows_Server-${year}-English-${edition}-EKS_Optimized-{K}`;
  const path = `/aws/service/ami-windows-latest/${name}`;
  return { family: WINDOWS, releaseParameter: path, imageParameter: `${path}/image_id`, namePrefixes: [`${name}-`] };
}

/** The AMI type of a group whose launch template sets the image. SSM recommends nothing for it. */
export const CUSTOM = 'CUSTOM';

const AMI_TYPE_INFO = new Map<string, AmiTypeInfo>(
  Object.entries({
    AL2_x86_64: al2('amazon-linux-2', 'node', 'AL2023_x86_64_STANDARD'),
    AL2_x86_64_GPU: al2('amazon-linux-2-gpu', 'gpu-node', 'AL2023_x86_64_NVIDIA or AL2023_x86_64_NEURON'),
    AL2_ARM_64: al2('amazon-linux-2-arm64', 'arm64-node', 'AL2023_ARM_64_STANDARD'),
    AL2023_x86_64_STANDARD: al2023('x86_64', 'standard'),
    AL2023_x86_64_NVIDIA: al2023('x86_64', 'nvidia'),
    AL2023_x86_64_NEURON: al2023('x86_64', 'neuron'),
    AL2023_ARM_64_STANDARD: al2023('arm64', 'standard'),
    AL2023_ARM_64_NVIDIA: al2023('arm64', 'nvidia'),
    BOTTLEROCKET_x86_64: bottlerocket('x86_64'),
    BOTTLEROCKET_ARM_64: bottlerocket('arm64'),
    BOTTLEROCKET_x86_64_FIPS: bottlerocket('x86_64', '-fips'),
    BOTTLEROCKET_ARM_64_FIPS: bottlerocket('arm64', '-fips'),
    BOTTLEROCKET_x86_64_NVIDIA: bottlerocket('x86_64', '-nvidia'),
    BOTTLEROCKET_ARM_64_NVIDIA: bottlerocket('arm64', '-nvidia'),
    BOTTLEROCKET_x86_64_NVIDIA_FIPS: bottlerocket('x86_64', '-nvidia-fips'),
    BOTTLEROCKET_ARM_64_NVIDIA_FIPS: bottlerocket('arm64', '-nvidia-fips'),
    WINDOWS_CORE_2019_x86_64: windows(2019, 'Core'),
    WINDOWS_FULL_2019_x86_64: windows(2019, 'Full'),
    WINDOWS_CORE_2022_x86_64: windows(2022, 'Core'),
    WINDOWS_FULL_2022_x86_64: windows(2022, 'Full'),
    WINDOWS_CORE_2025_x86_64: windows(2025, 'Core'),
    WINDOWS_FULL_2025_x86_64: windows(2025, 'Full'),
  }),
);

/** Every AMI type that AWS builds images for. */
export const AMI_TYPES: readonly string[] = [...AMI_TYPE_INFO.keys()];

/** An image line, and where AWS publishes it. */
export interface AmiLine extends ImageLine, AmiTypeInfo {}

/** Nothing for `CUSTOM`, or for an AMI type that is newer than this table. */
export function lineOf({ amiType, kubernetesVersion }: Partial<ImageLine>): AmiLine | undefined {
  if (amiType === undefined || kubernetesVersion === undefined) return undefined;
  const info = AMI_TYPE_INFO.get(amiType);
  const fill = (template: string): string => template.replace('{K}', () => kubernetesVersion);
  return (
    info && {
      ...info,
      amiType,
      kubernetesVersion,
      releaseParameter: fill(info.releaseParameter),
      imageParameter: fill(info.imageParameter),
      namePrefixes: info.namePrefixes.map(fill),
    }
  );
}

/** The release in an image's name, if the name is one of this line's. */
export function releaseInName(line: AmiLine, name: string): Release | undefined {
  const prefix = line.namePrefixes.find((start) => name.startsWith(start));
  return prefix === undefined ? undefined : line.family.parseSuffix(name.slice(prefix.length), line.kubernetesVersion);
}

/** What an image's name claims that it is. Anyone can use such a name, so check the owner too. */
export function identifyImage(name: string): { line: AmiLine; release: Release } | undefined {
  const kubernetesVersion = /-(\d+\.\d+)-/.exec(name)?.[1];
  for (const amiType of AMI_TYPES) {
    const line = lineOf({ amiType, kubernetesVersion });
    const release = line && releaseInName(line, name);
    if (release) return { line, release };
  }
  return undefined;
}

/** The release in the value of a line's `releaseParameter`, which for Windows is JSON. */
export function releaseInParameter(line: AmiLine, value: string): Release | undefined {
  if (!value.trimStart().startsWith('{')) return line.family.parse(value.trim());
  try {
    const { release_version: version, image_name: name } = JSON.parse(value) as Record<string, unknown>;
    return line.family.parse(String(version)) ?? releaseInName(line, String(name));
  } catch {
    return undefined;
  }
}

export function isImageId(text: string | undefined): text is `ami-${string}` {
  return text !== undefined && /^ami-[0-9a-f]+$/.test(text);
}

/** A release of this line, if it is spelt as EKS takes it: of the line's minor, and with its patch version or hash. */
export function exactRelease({ family, kubernetesVersion }: AmiLine, releaseVersion: string): Release | undefined {
  const isWhole = family === WINDOWS || /^\d+\.\d+\.\d+-/.test(releaseVersion);
  const isOfMinor = family === BOTTLEROCKET || /^\d+\.\d+/.exec(releaseVersion)?.[0] === kubernetesVersion;
  return isWhole && isOfMinor ? family.parse(releaseVersion) : undefined;
}
