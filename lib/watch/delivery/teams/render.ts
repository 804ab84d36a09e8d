import type { Alert } from '../../../model/alert';
import { plural } from '../../../text/prose';
import type { Message, Section } from '../message/body';
import { alarmMessage, alertMessage, type AlarmChange } from '../message/compose';
import type { Line } from '../message/lines';
import { cut, within, type Medium } from '../message/medium';
import { banner, envelope, lineElement, richText, type Element, type TeamsMessage } from './card';

/** Teams takes about 28 KB, with what the flow adds. It answers 202 to more, and then drops the card. */
export const MOST_BYTES = 20_000;

/** In bytes. The parts of a message seldom all use their share, so the most room is tried first. */
const ROOMS = [32_000, 26_000, 21_000, 17_000, 13_000, 9000];
const LONGEST = { paragraph: 8000, footer: 2500 };

function bytesOf(json: unknown): number {
  return Buffer.byteLength(JSON.stringify(json));
}

function teams(room: number): Medium {
  return { sizeOf: (line) => bytesOf(lineElement(line)) + 1, room, longest: LONGEST.paragraph };
}

function sectionElements(section: Section): Element[] {
  const lines = section.flat();
  return lines.flatMap((line, i): Element | [] => {
    if (line.length === 0) return [];
    const isApart = i === 0 || lines[i - 1]?.length === 0;
    return { ...lineElement(line), ...(isApart && { spacing: 'Medium' }) };
  });
}

function card(message: Message): TeamsMessage {
  const { sections, footer = [] } = message;
  const small = richText(cut(teams(0), footer, LONGEST.footer), { size: 'Small', isSubtle: true });
  return envelope([
    banner(message),
    ...sections.flatMap(sectionElements),
    ...(footer.some(Boolean) ? [{ ...small, spacing: 'Medium', separator: true } as const] : []),
  ]);
}

/** For what no smaller share makes fit, such as a notice of hundreds of paragraphs: each section keeps its start. */
function clipped(message: Message): TeamsMessage {
  const lines = message.sections.flat(2).length;
  for (let room = MOST_BYTES; ; room = Math.floor(room * 0.8)) {
    const kept = message.sections.map((section) => within(teams(room), room, section.flat(), (line) => [line]));
    const lost = lines - kept.flat().length;
    const note: Line = [`…and ${plural(lost, 'more line')}, for which a Teams card has no room.`];
    const whole = card({ ...message, sections: lost > 0 ? [...kept, [[note]]] : kept });
    if (bytesOf(whole) <= MOST_BYTES || room === 0) return whole;
  }
}

export function renderAlert(alert: Alert): TeamsMessage {
  for (const room of ROOMS) {
    const whole = card(alertMessage(alert, teams(room)));
    if (bytesOf(whole) <= MOST_BYTES) return whole;
  }
  return clipped(alertMessage(alert, teams(Math.min(...ROOMS))));
}

export function renderAlarm(alarm: AlarmChange, accountName: string | undefined): TeamsMessage {
  return clipped(alarmMessage(alarm, accountName));
}
