import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GetObjectCommand, ListObjectsV2Command, S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { readPages } from '../../aws/paging';
import type { RegionApi } from '../../aws/session';
import { messageOf, UserError } from '../../model/errors';
import { failure, ok, type Listing, type Read } from '../../model/read';
import { SCANS_PREFIX, type SavedScan } from '../../watch/store/record-format';
import { decodeScan } from './decode';

/** Objects fetched ahead of the one in use. They wait compressed, so memory does not grow with the record. */
const READ_AHEAD = 16;

/** A bucket of saved scans, or a copy of one. */
export interface RecordStore {
  readonly name: string;
  readonly keys: readonly string[];
  read(key: string): Promise<Read<Uint8Array>>;
}

export type RecordEntry = { readonly key: string } & ({ readonly saved: SavedScan } | { readonly problem: string });

/** A bucket may be in another region than the stack or the reader. */
class AnyRegionS3 extends S3Client {
  constructor(config: S3ClientConfig) {
    super({ ...config, followRegionRedirects: true });
  }
}

export function listScans(api: RegionApi, Bucket: string, StartAfter?: string): Promise<Listing<string>> {
  return readPages(api, 's3:ListBucket', async (ContinuationToken, options) => {
    const command = new ListObjectsV2Command({ Bucket, Prefix: SCANS_PREFIX, StartAfter, ContinuationToken });
    const page = await api.client(AnyRegionS3).send(command, options);
    return [page.Contents?.flatMap(({ Key = '/' }) => (Key.endsWith('/') ? [] : Key)), page.NextContinuationToken];
  });
}

export function bucketStore(api: RegionApi, Bucket: string, keys: readonly string[]): RecordStore {
  return {
    name: `s3://${Bucket}`,
    keys,
    read: (Key) =>
      api.call('s3:GetObject', async (options) => {
        const { Body } = await api.client(AnyRegionS3).send(new GetObjectCommand({ Bucket, Key }), options);
        return (await Body?.transformToByteArray()) ?? new Uint8Array();
      }),
  };
}

/** Any layout of folders will do. Hidden files, such as the `._` twins that macOS makes, are no scans. */
export async function folderStore(folder: string): Promise<RecordStore> {
  const paths = await readdir(folder, { recursive: true }).catch((cause: unknown) => {
    const fix = 'Give a folder that holds a copy of the record, or name a bucket with --bucket.';
    throw new UserError(`Cannot read the folder "${folder}" (${codeOf(cause)}). ${fix}`, { cause });
  });
  return {
    name: folder,
    keys: paths.filter((path) => /\.json(\.gz)?$/i.test(path) && !/(^|[/\\])\./.test(path)),
    read: (key) =>
      readFile(join(folder, key)).then(ok, (error: unknown) =>
        failure('other', `it cannot be read (${codeOf(error)})`),
      ),
  };
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? messageOf(error);
}

/** The scans under some keys, in that order and one at a time. */
export async function* readScans(store: RecordStore, keys: readonly string[]): AsyncGenerator<RecordEntry> {
  const ahead = keys.slice(0, READ_AHEAD).map((key) => store.read(key));
  for (const [index, key] of keys.entries()) {
    const read = await (ahead.shift() ?? store.read(key));
    const next = keys[index + READ_AHEAD];
    if (next !== undefined) ahead.push(store.read(next));
    const decoded = read.ok ? decodeScan(read.value) : { problem: read.reason };
    yield 'problem' in decoded ? { key, ...decoded } : { key, saved: decoded };
  }
}
