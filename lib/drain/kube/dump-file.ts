import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { messageOf, UserError } from '../../model/errors';
import { MOST_DUMP_BYTES, tooLarge, type Dump } from './dump';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  Z_BUF_ERROR: 'it is truncated',
};

async function bytesOf(file: string, name: string): Promise<Buffer> {
  if (file === '-' && process.stdin.isTTY) throw new UserError('--from - reads a dump from a pipe, and there is none.');
  if (file !== '-' && (await stat(file)).size > MOST_DUMP_BYTES) throw tooLarge(name);
  const stream: AsyncIterable<Buffer> =
    file === '-' ? process.stdin : createReadStream(file, { highWaterMark: 2 ** 22 });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MOST_DUMP_BYTES) throw tooLarge(name);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes, { maxOutputLength: MOST_DUMP_BYTES }) : bytes;
}

/** A file, or stdin for `-`. It may be gzipped. */
export async function loadDump(file: string): Promise<Dump> {
  const name = file === '-' ? 'stdin' : file;
  try {
    return { name, bytes: await bytesOf(file, name) };
  } catch (error) {
    if (error instanceof UserError) throw error;
    const { code = '' } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(name);
    throw new UserError(`Cannot read the dump "${name}": ${REASONS[code] ?? messageOf(error)}.`);
  }
}
