/** AWS's node images, where a file chooses one by its name or by a pattern of names. */
import type { Nodegroup, Release } from '../model/fleet';
import { failure, ok, type Read } from '../model/read';
import { BOTTLEROCKET } from '../scan/ami/families';
import { AMI_TYPES, identifyImage, lineOf, type AmiLine } from '../scan/ami/types';
import type { Text, Value } from './value';

/** The start of such a name, as far as its Kubernetes version. */
export const IMAGE_NAME =
  /(?:amazon-eks-[\w*-]{0,60}?|bottlerocket-aws-k8s-|Windows_Server-[\w*-]{0,40}?EKS_Optimized-)(1\.[1-9]\d)(?!\d)/;

export function minorInImageName(name: string): string | undefined {
  const match = IMAGE_NAME.exec(name);
  return match?.index === 0 ? match[1] : undefined;
}

/** Whether a name is AWS's, and a pin. A pattern that is put together from the cluster's version follows that version. */
export function isPinnedName(name: Value | undefined): name is Text {
  return (
    name?.type === 'text' &&
    minorInImageName(name.text) !== undefined &&
    (name.start !== undefined || /v\d/.test(name.text))
  );
}

/** The first line of which a pattern matches every image. One that holds part of a release matches only some. */
function lineOfPattern(pattern: string): AmiLine | undefined {
  const parts = pattern.split(/\*+/);
  if (parts.at(-1) !== '' || parts.length > 5) return undefined;
  const regExp = new RegExp(`^${parts.map((part) => part.replace(/\W/g, '\\$&')).join('.*')}`);
  return AMI_TYPES.map((amiType) => lineOf({ amiType, kubernetesVersion: minorInImageName(pattern) })).find((line) =>
    line?.namePrefixes.some((prefix) => regExp.test(prefix)),
  );
}

/** A pattern that takes the newest release has none of its own, and pins only the Kubernetes version. */
export function runsNamed(name: string): Read<Pick<Nodegroup, 'amiType' | 'kubernetesVersion' | 'releaseVersion'>> {
  const image = identifyImage(name.replace(/(?<=v\d{8}|v\d+\.\d+\.\d+(?=-))-?\*$/, ''));
  const line = image?.line ?? lineOfPattern(name);
  if (!line)
    return failure('other', "the name is not one of AWS's, so only `patchwatch scan` can tell which image it finds");
  const { amiType, kubernetesVersion } = line;
  return ok({ amiType, kubernetesVersion, releaseVersion: image?.release.releaseVersion });
}

/** The name of a release on a line, written as another name is. */
export function nameLike(pinned: string, line: AmiLine, release: Release): string {
  const isOpen = pinned.endsWith('*');
  const suffix = line.family === BOTTLEROCKET && !isOpen ? release.releaseVersion : release.label;
  return `${line.namePrefixes[0] ?? ''}${suffix}${/-?\*$/.exec(pinned)?.[0] ?? ''}`;
}
