/** Canonical's images for EKS, by the names and parameters in its guide "Find Ubuntu images on AWS". */
import type { Image } from '../../model/fleet';

/** In the standard partition, GovCloud and China. */
const CANONICAL = ['099720109477', '513442679011', '837727238323'];
const NAME = /^ubuntu-(eks|eks-pro)\/k8s_(\d+\.\d+)\/images\/hvm-ssd[\w-]*\/ubuntu-\w+-(\d+\.\d+)-(\w+)-server/;
const FIRST_ON_GP3 = 23.1;

export interface UbuntuLine {
  readonly product: string;
  readonly kubernetesVersion: string;
  /** Ubuntu's own, such as `24.04`. */
  readonly version: string;
  readonly architecture: string;
}

export function ubuntuLineOf({ name, owner }: Image): UbuntuLine | undefined {
  const [, product, kubernetesVersion, version, architecture] = NAME.exec(name) ?? [];
  if (!product || !kubernetesVersion || !version || !architecture || !CANONICAL.includes(owner)) return undefined;
  return { product, kubernetesVersion, version, architecture };
}

/** The SSM parameter that holds the id of the line's current image. */
export function ubuntuParameter({ product, version, kubernetesVersion, architecture }: UbuntuLine): string {
  const volume = Number(version) >= FIRST_ON_GP3 ? 'ebs-gp3' : 'ebs-gp2';
  return `/aws/service/canonical/ubuntu/${product}/${version}/${kubernetesVersion}/stable/current/${architecture}/hvm/${volume}/ami-id`;
}
