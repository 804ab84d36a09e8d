import { randomBytes } from 'node:crypto';
import { accessSync, closeSync, constants, fchmodSync, fchownSync, fsyncSync, openSync } from 'node:fs';
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { groupBy, unique } from '../model/collections';
import { messageOf, UserError } from '../model/errors';
import { decodeText } from '../text/decode';
import type { Files } from './files';

export interface Edit {
  readonly file: string;
  /** An offset into the decoded text. */
  readonly start: number;
  readonly from: string;
  readonly to: string;
}

/** Where each occurrence of something starts. */
function offsetsOf(find: (from: number) => number): number[] {
  const offsets: number[] = [];
  for (let at = find(0); at >= 0; at = find(at + 1)) offsets.push(at);
  return offsets;
}

/**
 * Splices bytes, and never encodes the rest again. A stray byte in a comment has no known width once it is decoded, so
 * a version is found by counting: its nth occurrence in the text is its nth in the bytes.
 */
function edited(bytes: Buffer, edits: readonly Edit[]): Buffer {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  const encode = (text: string): Buffer =>
    encoding === 'utf-16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, encoding);
  const text = decodeText(bytes);
  const byteOffsets = new Map(
    unique(edits.map(({ from }) => from)).flatMap((from) => {
      const encoded = encode(from);
      const inBytes = offsetsOf((after) => bytes.indexOf(encoded, after));
      return offsetsOf((after) => text.indexOf(from, after)).map((start, nth) => [`${start} ${from}`, inBytes[nth]]);
    }),
  );
  const pieces: Buffer[] = [];
  let [expected, byteEnd, textEnd] = ['', 0, 0];
  for (const { start, from, to } of edits.toSorted((a, b) => a.start - b.start)) {
    const at = byteOffsets.get(`${start} ${from}`) ?? 0;
    pieces.push(bytes.subarray(byteEnd, at), encode(to));
    expected += text.slice(textEnd, start) + to;
    [byteEnd, textEnd] = [at + encode(from).length, start + from.length];
  }
  const result = Buffer.concat([...pieces, bytes.subarray(byteEnd)]);
  if (decodeText(result) !== expected + text.slice(textEnd)) throw new Error('its encoding is damaged');
  return result;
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
