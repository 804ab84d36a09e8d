/** HTML in which every interpolated string is text. */
import { neutralise } from './unsafe';

export interface Markup {
  readonly html: string;
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

/** `join` copies and `+` only links, so a table of megabytes is not copied again by each element around it. */
function concat(parts: readonly string[]): string {
  return parts.some((part) => part.length > 10_000) ? parts.reduce((whole, part) => whole + part, '') : parts.join('');
}

function htmlOf(content: Content): string {
  if (content === undefined || content === false) return '';
  if (typeof content === 'object') return 'html' in content ? content.html : concat(content.map(htmlOf));
  return neutralise(String(content)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A line break in the template vanishes with its indent, which matters over thousands of rows. */
export function markup(strings: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return { html: concat(strings.map((part, i) => part.replace(/\n */g, '') + htmlOf(values[i]))) };
}
