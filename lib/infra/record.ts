import { Duration, RemovalPolicy, Validations } from 'aws-cdk-lib/core';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { BlockPublicAccess, Bucket, BucketEncryption, type IBucket } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import type { Config } from '../config/config';
import { RUNS_PREFIX } from '../model/deployment';

/** A year's audit, and a month in which to hold it. */
const KEEP = Duration.days(400);

/** As long as the longest run may take. */
const KEEP_RUNS = Duration.days(2);

/** The bucket of saved scans: an earlier deployment's, which is left as it is, or a new one. */
export function addRecord(scope: Construct, { recordBucket, accounts }: Config, givenKey?: IKey): IBucket {
  if (recordBucket !== undefined) return Bucket.fromBucketName(scope, 'Record', recordBucket);
  const bucket = new Bucket(scope, 'Record', {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    // Never the stack's own key, which a destroy deletes.
    encryption: givenKey ? BucketEncryption.KMS : BucketEncryption.S3_MANAGED,
    encryptionKey: givenKey,
    bucketKeyEnabled: givenKey && true,
    enforceSSL: true,
    versioned: true,
    lifecycleRules: [{ expiration: KEEP, noncurrentVersionExpiration: Duration.days(30) }],
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
  });
  if (accounts) {
    bucket.addLifecycleRule({
      prefix: RUNS_PREFIX,
      expiration: KEEP_RUNS,
      noncurrentVersionExpiration: Duration.days(1),
    });
  }
  // Otherwise a destroy would leave the bucket open to connections without TLS.
  bucket.policy?.applyRemovalPolicy(RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE);
  Validations.of(bucket).acknowledge({
    id: 'AwsSolutions-S1',
    reason: 'Access logs would need a second bucket that outlives the stack. CloudTrail data events can log this one.',
  });
  return bucket;
}
