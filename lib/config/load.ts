import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { messageOf, UserError } from '../model/errors';
import { MEGABYTE } from '../model/size';
import { decodeText, SAVE_AS_UTF8, undecodedLine } from '../text/decode';
import { yamlComments } from '../text/yaml-comments';
import { coerceSettings } from './coerce';
import type { CheckIds } from './names';
import { configError, hideUrls, WEBHOOK_FIX, WEBHOOK_URL, type Problem } from './problems';
import { validate } from './schema';
import type { Settings } from './settings';
import { readYaml } from './yaml';

const DEFAULT_FILES = ['patchwatch.yaml', 'patchwatch.yml'];

const MOST_MEGABYTES = 1;
/** A file with more is some other file, and finding each one's line would take long. */
const MOST_PROBLEMS = 100;

const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist. Check the path',
  EISDIR: 'it is a folder. Name the YAML file itself',
  EACCES: 'permission is denied',
};

function defaultFile(): string | undefined {
  const present = DEFAULT_FILES.filter((file) => existsSync(file));
  if (present.length > 1) throw new UserError(`Both ${present.join(' and ')} exist. Keep one of them.`);
  return present[0];
}

/** Reads no further than the limit, since a pipe or a device has no size to ask for and may have no end. */
function readWithinLimit(file: string): Buffer {
  const bytes = Buffer.alloc(MOST_MEGABYTES * MEGABYTE + 1);
  const descriptor = openSync(file, 'r');
  try {
    for (let size = 0; size < bytes.length;) {
      const count = readSync(descriptor, bytes, size, bytes.length - size, null);
      if (count === 0) return bytes.subarray(0, size);
      size += count;
    }
  } finally {
    closeSync(descriptor);
  }
  throw new Error(`it is larger than the limit of ${MOST_MEGABYTES} MB. Check that it is the right file`);
}

function readBytes(file: string): Buffer {
  try {
    return readWithinLimit(file);
  } catch (error) {
    const reason = READ_FAILURES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new UserError(hideUrls(`Cannot read the configuration file ${file}: ${reason}.`));
  }
}

function readText(file: string): string {
  const bytes = readBytes(file);
  // Text pasted from a web page or a chat is often indented with no-break spaces.
  const text = decodeText(bytes).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const line = undecodedLine(bytes, text, yamlComments(text));
  if (line === undefined) return text;
  throw configError([{ path: [], line, text: `The file is not UTF-8 text at this line: ${SAVE_AS_UTF8}.` }], file);
}

/** Read from the raw lines, so that a URL in a comment or in broken YAML is found too. */
function webhookLines(text: string): Problem[] {
  const problem = { path: [], text: `This line holds a webhook URL. ${WEBHOOK_FIX}` };
  return text.split('\n').flatMap((line, index) => (WEBHOOK_URL.test(line) ? [{ ...problem, line: index + 1 }] : []));
}

/**
 * Reads the named file, or else patchwatch.yaml or .yml in the working directory if there is one. Throws one
 * `UserError` that gives the line, value and fix of every problem.
 */
export function loadSettings(path: string | undefined, ids: CheckIds): Settings {
  const file = path ?? defaultFile();
  if (file === undefined) return {};
  const text = readText(file);
  const written = readYaml(text);
  const result = written.readable ? validate(coerceSettings(written.value), ids) : { problems: [] };
  const found: Problem[] = [...written.problems, ...('problems' in result ? result.problems : [])];
  const pasted = webhookLines(text);
  const others = found.slice(0, MOST_PROBLEMS).map((problem) => ({ line: written.lineOf(problem.path), ...problem }));
  const problems = [...pasted, ...others.filter(({ line }) => !pasted.some((problem) => problem.line === line))];
  if (found.length > MOST_PROBLEMS) {
    problems.push({ path: [], line: text.trimEnd().split('\n').length, text: 'Further problems are left out.' });
  }
  if ('problems' in result || problems.length > 0) throw configError(problems, file);
  return result.settings;
}
