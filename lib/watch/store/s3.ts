import { S3Client } from '@aws-sdk/client-s3';
import { openClient } from '../../aws/client';

/** A redeploy may be pointed at a bucket in another region. */
export const s3 = openClient(S3Client, { followRegionRedirects: true, expectContinueHeader: false });
