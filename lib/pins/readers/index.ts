/** The formats in which pins are found. Judging and bumping know none of them. */
import { fileType, type FileType } from '../file-types';
import type { Files } from '../files';
import { Found } from '../found';
import { findInCloudFormation } from './cloudformation';
import { findInManifests, Manifests } from './manifests';

/** What the readers of one run share. */
export interface Reading {
  readonly files: Files;
  readonly found: Found;
  /** Terraform can hold manifests too. */
  readonly manifests: Manifests;
  /** The files that the user named one by one. */
  readonly named: readonly string[];
  /** The files that Terraform has filled in as templates, which mean nothing as they stand. */
  readonly rendered: Set<string>;
}

interface Reader {
  readonly types: readonly FileType[];
  /** Gets all the files of its types at once, since one may feed another. It is not called for none. */
  readonly read: (paths: readonly string[], reading: Reading) => void | Promise<void>;
}

const READERS: readonly Reader[] = [
  {
    types: ['config', 'variables', 'terragrunt'],
    // Loaded only when needed, since it brings a parser of its own.
    read: async (...all) => (await import('./terraform')).findInTerraform(...all),
  },
  { types: ['manifest'], read: findInManifests },
  { types: ['manifest', 'other'], read: findInCloudFormation },
];

export async function readPins(files: Files, paths: readonly string[], named: readonly string[]): Promise<Found> {
  const found = new Found();
  const reading = { files, found, manifests: new Manifests(found), named, rendered: new Set<string>() };
  for (const { types, read } of READERS) {
    const own = paths.filter((path) => {
      const type = fileType(path);
      return type && types.includes(type) && !files.chartTemplates.has(path) && !reading.rendered.has(path);
    });
    if (own.length > 0) await read(own, reading);
  }
  reading.manifests.finish();
  return found;
}
