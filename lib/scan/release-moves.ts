/** The fixes that move a pool to another release of its line, and change nothing else. */
import type { FixAction } from '../model/fix';
import type { Release } from '../model/fleet';
import type { ReleaseComparison } from './image-status';
import type { Pool } from './pools';
import type { AwsImage } from './running-image';

export function replaceNodes({ onImage, group }: Pool): FixAction {
  return {
    action: 'replace-nodes',
    instances: onImage.map(({ id }) => id),
    warm: onImage.every(({ stopped }) => stopped),
    updating: group.status === 'UPDATING',
  };
}

/** Whether the pool's launch template sets an image, by its id or by the SSM parameter that holds it. */
export function launchesAlready({ templateImage, launch }: Pool, id: string | undefined, parameter: string): boolean {
  // The parameter may be given by its ARN.
  return (id !== undefined && templateImage === id) || launch?.resolves?.endsWith(parameter) === true;
}

function setAlias({ kind }: Pool, { line }: AwsImage, label: string): FixAction | undefined {
  const { alias } = line.family;
  // An alias cannot pin Windows, and would swap a FIPS image for a plain one.
  if (kind !== 'karpenter' || !alias || line.amiType.endsWith('_FIPS')) return undefined;
  return { action: 'set-alias', to: `${alias}@v${label}` };
}

export function moveToRecommended(
  pool: Pool,
  runs: AwsImage,
  { target, recommended: to }: ReleaseComparison,
): FixAction {
  const { imageParameter, kubernetesVersion } = runs.line;
  if (runs.base) return { action: 'rebuild-image', base: { id: to, imageParameter } };
  if (launchesAlready(pool, to, imageParameter)) return replaceNodes(pool);
  return (
    setAlias(pool, runs, target.label) ??
    (runs.image ? { action: 'set-image', to, imageParameter } : { action: 'update-release', to, kubernetesVersion })
  );
}

/** To a release before the recommended one. Its `releaseVersion` is only its label where no more is known. */
export function moveToOlder(
  pool: Pool,
  runs: AwsImage,
  to: Pick<Release, 'label' | 'releaseVersion'> & { readonly imageId?: string },
): FixAction {
  const { label, releaseVersion, imageId } = to;
  const advice: FixAction = {
    action: 'move-to-release',
    to: releaseVersion,
    ownImage: runs.base !== undefined,
    imageId,
  };
  if (runs.base) return advice;
  if (imageId !== undefined && pool.templateImage === imageId) return replaceNodes(pool);
  if (runs.image) {
    const { imageParameter } = runs.line;
    // A template that follows an SSM parameter would be told to follow the recommended release.
    const canSet = imageId !== undefined && pool.launch?.resolves === undefined;
    return setAlias(pool, runs, label) ?? (canSet ? { action: 'set-image', to: imageId, imageParameter } : advice);
  }
  // EKS takes a release only with its patch version or its hash.
  if (!/^\d+\.\d+\.\d+-/.test(releaseVersion)) return advice;
  return { action: 'update-release', to: releaseVersion, kubernetesVersion: runs.line.kubernetesVersion };
}
