import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FeedCache } from './cache';

/** Several times what a large fleet needs. */
const MOST_ENTRIES = 500;
/** An entry, or the draft that a killed run left. */
const OURS = /^[\da-f]{32}\.gz/;

async function dropOldest(folder: string): Promise<void> {
  const files = (await readdir(folder)).filter((name) => OURS.test(name)).map((name) => join(folder, name));
  if (files.length <= MOST_ENTRIES) return;
  const dated = await Promise.all(files.map(async (file) => ({ file, writtenAt: (await stat(file)).mtimeMs })));
  const oldest = dated.sort((a, b) => b.writtenAt - a.writtenAt).slice(MOST_ENTRIES);
  await Promise.all(oldest.map(({ file }) => rm(file, { force: true })));
}

/** Any number of runs may share the folder. */
export function folderCache(folder: string): FeedCache {
  let pruned: Promise<void> | undefined;
  return {
    read: (name) => readFile(join(folder, name)),
    async write(name, bytes): Promise<void> {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const draft = join(folder, `${name}.${randomUUID()}`);
      try {
        await writeFile(draft, bytes);
        await rename(draft, join(folder, name));
      } finally {
        await rm(draft, { force: true });
      }
      await (pruned ??= dropOldest(folder));
    },
  };
}
