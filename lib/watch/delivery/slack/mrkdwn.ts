import type { KnownBlock } from '@slack/types';
import type { Line, Span } from '../message/lines';

const ZERO_WIDTH = '\u200b';

export interface SlackMessage {
  /** Shown in notifications. */
  readonly text: string;
  readonly blocks: KnownBlock[];
}

function entities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Text that can mention nobody, link nowhere and start no formatting. */
function inert(text: string): string {
  return entities(
    text
      .replace(/@(?=channel|here|everyone)/gi, `@${ZERO_WIDTH}`)
      .replace(/[*~`]|(?<![\p{L}\p{N}])_/gu, `${ZERO_WIDTH}$&${ZERO_WIDTH}`),
  );
}

function codeBlock(command: string): string {
  return `\`\`\`${entities(command).replace(/`(?=`|$)|^`/g, `${ZERO_WIDTH}\`${ZERO_WIDTH}`)}\`\`\``;
}

function drawn(span: Span): string {
  if (typeof span === 'string') return inert(span);
  switch (span.kind) {
    case 'strong':
      return `*${inert(span.text)}*`;
    // What a code span cannot hold as it is gets a block.
    case 'code':
    case 'command':
      return /[`\n]/.test(span.text) ? codeBlock(span.text) : `\`${entities(span.text)}\``;
    case 'block':
      return codeBlock(span.text);
    case 'quote':
      return `> ${inert(span.text)}`;
    case 'link':
      return `<${entities(span.url)}|${inert(span.text)}>`;
  }
}

export function mrkdwn(line: Line): string {
  return line.map(drawn).join('');
}
