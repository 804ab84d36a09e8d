/** Whether the last scan could read the feeds of flaws. Only the saved scan says so. */
import { SWITCHED_OFF } from '../../feeds/feed';
import { decodeScan } from '../../history/record/decode';
import { bucketStore } from '../../history/record/stores';
import { FLAW_FEEDS, type FeedStatus } from '../../model/flaw';
import type { ScanState } from '../../watch/alerts/scan';
import { keysOf } from '../../watch/store/record-format';
import { FEEDS_CHECK, type DiagnosisItem } from '../result';
import { ago, passed, type LiveDeployment } from './probe';

function failedFeed({ feed, failure = '', readAt }: FeedStatus): DiagnosisItem {
  const instead = readAt === undefined ? 'What depends on it was not checked.' : `It used a copy from ${ago(readAt)}.`;
  return {
    check: FEEDS_CHECK,
    subject: feed,
    status: 'warning',
    summary: `The last scan could not read ${FLAW_FEEDS[feed]}: ${failure}. ${instead}`,
    fix: `If this lasts, set feeds.${feed} to a mirror that the functions can reach, and deploy. See docs/network.md#the-feeds.`,
  };
}

export function feedResults(feeds: readonly FeedStatus[]): DiagnosisItem[] {
  const failed = feeds.filter(({ failure }) => failure !== undefined);
  const broken = failed.filter(({ failure }) => !failure?.startsWith(SWITCHED_OFF));
  if (broken.length > 0 || feeds.length === 0) return broken.map(failedFeed);
  const summary = failed.length > 0 ? 'They are switched off.' : 'The last scan read every feed that it needed.';
  return [{ check: FEEDS_CHECK, ...passed(summary) }];
}

/** A scan that was not saved is for the `record` check to report. */
export async function checkFeeds({ home, outputs }: LiveDeployment, state?: ScanState): Promise<DiagnosisItem[]> {
  if (!state) return [];
  const read = await bucketStore(home, outputs.RecordBucket, []).read(keysOf(state.startedAt).scan);
  if (!read.ok && read.kind === 'denied') {
    const summary = `The saved scan would say whether the feeds were read, but ${read.reason}.`;
    const fix = "Allow s3:GetObject on the record's scans to your own credentials.";
    return [{ check: FEEDS_CHECK, status: 'info', summary, fix }];
  }
  const saved = read.ok ? decodeScan(read.value) : undefined;
  return saved && !('problem' in saved) ? feedResults(saved.report.feeds ?? []) : [];
}
