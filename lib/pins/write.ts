import { randomBytes } from 'node:crypto';
import { accessSync, closeSync, constants, fchmodSync, fchownSync, fsyncSync, openSync } from 'node:fs';
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { groupBy } from '../model/collections';
import { messageOf, UserError } from '../model/errors';
import { decodeText, encodingOf, type Encoding } from '../text/decode';
import type { Files } from './files';

export interface Edit {
  readonly file: string;
  /** An offset into the decoded text. */
  readonly start: number;
  readonly from: string;
  readonly to: string;
}

/** Only the length is right for what Windows-1252 has beyond ASCII, and only the length is needed. */
function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-16be') return Buffer.from(text, 'utf16le').swap16();
  return Buffer.from(text, encoding === 'windows-1252' ? 'latin1' : encoding);
}

/** Splices bytes, and never encodes the rest again. Offsets count from the end, past any byte-order mark. */
function edited(bytes: Buffer, edits: readonly Edit[]): Buffer {
  const [encoding, text] = [encodingOf(bytes), decodeText(bytes)];
  const pieces: Buffer[] = [];
  let [byteEnd, textEnd] = [bytes.length, text.length];
  for (const { start, from, to } of edits.toSorted((a, b) => b.start - a.start)) {
    const old = encode(from, encoding);
    const at = byteEnd - encode(text.slice(start, textEnd), encoding).length;
    if (!bytes.subarray(at, at + old.length).equals(old)) throw new Error('its encoding is damaged');
    pieces.push(bytes.subarray(at + old.length, byteEnd), encode(to, encoding));
    [byteEnd, textEnd] = [at, start];
  }
  return Buffer.concat([bytes.subarray(0, byteEnd), ...pieces.reverse()]);
}

/** Writes a sibling with the file's mode and owner, ready to be renamed over it. */
function stage(path: string, temporary: string, bytes: Buffer): void {
  const { mode, uid, gid } = statSync(path);
  const descriptor = openSync(temporary, 'wx', 0o600);
  try {
    writeFileSync(descriptor, bytes);
    try {
      fchownSync(descriptor, uid, gid);
    } catch {
      // Only root may give a file away.
    }
    fchmodSync(descriptor, mode);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Changes every file or none, so that coupled pins cannot part. */
export function writeEdits(files: Files, edits: readonly Edit[]): void {
  const jobs = [...groupBy(edits, ({ file }) => file)].map(([file, own]) => {
    const path = resolve(files.cwd, file);
    const temporary = join(dirname(path), `.patchwatch-${randomBytes(6).toString('hex')}.tmp`);
    return { file, own, path, temporary, before: files.sources.get(file)?.bytes ?? Buffer.alloc(0) };
  });
  const replaced: typeof jobs = [];
  let current = '';
  const each = (step: (job: (typeof jobs)[number]) => void): void => {
    for (const job of jobs) {
      current = job.file;
      step(job);
    }
  };
  try {
    each(({ path, temporary, before, own }) => {
      accessSync(path, constants.W_OK);
      stage(path, temporary, edited(before, own));
    });
    each(({ path, before }) => {
      if (!readFileSync(path).equals(before)) throw new Error('it changed since it was read');
    });
    each((job) => {
      renameSync(job.temporary, job.path);
      replaced.push(job);
    });
  } catch (cause) {
    for (const { path, temporary, before } of replaced) {
      stage(path, temporary, before);
      renameSync(temporary, path);
    }
    const { code } = cause as NodeJS.ErrnoException;
    const reason = code === 'EACCES' ? 'permission is denied' : (code ?? messageOf(cause));
    throw new UserError(`Cannot write ${current}: ${reason}. No file was changed; put that right and run again.`, {
      cause,
    });
  } finally {
    for (const { temporary } of jobs) rmSync(temporary, { force: true });
  }
}
