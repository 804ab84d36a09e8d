import type { KnownBlock, MrkdwnElement } from '@slack/types';
import type { Alert } from '../../../model/alert';
import { truncate } from '../../../text/prose';
import type { Message, Section } from '../message/body';
import { alarmMessage, alertMessage, type AlarmChange } from '../message/compose';
import { dotted, line, strong, type Line } from '../message/lines';
import { within, type Medium } from '../message/medium';
import { mrkdwn, type SlackMessage } from './mrkdwn';

/**
 * In characters. Slack documents a limit for each block only, but is reported to refuse a message whose blocks hold
 * much more than this room in all.
 */
const SLACK: Medium = { sizeOf: (spans) => mrkdwn(spans).length + 1, room: 13_000, longest: 3000 };

/** `verbatim` stops Slack from finding mentions and links of its own in the text. */
function element(lines: readonly Line[]): MrkdwnElement {
  const whole = lines.map(mrkdwn).join('\n');
  // A cut must leave no half of a link or of an entity behind.
  const text = whole.length <= SLACK.longest ? whole : truncate(whole, SLACK.longest).replace(/(<[^>]*|&\w*)…$/, '…');
  // Slack refuses the whole message over one empty text.
  return { type: 'mrkdwn', text: text || '–', verbatim: true };
}

/** Paragraphs packed into as few blocks as will hold them. */
function packed(section: Section): KnownBlock[] {
  if (section.length === 0) return [];
  const count = Math.max(1, within(SLACK, SLACK.longest, section, (paragraph) => paragraph).length);
  return [{ type: 'section', text: element(section.slice(0, count).flat()) }, ...packed(section.slice(count))];
}

function render({ icon, title, account, sections, footer }: Message): SlackMessage {
  const headline = dotted(line`${icon} ${strong(title)}`, account);
  const small: KnownBlock[] = footer ? [{ type: 'context', elements: [element([footer])] }] : [];
  return {
    text: mrkdwn(dotted(line`${icon} ${title}`, account)),
    blocks: [...[[[headline]], ...sections].flatMap(packed), ...small],
  };
}

export function renderAlert(alert: Alert): SlackMessage {
  return render(alertMessage(alert, SLACK));
}

export function renderAlarm(alarm: AlarmChange, accountName: string | undefined): SlackMessage {
  return render(alarmMessage(alarm, accountName));
}
