/** Every alert and alarm in words. A destination's renderer only draws what this gives it. */
import type { Alert, ScanAlert } from '../../../model/alert';
import { RUNBOOK_LINK, TEST_ALARM_REASON } from '../../../model/deployment';
import { DAY, elapsed, isoDay } from '../../../model/time';
import { accountLabel } from '../../../text/accounts';
import { plural } from '../../../text/prose';
import type { Body, Message } from './body';
import { healthBody } from './health-message';
import { ICON, lines, link, literal, quote } from './lines';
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
  /** The notifier adds this. */
  readonly runbookUrl?: string;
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

function isAllWell({ severity, coverage, notices, reach, advisories, share }: ScanAlert): boolean {
  if (share && share.within < share.total) return false;
  const caveat = reach ?? coverage.ended ?? advisories?.stale ?? advisories?.unfixed;
  const isBlind = coverage.checked === 0 || coverage.accountsRead !== coverage.accounts || coverage.accountsUnlisted;
  return severity === 'info' && !isBlind && !notices?.some(({ snoozed }) => !snoozed) && !caveat;
}

/** A digest leads with its share within policy, which comes after the name of the digest. */
function headline({ title, share, coverage, createdAt }: ScanAlert): string {
  if (!share) return title;
  const { percent, before } = share;
  const moved = percent - (before?.percent ?? percent);
  const since = before && (elapsed(before.at, createdAt) < 8 * DAY ? 'last week' : isoDay(before.at));
  const change =
    since &&
    (moved === 0
      ? `, as ${since === 'last week' ? '' : 'on '}${since}`
      : `, ${moved > 0 ? 'up' : 'down'} ${plural(Math.abs(moved), 'point')} since ${since}`);
  const scope = coverage.unchecked > 0 ? ' of what was read is' : '';
  return title.replace(': ', `: ${percent}%${scope} within policy${change ?? ''} · `);
}

export function alertMessage(alert: Alert, medium: Medium): Message {
  const { account, accountName, accountNames, title, severity } = alert;
  const view: View = { ...medium, account, accountName, accountNames };
  const head = { title, tone: severity, account: accountLabel(account, accountName ?? accountNames?.[account]) };
  switch (alert.kind) {
    case 'changes':
    case 'digest':
      return message(
        { ...head, title: headline(alert), tone: isAllWell(alert) ? 'good' : severity },
        scanBody(view, alert),
      );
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
  const { AlarmDescription: whole, runbookUrl: url } = alarm;
  const [says = '', entry] = url === undefined ? [whole ?? ''] : (whole ?? '').split(RUNBOOK_LINK);
  const runbook =
    url !== undefined && entry !== undefined && link({ label: 'What to do: open the runbook', url: `${url}#${entry}` });
  const description = firing ? [...quote(says, 1024), ...lines(runbook)] : [];
  return message(head, { sections: [[lines(literal(alarm.AlarmName), ...description)]], footer });
}
