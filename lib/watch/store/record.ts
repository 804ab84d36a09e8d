import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import type { Context } from 'aws-lambda';
import { METRIC_NAMESPACE, UNSAVED_METRIC } from '../../model/deployment';
import { messageOf } from '../../model/errors';
import { objectUrl } from '../../model/partition';
import type { ScanReport } from '../../model/scan';
import { SECOND } from '../../model/time';
import { renderHtml } from '../../scan/report/html';
import { environment, log, invokedIn } from '../environment';
import { encodeScan, keysOf, type SavedScan } from './record-format';
import { s3 } from './s3';

/** For each object, retries included. The alert waits for the page, within the time that a scan keeps back. */
const SAVE_WITHIN = 15 * SECOND;

interface Recording {
  /** The page in the AWS console. Absent if it could not be saved. */
  readonly reportUrl?: string;
  /** Saves the scan, and raises or clears the alarm. */
  finish(saved: SavedScan): Promise<void>;
}

/**
 * Saves a scan's page, which comes first so that no alert links to a page that is not there. Nothing here throws: the
 * alert matters more, and a failed invocation would be retried as a second scan.
 */
export async function startRecording(report: ScanReport, context: Context): Promise<Recording> {
  const { account, region } = invokedIn(context);
  const Bucket = environment('recordBucket');
  const keys = keysOf(report.generatedAt);

  async function save(Key: string, ContentType: string, body: () => string | Buffer): Promise<boolean> {
    try {
      // Bucket names are global, so a misspelt one could be a stranger's.
      const put = new PutObjectCommand({ Bucket, Key, ContentType, Body: body(), ExpectedBucketOwner: account });
      await s3.send(put, { abortSignal: AbortSignal.timeout(SAVE_WITHIN) });
      return true;
    } catch (error) {
      log.error('Could not save', { bucket: Bucket, key: Key, cause: messageOf(error) });
      return false;
    }
  }

  const pageSaved = await save(keys.page, 'text/html; charset=utf-8', () => renderHtml(report));
  const url = objectUrl(region, Bucket, keys.page);
  return {
    reportUrl: pageSaved ? url : undefined,
    async finish(saved): Promise<void> {
      const scanSaved = await save(keys.scan, 'application/gzip', () => encodeScan(saved));
      const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName: environment('deployment') });
      metrics.addMetric(UNSAVED_METRIC, MetricUnit.Count, Number(!pageSaved) + Number(!scanSaved));
      metrics.publishStoredMetrics();
    },
  };
}
