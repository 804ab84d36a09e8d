import { createHash } from 'node:crypto';
import { markup, type Content } from '../../../text/html';
import { SCRIPT } from './script';
import { STYLE } from './style';

/** Inline styles size the bars; with every source of content refused, a style can fetch nothing. */
function securityPolicy(): string {
  const hash = createHash('sha256').update(SCRIPT).digest('base64');
  return `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`;
}

export interface PageParts {
  readonly heading: string;
  /** What the browser's tab adds to the heading. */
  readonly subject: string;
  readonly lead: Content;
  /** Titles, by the ids of their sections. */
  readonly contents: Readonly<Record<string, string>>;
  /** Something was not seen, so nothing on the page is green. */
  readonly blind: boolean;
  readonly main: Content;
  readonly footer: Content;
}

/** One page that needs no other file and makes no request. */
export function wholePage({ heading, subject, lead, contents, blind, main, footer }: PageParts): string {
  const page = markup`<!doctype html><html lang="en"${blind && markup` class="blind"`}>
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${{ html: securityPolicy() }}">
      <meta name="referrer" content="no-referrer">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${heading} · ${subject}</title>
      <style>${{ html: STYLE }}</style>
      <script>${{ html: SCRIPT }}</script>
    </head>
    <body>
      <header>
        <div>
          <p class="brand">patchwatch</p>
          <h1>${heading}</h1>
          <p>${lead}</p>
        </div>
        <nav aria-label="Sections">${Object.entries(contents).map(([id, title]) => markup`<a href="#${id}">${title}</a> `)}</nav>
      </header>
      <main>${main}</main>
      <footer>${footer}</footer>
    </body>
  </html>`;
  return `${page.html}\n`;
}
