import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import type { FeedCache } from '../../feeds/cache';
import { FEEDS_PREFIX } from '../../model/deployment';
import { messageOf } from '../../model/errors';
import { SECOND } from '../../model/time';
import { log } from '../environment';
import { isMissing, ownBucket, s3 } from './s3';

/** For each object, retries included. */
const WITHIN = 5 * SECOND;

/** The copies of the feeds, in the record's bucket, for one invocation. After a failure it leaves the bucket alone. */
export function bucketCache(): FeedCache {
  const bucket = ownBucket();
  const failed = new Set<'read' | 'write'>();

  async function attempt<T>(
    action: 'read' | 'write',
    call: (options: { abortSignal: AbortSignal }) => Promise<T>,
  ): Promise<T | undefined> {
    if (failed.has(action)) return undefined;
    try {
      return await call({ abortSignal: AbortSignal.timeout(WITHIN) });
    } catch (error) {
      if ((action === 'read' && isMissing(error)) || failed.has(action)) return undefined;
      failed.add(action);
      log.warn(`Could not ${action} the cache of the feeds`, { bucket: bucket.Bucket, reason: messageOf(error) });
      return undefined;
    }
  }

  return {
    read: (name) =>
      attempt('read', async (options) => {
        const { Body } = await s3.send(new GetObjectCommand({ ...bucket, Key: FEEDS_PREFIX + name }), options);
        return Body?.transformToByteArray();
      }),
    write: (name, Body) =>
      attempt('write', async (options) => {
        const object = { ...bucket, Key: FEEDS_PREFIX + name, ContentType: 'application/gzip', Body };
        await s3.send(new PutObjectCommand(object), options);
      }),
  };
}
