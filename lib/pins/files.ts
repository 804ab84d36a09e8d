import { existsSync, readdirSync, readFileSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { messageOf, UserError } from '../model/errors';
import { decodeText } from '../text/decode';
import type { PinUnchecked } from './result';
import { MAX_BYTES, sourceFileOf, UnreadableFile, type SourceFile } from './source';

export type FileType = 'config' | 'variables' | 'manifest';

const SKIPPED = new Set(['.git', '.terraform', '.terragrunt-cache', 'node_modules', 'pnpm-lock.yaml']);

export function fileType(path: string): FileType | undefined {
  if (/\.(tf|tofu)(\.json)?$/.test(path)) return basename(path).startsWith('.') ? undefined : 'config';
  if (/\.tfvars(\.json)?$/.test(path)) return 'variables';
  return /\.ya?ml$/i.test(path) ? 'manifest' : undefined;
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

function reasonOf(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'it does not exist';
  if (code === 'ELOOP') return 'it is a loop of symbolic links';
  return code === 'EACCES' ? 'permission is denied' : (code ?? messageOf(error));
}

interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

function rulesIn(folder: string): Rules[] {
  const file = join(folder, '.gitignore');
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  return [{ folder, patterns: ignore({ ignorecase: false }).add(decodeText(readFileSync(file))) }];
}

/** Those of the folders above, as far as the top of the repository. A folder that they ignore was asked for by name. */
function rulesAbove(start: string): Rules[] {
  const folders: string[] = [];
  for (let folder = start; !existsSync(join(folder, '.git')); folders.unshift(folder)) {
    if (folder === dirname(folder)) return [];
    folder = dirname(folder);
  }
  return folders.flatMap(rulesIn).filter((rules) => !isIgnored([rules], start, true));
}

/** The innermost file that has an opinion decides. */
function isIgnored(rules: readonly Rules[], path: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    if (path === folder || !isWithin(folder, path)) continue;
    const inner = path.slice(folder.length).split(sep).filter(Boolean).join('/') + (isFolder ? '/' : '');
    if (!ignore.isPathValid(inner)) continue;
    const { ignored, unignored } = patterns.test(inner);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The files of one run. Paths are absolute, with the links in their folders resolved. */
export class Files {
  readonly sources = new Map<string, SourceFile>();
  readonly unchecked: PinUnchecked[] = [];
  readonly cwd: string;
  private readonly excluded: Rules;

  constructor(cwd: string, exclude: readonly string[] = []) {
    this.cwd = realpathSync(cwd);
    this.excluded = { folder: this.cwd, patterns: ignore({ ignorecase: false }).add(exclude) };
  }

  nameOf(path: string): string {
    return relative(this.cwd, path).split(sep).join('/') || '.';
  }

  /** The name of the file that holds a path's bytes. */
  targetOf(path: string): string {
    try {
      return this.nameOf(realpathSync.native(path));
    } catch {
      return this.nameOf(path);
    }
  }

  /** A path that the user typed. */
  locate(typed: string): { path: string; isFolder: boolean } {
    const path = resolve(this.cwd, typed);
    let isFolder: boolean;
    try {
      isFolder = statSync(typed && path).isDirectory();
    } catch (error) {
      throw new UserError(`Cannot read "${typed}": ${reasonOf(error)}. Check the path.`);
    }
    if (isFolder) return { path: realpathSync(path), isFolder };
    if (!fileType(path))
      throw new UserError(`"${typed}" is not a Terraform, tfvars or YAML file. Name one, or a folder.`);
    return { path: join(realpathSync(dirname(path)), basename(path)), isFolder };
  }

  /** Parses a file. One that cannot be read or parsed is unchecked, and gives nothing. */
  parse<T>(path: string, parser: (source: SourceFile) => T): T | undefined {
    const file = this.targetOf(path);
    try {
      return parser(this.sources.get(file) ?? this.read(path, file));
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      this.unchecked.push({ file, line: error.line, reason: error.message });
      return undefined;
    }
  }

  private read(path: string, file: string): SourceFile {
    let bytes: Buffer | undefined;
    try {
      const stats = statSync(path);
      if (!stats.isFile()) throw new Error('it is not a regular file');
      if (stats.size <= MAX_BYTES) bytes = readFileSync(path);
    } catch (error) {
      throw new UnreadableFile(`the file cannot be read: ${reasonOf(error)}`);
    }
    if (!bytes) throw new UnreadableFile(`the file is larger than ${MAX_BYTES / 2 ** 20} MiB`);
    const source = sourceFileOf(file, bytes);
    this.sources.set(file, source);
    return source;
  }

  /** The files in a folder that could hold a pin. No link to a folder is followed, so no loop can form. */
  list(start: string, within: readonly string[] | 'shallow'): string[] {
    const found: string[] = [];
    const visit = (folder: string, outer: readonly Rules[]): void => {
      let entries: Dirent[], rules: Rules[];
      try {
        entries = readdirSync(folder, { withFileTypes: true });
        rules = [...outer, ...(entries.some(({ name }) => name === '.gitignore') ? rulesIn(folder) : [])];
      } catch (error) {
        this.unchecked.push({ file: this.nameOf(folder), reason: `the folder cannot be read: ${reasonOf(error)}` });
        return;
      }
      const isChart = entries.some(({ name }) => name === 'Chart.yaml');
      for (const entry of entries) {
        const path = join(folder, entry.name);
        const isFolder = entry.isDirectory();
        if (!isFolder && !entry.isSymbolicLink() && !fileType(path)) continue;
        if (SKIPPED.has(entry.name) || (isChart && entry.name === 'templates')) continue;
        if (isIgnored(rules, path, isFolder) || isIgnored([this.excluded], path, isFolder)) continue;
        if (!isFolder && fileType(path)) found.push(path);
        else if (within === 'shallow') continue;
        else if (isFolder) visit(path, rules);
        else this.noteLink(path, within);
      }
    };
    visit(start, rulesAbove(start));
    return found.sort();
  }

  private noteLink(path: string, within: readonly string[]): void {
    const target = resolve(this.cwd, this.targetOf(path));
    if (within.some((folder) => isWithin(folder, target) || isWithin(target, folder))) return;
    if (!statSync(target, { throwIfNoEntry: false })?.isDirectory()) return;
    const reason = 'this links to a folder outside the paths given: name it too, or pass it to --exclude';
    this.unchecked.push({ file: this.nameOf(path), reason });
  }
}
