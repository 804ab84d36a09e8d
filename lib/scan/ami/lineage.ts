import type { Image, Releases } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { identifyImage } from './types';
import { ubuntuLineOf } from './ubuntu';

/** The source to look up next. A public EKS image ends the search, though it has a source too. */
export function sourceOf(image: Image): Image['source'] {
  return (image.byAmazon && identifyImage(image.name)) || ubuntuLineOf(image) ? undefined : image.source;
}

/** An image, then the one that it was built from, and so on as far as they are known. */
export function lineageOf(image: Image, images: Releases['images']): Image[] {
  const lineage = new Set<Image>();
  for (let next: Image | undefined = image; next && !lineage.has(next);) {
    lineage.add(next);
    next = valueOf(images.get(sourceOf(next)?.id ?? ''));
  }
  return [...lineage];
}
