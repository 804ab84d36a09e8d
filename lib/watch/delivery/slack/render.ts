import type { KnownBlock } from '@slack/types';
import { describeFixes } from '../../../cve/words';
import type { Alert, ReleaseAlert } from '../../../model/alert';
import { groupBy, unique } from '../../../model/collections';
import { TEST_ALARM_REASON } from '../../../model/deployment';
import { sentenceList, someOf } from '../../../text/prose';
import { healthBlocks } from './health-message';
import { context, dotted, ICON, link, literal, message, quote, section, type SlackMessage } from './mrkdwn';
import { scanBlocks } from './scan-message';

/** The fields that we use of the message that CloudWatch publishes when an alarm changes state. */
export interface AlarmChange {
  readonly AlarmName: string;
  readonly AlarmDescription?: string | null;
  readonly AWSAccountId?: string;
  readonly NewStateValue: string;
  readonly NewStateReason?: string;
  readonly StateChangeTime?: string;
}

const MOST_COUNTS = 3;

function accountLabel(account: string, name: string | undefined): string {
  return name === undefined ? account : `${name} (${account})`;
}

/** Images have different packages, so a count is given for all of them only when it holds for each. */
function fixesLine(images: ReleaseAlert['images']): string | undefined {
  const counted = images.flatMap(({ fixes, ...image }) => (fixes ? { ...image, fixes } : []));
  counted.sort((a, b) => (b.fixes.exploited ?? 0) - (a.fixes.exploited ?? 0) || b.fixes.cves - a.fixes.cves);
  const alike = [...groupBy(counted, ({ fixes }) => describeFixes(fixes))];
  const parts = alike.slice(0, MOST_COUNTS).map(([words, same]) => {
    const lines = unique(same.map(({ amiType, kubernetesVersion }) => literal(`${amiType} ${kubernetesVersion}`, 80)));
    return same.length === images.length ? words : `${words} on ${sentenceList(lines, 2)}`;
  });
  if (parts.length === 0) return undefined;
  return `This release ${parts.join('; ')}.${alike.length > MOST_COUNTS ? ' Other images have other counts.' : ''}`;
}

function releaseBlocks({ images, notesUrl }: ReleaseAlert): KnownBlock[] {
  const list = (key: 'releaseVersion' | 'amiType' | 'region'): string =>
    someOf(unique(images.map((image) => literal(image[key], 80))).sort(), 6);
  return [
    section(
      dotted(list('releaseVersion'), notesUrl && link({ label: 'release notes', url: notesUrl })),
      fixesLine(images),
    ),
    context(dotted(list('amiType'), list('region'), 'Nodes keep their image until you update them.')),
  ];
}

export function renderAlert(alert: Alert): SlackMessage {
  const titled = (icon: string, body: readonly KnownBlock[]): SlackMessage =>
    message(icon, alert.title, accountLabel(alert.account, alert.accountName), body);
  switch (alert.kind) {
    case 'changes':
    case 'digest': {
      const { coverage, notices, reach, advisories } = alert;
      const caveat = reach ?? coverage.ended ?? advisories?.stale ?? advisories?.unfixed;
      const calm = coverage.checked === 0 || notices?.length || caveat ? ICON.info : '✅';
      return titled(alert.severity === 'info' ? calm : ICON[alert.severity], scanBlocks(alert));
    }
    case 'health':
      return titled(alert.change === 'resolved' ? '✅' : ICON[alert.severity], healthBlocks(alert));
    case 'release':
      return titled('📦', releaseBlocks(alert));
    // A test, or a kind from a later release that was still queued at a rollback.
    default:
      return titled(ICON[alert.severity], [context(`Route: ${literal(alert.route)}`)]);
  }
}

export function renderAlarm(alarm: AlarmChange, accountName: string | undefined): SlackMessage {
  const account = accountLabel(alarm.AWSAccountId ?? '', accountName);
  if (alarm.NewStateReason === TEST_ALARM_REASON) {
    return message(ICON.info, 'patchwatch test alarm', account, [context(literal(TEST_ALARM_REASON))]);
  }
  const firing = alarm.NewStateValue === 'ALARM';
  const description = firing ? quote(alarm.AlarmDescription ?? '', 1024) : '';
  return message(firing ? '🚨' : '✅', firing ? 'patchwatch needs attention' : 'patchwatch alarm cleared', account, [
    section(literal(alarm.AlarmName), description),
    ...(alarm.NewStateReason ? [context(literal(alarm.NewStateReason))] : []),
  ]);
}
