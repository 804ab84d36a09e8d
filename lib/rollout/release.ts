import type { Release } from '../model/fleet';
import { BOTTLEROCKET, WINDOWS } from '../scan/ami/families';
import type { AmiLine } from '../scan/ami/types';

/** A release of this line, if it is spelt as EKS takes it: of the line's minor, and with its patch version or hash. */
export function exactRelease({ family, kubernetesVersion }: AmiLine, releaseVersion: string): Release | undefined {
  const isWhole = family === WINDOWS || /^\d+\.\d+\.\d+-/.test(releaseVersion);
  const isOfMinor = family === BOTTLEROCKET || /^\d+\.\d+/.exec(releaseVersion)?.[0] === kubernetesVersion;
  return isWhole && isOfMinor ? family.parse(releaseVersion) : undefined;
}
