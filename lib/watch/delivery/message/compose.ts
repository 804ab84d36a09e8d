/** Every alert and alarm in words. A destination's renderer only draws what this gives it. */
import type { Alert, ScanAlert } from '../../../model/alert';
import { TEST_ALARM_REASON } from '../../../model/deployment';
import { accountLabel } from '../../../text/accounts';
import type { Body, Message } from './body';
import { healthBody } from './health-message';
import { ICON, lines, literal, quote } from './lines';
import type { Medium } from './medium';
import { releaseBody } from './release-message';
import { scanBody } from './scan-message';
import type { View } from './view';

/** The fields that we use of the message that CloudWatch publishes when an alarm changes state. */
export interface AlarmChange {
  readonly AlarmName: string;
  readonly AlarmDescription?: string | null;
  readonly AWSAccountId?: string;
  readonly NewStateValue: string;
  readonly NewStateReason?: string;
  readonly StateChangeTime?: string;
}

type Head = Pick<Message, 'tone' | 'title' | 'account'> & { readonly icon?: string };

function message({ icon, tone, title, account }: Head, { sections, footer }: Body): Message {
  return {
    icon: icon ?? (tone === 'good' ? '✅' : ICON[tone]),
    tone,
    title: literal(title),
    account: literal(account),
    sections: sections.filter((section) => section.flat().length > 0),
    footer,
  };
}

function isAllWell({ severity, coverage, notices, reach, advisories }: ScanAlert): boolean {
  const caveat = reach ?? coverage.ended ?? advisories?.stale ?? advisories?.unfixed;
  const isBlind = coverage.checked === 0 || coverage.accountsRead !== coverage.accounts || coverage.accountsUnlisted;
  return severity === 'info' && !isBlind && !notices?.some(({ snoozed }) => !snoozed) && !caveat;
}

export function alertMessage(alert: Alert, medium: Medium): Message {
  const { account, accountName, accountNames, title, severity } = alert;
  const view: View = { ...medium, account, accountName, accountNames };
  const head = { title, tone: severity, account: accountLabel(account, accountName ?? accountNames?.[account]) };
  switch (alert.kind) {
    case 'changes':
    case 'digest':
      return message({ ...head, tone: isAllWell(alert) ? 'good' : severity }, scanBody(view, alert));
    case 'health':
      return message({ ...head, tone: alert.change === 'resolved' ? 'good' : severity }, healthBody(view, alert));
    case 'release':
      return message({ ...head, icon: '📦' }, releaseBody(alert));
    // A test, or a kind from a later release that was still queued at a rollback.
    default:
      return message(head, { sections: [], footer: [`Route: ${literal(alert.route)}`] });
  }
}

export function alarmMessage(alarm: AlarmChange, accountName: string | undefined): Message {
  const account = accountLabel(alarm.AWSAccountId ?? '', accountName);
  const footer = alarm.NewStateReason ? [literal(alarm.NewStateReason)] : undefined;
  if (alarm.NewStateReason === TEST_ALARM_REASON) {
    return message({ tone: 'info', title: 'patchwatch test alarm', account }, { sections: [], footer });
  }
  const firing = alarm.NewStateValue === 'ALARM';
  const head: Head = firing
    ? { icon: '🚨', tone: 'critical', title: 'patchwatch needs attention', account }
    : { tone: 'good', title: 'patchwatch alarm cleared', account };
  const description = firing ? quote(alarm.AlarmDescription ?? '', 1024) : [];
  return message(head, { sections: [[lines(literal(alarm.AlarmName), ...description)]], footer });
}
