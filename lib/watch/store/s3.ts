import { S3Client, type S3ServiceException } from '@aws-sdk/client-s3';
import { openClient } from '../../aws/client';
import { environment } from '../environment';

/** A redeploy may be pointed at a bucket in another region. */
export const s3 = openClient(S3Client, { followRegionRedirects: true, expectContinueHeader: false });

/** Bucket names are global, so a misspelt one could be a stranger's. */
export function ownBucket(): { Bucket: string; ExpectedBucketOwner: string } {
  return { Bucket: environment('recordBucket'), ExpectedBucketOwner: environment('account') };
}

/** S3 answers 403 for a missing key, since the functions may not list the bucket. */
export function isMissing(error: unknown): boolean {
  const status = (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;
  return status === 403 || status === 404;
}
