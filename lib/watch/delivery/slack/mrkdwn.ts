import type { KnownBlock } from '@slack/types';
import type { Link } from '../../../model/finding';
import type { Severity } from '../../../model/severity';
import { truncate } from '../../../text/prose';
import { hasUnsafe, UNSAFE } from '../../../text/unsafe';

const ZERO_WIDTH = '\u200b';
export const SECTION_LIMIT = 3000;
const UNSHOWABLE = '(a command with control characters is left out)';

export const ICON: Record<Severity, string> = { critical: '🔴', warning: '🟠', info: '🔵' };

export interface SlackMessage {
  /** Shown in notifications. */
  readonly text: string;
  readonly blocks: KnownBlock[];
}

function entities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Outside text as one line that can mention nobody, link nowhere and start no formatting. */
export function literal(text: string, most = 400): string {
  const inert = truncate(text.replace(UNSAFE, ' ').replace(/\s+/g, ' ').trim(), most)
    .replace(/@(?=channel|here|everyone)/gi, `@${ZERO_WIDTH}`)
    .replace(/[*~`]|(?<![\p{L}\p{N}])_/gu, `${ZERO_WIDTH}$&${ZERO_WIDTH}`);
  return entities(inert);
}

/** Outside text as a quotation that keeps its paragraphs. */
export function quote(text: string, most: number): string {
  return truncate(text, most)
    .split(/[\r\n]+/)
    .map((line) => literal(line, most))
    .filter((line) => line !== '')
    .map((line) => `> ${line}`)
    .join('\n');
}

/** A command to copy. It is never shortened or cleaned, since it could then do something else. */
export function codeBlock(command: string): string {
  if (command.split('\n').some(hasUnsafe)) return UNSHOWABLE;
  return `\`\`\`${entities(command).replace(/`(?=`|$)|^`/g, `${ZERO_WIDTH}\`${ZERO_WIDTH}`)}\`\`\``;
}

/** A short command within a line. One that a code span cannot hold as it is gets a block. */
export function inlineCode(command: string): string {
  return command.includes('`') || hasUnsafe(command) ? codeBlock(command) : `\`${entities(command)}\``;
}

/** As `literal`, but for advice, whose code spans stay code. */
export function prose(text: string, most: number): string {
  return truncate(text.replace(/\s+/g, ' '), most)
    .split(/(?<=^| )`([^`\n]+)`/)
    .map((part, i) => (i % 2 ? inlineCode(part) : part.replace(/\S(.*\S)?/s, (words) => literal(words, most))))
    .join('');
}

export function link({ label, url }: Link): string {
  if (!url.startsWith('https://')) return literal(label);
  return `<${entities(url.replace(/[\s|<>]/g, encodeURIComponent).replace(UNSAFE, encodeURIComponent))}|${literal(label)}>`;
}

/** Joins the parts that are there with a middle dot. */
export function dotted(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}

/** Shortens finished mrkdwn, and leaves no half of a link or of an entity behind. */
export function cut(text: string, most: number): string {
  return text.length <= most ? text : truncate(text, most).replace(/(<[^>]*|&\w*)…$/, '…');
}

/** `verbatim` stops Slack from finding mentions and links of its own in the text. */
function mrkdwn(text: string): { type: 'mrkdwn'; text: string; verbatim: true } {
  // Slack refuses the whole message over one empty text.
  return { type: 'mrkdwn', text: cut(text, SECTION_LIMIT) || '–', verbatim: true };
}

export function section(...lines: readonly (string | false | undefined)[]): KnownBlock {
  return { type: 'section', text: mrkdwn(lines.filter(Boolean).join('\n')) };
}

export function context(text: string): KnownBlock {
  return { type: 'context', elements: [mrkdwn(text)] };
}

/** A message that opens with its headline: what, then in which account. */
export function message(icon: string, title: string, account: string, body: readonly KnownBlock[]): SlackMessage {
  return {
    text: dotted(`${icon} ${literal(title)}`, literal(account)),
    blocks: [section(dotted(`${icon} *${literal(title)}*`, literal(account))), ...body],
  };
}
