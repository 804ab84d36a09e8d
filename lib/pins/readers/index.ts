/** The formats in which pins are found. Judging and bumping know none of them. */
import { fileType, type Files, type FileType } from '../files';
import { Found } from '../found';
import { findInManifests, Manifests } from './manifests';

/** What the readers of one run share. */
export interface Reading {
  readonly files: Files;
  readonly found: Found;
  /** Terraform can hold manifests too. */
  readonly manifests: Manifests;
  /** The files that the user named one by one. */
  readonly named: readonly string[];
}

interface Reader {
  readonly types: readonly FileType[];
  /** Gets all the files of its types at once, since one may feed another. It is not called for none. */
  readonly read: (paths: readonly string[], reading: Reading) => void | Promise<void>;
}

const READERS: readonly Reader[] = [
  { types: ['manifest'], read: findInManifests },
  // Loaded only when needed, since it brings a parser of its own.
  { types: ['config', 'variables'], read: async (...all) => (await import('./terraform')).findInTerraform(...all) },
];

export async function readPins(files: Files, paths: readonly string[], named: readonly string[]): Promise<Found> {
  const found = new Found();
  const manifests = new Manifests(found);
  for (const { types, read } of READERS) {
    const own = paths.filter((path) => types.some((type) => type === fileType(path)));
    if (own.length > 0) await read(own, { files, found, manifests, named });
  }
  manifests.finish();
  return found;
}
