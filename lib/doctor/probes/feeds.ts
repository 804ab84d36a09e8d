/** Whether the last scan could read the feeds of flaws. Only the saved scan says so. */
import { SWITCHED_OFF } from '../../feeds/feed';
import { FLAW_FEEDS, type FeedStatus } from '../../model/flaw';
import type { Read } from '../../model/read';
import type { ScanReport } from '../../model/scan';
import { FEEDS_CHECK, type DiagnosisItem } from '../result';
import { ago, passed } from './probe';
import { ALLOW_SAVED_SCAN } from './scans';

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
export function checkFeeds(saved: Read<ScanReport> | undefined): DiagnosisItem[] {
  if (saved?.ok) return feedResults(saved.value.feeds ?? []);
  if (saved?.kind !== 'denied') return [];
  const summary = `The saved scan would say whether the feeds were read, but ${saved.reason}.`;
  return [{ check: FEEDS_CHECK, status: 'info', summary, fix: ALLOW_SAVED_SCAN }];
}
