import { existsSync, readdirSync, readFileSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { remembered } from '../model/collections';
import { messageOf, UserError } from '../model/errors';
import { fileType } from './file-types';
import { isWithin } from './folders';
import { committedAnyway, isIgnored, repositoryOf, rulesAbove, rulesIn, type Rules } from './ignored';
import type { PinUnchecked } from './result';
import { attempt, MAX_BYTES, sourceFileOf, UnreadableFile, type SourceFile } from './source';

const SKIPPED = new Set(['.git', '.terraform', '.terragrunt-cache', '.terragrunt-stack', 'node_modules', 'cdk.out']);

function reasonOf(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'it does not exist';
  if (code === 'ELOOP') return 'it is a loop of symbolic links';
  return code === 'EACCES' ? 'permission is denied' : (code ?? messageOf(error));
}

/** The files of one run. Paths are absolute, with the links in their folders resolved. */
export class Files {
  readonly sources = new Map<string, SourceFile>();
  readonly unchecked: PinUnchecked[] = [];
  /** The names of all that were read. `sources` keeps only those that may be needed again. */
  readonly seen = new Set<string>();
  /** Helm's templates, which are not YAML until they are rendered. */
  readonly chartTemplates = new Set<string>();
  readonly cwd: string;
  private readonly targets = new Map<string, string>();
  private readonly committed = new Map<string, ReadonlySet<string>>();
  private readonly tops = new Set<string>();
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
    return remembered(this.targets, path, () => {
      try {
        return this.nameOf(realpathSync.native(path));
      } catch {
        return this.nameOf(path);
      }
    });
  }

  /** The top of the repository that holds a folder. Without git, the working directory stands in for it. */
  topOf(folder: string): string {
    return repositoryOf(folder) ?? (isWithin(this.cwd, folder) ? this.cwd : folder);
  }

  /** Whether one file may send us to another. What it holds can end up in a pull request, so it must be the repository's. */
  mayFollow(path: string): boolean {
    const target = resolve(this.cwd, this.targetOf(path));
    return [...this.tops].some((top) => isWithin(top, target)) && !target.includes(`${sep}.git${sep}`);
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
    if (!isFolder && !fileType(path)) {
      throw new UserError(
        `"${typed}" is not a Terraform, tfvars or YAML file, nor other configuration or code. Name one, or a folder.`,
      );
    }
    const folder = realpathSync(isFolder ? path : dirname(path));
    this.tops.add(this.topOf(folder));
    return { path: isFolder ? folder : join(folder, basename(path)), isFolder };
  }

  /** Parses a file. One that cannot be read or parsed is unchecked, and gives nothing. */
  parse<T>(path: string, parser: (source: SourceFile) => T): T | undefined {
    const parsed = attempt(() => parser(this.open(path)));
    if (!(parsed instanceof UnreadableFile)) return parsed;
    this.unchecked.push({ file: this.targetOf(path), line: parsed.line, reason: parsed.message });
    return undefined;
  }

  /** Does some work whose failures to read are no gaps. */
  quietly<T>(work: () => T): T {
    const { length } = this.unchecked;
    const result = work();
    this.unchecked.length = length;
    return result;
  }

  /** Reads a file once, and keeps it so that it can be edited. */
  open(path: string): SourceFile {
    return remembered(this.sources, this.targetOf(path), () => this.read(path));
  }

  /** Reads a file without keeping it, since most of a repository's files hold no pin. */
  read(path: string): SourceFile {
    const file = this.targetOf(path);
    const kept = this.sources.get(file);
    if (kept) return kept;
    let bytes: Buffer | undefined;
    try {
      const stats = statSync(path);
      if (!stats.isFile()) throw new Error('it is not a regular file');
      if (stats.size <= MAX_BYTES) bytes = readFileSync(path);
    } catch (error) {
      throw new UnreadableFile(`the file cannot be read: ${reasonOf(error)}`);
    }
    if (!bytes) throw new UnreadableFile(`the file is larger than ${MAX_BYTES / 2 ** 20} MiB`);
    this.seen.add(file);
    return sourceFileOf(file, bytes);
  }

  /** The files in a folder that could hold a pin. No link to a folder is followed, so no loop can form. */
  list(start: string, within: readonly string[] | 'shallow'): string[] {
    const found: string[] = [];
    const visit = (folder: string, outer: readonly Rules[], isTemplates = false, inIgnored = false): void => {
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
        const type = isFolder ? undefined : fileType(path);
        if (SKIPPED.has(entry.name) || (!isFolder && !entry.isSymbolicLink() && !type)) continue;
        const isNamed = inIgnored || isIgnored(rules, path, isFolder);
        if ((isNamed && !this.isCommitted(start, path)) || isIgnored([this.excluded], path, isFolder)) continue;
        if (type) found.push(path);
        if (type && isTemplates) this.chartTemplates.add(path);
        if (within === 'shallow') continue;
        if (isFolder) visit(path, rules, isTemplates || (isChart && entry.name === 'templates'), isNamed);
        else if (entry.isSymbolicLink()) this.noteLink(path, within);
      }
    };
    visit(start, rulesAbove(start));
    return found.sort();
  }

  private isCommitted(start: string, path: string): boolean {
    const top = repositoryOf(start);
    return top !== undefined && remembered(this.committed, top, () => committedAnyway(top)).has(path);
  }

  private noteLink(path: string, within: readonly string[]): void {
    const target = resolve(this.cwd, this.targetOf(path));
    if (within.some((folder) => isWithin(folder, target) || isWithin(target, folder))) return;
    if (!existsSync(target) || !statSync(target).isDirectory()) return;
    const reason = 'this links to a folder outside the paths given: name it too, or pass it to --exclude';
    this.unchecked.push({ file: this.nameOf(path), reason });
  }
}
