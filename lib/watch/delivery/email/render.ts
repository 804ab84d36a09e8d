import type { Alert } from '../../../model/alert';
import { truncate } from '../../../text/prose';
import type { Message } from '../message/body';
import { alarmMessage, alertMessage, type AlarmChange } from '../message/compose';
import { textOf, type Line } from '../message/lines';
import type { Medium } from '../message/medium';

export interface Email {
  /** As SNS wants it: printable ASCII, and under 100 characters. */
  readonly subject: string;
  readonly body: string;
}

/** Only a command is indented, and outside text never starts with a space, so none can pass for a command. */
const INDENT = '    ';

/** What joined a sentence to the command before it. */
const LOOSE_START = /^[\s.,;·]+/;

/** A command breaks its sentence, so that it can be copied whole. Addresses follow the line that mentions them. */
function textLines(line: Line): string[] {
  const drawn: string[] = [];
  const addresses: string[] = [];
  let words = '';
  const flush = (): void => {
    const text = (drawn.length > 0 ? words.replace(LOOSE_START, '') : words).trim();
    if (text) drawn.push(text);
    words = '';
  };
  for (const [i, span] of line.entries()) {
    if (typeof span === 'string' || span.kind === 'strong') words += textOf(span);
    else if (span.kind === 'quote') words += `> ${span.text}`;
    else if (span.kind === 'code') words += `"${span.text}"`;
    else if (span.kind === 'link') {
      addresses.push(`${span.text.charAt(0).toUpperCase()}${span.text.slice(1)}: ${span.url}`);
      // In a list between dots, the label need not be said twice.
      words = i === 0 || line[i - 1] === ' · ' ? words.replace(/ · $/, '') : words + span.text;
    } else {
      flush();
      drawn.push(...span.text.split('\n').map((part) => INDENT + part));
    }
  }
  flush();
  return line.length > 0 ? [...drawn, ...addresses] : [''];
}

/** In characters. That is more than anyone reads, and even at three bytes each far within what SNS takes. */
const EMAIL: Medium = { sizeOf: (line) => textLines(line).join('\n').length + 1, room: 40_000, longest: 10_000 };

function subjectOf({ title, account }: Message): string {
  const ascii = (text: string): string =>
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .replace(/[^ -~]/gu, '?');
  const fitted = (text: string, most: number): string =>
    text.length <= most ? text : `${truncate(text, most - 2).slice(0, -1)}...`;
  const whose = account && ` - ${fitted(ascii(account), 40)}`;
  return fitted(ascii(title.startsWith('patchwatch') ? title : `patchwatch: ${title}`), 99 - whose.length) + whose;
}

function render(message: Message): Email {
  const { icon, title, account, sections, footer } = message;
  const head = [[`${icon} ${title}`], ...(account ? [[`Sent by patchwatch in ${account}`]] : [])];
  const parts = [head, ...sections.map((section) => section.flat()), ...(footer ? [[footer]] : [])];
  const body = parts.map((lines) => lines.flatMap(textLines).join('\n')).join('\n\n');
  return { subject: subjectOf(message), body: `${body}\n` };
}

export function renderAlert(alert: Alert): Email {
  return render(alertMessage(alert, EMAIL));
}

export function renderAlarm(alarm: AlarmChange, accountName: string | undefined): Email {
  return render(alarmMessage(alarm, accountName));
}
