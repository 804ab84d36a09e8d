/** What a message is made of, whichever medium draws it. A string is always plain text, and never markup. */
import type { Link } from '../../../model/finding';
import type { Severity } from '../../../model/severity';
import { truncate } from '../../../text/prose';
import { hasUnsafe, UNSAFE } from '../../../text/unsafe';

export type Span =
  | string
  | { readonly kind: 'strong'; readonly text: string }
  /** Within a sentence: a name or a setting as `code`, and something to run as a `command`. */
  | { readonly kind: 'code' | 'command'; readonly text: string }
  /** Each of these has a line to itself: a command to copy, and one paragraph of a quotation. */
  | { readonly kind: 'block' | 'quote'; readonly text: string }
  | { readonly kind: 'link'; readonly text: string; readonly url: string };

/** An empty line sets what follows apart. */
export type Line = readonly Span[];

/** Lines that stay together. */
export type Paragraph = readonly Line[];

type Part = Span | Line | false | undefined;

export const ICON: Record<Severity, string> = { critical: '🔴', warning: '🟠', info: '🔵' };

const UNSHOWABLE = '(a command with control characters is left out)';
const TOOL = /^(patchwatch|aws|eksctl|kubectl|helm|terraform) /;

function spansOf(part: Part): Line {
  return [part].flat().filter((span): span is Span => Boolean(span));
}

export function textOf(span: Span): string {
  return typeof span === 'string' ? span : span.text;
}

export function line(words: TemplateStringsArray, ...parts: readonly Part[]): Line {
  return words.flatMap((text, i) => [...spansOf(text), ...spansOf(parts[i])]);
}

/** A line for each part that is there. */
export function lines(...parts: readonly Part[]): Line[] {
  return parts.map(spansOf).filter((spans) => spans.length > 0);
}

export function joined(separator: string, parts: readonly Part[]): Line {
  return lines(...parts).flatMap((spans, i) => (i > 0 ? [separator, ...spans] : spans));
}

/** Joins the parts that are there with a middle dot. */
export function dotted(...parts: readonly Part[]): Line {
  return joined(' · ', parts);
}

/** Outside text on one line, with no control character. */
export function literal(text: string, most = 400): string {
  return truncate(text.replace(UNSAFE, ' ').replace(/\s+/g, ' ').trim(), most);
}

export function strong(part: string | Line): Span {
  return { kind: 'strong', text: spansOf(part).map(textOf).join('') };
}

/** Code is never shortened or cleaned, since a command could then do something else. */
function verbatim(kind: 'code' | 'command' | 'block', text: string): Span {
  return text.split('\n').some(hasUnsafe) ? UNSHOWABLE : { kind, text };
}

export function inlineCommand(command: string): Span {
  return verbatim('command', command);
}

export function commandBlock(command: string): Span {
  return verbatim('block', command);
}

/** As `literal`, but for advice, whose code spans stay code. */
export function prose(text: string, most: number): Line {
  return truncate(text.replace(/\s+/g, ' '), most)
    .split(/(?<=^| )`([^`\n]+)`/)
    .map((part, i) =>
      i % 2
        ? verbatim(TOOL.test(part) ? 'command' : 'code', part)
        : part.replace(/\S(.*\S)?/s, (words) => literal(words, most)),
    )
    .filter(Boolean);
}

/** Outside text as a quotation that keeps its paragraphs. */
export function quote(text: string, most: number): Line[] {
  return truncate(text, most)
    .split(/[\r\n]+/)
    .map((paragraph) => literal(paragraph, most))
    .filter(Boolean)
    .map((paragraph) => [{ kind: 'quote', text: paragraph }]);
}

/** Only its label, when the address is not HTTPS. */
export function link({ label, url }: Link): Span {
  if (!url.startsWith('https://')) return literal(label);
  const address = url.replace(/[\s|<>]/g, encodeURIComponent).replace(UNSAFE, encodeURIComponent);
  return { kind: 'link', text: literal(label), url: address };
}
