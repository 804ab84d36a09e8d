/** What git ignores. */
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decodeText } from '../text/decode';

import { isWithin, upwards } from './folders';

export interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

export function rulesIn(folder: string): Rules[] {
  const file = join(folder, '.gitignore');
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  return [{ folder, patterns: ignore({ ignorecase: false }).add(decodeText(readFileSync(file))) }];
}

export const repositoryOf = (start: string): string | undefined =>
  upwards(start).find((folder) => existsSync(join(folder, '.git')));

/** Those of the folders above, as far as the top of the repository. A folder that they ignore was asked for by name. */
export function rulesAbove(start: string): Rules[] {
  const top = repositoryOf(start) ?? start;
  const folders = upwards(start).filter((folder) => folder !== start && isWithin(top, folder));
  return folders
    .toReversed()
    .flatMap(rulesIn)
    .filter((rules) => !isIgnored([rules], start, true));
}

/** The innermost file that has an opinion decides. */
export function isIgnored(rules: readonly Rules[], path: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    if (path === folder || !isWithin(folder, path)) continue;
    const inner = path.slice(folder.length).split(sep).filter(Boolean).join('/') + (isFolder ? '/' : '');
    if (!ignore.isPathValid(inner)) continue;
    const { ignored, unignored } = patterns.test(inner);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The files that were committed although a rule names them, as `*.tfvars` often are, and the folders that hold them. */
export function committedAnyway(top: string): Set<string> {
  // A repository's own settings may name a program for git to run.
  const args = [
    '-c',
    'core.fsmonitor=',
    '--git-dir=.git',
    'ls-files',
    '-z',
    '--cached',
    '--ignored',
    '--exclude-standard',
  ];
  const { status, stdout } = spawnSync('git', args, { cwd: top, encoding: 'utf8', maxBuffer: 2 ** 26 });
  return new Set((status === 0 ? stdout.split('\0') : []).flatMap((file) => (file ? upwards(resolve(top, file)) : [])));
}
