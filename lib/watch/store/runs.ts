/**
 * What the steps of a scan of several accounts hand to each other, in the record's bucket. Each object is gzipped JSON
 * with a format `version`, its own `key` and the `value`. No key ends in `.json.gz`, which marks a saved scan.
 */
import { gunzipSync, gzipSync } from 'node:zlib';
import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { failureOf } from '../../aws/failures';
import type { Snooze } from '../../config/config';
import { isRecord } from '../../model/collections';
import { RUNS_PREFIX } from '../../model/deployment';
import { failure, ok, type Read } from '../../model/read';
import type { Scan, UpdateCache } from '../../model/scan';
import type { AccountList } from '../../scan/accounts/choose';
import { isMissing, ownBucket, s3 } from './s3';

const FORMAT_VERSION = 1;

/** What every account of a run is scanned under. */
export interface Terms {
  readonly startedAt: string;
  readonly snoozes: readonly Snooze[];
}

/** What only the deciding step needs. */
export interface Plan extends Terms {
  readonly list: AccountList;
  /** A digest of the deployed settings. */
  readonly settings: string;
  /** The `source` of the event that asked for the scan. */
  readonly source?: string;
}

interface RunObject<T> {
  /** Never throws. */
  read(abortSignal?: AbortSignal): Promise<Read<T>>;
  /** For what a step cannot do without. */
  need(): Promise<T>;
  write(value: T): Promise<void>;
}

const DAMAGED = failure('other', 'it is damaged');

function decode<T>(key: string, bytes: Uint8Array, isWhole: (value: T) => boolean): Read<T> {
  try {
    const stored = JSON.parse(gunzipSync(bytes).toString()) as { version?: unknown; key?: unknown; value: T };
    if (stored.key !== key) return DAMAGED;
    if (stored.version !== FORMAT_VERSION) return failure('other', 'another version of patchwatch wrote it');
    return isWhole(stored.value) ? ok(stored.value) : DAMAGED;
  } catch {
    return DAMAGED;
  }
}

function objectAt<T>(name: string, isWhole: (value: T) => boolean = isRecord): RunObject<T> {
  const place = { ...ownBucket(), Key: `${RUNS_PREFIX}${name}.gz` };
  async function read(abortSignal?: AbortSignal): Promise<Read<T>> {
    try {
      const { Body } = await s3.send(new GetObjectCommand(place), { abortSignal });
      return decode(place.Key, (await Body?.transformToByteArray()) ?? new Uint8Array(), isWhole);
    } catch (error) {
      return isMissing(error)
        ? failure('absent', 'it is missing, or s3:GetObject is denied')
        : failureOf('s3:GetObject', error);
    }
  }
  return {
    read,
    async need(): Promise<T> {
      const found = await read();
      if (!found.ok) throw new Error(`Cannot read s3://${place.Bucket}/${place.Key}: ${found.reason}`);
      return found.value;
    },
    async write(value): Promise<void> {
      const Body = gzipSync(JSON.stringify({ version: FORMAT_VERSION, key: place.Key, value }));
      await s3.send(new PutObjectCommand({ ...place, Body, ContentType: 'application/gzip' }));
    },
  };
}

export const planOf = (run: string): RunObject<Plan> => objectAt(`${run}/plan`);

export const termsOf = (run: string): RunObject<Terms> => objectAt(`${run}/terms`);

export const resultOf = (run: string, account: string): RunObject<Scan> =>
  objectAt<Scan>(
    `${run}/${account}`,
    ({ report, judged, listed, images, fixes }) =>
      report.account === account &&
      isRecord(fixes) &&
      [report.regions, report.findings, report.unchecked, report.inventory, judged, listed, images].every(
        Array.isArray,
      ),
  );

/** Each scan writes it afresh, so it outlives the prefix's expiry for as long as the account is watched. */
export const updateCacheOf = (account: string): RunObject<UpdateCache> => objectAt(`update-cache/${account}`);
