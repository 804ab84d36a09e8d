import { posix } from 'node:path';
import { Marked } from 'marked';

const STYLE = `body { max-width: 50rem; margin: auto; padding: 1rem; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
pre { padding: .6rem; border: 1px solid #8888; white-space: pre-wrap; } table { border-collapse: collapse; }
th, td { padding: .3rem .6rem; border: 1px solid #8888; text-align: left; }`;

/** The runbook as one page, which is deployed with the stack so that an alarm can link to it. */
export function runbookPage(markdown: string): string {
  const marked = new Marked({
    renderer: {
      heading({ text, tokens, depth }) {
        const id = text
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-');
        return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      // The other pages are not deployed, so a link to one only says where it is.
      link({ href, tokens }) {
        if (/^(#|https:)/.test(href)) return false;
        return `${this.parser.parseInline(tokens)} (<code>${posix.join('docs', href)}</code>)`;
      },
    },
  });
  const head =
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">';
  const body = marked.parse(markdown, { async: false });
  return `<!doctype html><html lang="en"><head>${head}<title>patchwatch runbook</title><style>${STYLE}</style></head><body>${body}</body></html>\n`;
}
