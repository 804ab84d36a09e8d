import { markup } from '../../lib/text/html';

const STYLE = `
body { margin: 0; padding: 8px 20px 12px; background: #fff; color: #1d1c1d; font: 15px/1.46 Lato, 'Liberation Sans', sans-serif; }
article { display: grid; grid-template-columns: 36px 1fr; gap: 10px; padding: 10px 0 0; }
article { max-height: 370px; overflow: hidden; mask: linear-gradient(#000 310px, transparent 370px); }
.avatar { height: 36px; margin-top: 3px; border-radius: 8px; background: #2353c4; color: #fff; font: 700 17px/34px sans-serif; text-align: center; }
.app { padding: 1px 3px; border-radius: 2px; background: #e8e8e8; color: #616061; font-size: 10px; font-weight: 700; }
.section, .context, .header { margin: 4px 0 10px; white-space: pre-wrap; }
.header { font-size: 18px; font-weight: 700; }
.context { color: #616061; font-size: 13px; }
u { color: #1264a3; text-decoration: none; }
pre, code { border: 1px solid #ddd; border-radius: 4px; background: #f8f8f8; font: 12px/1.5 Menlo, 'Liberation Mono', monospace; }
pre { margin: 4px 0; padding: 8px; white-space: pre-wrap; }
code { padding: 2px 3px; color: #c01343; }
.divider { margin: 8px 0; border-top: 1px solid #ddd; }`;

/** Slack's markup escapes `&`, `<` and `>` as HTML does, so only its own marks need turning. */
function fromMrkdwn(text: string) {
  const prose = (part: string) =>
    part
      .replace(/<[^|>]*\|([^>]*)>/g, '<u>$1</u>')
      .replace(/(?<![\u200b\w])\*([^*\n]+)\*/g, '<b>$1</b>')
      .replace(/(?<!\u200b)`([^`\n]+)`/g, '<code>$1</code>');
  const parts = text.split(/\n?```\n?([^]*?)\n?```\n?/);
  return { html: parts.map((part, i) => (i % 2 ? `<pre>${part}</pre>` : prose(part))).join('') };
}

function drawBlock(block) {
  const parts = [block.text ?? [], block.fields ?? [], block.elements ?? []].flat();
  const texts = parts.map(({ type, text }) => markup`<div>${type === 'mrkdwn' ? fromMrkdwn(text) : text}</div>`);
  return markup`<div class="${block.type}">${texts}</div>`;
}

/** Webhook payloads, laid out much as a channel shows them. A long message fades out. */
export function channelPage(payloads) {
  const messages = payloads.map(
    ({ blocks }) => markup`<article>
      <div class="avatar">pw</div>
      <div><b>patchwatch</b> <span class="app">APP</span>${blocks.map(drawBlock)}</div>
    </article>`,
  );
  return markup`<!doctype html><meta charset="utf-8"><style>${{ html: STYLE }}</style>${messages}`.html;
}
