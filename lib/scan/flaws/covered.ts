import { osOf } from '../../cve/data';
import { failure, ok, valueOf, type Read } from '../../model/read';
import type { Pool } from '../pools';
import type { AwsImage } from '../running-image';

/** An image that the feeds of flaws can speak for, by itself or through its base. */
export interface CoveredImage extends AwsImage {
  /** Of the running release. */
  readonly label: string;
  /** The label of the recommended release, if that could be read. */
  readonly target?: string;
}

/** The `code` of the failure for an image that was read, and that no feed covers. */
export const NOT_COVERED = 'NotCovered';

export function coveredImageOf({ runs }: Pool): Read<CoveredImage> {
  if (!runs.ok) return runs;
  const image = runs.value;
  const outside = (reason: string): Read<never> => ({ ...failure('absent', reason), code: NOT_COVERED });
  if (image.builder === 'custom') return outside('its image cannot be traced to an image of AWS');
  if (image.builder === 'ubuntu') return outside('patchwatch reads no advisories for Ubuntu');
  if (!osOf(image.line)) return outside(`patchwatch reads no advisories for ${image.line.family.name}`);
  if (!image.release.ok) return image.release;
  return ok({ ...image, label: image.release.value.label, target: valueOf(image.recommended)?.release.label });
}
