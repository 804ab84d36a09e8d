import type { KnownBlock } from '@slack/types';
import type { Alert, ReleaseAlert } from '../../../model/alert';
import { unique } from '../../../model/collections';
import { TEST_ALARM_REASON } from '../../../model/deployment';
import { someOf } from '../../../text/prose';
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

function accountLabel(account: string, name: string | undefined): string {
  return name === undefined ? account : `${name} (${account})`;
}

function releaseBlocks({ images, notesUrl }: ReleaseAlert): KnownBlock[] {
  const list = (key: 'releaseVersion' | 'amiType' | 'region'): string =>
    someOf(unique(images.map((image) => literal(image[key], 80))).sort(), 6);
  return [
    section(dotted(list('releaseVersion'), notesUrl && link({ label: 'release notes', url: notesUrl }))),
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
